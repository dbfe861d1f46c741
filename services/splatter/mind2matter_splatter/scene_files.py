"""The files of a finished scene."""

from collections.abc import Callable, Sequence
from pathlib import Path

from mind2matter.schemas.scene import Quality
from mind2matter_splatter.export.compact import SUFFIX, write_compact
from mind2matter_splatter.export.ply import write_ply
from mind2matter_splatter.export.turntable import write_turntable
from mind2matter_splatter.splats import Splats

TURNTABLES = {"draft": (256, 48), "standard": (512, 72), "fine": (768, 120)}  # px, frames


def write_scene(
    objects: Sequence[Splats],
    ground: Sequence[Splats],
    quality: Quality,
    folder: Path,
    progress: Callable[[float], None],
) -> dict[str, str]:
    """Returns what each file is, with its name in `folder`. The objects' rows come first."""
    scene = Splats.join([*objects, *ground])
    files = {
        "ply": "scene.ply",
        "compact": f"scene{SUFFIX}",
        "turntable": "turntable.mp4",
        "preview": "preview.png",
    }
    write_ply(scene, folder / files["ply"])
    write_compact(scene, folder / files["compact"])
    if len(objects) + len(ground) > 1:
        for index, splats in enumerate(objects):
            files[f"object_{index}"] = f"object-{index}.ply"
            write_ply(splats, folder / files[f"object_{index}"])
    video, preview = folder / files["turntable"], folder / files["preview"]
    write_turntable(scene, video, preview, *TURNTABLES[quality], progress=progress)
    return files
