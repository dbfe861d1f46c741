"""Gradient descent on equation 7, stopping early and resuming."""

import copy

import numpy as np
import torch
from torch import Tensor, nn

from mind2matter.errors import InputError
from mind2matter_encoder.encoders.base import Fitting
from mind2matter_encoder.networks.checkpoint import Standing, load_checkpoint, save_checkpoint
from mind2matter_encoder.networks.losses import alignment_loss
from mind2matter_encoder.networks.network import Network
from mind2matter_encoder.pooling import fit_scale, log_losses
from mind2matter_encoder.trials import Trials, balancing_weights

WEIGHT_DECAY = 0.05
VALIDATION_SHARE = 0.15


def train_network(network: Network, trials: Trials, fitting: Fitting) -> Network:
    """The network as it was at its best epoch, on the CPU."""
    recipe, checkpoint = fitting.recipe, fitting.checkpoint
    if (validation := fitting.validation) is None:
        last = _last_of_each_label(trials.labels)
        trials, validation = trials.take(~last), trials.take(last)
    best = copy.deepcopy(network).eval()
    both = nn.ModuleDict({"latest": network.to(fitting.device), "best": best})
    optimiser = torch.optim.AdamW(
        network.parameters(), recipe.learning_rate, weight_decay=WEIGHT_DECAY, fused=True
    )
    resumed = checkpoint and checkpoint.exists() and load_checkpoint(checkpoint, both, optimiser)
    standing = resumed or Standing()

    while standing.epochs_done < min(recipe.epochs, standing.best_epoch + recipe.patience):
        # Seeded by the epoch, so that a resumed run equals an unbroken one.
        torch.manual_seed(recipe.seed << 20 | standing.epochs_done)
        _run_epoch(network.train(), optimiser, trials, fitting)
        loss = _validation_loss(network.eval(), validation, fitting)
        standing.epochs_done += 1
        if loss < standing.best_loss:
            standing.best_epoch, standing.best_loss = standing.epochs_done, loss
            best.load_state_dict(network.state_dict())
        if checkpoint:
            save_checkpoint(checkpoint, both, optimiser, standing)
        fitting.report(f"epoch {standing.epochs_done}, validation loss {loss:.3f}")
    return best


def _run_epoch(
    network: Network, optimiser: torch.optim.Optimizer, trials: Trials, fitting: Fitting
) -> None:
    def on_device(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(fitting.device)

    labels, targets = trials.labels, on_device(trials.targets)
    weights = on_device((balancing_weights(labels) * len(trials)).astype(np.float32))
    # Batches of equal size, since batch norm cannot take a leftover of one.
    batches = max(len(trials) // fitting.recipe.batch_size, 1)
    for rows in np.array_split(torch.randperm(len(trials)).numpy(), batches):
        logits, embeddings = network(on_device(trials.windows[rows]))
        surprise = nn.functional.cross_entropy(logits, on_device(labels[rows]), reduction="none")
        stimuli = on_device(trials.stimuli[rows])
        loss = (surprise * weights[rows]).mean()
        loss = loss + alignment_loss(embeddings, stimuli, targets, fitting.recipe)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


def _validation_loss(network: Network, validation: Trials, fitting: Fitting) -> float:
    """The log loss at the best temperature: calibration will undo mere overconfidence."""
    logits = network.infer(validation.windows)[0].cpu().numpy()
    if not np.isfinite(logits).all():
        raise InputError(
            "training_diverged",
            f"The {fitting.name} encoder diverged at a learning rate of "
            f"{fitting.recipe.learning_rate:g}, so nothing was written; lower --learning-rate.",
        )
    labels = validation.labels
    return float(balancing_weights(labels) @ log_losses(logits * fit_scale(logits, labels), labels))


def _last_of_each_label(labels: np.ndarray) -> np.ndarray:
    """A mask of each label's latest trials: a stretch of time, not trials picked from all over."""
    last = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        last[rows[max(int(len(rows) * (1 - VALIDATION_SHARE)), 1) :]] = True
    return last
