"""The mapping network: an EEG embedding becomes soft tokens (equations 8 and 9)."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from mind2matter.errors import UnavailableError

TOKENS = 8  # soft tokens: N in the paper. Long captions take a multiple of this.
HIDDEN = 192
BASE_MAPPER = Path(__file__).with_name("base-mapper.safetensors")


class Mapper(nn.Module):
    """Two linear layers with a ReLU between them."""

    def __init__(self, embedding_size: int, token_size: int, tokens: int = TOKENS) -> None:
        super().__init__()
        self.tokens = tokens
        self.hidden = nn.Linear(embedding_size, HIDDEN)
        self.output = nn.Linear(HIDDEN, tokens * token_size)

    def forward(self, embeddings: torch.Tensor) -> torch.Tensor:
        """Soft tokens [..., tokens, token_size] for the directions of embeddings [..., size]."""
        inputs = nn.functional.normalize(embeddings, dim=-1) * embeddings.shape[-1] ** 0.5
        return self.output(self.hidden(inputs).relu()).unflatten(-1, (self.tokens, -1))


def save_mapper(mapper: Mapper, path: Path, target: str, language_model: str) -> None:
    """Write the weights in half precision, with the pair of models that they join."""
    weights = {name: weight.cpu().half() for name, weight in mapper.state_dict().items()}
    save_file(weights, path, metadata={"joins": _pair(target, language_model)})


def load_mapper(path: Path, embedding_size: int, token_size: int) -> Mapper:
    """Read a mapper strictly."""
    try:
        weights = load_file(path)
        mapper = Mapper(embedding_size, token_size, len(weights["output.bias"]) // token_size)
        mapper.load_state_dict(weights)
    except (OSError, KeyError, RuntimeError, SafetensorError) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise UnavailableError(
            "bad_model", f"Cannot load the mapper {path}: {cause}. Train the model again."
        ) from error
    return mapper


def base_mapper_joins(target: str, language_model: str) -> bool:
    """Whether the mapper that ships was trained for this embedding target and language model."""
    with safe_open(BASE_MAPPER, "pt") as weights:
        return weights.metadata()["joins"] == _pair(target, language_model)


def _pair(target: str, language_model: str) -> str:
    return f"{target} -> {language_model}"
