"""What all networks share: scaled input, a backbone that embeds it, and a classifier."""

import numpy as np
import torch
from torch import Tensor, nn

from mind2matter.eeg.spec import InputSpec
from mind2matter.model_folder import Recipe
from mind2matter_encoder.algebra import inverse_root, regularised
from mind2matter_encoder.networks.baselines import baseline_network
from mind2matter_encoder.networks.electrode_graph import DEGREE, electrode_graph
from mind2matter_encoder.networks.graph_attention import GraphAttention
from mind2matter_encoder.networks.paper import paper_network
from mind2matter_encoder.networks.residual_mlp import ResidualMlp

CLIP = 5.0  # standard deviations, so that a blink cannot dominate a batch
SHRINKAGE = 0.3  # full whitening would raise sensor noise to the level of the brain's sources


class Network(nn.Module):
    whitening: Tensor  # [channels, channels]

    def __init__(
        self, name: str, spec: InputSpec, labels: int, embedding_size: int, recipe: Recipe
    ) -> None:
        super().__init__()
        channels = len(spec.channels)
        self.register_buffer("whitening", torch.eye(channels))
        self.backbone: nn.Module
        if name == "mlp":
            self.backbone = ResidualMlp(channels * spec.samples, embedding_size)
        elif name == "paper":
            neighbours = torch.zeros(channels, min(DEGREE, channels), dtype=torch.long)
            self.backbone = paper_network(neighbours, embedding_size, recipe.graph_attention)
        else:
            self.backbone = baseline_network(name, spec, embedding_size)
        self.classifier = nn.Linear(embedding_size, labels)

    def adapt(self, windows: np.ndarray, spec: InputSpec) -> None:
        """Set what is measured on the training epochs rather than learnt."""
        sample = windows[:: -(-len(windows) // 1024)]
        covariances = sample @ sample.swapaxes(1, 2) / sample.shape[-1]
        power = np.einsum("ecc->e", covariances)
        covariance = covariances[power <= 3 * np.median(power)].mean(0, dtype=float)
        # Symmetric whitening keeps each output closest to its own electrode, as the graph assumes.
        self.whitening.copy_(torch.from_numpy(inverse_root(regularised(covariance, SHRINKAGE))))
        for module in self.modules():
            if isinstance(module, GraphAttention):
                module.neighbours.copy_(torch.from_numpy(electrode_graph(spec.channels, windows)))

    def forward(self, eeg: Tensor) -> tuple[Tensor, Tensor]:
        """Logits and unit embeddings of [batch, channels, samples]."""
        features = self.backbone((self.whitening @ eeg).clamp(-CLIP, CLIP))
        return self.classifier(features), nn.functional.normalize(features, dim=1)

    @torch.no_grad()
    def infer(self, windows: np.ndarray) -> tuple[Tensor, Tensor]:
        """`forward` on any number of epochs, each alone. The network must be in eval mode."""
        device = self.whitening.device
        outputs = [self(batch.to(device)) for batch in torch.from_numpy(windows).split(64)]
        logits, embeddings = zip(*outputs, strict=True)
        return torch.cat(logits), torch.cat(embeddings)
