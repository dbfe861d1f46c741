"""A language model's tokenizer, chat template and input embeddings, without its layers."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from transformers import AutoConfig, AutoModelForCausalLM
from transformers.utils import SAFE_WEIGHTS_INDEX_NAME, SAFE_WEIGHTS_NAME, cached_file

from mind2matter.errors import UnavailableError
from mind2matter.hub import load_cached, load_tokenizer

SETTING = "MIND2MATTER_LANGUAGE_MODEL"
MATRIX_NAMES = ("embed_tokens.weight", "wte.weight", "embed_in.weight")

Chat = Sequence[str]  # the user's turns and the assistant's, alternating; the user's first and last


class Vocabulary:
    """Text to tokens to embeddings, and back."""

    def __init__(self, name: str, matrix: torch.Tensor) -> None:
        self.matrix = matrix  # [tokens, hidden]
        self.scale = _embedding_scale(name)
        self._tokenizer = load_tokenizer(name, SETTING)
        self._lock = threading.Lock()  # a tokenizer keeps each call's options as its state
        self.end: int = self._tokenizer.eos_token_id
        self.line_ends = {self.end, self.encode("\n")[-1]}

    def encode(self, text: str, *, template: bool = False) -> list[int]:
        """Tokens, with none added. Only in a `template` does '</s>' mean more than its letters."""
        with self._lock:
            return self._tokenizer.encode(
                text, add_special_tokens=False, split_special_tokens=not template
            )

    def decode(self, tokens: Sequence[int]) -> str:
        """The text of some tokens, trimmed."""
        with self._lock:
            return self._tokenizer.decode(tokens, skip_special_tokens=True).strip()

    def embed(self, tokens: Sequence[int]) -> torch.Tensor:
        """Input embeddings [tokens, hidden], in float32 on the CPU."""
        return self.matrix[list(tokens)].float().cpu() * self.scale

    def render(self, chat: Chat) -> str:
        """A chat in the model's own template, up to where the assistant answers."""
        if self._tokenizer.chat_template is None:
            return "".join(f"{turn}\n" for turn in chat)
        return self._tokenizer.apply_chat_template(
            as_messages(chat), tokenize=False, add_generation_prompt=True
        )


def _embedding_scale(name: str) -> float:
    """Gemma multiplies the rows of its matrix, and expects given embeddings to be so already."""
    config = load_cached(AutoConfig.from_pretrained, name, SETTING)
    with torch.device("meta"):
        layer = AutoModelForCausalLM.from_config(config).get_input_embeddings()
    return getattr(layer, "scalar_embed_scale", 1.0)


def as_messages(chat: Chat) -> list[dict[str, str]]:
    """A chat with its roles. There is no system role, which Mistral's template moves or drops."""
    return [{"role": ("user", "assistant")[i % 2], "content": turn} for i, turn in enumerate(chat)]


def read_matrix(name: str) -> torch.Tensor:
    """The input embeddings alone, fetching only the file that holds them."""
    with safe_open(load_cached(_matrix_file, name, SETTING), "pt") as weights:
        return weights.get_tensor(_matrix_key(name, weights.keys()))


def _matrix_file(name: str, local_files_only: bool = False) -> str:
    def fetch(file: str) -> str:
        return cached_file(name, file, local_files_only=local_files_only)

    try:
        index = fetch(SAFE_WEIGHTS_INDEX_NAME)
    except OSError:  # only a checkpoint in several files has an index
        return fetch(SAFE_WEIGHTS_NAME)
    files = json.loads(Path(index).read_bytes())["weight_map"]
    return fetch(files[_matrix_key(name, files)])


def _matrix_key(name: str, keys: Sequence[str]) -> str:
    for key in keys:
        if key.endswith(MATRIX_NAMES):
            return key
    raise UnavailableError(
        "model_unavailable",
        f"{name!r} has no tensor named like {MATRIX_NAMES[0]}. Set {SETTING} to a causal "
        "language model.",
    )
