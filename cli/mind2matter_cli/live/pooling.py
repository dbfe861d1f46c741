"""Pool viewings, one by one, until they settle what the person is looking at."""

from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np

from mind2matter.client.display import describe_labels
from mind2matter.errors import InputError, Mind2MatterError
from mind2matter.schemas.decoding import Decoding

SPOILED = {"no_usable_epochs", "flat_channel"}  # refusals that a further epoch may lift
ADVICE = {
    "uncertain": "Check the electrodes, or raise --max-epochs.",
    "no_response": "Check --event and the markers' timing, and that the person is looking.",
}


def pool_until_decoded(
    epochs: Iterable[np.ndarray],
    decode: Callable[[np.ndarray], Decoding],
    most: int,
    report: Callable[[str], None],
) -> np.ndarray:
    """The first epochs whose verdict together is `decoded`. It is an error if `most` are not."""
    pool: list[np.ndarray] = []
    outcome = "the stream ended."
    for epoch in islice(epochs, most):
        pool.append(epoch)
        try:
            decoding = decode(np.stack(pool))
        except InputError as error:
            if error.code not in SPOILED:
                raise
            outcome = error.message
            report(f"{len(pool):3}  left out: samples are missing, or a channel is flat")
            continue
        labels = describe_labels(decoding)
        report(f"{len(pool):3}  {decoding.verdict:11}  {labels}")
        if decoding.verdict == "decoded":
            return np.stack(pool)
        outcome = f"the verdict is {decoding.verdict} ({labels}). {ADVICE[decoding.verdict]}"
    raise Mind2MatterError("not_decoded", f"gave up after epoch {len(pool)}: {outcome}")
