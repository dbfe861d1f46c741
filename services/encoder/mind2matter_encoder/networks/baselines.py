"""The paper's baselines, from braindecode."""

from torch import nn

from mind2matter.eeg.spec import InputSpec
from mind2matter.errors import InputError, UnavailableError

CLASSES = {"eegnet": "EEGNet", "deepnet": "Deep4Net", "conformer": "EEGConformer"}


def baseline_network(name: str, spec: InputSpec, embedding_size: int) -> nn.Module:
    """The published network, whose outputs serve as the embedding."""
    try:
        from braindecode import models
    except (ImportError, OSError) as error:
        raise UnavailableError(
            "missing_extra",
            f"The encoder {name} needs braindecode, which does not load ({error}). Install it with "
            "`pip install 'mind2matter[eval]'`, beside matching torch and torchaudio versions.",
        ) from None
    try:
        return getattr(models, CLASSES[name])(
            n_chans=len(spec.channels), n_times=spec.samples, n_outputs=embedding_size
        )
    except (ValueError, RuntimeError) as error:
        raise InputError(
            "window_too_short",
            f"The encoder {name} cannot take windows of {spec.samples} samples: {error}",
        ) from None
