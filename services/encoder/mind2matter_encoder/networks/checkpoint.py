"""The state of a training loop after an epoch, kept so that an interrupted run can go on."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn


@dataclass
class Standing:
    """How far training has come."""

    epochs_done: int = 0
    best_epoch: int = 0
    best_loss: float = float("inf")


def save_checkpoint(
    path: Path, networks: nn.Module, optimiser: torch.optim.Optimizer, standing: Standing
) -> None:
    tensors = {f"networks.{name}": value for name, value in networks.state_dict().items()}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser.{index}.{name}": value for name, value in moments.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    contiguous = {name: value.contiguous() for name, value in tensors.items()}
    save_file(contiguous, draft, {"standing": json.dumps(asdict(standing))})
    draft.replace(path)


def load_checkpoint(path: Path, networks: nn.Module, optimiser: torch.optim.Optimizer) -> Standing:
    weights: dict[str, Tensor] = {}
    state: dict[int, dict[str, Tensor]] = {}
    for key, value in load_file(path).items():
        owner, name = key.split(".", 1)
        if owner == "networks":
            weights[name] = value
        else:
            index, moment = name.split(".")
            state.setdefault(int(index), {})[moment] = value
    networks.load_state_dict(weights)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    with safe_open(path, "pt") as file:
        return Standing(**json.loads(file.metadata()["standing"]))
