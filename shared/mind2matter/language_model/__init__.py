"""The frozen language model that the captioner and the layout service share."""

import threading
from functools import cache

from mind2matter.language_model.interface import LanguageModel, SoftPrompt
from mind2matter.settings import Settings

__all__ = ["LanguageModel", "SoftPrompt", "load_language_model"]

_loading = threading.Lock()


def load_language_model(settings: Settings) -> LanguageModel:
    """The model on the configured vLLM server, or else in this process; loaded once."""
    with _loading:
        return _load(settings.language_model, settings.vllm_url, settings.secret, settings.device)


@cache
def _load(name: str, vllm_url: str, secret: str, device: str) -> LanguageModel:
    if vllm_url:
        from mind2matter.language_model.vllm import VllmModel

        return VllmModel(name, vllm_url, secret)
    from mind2matter.language_model.in_process import InProcessModel

    return InProcessModel(name, device)
