"""Any of the networks, behind the encoder interface."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from mind2matter.model_folder import ModelCard
from mind2matter_encoder.encoders.base import PREFIX, Encoded, Encoder, Fitting
from mind2matter_encoder.networks.loop import train_network
from mind2matter_encoder.networks.network import Network
from mind2matter_encoder.tensors import Tensors
from mind2matter_encoder.trials import Trials


@dataclass(frozen=True)
class NeuralEncoder(Encoder):
    network: Network

    @classmethod
    def fit(cls, trials: Trials, fitting: Fitting) -> Self:
        torch.manual_seed(fitting.recipe.seed)
        sizes = trials.label_count, trials.targets.shape[1]
        network = Network(fitting.name, trials.spec, *sizes, fitting.recipe)
        network.adapt(trials.windows, trials.spec)
        return cls(train_network(network, trials, fitting))

    def encode(self, windows: np.ndarray) -> Encoded:
        return Encoded(*(output.numpy() for output in self.network.infer(windows)))

    def tensors(self) -> Tensors:
        weights = self.network.state_dict().items()
        return {f"{PREFIX}.{name}": value.contiguous().numpy() for name, value in weights}

    @classmethod
    def restore(cls, card: ModelCard, tensors: Tensors) -> Self:
        sizes = len(card.labels), card.embedding_size
        network = Network(card.encoder, card.input, *sizes, card.recipe)
        network.load_state_dict(
            {name: torch.tensor(tensors.pop(f"{PREFIX}.{name}")) for name in network.state_dict()}
        )
        return cls(network.eval())
