"""A request that suits a model trained by `train --simulate`."""

from pathlib import Path

import mne

from mind2matter.eeg.spec import InputSpec
from mind2matter.schemas.decoding import EpochsRequest
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.runs import simulate_run

EXAMPLE = "example.json"
VIEWINGS = 12


def write_example(folder: Path, spec: InputSpec) -> None:
    """The viewings of the first stimulus, a red car, in a run that training did not see."""
    design = Design(trials=VIEWINGS * len(Design().pairs))
    raw = simulate_run(design, design.runs)
    epochs = mne.Epochs(
        raw,
        event_id=[str(design.pairs[0].code)],
        tmin=spec.tmin,
        tmax=spec.tmax,
        baseline=None,
        preload=True,
        verbose="error",
    )
    request = EpochsRequest(
        epochs=epochs.get_data(units="uV").round(1).tolist(),
        channels=epochs.ch_names,
        sfreq=design.sfreq,
        unit="uV",
        tmin=epochs.tmin,
    )
    (folder / EXAMPLE).write_text(request.model_dump_json(exclude_none=True) + "\n", "utf-8")
