"""Joint training of the code network: masked reconstruction and classification."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity, cross_entropy, mse_loss

from mind2matter.descent import descend
from mind2matter_encoder.latency import advanced, align_runs
from mind2matter_encoder.trials import Trials
from mind2matter_encoder.view.coder import Coder, whitened
from mind2matter_encoder.view.network import TOKENS, CodeNetwork, patchify

BATCH = 64
RATE, WEIGHT_DECAY = 2e-3, 0.1
MASKED = 0.2  # the share of the patches
POOL_SIZES = (1, 3, 10, 10)
FRESH_NOISE = 0.8  # at most, in units of one trial's own


class Pools:
    """Averages of random viewings of one stimulus, as requests will hold them."""

    def __init__(self, trials: Trials, seed: int) -> None:
        aligned, self.lags = align_runs(trials)
        self.whitener = aligned.whitener
        self.signals, self.trust = whitened(self.whitener, aligned.windows)
        self.order = np.argsort(trials.stimuli, kind="stable")
        self.counts = np.bincount(trials.stimuli)
        self.rng = np.random.default_rng(seed)

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        """Patches [count, TOKENS, patch size], and the stimulus of each."""
        rng, most = self.rng, max(POOL_SIZES)
        stimuli = rng.integers(len(self.counts), size=count)
        places = rng.integers(self.counts[stimuli, None], size=(count, most))
        rows = self.order[(self.counts.cumsum() - self.counts)[stimuli, None] + places]
        weights = self.trust[rows] * (np.arange(most) < rng.choice(POOL_SIZES, (count, 1)))
        means = np.einsum("pv,pvcs->pcs", weights / weights.sum(1)[:, None], self.signals[rows])
        # A new run is as late as any in training; and new noise keeps trials from being learnt.
        means = advanced(means, -rng.choice(self.lags, 1))[:, 0]
        noise = rng.standard_normal(means.shape, np.float32)
        means += rng.uniform(0, FRESH_NOISE, (count, 1, 1)) * noise
        return patchify(torch.from_numpy(means)), torch.from_numpy(stimuli)


def fit_coder(
    trials: Trials, pools: Pools, colours: Tensor, steps: int, progress: Callable[[float], None]
) -> Coder:
    """`trials.targets` are the stimuli's image embeddings, and `colours` [stimuli, 3] their means.

    Labels and embeddings say little of colour, so without that term the codes would drop it.
    """
    _, channels, samples = trials.windows.shape
    labels, embeddings = torch.tensor(trials.stimulus_labels), torch.tensor(trials.targets)
    colours = (colours - colours.mean(0)) / colours.var(0).mean().sqrt().clamp(min=0.02)
    network = CodeNetwork(channels, samples, trials.label_count, embeddings.shape[1])

    def loss(step: int) -> Tensor:
        patches, shown = pools.draw(BATCH)
        masked = torch.rand(BATCH, TOKENS) < MASKED
        outputs = network(patches, masked)
        return (
            mse_loss(outputs.patches[masked], patches[masked])
            + cross_entropy(outputs.logits, labels[shown])
            + (1 - cosine_similarity(outputs.embedding, embeddings[shown])).mean()
            + mse_loss(outputs.colour, colours[shown])
        )

    descend(network, loss, steps, RATE, progress, WEIGHT_DECAY)
    return Coder(pools.whitener, network)
