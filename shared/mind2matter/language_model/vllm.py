"""A model on a vLLM server, through its OpenAI-style API. Only its input embeddings load here."""

import base64
import io
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import httpx
import torch

from mind2matter.errors import UnavailableError
from mind2matter.language_model.interface import LanguageModel, SoftPrompt
from mind2matter.language_model.vocabulary import (
    SETTING,
    Chat,
    Vocabulary,
    as_messages,
    read_matrix,
)
from mind2matter.rest import bearer

TIMEOUT = 120.0  # seconds; a 7B model writes sixteen boxes in about thirty


class VllmModel(LanguageModel):
    """The language model of the `gpu` profile."""

    def __init__(self, name: str, url: str, key: str = "", timeout: float = TIMEOUT) -> None:
        self.name = name
        self.url = url.rstrip("/").removesuffix("/v1")
        # With a transport of its own, the client ignores any proxy in the environment.
        self._http = httpx.Client(
            headers=bearer(key), timeout=timeout, transport=httpx.HTTPTransport()
        )
        served = [model["id"] for model in self._call("GET", "/v1/models", "data")]
        if name not in served:
            raise self._fault(
                "model_mismatch",
                f"serves {served}, not {name!r}. Set {SETTING}, or vLLM's --served-model-name",
            )

    @property
    def vocabulary(self) -> Vocabulary:
        return self._vocabulary

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        """Loaded when first needed, which in the layout service is never."""
        return Vocabulary(self.name, read_matrix(self.name))

    def write(self, prompt: SoftPrompt, max_tokens: int, guess: Sequence[int] = ()) -> str:
        return self._complete(prompt, max_tokens, stop_token_ids=sorted(self.vocabulary.line_ends))

    def choose(self, prompt: SoftPrompt, options: Sequence[str]) -> str:
        longest = max(len(option.encode()) for option in options)  # a token is a byte at least
        text = self._complete(prompt, longest + 2, structured_outputs={"choice": list(options)})
        if text not in options:
            raise self._fault(
                "vllm_refused", "ignored `structured_outputs`. Use vLLM 0.32 or later"
            )
        return text

    def answer(self, chat: Chat, schema: dict[str, Any], max_tokens: int) -> str:
        form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        reply = self._generate(
            "/v1/chat/completions", max_tokens, messages=as_messages(chat), response_format=form
        )
        return reply["message"]["content"]

    def _complete(self, prompt: SoftPrompt, max_tokens: int, **fields: Any) -> str:
        # `cat` copies. A view would be saved with the whole matrix behind it.
        whole = torch.cat([self.vocabulary.embed(prompt.prefix), prompt.embeddings])
        saved = io.BytesIO()
        torch.save(whole.detach(), saved)
        embeds = base64.b64encode(saved.getvalue()).decode()
        reply = self._generate("/v1/completions", max_tokens, prompt_embeds=embeds, **fields)
        return reply["text"].strip()

    def _generate(self, path: str, max_tokens: int, **fields: Any) -> dict[str, Any]:
        # No sampling penalty: with prompt embeddings one can stop the engine.
        body = {"model": self.name, "temperature": 0, "max_tokens": max_tokens, **fields}
        reply = self._call("POST", path, "choices", json=body)[0]
        if reply["finish_reason"] == "length":
            raise self.truncated(max_tokens)
        return reply

    def _call(self, method: str, path: str, field: str, **request: Any) -> Any:
        """One field of the server's reply."""
        try:
            reply = self._http.request(method, self.url + path, **request)
        except httpx.ReadTimeout as error:
            cause = f"gave no reply in {self._http.timeout.read:g} s. Look at its load and its log"
            raise self._fault("vllm_timeout", cause) from error
        except (httpx.RequestError, httpx.InvalidURL) as error:
            cause = f"does not answer ({error}). Start it, or correct MIND2MATTER_VLLM_URL"
            raise self._fault("unreachable", cause) from error
        if reply.status_code == 401:
            cause = "refuses our key. Set MIND2MATTER_SECRET to its VLLM_API_KEY"
            raise self._fault("vllm_refused", cause)
        if reply.is_error and "enable-prompt-embeds" in reply.text:
            cause = "takes no prompt embeddings. Start it with --enable-prompt-embeds"
            raise self._fault("no_prompt_embeds", cause)
        try:
            return reply.json()[field]
        except (ValueError, LookupError, TypeError):
            cause = f"answered {path} with {reply.status_code}: {reply.text[:300]}"
            raise self._fault("vllm_refused", cause) from None

    def _fault(self, code: str, cause: str) -> UnavailableError:
        return UnavailableError(code, f"The vLLM server at {self.url} {cause}.")
