"""Let a job that lost its worker go on from the step that it had reached."""

import io
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Protocol

import torch
from torch import Generator

from mind2matter_splatter.optimise.adam import Adam
from mind2matter_splatter.optimise.sds import schedule
from mind2matter_splatter.priors.base import Recipe, Views


class Checkpoint(Protocol):
    """Keeps a job's newest state from one attempt to the next."""

    def load(self) -> bytes | None: ...
    def due(self) -> bool: ...
    def save(self, state: bytes) -> None: ...


class Journal:
    """The state of each optimisation of one build, in the order in which they run.

    A finished one is kept as it was before its last step. Taking that step again tells a new
    guide which exemplar was chosen.
    """

    def __init__(self, checkpoint: Checkpoint | None = None) -> None:
        self.checkpoint = checkpoint
        saved = checkpoint.load() if checkpoint else None
        self.earlier = torch.load(io.BytesIO(saved), "cpu", weights_only=True) if saved else []
        self.finished: list[dict[str, Any]] = []

    def schedule(
        self, recipe: Recipe, radius: float, generator: Generator, adams: Sequence[Adam]
    ) -> Iterator[tuple[float, Views]]:
        """The steps that are left, with `generator` and `adams` set to take them."""
        steps = schedule(recipe, radius, generator)
        key = f"{recipe} {radius:.3f}"  # another version or library starts afresh
        first = 0
        if self.earlier and (entry := self.earlier.pop(0))["key"] == key:
            first = entry["step"]
            next(islice(steps, first, first), None)
            generator.set_state(entry["rng"])
            for adam, state in zip(adams, entry["adams"], strict=True):
                adam.restore(*state)
        else:
            self.earlier = []

        for step in range(first, recipe.steps):
            due, last = self.checkpoint and self.checkpoint.due(), step == recipe.steps - 1
            if self.checkpoint and (due or last):
                states = [adam.state() for adam in adams]
                entry = {"key": key, "step": step, "rng": generator.get_state(), "adams": states}
                if due:
                    file = io.BytesIO()
                    torch.save([*self.finished, entry, *self.earlier], file)
                    self.checkpoint.save(file.getvalue())
                if last:
                    self.finished.append(entry)
            yield next(steps)
