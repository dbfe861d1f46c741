"""From preprocessed viewings of one thing to its codes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy
import torch

from mind2matter.model_folder import ModelCard, unloadable
from mind2matter.schemas.view import ViewCodes
from mind2matter.view_folder import VIEW, read_view_card
from mind2matter_encoder.tensors import flatten, restore
from mind2matter_encoder.view.network import CodeNetwork, patchify
from mind2matter_encoder.whitening import Whitener

WEIGHTS = "encoder.safetensors"


def whitened(whitener: Whitener, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The windows with their background made white, and how far to trust each."""
    features, trust = whitener.apply(windows)
    spectra = features.reshape(len(windows), *whitener.mean.shape) + whitener.mean
    return (spectra @ whitener.basis.T).astype(np.float32), trust.astype(np.float32)


@dataclass(frozen=True)
class Coder:
    whitener: Whitener
    network: CodeNetwork
    version: str = ""  # known once the whole route is saved

    @torch.no_grad()
    def encode(self, windows: np.ndarray) -> ViewCodes:
        """The viewings are averaged first, as they were in training."""
        signals, trust = whitened(self.whitener, windows)
        mean = torch.from_numpy(np.average(signals, axis=0, weights=trust))
        outputs = self.network(patchify(mean[None]))
        return ViewCodes(
            codes=outputs.codes[0].tolist(),
            embedding=torch.nn.functional.normalize(outputs.embedding)[0].tolist(),
            version=self.version,
        )

    def save(self, draft: Path) -> None:
        weights = {name: tensor.numpy() for name, tensor in self.network.state_dict().items()}
        safetensors.numpy.save_file(weights | flatten(self.whitener, "whitener"), draft / WEIGHTS)

    @classmethod
    def load(cls, folder: Path, model: ModelCard) -> Self:
        """The view route's encoder of the model in `folder`."""
        card = read_view_card(folder)
        if card.input != model.input:
            raise unloadable(folder, f"its {VIEW} folder was trained for another input")
        tensors = safetensors.numpy.load_file(folder / VIEW / WEIGHTS)
        try:
            whitener = restore(Whitener, tensors, "whitener")
            shape = len(card.input.channels), card.input.samples
            network = CodeNetwork(*shape, len(card.labels), len(tensors["embed.bias"]))
            network.load_state_dict({name: torch.tensor(each) for name, each in tensors.items()})
        except (KeyError, RuntimeError) as error:
            raise unloadable(folder, f"{VIEW}/{WEIGHTS} does not fit its card: {error}") from None
        return cls(whitener, network.eval(), card.version)
