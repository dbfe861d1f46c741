"""The input that a model trained on some recordings should ask for."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from mind2matter.eeg.channels import common_channels, listed
from mind2matter.eeg.quality import live_channels
from mind2matter.eeg.recordings.recording import EpochedRecording, Recording
from mind2matter.eeg.spec import InputSpec
from mind2matter.eeg.units import held_unit
from mind2matter.errors import InputError


def default_spec(recordings: Sequence[Recording], **chosen: Any) -> InputSpec:
    """The channels alive in every recording, and the usual window and band as far as they allow.

    `chosen` holds fields of `InputSpec` that the user set; None stands for unset.
    """
    chosen = {name: value for name, value in chosen.items() if value is not None}
    channels = chosen.pop("channels", None) or common_channels(list(map(live_channels, recordings)))
    if not channels:
        montages = "; ".join(f"{run.name}: {listed(run.channels, 4)}" for run in recordings[:4])
        raise InputError("missing_channel", f"The recordings share no live channel. {montages}.")

    usual = InputSpec(channels=channels, unit=held_unit(recordings[0].given_unit))
    fields = usual.model_dump()
    for run in recordings:
        if isinstance(run, EpochedRecording):
            start = run.tmin - chosen.get("latency", 0)
            fields["tmin"] = max(fields["tmin"], start)
            fields["tmax"] = min(fields["tmax"], start + (run.data.shape[-1] - 1) / run.sfreq)
    if "band" in chosen:
        fields["sfreq"] = max(usual.sfreq, 4 * chosen["band"][1])
    fields["sfreq"] = min(fields["sfreq"], *(run.sfreq for run in recordings))
    try:
        return InputSpec(**fields | chosen)
    except ValidationError as error:
        problems = (f"{' '.join(map(str, e['loc']))} {e['msg']}" for e in error.errors())
        message = "; ".join(problems).replace("Value error, ", "").strip()
        raise InputError("bad_option", f"These options do not fit: {message}.") from None
