"""EEG-ImageNet (Spampinato et al. 2017): 40 classes, each shown in one block of 50 images."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mind2matter.eeg.epochs import Epochs
from mind2matter.eeg.recordings.reading import parsing
from mind2matter.eeg.spec import InputSpec
from mind2matter.eeg.stimuli import Stimulus
from mind2matter.errors import InputError
from mind2matter_cli.datasets.dataset import Dataset, image_in
from mind2matter_cli.datasets.pickles import load_torch_dict

SFREQ = 1000.0
WHOLE = range(450, 601)  # the lengths, in samples, of the trials that the usual loader keeps
FIRST, END = 20, 460  # and the samples that it takes

NAMES = {
    "n02106662": "German shepherd",
    "n02124075": "Egyptian cat",
    "n02281787": "lycaenid butterfly",
    "n02389026": "sorrel horse",
    "n02492035": "capuchin monkey",
    "n02504458": "African elephant",
    "n02510455": "giant panda",
    "n02607072": "anemone fish",
    "n02690373": "airliner",
    "n02906734": "broom",
    "n02951358": "canoe",
    "n02992529": "mobile phone",
    "n03063599": "coffee mug",
    "n03100240": "convertible",
    "n03180011": "desktop computer",
    "n03197337": "digital watch",
    "n03272010": "electric guitar",
    "n03272562": "electric locomotive",
    "n03297495": "espresso maker",
    "n03376595": "folding chair",
    "n03445777": "golf ball",
    "n03452741": "grand piano",
    "n03584829": "smoothing iron",
    "n03590841": "jack-o'-lantern",
    "n03709823": "mailbag",
    "n03773504": "missile",
    "n03775071": "mitten",
    "n03792782": "mountain bike",
    "n03792972": "mountain tent",
    "n03877472": "pajama",
    "n03888257": "parachute",
    "n03982430": "pool table",
    "n04044716": "radio telescope",
    "n04069434": "reflex camera",
    "n04086273": "revolver",
    "n04120489": "running shoe",
    "n07753592": "banana",
    "n07873807": "pizza",
    "n11939491": "daisy",
    "n13054560": "bolete",
}


def load(files: Sequence[Path], images: Path | None, participant: int | None) -> Dataset:
    """From eeg_55_95_std.pth or a file like it, and optionally block_splits_by_image_all.pth."""
    contents = [(path, load_torch_dict(path)) for path in files]
    signals = [entry for entry in contents if {"dataset", "labels", "images"} <= set(entry[1])]
    splits = [entry for entry in contents if "splits" in entry[1]]
    if len(signals) != 1 or len(splits) != len(files) - 1 or len(splits) > 1:
        raise InputError(
            "bad_dataset",
            "eeg-imagenet takes one file of signals, such as eeg_55_95_std.pth, and at most one "
            f"of splits; given: {', '.join(path.name for path in files)}.",
        )
    path, content = signals[0]
    with parsing(path):
        trials = content["dataset"]
        subjects = np.array([int(trial["subject"]) for trial in trials])
        parts = _parts(*splits[0], subjects) if splits else np.full(len(trials), "train")
        kept = np.array([trial["eeg"].shape[1] in WHOLE for trial in trials]) & (parts != "")
        if participant is not None:
            kept &= subjects == participant
        if not kept.any():
            raise InputError(
                "bad_dataset",
                f"{path.name} has no trial of {WHOLE[0]} to {WHOLE[-1]} samples for those asked. "
                f"Its participants: {', '.join(map(str, np.unique(subjects)))}.",
            )
        trials = [trials[row] for row in np.flatnonzero(kept)]
        data = np.stack([trial["eeg"][:, FIRST:END].float().numpy() for trial in trials])
        codes = [content["images"][trial["image"]] for trial in trials]
        labels = np.array([int(trial["label"]) for trial in trials])
        synsets = {code: content["labels"][row] for code, row in zip(codes, labels, strict=True)}
        stimuli = {
            code: Stimulus(NAMES[synset], image=image_in(images, synset, f"{code}.JPEG"))
            for code, synset in synsets.items()
        }

    channels = tuple(str(number + 1) for number in range(data.shape[1]))
    tmin, tmax = FIRST / SFREQ, (END - 1) / SFREQ
    return Dataset(
        name=path.name,
        spec=InputSpec(
            channels=channels, sfreq=SFREQ, tmin=tmin, tmax=tmax, band=None, unit="a.u."
        ),
        epochs=Epochs(data, channels, SFREQ, tmin, "a.u.", "a.u."),
        stimuli=stimuli,
        codes=np.array(codes),
        participants=subjects[kept],
        blocks=subjects[kept] * len(NAMES) + labels,
        parts=parts[kept],
    )


def _parts(path: Path, content: dict[str, Any], subjects: np.ndarray) -> np.ndarray:
    """Each trial's part in the first split, as everyone uses it; empty for a trial in none."""
    parts = np.full(len(subjects), "", dtype="U5")
    with parsing(path):
        split = {name: list(content["splits"][0][name]) for name in ("train", "val", "test")}
        last = max(map(max, split.values()))
    # The split for a single participant counts that person's trials alone.
    if not len(subjects) // 2 <= last < len(subjects):
        raise InputError(
            "bad_dataset",
            f"{path.name} splits {last + 1} trials, but the signals hold {len(subjects)}. Use "
            "block_splits_by_image_all.pth, with --participant for one person.",
        )
    for name, rows in split.items():
        parts[rows] = name
    return parts
