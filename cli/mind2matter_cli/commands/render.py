"""`mind2matter render`: a turntable and a preview of any Gaussian-splat PLY."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ply", type=Path, metavar="FILE", help="a plain or compressed splat PLY")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="where to write turntable.mp4 and preview.png (default: NAME-turntable)",
    )
    parser.add_argument("--size", type=int, default=720, help="pixels on a side (default: 720)")
    parser.add_argument(
        "--frames", type=int, default=120, help="in one turn, at 24 a second (default: 120)"
    )


def run(args: Namespace) -> None:
    from mind2matter_splatter.export.ply import read_ply_with_harmonics
    from mind2matter_splatter.export.turntable import write_turntable

    splats, harmonics = read_ply_with_harmonics(args.ply)
    folder = args.out or Path(f"{args.ply.stem}-turntable")
    video, preview = folder / "turntable.mp4", folder / "preview.png"
    write_turntable(splats, video, preview, args.size, args.frames, harmonics)
    print(video, preview, sep="\n")
