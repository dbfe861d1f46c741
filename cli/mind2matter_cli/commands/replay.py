"""`mind2matter replay`."""

import argparse

from mind2matter.errors import InputError
from mind2matter_cli.scene_flags import add_file_flags, add_network_flag, positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_flags(parser)
    parser.add_argument("--name", help="of the EEG stream (default: the file's)")
    parser.add_argument(
        "--speed", type=positive(float), default=1, metavar="X", help="default: 1, as recorded"
    )
    add_network_flag(parser)


def run(args: argparse.Namespace) -> None:
    from mind2matter.eeg.recordings import read_recording
    from mind2matter.eeg.recordings.recording import ContinuousRecording
    from mind2matter_cli.following import note
    from mind2matter_cli.live.library import load_lsl
    from mind2matter_cli.live.playing import Player

    lsl = load_lsl(args.network)
    recording = read_recording(args.file, unit=args.unit, sfreq=args.sfreq)
    if not isinstance(recording, ContinuousRecording):
        message = f"{recording.name} is already cut into epochs; replay a continuous recording"
        raise InputError("already_epoched", message)
    name = args.name or args.file.stem
    player = Player(lsl, recording, name)
    note(f"Streams {name} and {name}-markers are open, and wait for a listener.")
    player.await_listener()
    kind = "simulated EEG" if recording.simulated else "EEG"
    note(f"Playing {recording.duration:.0f} s of {kind}. Events: {recording.describe_events()}.")
    player.play(args.speed)
