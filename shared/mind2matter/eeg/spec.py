"""What a model needs of its input. It travels with the weights."""

from typing import Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, PositiveFloat, model_validator

from mind2matter.eeg.units import HeldUnit
from mind2matter.schemas.base import Message

MAX_SAMPLES = 4096


class InputSpec(Message):
    """The channels, window and preprocessing of a model."""

    model_config = ConfigDict(frozen=True)

    channels: tuple[str, ...] = Field(min_length=1)
    reference: Literal["recorded", "average"] = "recorded"
    sfreq: PositiveFloat = Field(128.0, description="The model's rate; others are resampled.")
    tmin: float = Field(-0.1, description="The window's start, in seconds from stimulus onset.")
    tmax: float = Field(0.8, description="The window's end.")
    band: tuple[PositiveFloat, PositiveFloat] | None = Field(
        (1.0, 30.0), description="The pass band in Hz; null for input that is already filtered."
    )
    latency: float = Field(0.0, description="Seconds from a marker in a file to its stimulus.")
    unit: HeldUnit = Field("uV", description="`a.u.` for input that is already standardised.")

    @property
    def samples(self) -> int:
        return int((self.tmax - self.tmin) * self.sfreq + 1e-6) + 1

    @property
    def times(self) -> np.ndarray:
        return self.tmin + np.arange(self.samples) / self.sfreq

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 2 <= self.samples <= MAX_SAMPLES:
            raise ValueError(
                f"the window {self.tmin:g} to {self.tmax:g} s at {self.sfreq:g} Hz must hold "
                f"2 to {MAX_SAMPLES} samples"
            )
        if self.band and not self.band[0] < self.band[1] <= self.sfreq / 2:
            raise ValueError(f"band {self.band} must rise, and end by {self.sfreq / 2:g} Hz")
        return self
