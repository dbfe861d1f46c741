"""`mind2matter inspect`."""

import argparse
import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from mind2matter.errors import InputError
from mind2matter_cli.recording_flags import add_recording_flags

if TYPE_CHECKING:
    from mind2matter.eeg.recordings import Recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recording_flags(parser)
    parser.add_argument("--json", action="store_true", help="one JSON object for each recording")


def run(args: argparse.Namespace) -> None:
    from mind2matter.eeg.recordings import find_recordings, read_recording

    unread = []
    for path in find_recordings(args.files):
        try:
            summary = summarise(read_recording(path, unit=args.unit, sfreq=args.sfreq))
        except InputError as error:
            unread.append(error)
        else:
            print(json.dumps(summary) if args.json else as_text(summary), flush=True)
    if unread:
        raise InputError(unread[0].code, "\n".join(error.message for error in unread))


def summarise(recording: "Recording") -> dict[str, Any]:
    from mind2matter.eeg.quality import assess_channels, find_faults
    from mind2matter.eeg.recordings.recording import EpochedRecording
    from mind2matter.eeg.units import held_unit

    window = None
    if isinstance(recording, EpochedRecording):
        window = recording.tmin, recording.tmin + (recording.data.shape[-1] - 1) / recording.sfreq
    return {
        "name": recording.name,
        "simulated": recording.simulated,
        "sfreq": recording.sfreq,
        "seconds": recording.duration,
        "epoch_window": window,
        "unit": held_unit(recording.given_unit),
        "events": recording.events,
        "aliases": recording.aliases,
        "channels": [asdict(quality) for quality in assess_channels(recording)],
        "faults": [fault.message for fault in find_faults(recording)],
    }


def as_text(summary: dict[str, Any]) -> str:
    window, channels = summary["epoch_window"], summary["channels"]
    length = f"{summary['seconds']:.1f} s"
    if window:
        length = f"epochs of {window[0]:.3f} to {window[1]:.3f} s"
    aliases = {code: f" (also {alias})" for alias, code in summary["aliases"].items()}
    width = max(len("Channel"), *(len(channel["name"]) for channel in channels))
    heading = f"Amplitude, {summary['unit']}".replace("uV", "µV")
    lines = [
        f"{summary['name']}: {len(channels)} {'simulated ' * summary['simulated']}EEG channels, "
        f"{summary['sfreq']:g} Hz, {length}",
        "",
        f"{'Count':>7}  Event" if summary["events"] else "  No events.",
        *(f"{n:7}  {code}{aliases.get(code, '')}" for code, n in summary["events"].items()),
        "",
        f"  {'Channel':{width}}  {heading:>15}  Bad seconds  State",
        *(
            f"  {c['name']:{width}}  {c['amplitude']:15.1f}  {c['bad_share']:11.0%}  {c['state']}"
            for c in channels
        ),
        "",
        *(summary["faults"] or ["No fault found."]),
        "",
    ]
    # Names come from the file, and must not steer the terminal.
    return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)
