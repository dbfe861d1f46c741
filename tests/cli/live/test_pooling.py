from itertools import repeat

import numpy as np
import pytest

from mind2matter.errors import InputError, Mind2MatterError
from mind2matter.schemas.decoding import Decoding
from mind2matter_cli.live.pooling import pool_until_decoded

FLAT = InputError("flat_channel", "a flat signal in TP9")


def pool(*answers):
    """Pool endless epochs, where the server gives `answers` in turn."""

    def decode(epochs):
        if isinstance(answer := answers[len(epochs) - 1], Exception):
            raise answer
        labels = [{"label": "face", "probability": 0.7}, {"label": "house", "probability": 0.3}]
        return Decoding(labels=labels, verdict=answer, epochs_used=len(epochs))

    return pool_until_decoded(repeat(np.zeros((4, 9))), decode, len(answers), print)


def test_pooling_passes_spoiled_and_doubtful_epochs_and_stops_once_decoded():
    assert pool(FLAT, "no_response", "uncertain", "decoded", "uncertain").shape == (4, 4, 9)


@pytest.mark.parametrize(
    ("last", "reason"),
    [("uncertain", "face 70%.*--max-epochs"), ("no_response", "--event"), (FLAT, "flat.*TP9")],
)
def test_giving_up_says_after_how_many_and_why(last, reason):
    with pytest.raises(Mind2MatterError, match=f"gave up after epoch 3: .*{reason}"):
        pool(last, last, last)


def test_a_refusal_that_no_further_epoch_can_lift_ends_it_at_once():
    with pytest.raises(InputError, match="fit unit"):
        pool(InputError("wrong_unit", "The values fit unit 'V'."), "decoded")
