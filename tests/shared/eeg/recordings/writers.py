"""Ways to save a four-channel run at 256 Hz whose annotations are 1 and 2."""

import struct

import mne
import numpy as np


def trials(raw):
    events, ids = mne.events_from_annotations(raw, event_id=int)
    return mne.Epochs(raw, events, ids, -0.2, 0.9, baseline=None, preload=True)


def save_with_stim_channel(raw, path):
    stim = np.zeros((1, raw.n_times))
    for sample, _, code in mne.events_from_annotations(raw, event_id=int)[0]:
        stim[0, sample : sample + 5] = code
    info = mne.create_info([*raw.ch_names, "STI 014"], 256.0, ["eeg"] * 4 + ["stim"])
    mne.io.RawArray(np.r_[raw.get_data(), stim], info, first_samp=1000).save(path)


def save_npz(raw, path):
    notes = raw.annotations
    arrays = {"events": list(notes.description), "onsets": notes.onset, "channels": raw.ch_names}
    np.savez(path, data=raw.get_data(), sfreq=256, unit="V", **arrays)


def save_epochs_npz(raw, path):
    epochs = trials(raw)
    arrays = {"events": epochs.events[:, 2], "tmin": epochs.tmin, "channels": raw.ch_names}
    np.savez(path, data=epochs.get_data() * 1e3, sfreq=256, unit="mV", **arrays)


def save_csv(raw, path):
    frame = raw.to_data_frame().rename(columns={name: f"{name} (uV)" for name in raw.ch_names})
    events = mne.events_from_annotations(raw, event_id=int)[0]
    frame.loc[events[:, 0], "event"] = events[:, 2]
    frame.to_csv(path)


def save_xdf(raw, path):
    def chunk(tag, content):
        return struct.pack("<BIH", 4, len(content) + 2, tag) + content

    def stream(number, kind, rate, names, form, samples):
        listing = "".join(f"<channel><label>{n}</label><unit>volts</unit></channel>" for n in names)
        header = (
            f"<info><name>{kind}</name><type>{kind}</type><nominal_srate>{rate}</nominal_srate>"
            f"<channel_count>{len(names)}</channel_count><channel_format>{form}</channel_format>"
            f"<desc><channels>{listing}</channels></desc></info>"
        )
        body = b"".join(struct.pack("<Bd", 8, 50 + time) + value for time, value in samples)
        parts = {2: header.encode(), 3: struct.pack("<BI", 4, len(samples)) + body, 6: b"<info/>"}
        return b"".join(chunk(tag, struct.pack("<I", number) + part) for tag, part in parts.items())

    rows = [(time, row.tobytes()) for time, row in zip(raw.times, raw.get_data().T, strict=True)]
    notes = [(note["onset"], b"\1\1" + note["description"].encode()) for note in raw.annotations]
    path.write_bytes(
        b"XDF:"
        + chunk(1, b"<info><version>1.0</version></info>")
        + stream(1, "Markers", 0, ["marker"], "string", notes)
        + stream(2, "EEG", 256, raw.ch_names, "double64", rows)
    )


def export(raw, path):
    raw.export(path)


def export_brainvision(raw, path):
    raw = raw.copy()
    raw.annotations.onset += 1e-5  # MNE rounds down here, which moves half the markers by a sample
    raw.export(path)


WRITERS = {
    "run_raw.fif": lambda raw, path: raw.save(path),
    "stim_raw.fif": save_with_stim_channel,
    "500hz_raw.fif": lambda raw, path: raw.copy().resample(500, npad=0).save(path),
    "run-epo.fif": lambda raw, path: trials(raw).save(path),
    "run.edf": export,
    "run.bdf": export,
    "run.vhdr": export_brainvision,
    "run.set": export,
    "epochs.set": lambda raw, path: trials(raw).export(path),
    "run.xdf": save_xdf,
    "run.npz": save_npz,
    "epochs.npz": save_epochs_npz,
    "run.csv": save_csv,
}
