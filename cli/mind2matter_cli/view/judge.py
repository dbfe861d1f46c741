"""What a picture shows and how near it is to a stimulus, by measures that the route never uses."""

import colorsys
from bisect import bisect
from collections.abc import Sequence
from pathlib import Path

import torch
from pydantic_settings import BaseSettings, SettingsConfigDict
from skimage.color import deltaE_ciede2000, rgb2lab
from skimage.metrics import structural_similarity
from torch import Tensor
from torch.nn.functional import normalize, pad
from transformers import AutoModelForImageClassification

from mind2matter.eeg.stimuli import Stimulus
from mind2matter.hub import load_network
from mind2matter_splatter.view.features import as_input, resized
from mind2matter_splatter.view.pictures import mean_colour, not_white, read_picture

SIDE = 128  # px
MARGIN = 0.06  # of an object's longer side, on each side of it
HUES = {15: "red", 42: "orange", 70: "yellow", 165: "green", 260: "blue", 335: "purple", 361: "red"}
GREYEST = 0.2  # the saturation below which a colour has no hue


class JudgeSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MIND2MATTER_")

    view_judge: str = "microsoft/resnet-50"  # a hub id or a folder


def image_of(stimulus: Stimulus) -> Path:
    assert stimulus.image is not None
    return stimulus.image


class Judge:
    """Names a picture by the nearest of all the stimuli, in an ImageNet classifier's features."""

    def __init__(self, stimuli: Sequence[Stimulus]) -> None:
        self.name = JudgeSettings().view_judge
        setting = "MIND2MATTER_VIEW_JUDGE"
        self.network = load_network(AutoModelForImageClassification, self.name, setting).base_model
        self.stimuli = list(dict.fromkeys(stimuli))
        self.places = {image_of(stimulus): place for place, stimulus in enumerate(self.stimuli)}
        self.gallery = torch.stack([self._embed(self.picture(each)) for each in self.stimuli])

    @staticmethod
    def picture(stimulus: Stimulus, side: int = SIDE) -> Tensor:
        return read_picture(image_of(stimulus), side)

    def recognise(self, image: Tensor, stimulus: Stimulus) -> tuple[bool, float]:
        """Whether `image` shows the stimulus's object, and its cosine distance from it."""
        likeness = self.gallery @ self._embed(image)
        label = self.stimuli[int(likeness.argmax())].label
        distance = 1 - float(likeness[self.places[image_of(stimulus)]])
        return label.casefold() == stimulus.label.casefold(), distance

    def _embed(self, image: Tensor) -> Tensor:
        pooled = self.network(as_input(framed(image)[None], SIDE)).pooler_output
        return normalize(pooled.flatten(), dim=0)


def framed(image: Tensor) -> Tensor:
    """[SIDE, SIDE, 3], with the object in the middle and of one size, whatever the camera was."""
    if len(places := not_white(image).nonzero()):
        (top, left), (bottom, right) = places.amin(0).tolist(), (places.amax(0) + 1).tolist()
        image = image[top:bottom, left:right]
    side = max(image.shape[:2]) * (1 + 2 * MARGIN)
    above, beside = (round((side - length) / 2) for length in image.shape[:2])
    square = pad(image, (0, 0, beside, beside, above, above), value=1)
    return resized(square[None], SIDE)[0].permute(1, 2, 0)


def colour_name(image: Tensor) -> str:
    """Of the object's mean colour."""
    hue, saturation, _ = colorsys.rgb_to_hsv(*mean_colour(image).tolist())
    return "grey" if saturation < GREYEST else list(HUES.values())[bisect(list(HUES), 360 * hue)]


def colour_error(image: Tensor, stimulus: Tensor) -> float:
    """CIEDE2000 between the objects' mean colours: 1 is just noticeable, and red to green is 70."""
    return float(deltaE_ciede2000(*(rgb2lab(mean_colour(each)) for each in (image, stimulus))))


def ssim(image: Tensor, stimulus: Tensor) -> float:
    pair = image.numpy(), stimulus.numpy()
    return float(structural_similarity(*pair, channel_axis=2, data_range=1))
