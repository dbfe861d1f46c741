"""The flags by which `train` and `evaluate` read a public dataset."""

import argparse
import importlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mind2matter.errors import InputError

if TYPE_CHECKING:
    from mind2matter_cli.datasets.dataset import Dataset

DATASETS = ("eeg-imagenet", "things-eeg2")


def add_dataset_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("public datasets")
    group.add_argument("--dataset", choices=DATASETS, help="the files are this dataset's")
    group.add_argument("--images", type=Path, metavar="DIR", help="the dataset's image folder")
    group.add_argument("--participant", type=int, metavar="N", help="one person of eeg-imagenet")


def load_dataset(args: argparse.Namespace) -> "Dataset | None":
    """The dataset that `args.files` hold, with the captions of `args.stimuli`; None without one."""
    from mind2matter.eeg.channels import listed
    from mind2matter.eeg.events import event_key
    from mind2matter.eeg.stimuli import read_stimuli

    if args.dataset is None:
        if args.images is not None or args.participant is not None:
            raise InputError("bad_option", "--images and --participant need --dataset.")
        return None
    loader = importlib.import_module(f"{__package__}.{args.dataset.replace('-', '_')}")
    dataset: Dataset = loader.load(args.files, args.images, args.participant)
    if args.stimuli is None:
        return dataset

    table = {event_key(code): row for code, row in read_stimuli(args.stimuli).items()}
    if missing := [code for code in dataset.stimuli if event_key(code) not in table]:
        raise InputError(
            "bad_stimuli",
            f"{args.stimuli.name} has no row for {listed(missing, 3)}. Its event column must name "
            "every image, without the suffix.",
        )
    rows = {code: table[event_key(code)] for code in dataset.stimuli}
    stimuli = {
        code: replace(row, image=row.image or dataset.stimuli[code].image)
        for code, row in rows.items()
    }
    return replace(dataset, stimuli=stimuli)
