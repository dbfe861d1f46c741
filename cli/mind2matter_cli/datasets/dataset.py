"""A public dataset, in the one form that `train` and `evaluate` take."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from mind2matter.eeg.epochs import Epochs
from mind2matter.eeg.spec import InputSpec
from mind2matter.eeg.stimuli import Stimulus
from mind2matter.errors import InputError

Part = Literal["train", "val", "test"]


@dataclass(frozen=True)
class Dataset:
    """Trials that their authors have already preprocessed. Each array has a row for each trial."""

    name: str
    spec: InputSpec
    epochs: Epochs
    stimuli: dict[str, Stimulus]  # by image name, which serves as the event code
    codes: np.ndarray  # str: keys of `stimuli`
    participants: np.ndarray  # int
    blocks: np.ndarray  # int: trials that were shown in a row, under one label, share a number
    parts: np.ndarray  # str: each trial's `Part` in the published split

    @property
    def confounded(self) -> bool:
        """Whether the published split tests on blocks that it also trains on."""
        tested = self.parts == "test"
        return bool(np.isin(self.blocks[tested], self.blocks[~tested]).any())

    def part(self, *names: Part) -> "Dataset":
        """Those parts of the published split, with only the stimuli that they show."""
        rows = np.flatnonzero(np.isin(self.parts, names))
        if not len(rows):
            raise InputError(
                "no_split", f"{self.name} has no {' or '.join(names)} trials. Give its split file."
            )
        return replace(
            self,
            epochs=self.epochs.take(rows),
            stimuli={code: self.stimuli[code] for code in dict.fromkeys(self.codes[rows].tolist())},
            codes=self.codes[rows],
            participants=self.participants[rows],
            blocks=self.blocks[rows],
            parts=self.parts[rows],
        )


def image_in(folder: Path | None, *parts: str) -> Path | None:
    """A stimulus's picture, where the user has the dataset's images."""
    if folder is None:
        return None
    path = folder.joinpath(*parts)
    if not path.is_file():
        raise InputError("missing_image", f"--images {folder} has no {'/'.join(parts)}.")
    return path
