"""The simulated experiment: what is shown, how often and in what order."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

COLOURS = ("red", "green", "blue", "yellow")
OBJECTS = (
    *("car", "chair", "fish", "umbrella", "bird", "guitar", "balloon", "butterfly", "mushroom"),
    *("teapot", "bus", "boot", "bell", "key", "rocket", "apple", "book", "backpack", "dress"),
    *("shirt", "truck", "tractor", "helicopter", "airplane", "sailboat", "turtle", "elephant"),
    *("horse", "dog", "cat", "rabbit", "whale", "crown", "trophy", "hammer", "telephone", "tent"),
    *("house", "bucket", "violin"),
)


class Pair(NamedTuple):
    """One stimulus, by its place in OBJECTS and COLOURS."""

    object: int
    colour: int

    @property
    def code(self) -> int:
        """The tens are the object and the units the colour, both from 1: 11 is a red car."""
        return 10 * (self.object + 1) + self.colour + 1

    @property
    def label(self) -> str:
        return OBJECTS[self.object]

    @property
    def prompt(self) -> str:
        return f"{COLOURS[self.colour]} {self.label}"

    @property
    def caption(self) -> str:
        return f"A {self.prompt}."

    @property
    def held_out(self) -> bool:
        """One colour of each object, and every colour in turn."""
        return self.colour == (self.object + 1) % len(COLOURS)


class Design(BaseModel):
    """The options of `simulate`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    classes: int = Field(10, ge=2, le=len(OBJECTS), description="number of objects")
    channels: int = Field(16, ge=4, le=256, description="number of electrodes")
    sfreq: float = Field(128.0, ge=100, le=1000, description="sampling rate in Hz")
    runs: int = Field(6, ge=1, le=99, description="runs to train on")
    test_runs: int = Field(1, ge=0, le=99, description="further runs to test on")
    trials: int = Field(240, ge=1, le=2000, description="trials in each run")
    block: int = Field(1, ge=1, description="trials of one object in a row; 1 is random order")
    hold_out: bool = Field(False, description="show one colour of each object in test runs only")
    images: bool = Field(False, description="render each stimulus, and save its shape")
    signal: float = Field(1.0, ge=0, le=10, description="strength of what tells stimuli apart")
    seed: int = Field(0, ge=0, description="another seed is another participant")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.block > self.trials:
            raise ValueError(f"a block of {self.block} does not fit in {self.trials} trials")
        return self

    @property
    def pairs(self) -> list[Pair]:
        return [Pair(*pair) for pair in np.ndindex(self.classes, len(COLOURS))]

    def is_test(self, run: int) -> bool:
        """Runs count from 0, and the test runs come last."""
        return run >= self.runs

    def order(self, run: int, rng: np.random.Generator) -> list[Pair]:
        """A run's trials, with objects and colours as evenly shown as their number allows."""
        blocks = -(-self.trials // self.block)
        # Where a run has fewer blocks than there are objects, the next run carries on.
        objects = rng.permutation((run * blocks + np.arange(blocks)) % self.classes)
        objects = objects.repeat(self.block)[: self.trials]
        shown = [p for p in self.pairs if not self.hold_out or p.held_out == self.is_test(run)]
        queues = {}
        for number in range(self.classes):
            colours = rng.permutation([pair.colour for pair in shown if pair.object == number])
            queues[number] = iter(rng.permutation(np.resize(colours, (objects == number).sum())))
        return [Pair(int(number), int(next(queues[number]))) for number in objects]
