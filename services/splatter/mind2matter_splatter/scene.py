"""From a layout to a scene's files: the objects, then their places, then the whole."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

import torch

from mind2matter.errors import Mind2MatterError
from mind2matter.schemas.layout import Box, Layout
from mind2matter.schemas.scene import Provenance, Quality
from mind2matter.settings import Settings
from mind2matter_splatter.ground import lay_ground
from mind2matter_splatter.library import Library
from mind2matter_splatter.objects import exemplars_for, make_shape
from mind2matter_splatter.optimise.part import Part, Shape, fit
from mind2matter_splatter.optimise.resting import concealing, settle
from mind2matter_splatter.optimise.resuming import Checkpoint, Journal
from mind2matter_splatter.optimise.scene_level import refine_scene
from mind2matter_splatter.priors import load_object_prior, load_scene_prior
from mind2matter_splatter.rehearsal import rehearse
from mind2matter_splatter.render import rasteriser_name
from mind2matter_splatter.reporting import Preview, Progress, Reporter
from mind2matter_splatter.scene_files import write_scene
from mind2matter_splatter.splats import Splats


@dataclass(frozen=True)
class Scene:
    layout: Layout
    provenance: Provenance
    files: dict[str, str]  # what each file is, with its name in the scene's folder


@contextmanager
def enough_memory() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        # torch has no class for this failure on a CPU.
        exhausted = isinstance(error, torch.OutOfMemoryError | MemoryError)
        if not exhausted and "DefaultCPUAllocator" not in str(error):
            raise
        raise Mind2MatterError(
            "out_of_memory",
            "The worker ran out of memory. Ask for a lower quality or fewer objects, or give "
            "the worker more memory.",
        ) from None


class SceneBuilder:
    """Holds the priors and the library, which load once for all of a worker's jobs."""

    @enough_memory()
    def __init__(self, settings: Settings) -> None:
        self.device = settings.device
        self.library = Library(settings)
        self.object_prior = load_object_prior(settings)
        self.scene_prior = load_scene_prior(settings)
        rehearse([self.object_prior, self.scene_prior], self.device)

    @enough_memory()
    def build(
        self,
        caption: str,
        layout: Layout,
        quality: Quality,
        seed: int,
        folder: Path,
        progress: Progress,
        preview: Preview | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> Scene:
        """Make the scene and write its files into `folder`."""
        reporter, journal = Reporter(progress, preview), Journal(checkpoint)
        boxes = layout.objects
        shapes = self._shapes(boxes, quality, seed, reporter, journal)
        fitted = [fit(box, shapes[box.prompt]) for box in boxes]
        parts, supports = settle(fitted, boxes)
        ground = []
        if layout.ground:
            ground.append(lay_ground(layout.ground, parts, self.library, quality, seed))

        # One retrieved object already is all that a retrieving prior would draw.
        whole = len(parts) > 1 or not self.scene_prior.retrieves
        if whole:
            refining = partial(reporter.report, "scene", parts=lambda: [*parts, *ground])
            parts = refine_scene(
                caption,
                boxes,
                parts,
                supports,
                ground,
                self.scene_prior,
                quality,
                seed,
                refining,
                journal,
            )

        closed = concealing(parts, boxes, supports)
        parts = [part.see_through() if i in closed else part for i, part in enumerate(parts)]

        writing = partial(reporter.report, "files", parts=lambda: [*parts, *ground])
        files = write_scene(
            [part.placed() for part in parts],
            [part.placed() for part in ground],
            quality,
            folder,
            writing,
        )
        sources = [shape.source for shape in shapes.values() if shape.source]
        provenance = Provenance(
            prior=self.object_prior.name,
            scene_prior=self.scene_prior.name if whole else None,
            rasteriser=rasteriser_name(self.device),
            sources=[source for i, source in enumerate(sources) if source not in sources[:i]],
            quality=quality,
            seed=seed,
            notes=[f"The {boxes[i].prompt} is see-through, to show its contents." for i in closed],
        )
        return Scene(_refined(layout, parts), provenance, files)

    def _shapes(
        self,
        boxes: Sequence[Box],
        quality: Quality,
        seed: int,
        reporter: Reporter,
        journal: Journal,
    ) -> dict[str, Shape]:
        """One shape for each distinct prompt. A missing exemplar fails before any work is done."""
        prior = self.object_prior
        matches = {box.prompt: exemplars_for(box.prompt, self.library, prior) for box in boxes}
        for holder in (boxes[box.inside].prompt for box in boxes if box.inside is not None):
            matches[holder] = exemplars_for(f"open {holder}", self.library, prior)
        shapes: dict[str, Shape] = {}

        def watch(prompt: str, done: float, splats: Splats) -> None:
            def so_far() -> list[Part]:
                known = shapes | {prompt: Shape.around(splats.map(torch.Tensor.detach))}
                return [fit(box, known[box.prompt]) for box in boxes if box.prompt in known]

            reporter.report("objects", (len(shapes) + done) / len(matches), so_far)

        for prompt, exemplars in matches.items():
            shapes[prompt] = make_shape(
                prompt,
                exemplars,
                prior,
                quality,
                seed,
                self.device,
                partial(watch, prompt),
                journal,
            )
        return shapes


def _refined(layout: Layout, parts: Sequence[Part]) -> Layout:
    rows = pairwise(accumulate((len(part.splats) for part in parts), initial=0))
    boxes = [
        part.refine(box).model_copy(update={"splats": own})
        for box, part, own in zip(layout.objects, parts, rows, strict=True)
    ]
    return layout.model_copy(update={"objects": boxes})
