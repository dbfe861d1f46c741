"""From EEG codes to a scene's files: the reference view, then the object around it."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import torch
from torch import Tensor

from mind2matter.errors import Mind2MatterError
from mind2matter.model_folder import model_name
from mind2matter.schemas.decoding import Encoding
from mind2matter.schemas.layout import Box, Layout
from mind2matter.schemas.scene import Provenance, Quality
from mind2matter.schemas.view import ViewCodes
from mind2matter.settings import Settings
from mind2matter.view_folder import ViewCard, read_view_card, routes
from mind2matter_splatter.library.emoji_packs import usual_shape
from mind2matter_splatter.optimise.object_level import Watch, minimise
from mind2matter_splatter.optimise.part import Part, Shape, fit
from mind2matter_splatter.optimise.resuming import Checkpoint, Journal
from mind2matter_splatter.optimise.start import on_surface
from mind2matter_splatter.priors.weights import Placement
from mind2matter_splatter.render import rasteriser_name
from mind2matter_splatter.reporting import Preview, Progress, Reporter
from mind2matter_splatter.scene import Scene, enough_memory
from mind2matter_splatter.scene_files import write_scene
from mind2matter_splatter.splats import Splats
from mind2matter_splatter.view.diffusion import CodeDiffusion
from mind2matter_splatter.view.features import FeatureNetwork, load_feature_network
from mind2matter_splatter.view.losses import Objective, Weights
from mind2matter_splatter.view.pictures import as_image
from mind2matter_splatter.view.prior import CodePrior
from mind2matter_splatter.view.reference import Reference
from mind2matter_splatter.view.regions import Segmenter, load_segmenter

REFERENCE = "reference.png"
NOTE = "The depth is a guess: the reference view was inflated as suits the decoded label."


@dataclass(frozen=True)
class ViewRoute:
    """One model's view route, from the codes on."""

    card: ViewCard
    model: CodeDiffusion
    features: FeatureNetwork
    segment: Segmenter

    def draw(self, view: ViewCodes, seed: int) -> Tensor:
        """The reference view [H, W, 3]."""
        return self.model.draw(torch.tensor([view.codes]), torch.Generator().manual_seed(seed))[0]

    def lift(
        self,
        drawn: Tensor,
        view: ViewCodes,
        label: str,
        quality: Quality,
        seed: int,
        weights: Weights,
        watch: Watch = lambda done, splats: None,
        checkpoint: Checkpoint | None = None,
    ) -> Splats:
        """The object that `drawn` shows, about the origin. `label` tells only how deep it is."""
        reference = Reference.of(drawn, self.segment, usual_shape(label))
        prior = CodePrior(self.model, torch.tensor(view.codes))
        recipe, generator = prior.recipe(quality, warm=True), torch.Generator().manual_seed(seed)
        embedding = torch.tensor(view.embedding, device=drawn.device)
        objective = Objective(
            reference, prior, embedding, self.card.image_target, self.features, weights, generator
        )
        start = on_surface(reference.solid, recipe.splats, seed).to(drawn.device)
        return minimise(objective, start, recipe, generator, watch, Journal(checkpoint))


class ViewBuilder:
    """Holds the feature network, and the diffusion model of the last job."""

    @enough_memory()
    def __init__(self, settings: Settings) -> None:
        self.settings, self.placement = settings, Placement.of(settings)
        self.features = load_feature_network(settings)
        self.last: ViewRoute | None = None

    def load(self, folder: Path) -> ViewRoute:
        card = read_view_card(folder)
        if self.last is None or self.last.card != card:
            self.last = None  # two copies of Stable Diffusion may not fit
            model = CodeDiffusion.load(folder, card, self.placement)
            self.last = ViewRoute(card, model, self.features, lambda image: self._segmenter(image))
        return self.last

    @enough_memory()
    def build(
        self,
        encoding: Encoding,
        quality: Quality,
        seed: int,
        folder: Path,
        progress: Progress,
        preview: Preview | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> Scene:
        """Make the scene and write its files into `folder`."""
        assert encoding.view is not None
        progress("reference", 0)
        route = self._route_of(encoding.model, encoding.view.version)
        drawn = route.draw(encoding.view, seed)
        as_image(drawn).save(folder / REFERENCE)

        # EEG tells nothing of size, so the longest side is one metre.
        box = Box(prompt=encoding.decoding.labels[0].label, center=(0, 0.5, 0), size=(1, 1, 1))
        reporter = Reporter(progress, preview)

        def placed(splats: Splats) -> list[Part]:
            return [fit(box, Shape.around(splats))]

        def watch(done: float, splats: Splats) -> None:
            reporter.report("objects", done, partial(placed, splats.map(Tensor.detach)))

        splats = route.lift(
            drawn, encoding.view, box.prompt, quality, seed, Weights(), watch, checkpoint
        )
        (part,) = placed(splats)
        writing = partial(reporter.report, "files", parts=lambda: [part])
        files = write_scene([part.placed()], [], quality, folder, writing)
        provenance = Provenance(
            prior=CodePrior.name,
            rasteriser=rasteriser_name(self.settings.device),
            sources=route.card.sources,
            quality=quality,
            seed=seed,
            notes=[NOTE],
            model=encoding.model,
            encoder="temporal-transformer",
        )
        refined = part.refine(box).model_copy(update={"splats": (0, len(splats))})
        return Scene(Layout(objects=[refined]), provenance, files | {"reference": REFERENCE})

    def _route_of(self, name: str, version: str) -> ViewRoute:
        shelf = self.settings.models_dir
        for folder in [*self.settings.models, *([shelf / name] if shelf else [])]:
            held = model_name(folder) == name and "view" in routes(folder)
            if held and (route := self.load(folder)).card.version == version:
                return route
        raise Mind2MatterError(
            "model_mismatch",
            f"The worker lacks the view route that encoded this job, that of the model {name!r}. "
            "Give the worker the encoder's MIND2MATTER_MODELS; if the model was trained again "
            "meanwhile, send the request again.",
        )

    @cached_property
    def _segmenter(self) -> Segmenter:
        """Loaded by the first view that has no plain background."""
        return load_segmenter(self.settings, self.features)
