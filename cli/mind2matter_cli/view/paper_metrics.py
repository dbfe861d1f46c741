"""The colour-consistency paper's own measures, which need the `eval` extra."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mind2matter.errors import UnavailableError
from mind2matter_cli.evaluation.image_metrics import load_lpips
from mind2matter_splatter.view.features import FeatureNetwork

BANDWIDTH = 0.5


class PaperMetrics:
    """Images are [H, W, 3] in 0..1."""

    def __init__(self, features: FeatureNetwork, device: str) -> None:
        try:
            from torchmetrics.image.fid import FrechetInceptionDistance
            from torchmetrics.image.inception import InceptionScore
        except ImportError:
            raise UnavailableError(
                "missing_extra", "--paper-metrics needs the eval extra: pip install '.[eval]'."
            ) from None
        self.features, self.device, self.lpips = features, device, load_lpips()
        self.fid = FrechetInceptionDistance(normalize=True)
        self.inception = InceptionScore(normalize=True, splits=1)

    def of_set(self, images: Sequence[Tensor], stimuli: Sequence[Tensor]) -> dict[str, float]:
        self.fid.reset()
        self.inception.reset()
        for image, stimulus in zip(images, stimuli, strict=True):
            self.fid.update(_planes(image), real=False)
            self.fid.update(_planes(stimulus), real=True)
            self.inception.update(_planes(image))
        score, _ = self.inception.compute()
        return {"FID": float(self.fid.compute()), "Inception Score": float(score)}

    @torch.no_grad()
    def of_pair(self, image: Tensor, stimulus: Tensor) -> dict[str, float]:
        levels = self.features.levels(torch.stack([image, stimulus]).to(self.device))
        return {
            "LPIPS": float(self.lpips(_planes(image), _planes(stimulus), normalize=True)),
            "Contextual distance": contextual_distance(*levels[-1].flatten(2).mT),
        }


def contextual_distance(features: Tensor, target: Tensor) -> float:
    """Between two sets [places, features], as Mechrez et al. (2018) define it."""
    centre = target.mean(0)
    distances = (1 - normalize(features - centre) @ normalize(target - centre).T).clamp(min=0)
    relative = distances / (distances.amin(1, keepdim=True) + 1e-5)
    affinities = ((1 - relative) / BANDWIDTH).softmax(1)
    return float(-affinities.amax(0).mean().log())


def _planes(image: Tensor) -> Tensor:
    return image.permute(2, 0, 1)[None].clamp(0, 1)
