"""`mind2matter live`."""

import argparse
from typing import TYPE_CHECKING

from mind2matter.errors import InputError
from mind2matter_cli.scene_flags import (
    UNITS,
    add_model_flag,
    add_network_flag,
    add_scene_flags,
    add_server_flag,
    positive,
    scene_options,
)

if TYPE_CHECKING:
    from mind2matter.schemas.decoding import ModelInfo

MAX_EPOCHS = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--event",
        dest="events",
        action="append",
        default=[],
        metavar="CODE|LABEL",
        help="the markers to pool, if of several kinds; may be repeated",
    )
    parser.add_argument(
        "--max-epochs",
        type=positive(int),
        default=MAX_EPOCHS,
        metavar="N",
        help="give up after so many (default: %(default)s)",
    )
    parser.add_argument(
        "--timeout",
        type=positive(float),
        default=60,
        metavar="SECONDS",
        help="how long to wait for a stream or a marker (default: %(default)s)",
    )
    parser.add_argument("--stream", metavar="NAME", help="default: the only one of type EEG")
    parser.add_argument("--markers", metavar="NAME", help="default: the only one of type Markers")
    parser.add_argument("--unit", choices=UNITS, help="default: the stream's")
    add_network_flag(parser)
    add_model_flag(parser)
    add_server_flag(parser)
    add_scene_flags(parser)


def run(args: argparse.Namespace) -> None:
    from mind2matter.client.bodies import Description
    from mind2matter_cli.connecting import connect
    from mind2matter_cli.following import follow, note
    from mind2matter_cli.live.inlets import open_streams
    from mind2matter_cli.live.library import load_lsl
    from mind2matter_cli.live.listening import Listener
    from mind2matter_cli.live.pooling import pool_until_decoded

    lsl = load_lsl(args.network)
    args.out.mkdir(parents=True, exist_ok=True)
    with connect(args.url, args.model) as (client, name):
        model = _choose(client.models(), name)
        note("Looking for streams.")
        eeg, markers = open_streams(
            lsl,
            model.input.channels,
            eeg_name=args.stream,
            markers_name=args.markers,
            with_markers=bool(args.events or args.markers or not model.window),
            unit=args.unit,
            patience=args.timeout,
        )
        note(f"Listening to {eeg.name} at {eeg.sfreq:g} Hz, for up to {args.max_epochs} epochs.")
        listener = Listener(model, eeg, markers, args.events)
        described = Description(
            model=model.name,
            channels=model.input.channels,
            sfreq=eeg.sfreq,
            unit=eeg.unit,
            tmin=listener.tmin,
        )
        pool = pool_until_decoded(
            listener.epochs(args.timeout),
            lambda epochs: client.decode(epochs, caption=False, **described).decoding,
            args.max_epochs,
            note,
        )
        follow(client.reconstruct(pool, **described, **scene_options(args)), args.out, args.json)


def _choose(models: "list[ModelInfo]", name: str | None) -> "ModelInfo":
    named = [model for model in models if name in (None, model.name)]
    if len(named) != 1:
        held = ", ".join(model.name for model in models) or "none"
        raise InputError("unknown_model", f"choose a model with --model; the server holds {held}")
    return named[0]
