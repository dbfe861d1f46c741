"""How to train: flags first, then a dataset's preset, then the defaults."""

import argparse
from typing import Any

from pydantic import ValidationError

from mind2matter.errors import InputError
from mind2matter.model_folder import Recipe
from mind2matter.validation import describe_faults
from mind2matter_encoder.encoders import NETWORKS
from mind2matter_encoder.training.fit import Options

PRESETS: dict[str | None, tuple[list[str], dict[str, Any]]] = {
    None: ([], {}),
    # The Mind2Matter paper's own recipe, which runs all its epochs.
    "eeg-imagenet": (["paper"], {"learning_rate": 2e-5, "batch_size": 8, "patience": 100}),
    "things-eeg2": (["mlp", "linear"], {"batch_size": 512, "contrastive_weight": 2.0}),
}
ABLATIONS = {
    "no_graph_attention": ("paper",),
    "no_adaptive_margin": NETWORKS,
}  # and what they change
RECIPE_FLAGS = ("epochs", "patience", "batch_size", "learning_rate", "seed")


def training_options(args: argparse.Namespace) -> Options:
    encoders, preset = PRESETS[args.dataset]
    encoders = args.encoder or encoders
    flags = {name: value for name in RECIPE_FLAGS if (value := getattr(args, name)) is not None}
    for name, changed in ABLATIONS.items():
        if getattr(args, name):
            encoders = encoders or ["paper"]
            if not set(changed) & set(encoders):
                needed = f"--encoder {' or '.join(changed)}"
                raise InputError("bad_option", f"{_flag(name)} changes nothing without {needed}.")
    if args.no_adaptive_margin:
        flags["margin_weight"] = 0.0
    for name, least in [("folds", 2), ("mapper_steps", 0)]:
        if (value := getattr(args, name)) < least:
            raise InputError("bad_option", f"{_flag(name)} is {value}; give {least} or more.")
    try:
        recipe = Recipe(**preset | flags, graph_attention=not args.no_graph_attention)
    except ValidationError as error:
        faults = [fault | {"loc": [_flag(str(fault["loc"][0]))]} for fault in error.errors()]
        raise InputError("bad_option", describe_faults(faults)) from None
    return Options(encoders, recipe, args.folds, label_in_prompt=not args.no_label)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
