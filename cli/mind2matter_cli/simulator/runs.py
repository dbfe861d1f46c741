"""One simulated run, as MNE holds a recording."""

import mne
import numpy as np

from mind2matter.eeg.recordings.recording import SIMULATED
from mind2matter_cli.simulator.background import background
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.responses import DURATION, evoked
from mind2matter_cli.simulator.scalp import Scalp

INTERVAL = (0.9, 1.2)  # seconds between stimuli
REST = 1.5  # seconds before the first and after the last


def simulate_run(design: Design, run: int) -> mne.io.RawArray:
    """Run number `run`, from 0, with each stimulus's code as an annotation."""
    rng = np.random.default_rng([design.seed, 3, run])
    scalp = Scalp.with_channels(design.channels)
    pairs = design.order(run, rng)
    onsets = ((REST + rng.uniform(*INTERVAL, len(pairs)).cumsum()) * design.sfreq).astype(int)
    samples = int(np.ceil(onsets[-1] / design.sfreq + REST) * design.sfreq)
    data = background(scalp, samples, design.sfreq, design.seed, rng)

    # From run to run the responses drift in size and latency, and the electrodes in gain.
    times = np.arange(round(DURATION * design.sfreq)) / design.sfreq - rng.normal(0, 0.004)
    responses = {pair: evoked(pair, scalp, design, times) for pair in set(pairs)}
    attention = rng.lognormal(0, 0.08) * rng.lognormal(0, 0.2, len(pairs))
    for onset, pair, size in zip(onsets, pairs, attention, strict=True):
        data[:, onset : onset + len(times)] += size * responses[pair]
    data *= rng.lognormal(0, 0.04, (design.channels, 1))

    info = mne.create_info(scalp.names, design.sfreq, "eeg")
    info["description"] = f"{SIMULATED}, by mind2matter simulate: {design.model_dump_json()}"
    raw = mne.io.RawArray(data * 1e-6, info, verbose="error")
    codes = [str(pair.code) for pair in pairs]
    return raw.set_annotations(mne.Annotations(onsets / design.sfreq, 0, codes), verbose="error")
