"""How like the stimulus a scene looks."""

import numpy as np
import torch
from PIL import Image

from mind2matter.errors import UnavailableError
from mind2matter.pictures import square_on_white
from mind2matter.targets import embed_images
from mind2matter_cli.evaluation.settings import Judges

SIZE = 224


class ImageMetrics:
    """DINOv2 distance; with `clip_lpips`, the paper's CLIP similarity and LPIPS too."""

    def __init__(self, clip_lpips: bool) -> None:
        self.settings = Judges()
        self.lpips = load_lpips() if clip_lpips else None
        self.score(*[Image.new("RGB", (SIZE, SIZE))] * 2)  # a judge that cannot load fails now

    def score(self, view: Image.Image, stimulus: Image.Image) -> dict[str, float]:
        pair = [square_on_white(view, SIZE), square_on_white(stimulus, SIZE)]
        scores = {"DINOv2 distance": 1 - _cosine(self.settings.dino_model, pair)}
        if self.lpips:
            scores["CLIP similarity"] = _cosine(self.settings.clip_model, pair)
            pixels = torch.from_numpy(np.array(pair)).permute(0, 3, 1, 2) / 255
            with torch.no_grad():
                scores["LPIPS"] = float(self.lpips(pixels[:1], pixels[1:], normalize=True))
        return scores


def _cosine(model_id: str, pair: list[Image.Image]) -> float:
    first, second = embed_images(model_id, pair)
    return float(first @ second)


def load_lpips() -> torch.nn.Module:
    try:
        import lpips
    except ImportError:
        raise UnavailableError(
            "missing_extra",
            "--clip-lpips needs the eval extra: pip install '.[eval]' in the clone.",
        ) from None
    return lpips.LPIPS(net="alex", verbose=False)
