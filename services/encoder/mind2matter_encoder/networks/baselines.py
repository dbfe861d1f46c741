"""The paper's baselines, from braindecode."""

from torch import nn

from mind2matter.eeg.spec import InputSpec
from mind2matter.errors import InputError, UnavailableError

CLASSES = {"eegnet": "EEGNet", "deepnet": "Deep4Net", "conformer": "EEGConformer"}
FULL_SIZE_FROM = 441  # samples: the least that DeepNet takes as published


def baseline_network(name: str, spec: InputSpec, embedding_size: int) -> nn.Module:
    """The published network, whose outputs serve as the embedding."""
    try:
        from braindecode import models
    except (ImportError, OSError) as error:
        raise UnavailableError(
            "missing_extra",
            f"The encoder {name} needs braindecode, which does not load ({error}). Install it with "
            "`pip install '.[eval]'` in the clone, beside matching torch and torchaudio versions.",
        ) from None
    if name == "deepnet" and len(spec.channels) == 1:
        raise InputError("bad_option", "The encoder deepnet needs two channels or more.")
    try:
        return getattr(models, CLASSES[name])(
            n_chans=len(spec.channels),
            n_times=spec.samples,
            n_outputs=embedding_size,
            **_sizes(name, spec.samples),
        )
    except (ValueError, RuntimeError) as error:
        raise InputError(
            "window_too_short",
            f"The encoder {name} cannot take windows of {spec.samples} samples: {error}",
        ) from None


def _sizes(name: str, samples: int) -> dict[str, float]:
    """Departures from the published sizes, which assume longer windows and many more steps."""
    if name == "eegnet":
        return {"batch_norm_momentum": 0.1}
    if samples >= FULL_SIZE_FROM:
        return {}
    if name == "conformer":
        published = {"filter_time_length": 25, "pool_time_length": 75, "pool_time_stride": 15}
        return {key: -(-size * samples // FULL_SIZE_FROM) for key, size in published.items()}
    kernel = max(min((samples - 1) // 15, 10), 1)  # the longest that four halvings leave room for
    kernels = ("filter_time_length", "filter_length_2", "filter_length_3", "filter_length_4")
    return {"pool_time_length": 2, "pool_time_stride": 2} | dict.fromkeys(kernels, kernel)
