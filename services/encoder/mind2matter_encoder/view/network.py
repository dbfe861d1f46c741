"""Stage A of the colour-consistency paper: the network from EEG to codes (its section 4.2.1)."""

from math import prod
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, pad

from mind2matter.view_folder import CODES
from mind2matter_encoder.networks.transformer import Transformer

TOKENS = 12  # stretches of time
WIDTH = 64


class Outputs(NamedTuple):
    codes: Tensor  # [batch, *CODES]
    patches: Tensor  # [batch, TOKENS, patch size]: the EEG, reconstructed
    logits: Tensor  # [batch, labels]
    embedding: Tensor  # [batch, embedding size]: rho of equation 6
    colour: Tensor  # [batch, 3]: the stimulus's mean colour, standardised


def patchify(signals: Tensor) -> Tensor:
    """[batch, channels, samples] as [batch, TOKENS, patch size], each a stretch of all channels."""
    padded = pad(signals, (0, -signals.shape[-1] % TOKENS))
    return padded.unflatten(-1, (TOKENS, -1)).transpose(1, 2).flatten(2)


class CodeNetwork(nn.Module):
    def __init__(self, channels: int, samples: int, labels: int, embedding_size: int) -> None:
        super().__init__()
        size = channels * -(-samples // TOKENS)
        # A response is locked to the stimulus, so each stretch of time has its own filters.
        self.filters = nn.Parameter(torch.randn(TOKENS, size, WIDTH) * 0.3 / size**0.5)
        self.mask_token = nn.Parameter(torch.zeros(WIDTH))
        self.masked_encoder = Transformer(TOKENS, WIDTH, dropout=0)
        self.reconstruct = nn.Linear(WIDTH, size)
        self.class_token = nn.Parameter(torch.zeros(1, WIDTH, 1))
        self.temporal_transformer = Transformer(1 + TOKENS, WIDTH, dropout=0)
        self.classify = nn.Linear(WIDTH, labels)
        self.merge = nn.Linear(2 * WIDTH, prod(CODES))
        self.embed = nn.Linear(prod(CODES), embedding_size)
        self.colour = nn.Linear(prod(CODES), 3)

    def forward(self, patches: Tensor, masked: Tensor | None = None) -> Outputs:
        """`masked` [batch, TOKENS] marks the patches to hide."""
        tokens = torch.einsum("btp,tpw->btw", patches, self.filters)
        if masked is not None:
            tokens = torch.where(masked[..., None], self.mask_token, tokens)
        latent = self.masked_encoder(tokens.mT)
        first = self.class_token.expand(len(latent), -1, -1)
        class_token = self.temporal_transformer(torch.cat([first, latent], 2))[..., 0]
        codes = self.merge(torch.cat([latent.mean(2), class_token], 1))
        codes = layer_norm(codes, codes.shape[1:])
        return Outputs(
            codes.unflatten(1, CODES),
            self.reconstruct(latent.mT),
            self.classify(class_token),
            self.embed(codes),
            self.colour(codes),
        )
