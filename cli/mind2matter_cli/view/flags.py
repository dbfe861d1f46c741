"""The view route's flags of `train` and `evaluate`."""

import argparse
from pathlib import Path

from mind2matter.errors import InputError

TRAINING = ("encoder_steps", "autoencoder_steps", "diffusion_steps", "region_weight")
EVALUATION = ("views", "quality", "ablations", "no_region_model", "compare", "paper_metrics")


def add_view_training_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the view route (the stimuli need images)").add_argument
    add("--route", choices=["caption", "view"], help="view: add that route to the model in --out")
    add("--encoder-steps", type=int, metavar="N", help="default: 800")
    add("--autoencoder-steps", type=int, metavar="N", help="from scratch only (default: 1500)")
    add("--diffusion-steps", type=int, metavar="N", help="default: 1000")
    add("--region-weight", type=float, metavar="W", help="0 is the ablation (default: 1)")


def add_view_evaluation_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the view route (with --pool and --scenes)").add_argument
    add("--route", choices=["caption", "view"], help="which to score (default: caption)")
    add("--views", type=int, metavar="N", help="reference views, at most (default: 100)")
    add("--quality", choices=["draft", "standard", "fine"], help="of scenes (default: draft)")
    add("--ablations", action="store_true", help="build the scenes without each loss too")
    add("--no-region-model", type=Path, metavar="DIR", help="one trained with --region-weight 0")
    add("--compare", action="store_true", help="build the caption route's scenes too")
    add("--paper-metrics", action="store_true", help="FID, IS, LPIPS, contextual (the eval extra)")


def wants_view_route(args: argparse.Namespace) -> bool:
    """Whether to take it. On the other route its flags would be ignored, so they are refused."""
    for name in (*TRAINING, *EVALUATION):
        value = getattr(args, name, None)
        if args.route != "view" and value is not None and value is not False:
            raise InputError("bad_option", f"--{name.replace('_', '-')} needs --route view.")
    return args.route == "view"
