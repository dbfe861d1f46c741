"""THINGS-EEG2 (Gifford et al. 2022): images in random order, and test concepts that are unseen."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mind2matter.eeg.channels import is_eeg
from mind2matter.eeg.epochs import Epochs
from mind2matter.eeg.recordings.reading import parsing
from mind2matter.eeg.spec import InputSpec
from mind2matter.eeg.stimuli import Stimulus
from mind2matter.errors import InputError
from mind2matter_cli.datasets.dataset import Dataset, image_in
from mind2matter_cli.datasets.pickles import load_numpy_dict

VALIDATION_STRIDE = 10  # the dataset has no validation part; this takes one image of each concept


def load(files: Sequence[Path], images: Path | None, participant: int | None) -> Dataset:
    """From one participant's folder and image_metadata.npy.

    Training repetitions are averaged, as is usual; each test repetition stays a trial.
    """
    folders = [path for path in files if path.is_dir()]
    if len(files) != 2 or len(folders) != 1 or participant is not None:
        raise InputError(
            "bad_dataset",
            "things-eeg2 takes one participant's folder, such as sub-01, and image_metadata.npy, "
            f"with no --participant; given: {', '.join(path.name for path in files)}.",
        )
    [folder], [listing] = folders, [path for path in files if not path.is_dir()]
    train, channels, times = _signals(folder / "preprocessed_eeg_training.npy")
    train = train.mean(1, dtype=np.float32)
    test = _signals(folder / "preprocessed_eeg_test.npy")[0]
    seen, unseen = _stimuli(listing, images)
    if (len(seen), len(unseen), train.shape[1:]) != (len(train), len(test), test.shape[2:]):
        raise InputError(
            "bad_dataset",
            f"{listing.name} lists {len(seen)} training and {len(unseen)} test images, which does "
            f"not fit the signals in {folder.name}, shaped {train.shape} and {test.shape}.",
        )

    repetitions = test.shape[1]
    data = np.concatenate([train, test.reshape(-1, *test.shape[2:])], dtype=np.float32)
    parts = np.array(["train"] * len(train) + ["test"] * len(test) * repetitions)
    parts[VALIDATION_STRIDE - 1 : len(train) : VALIDATION_STRIDE] = "val"
    sfreq = float(round((len(times) - 1) / (times[-1] - times[0])))
    tmin = round(float(times[0]), 6)
    tmax = tmin + (len(times) - 1) / sfreq
    return Dataset(
        name=folder.resolve().name,
        spec=InputSpec(channels=channels, sfreq=sfreq, tmin=0, tmax=tmax, band=None, unit="a.u."),
        epochs=Epochs(data, channels, sfreq, tmin, "a.u.", "a.u."),
        stimuli=seen | unseen,
        codes=np.concatenate([list(seen), np.repeat(list(unseen), repetitions)]),
        participants=np.zeros(len(data), int),
        blocks=np.arange(len(data)),
        parts=parts,
    )


def _signals(path: Path) -> tuple[np.ndarray, tuple[str, ...], np.ndarray]:
    """Data [images, repetitions, channels, samples], channel names and sample times."""
    content = load_numpy_dict(path)
    with parsing(path):
        data, names = content["preprocessed_eeg_data"], list(content["ch_names"])
        rows = [row for row, name in enumerate(names) if is_eeg(name)]
        # Releases that cut off the baseline still list its times.
        times = np.asarray(content["times"])[-data.shape[3] :]
        return data[:, :, rows], tuple(str(names[row]) for row in rows), times


def _stimuli(listing: Path, images: Path | None) -> list[dict[str, Stimulus]]:
    """The training and the test stimuli, in the order of the signals."""
    content = load_numpy_dict(listing)
    with parsing(listing):
        return [
            {
                Path(name).stem: Stimulus(
                    _label(concept), image=image_in(images, under, concept, name)
                )
                for concept, name in zip(
                    content[f"{part}_img_concepts"], content[f"{part}_img_files"], strict=True
                )
            }
            for part, under in [("train", "training_images"), ("test", "test_images")]
        ]


def _label(concept: str) -> str:
    """00012_air_pump is an air pump, and 00090_bat2 a bat."""
    return re.sub(r"^\d+_|\d+$", "", concept).replace("_", " ")
