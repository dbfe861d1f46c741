"""Pretrained parts, each a hub id or a folder: loaded strictly, and offline once cached."""

from collections.abc import Callable
from typing import Any, TypeVar

from mind2matter.errors import UnavailableError

Part = TypeVar("Part")


def load_cached(load: Callable[..., Part], model_id: str, setting: str, **options: Any) -> Part:
    """Call a Hugging Face loader, asking the hub only for what the cache lacks.

    `setting` is the variable that names the model, for the message if it cannot load.
    """
    try:
        return load(model_id, local_files_only=True, **options)
    except Exception:  # what a cache miss raises differs from loader to loader
        try:
            return load(model_id, **options)
        except Exception as error:
            raise UnavailableError(
                "model_unavailable",
                f"Cannot load {model_id!r}: {str(error).strip().rstrip('.')}. "
                f"Set {setting} to a hub id or a folder (and HF_TOKEN for a gated model).",
            ) from error


def load_network(architecture: Any, model_id: str, setting: str, **options: Any) -> Any:
    """A frozen transformers network, every weight of which came from the checkpoint."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    network, report = load_cached(
        architecture.from_pretrained, model_id, setting, output_loading_info=True, **options
    )
    if missing := sorted(report["missing_keys"]):
        raise UnavailableError(
            "model_unavailable",
            f"The checkpoint of {model_id!r} lacks {len(missing)} weights, such as {missing[0]}. "
            f"Set {setting} to a complete one.",
        )
    return network.eval().requires_grad_(False)


def load_tokenizer(model_id: str, setting: str, **options: Any) -> Any:
    """A tokenizer with its vocabulary.

    Where only a model's config is at hand, as just after its weights were fetched, transformers
    builds a tokenizer that knows no word and raises nothing.
    """
    from transformers import AutoTokenizer

    def load(name: str, **options: Any) -> Any:
        tokenizer = AutoTokenizer.from_pretrained(name, **options)
        if len(tokenizer) <= len(tokenizer.added_tokens_decoder):
            raise OSError("its tokenizer's files are missing")
        return tokenizer

    return load_cached(load, model_id, setting, **options)
