"""A transformers model in this process, decoded with a cached prefix and checked guesses."""

import copy
import threading
from collections.abc import Container, Sequence
from functools import lru_cache
from typing import Any

import torch
from transformers import AutoModelForCausalLM, DynamicCache

from mind2matter.hub import load_network
from mind2matter.language_model.interface import LanguageModel, SoftPrompt
from mind2matter.language_model.packing import pack_linears
from mind2matter.language_model.vocabulary import SETTING, Chat, Vocabulary


class InProcessModel(LanguageModel):
    """The language model of the `cpu` profile."""

    def __init__(self, name: str, device: str = "cpu") -> None:
        self.name = name
        network = load_network(AutoModelForCausalLM, name, SETTING, dtype="auto")
        matrix = network.get_input_embeddings().weight
        self._tied = network.get_output_embeddings().weight is matrix
        self._half_squares = torch.linalg.vector_norm(matrix, dim=1, dtype=torch.float32) ** 2 / 2
        self._vocabulary = Vocabulary(name, matrix.clone())  # or the whole file stays mapped
        network.set_input_embeddings(torch.nn.Identity())  # it is given embeddings, never tokens
        if device == "cpu":
            pack_linears(network)
        self.network = network.to(device, torch.float32 if device == "cpu" else None)
        self._read_prefix = lru_cache(maxsize=4)(
            lambda prefix: read_prefix(self.network, self.vocabulary.embed(prefix))
        )
        self._running = threading.Lock()  # passes at once would only share the same cores

    @property
    def vocabulary(self) -> Vocabulary:
        return self._vocabulary

    @torch.no_grad()
    def nearest_tokens(self, embeddings: torch.Tensor) -> list[int]:
        if not self._tied:  # else the output layer is the product with every token's embedding
            return []
        inputs = embeddings.to(self.network.device, self.network.dtype)
        products = self.network.get_output_embeddings()(inputs).cpu()
        return (products - self.vocabulary.scale * self._half_squares).argmax(1).tolist()

    def write(self, prompt: SoftPrompt, max_tokens: int, guess: Sequence[int] = ()) -> str:
        return self._decode(prompt, max_tokens, list(guess), self.vocabulary.line_ends)

    def choose(self, prompt: SoftPrompt, options: Sequence[str]) -> str:
        left = {(*self.vocabulary.encode(text), self.vocabulary.end): text for text in options}
        memory, unread, step = self._memory(prompt), prompt.embeddings, 0
        while len(left) > 1:
            logits = self._logits(unread, memory, 1)[0]
            token = max((tokens[step] for tokens in left), key=lambda token: logits[token].item())
            left = {tokens: text for tokens, text in left.items() if tokens[step] == token}
            unread, step = self.vocabulary.embed([token]), step + 1
        return left.popitem()[1]

    def answer(self, chat: Chat, schema: dict[str, Any], max_tokens: int) -> str:
        opening = self.vocabulary.render([*chat[:-1], "\0"])
        head, tail = (self.vocabulary.encode(part, template=True) for part in opening.split("\0"))
        question = self.vocabulary.embed(self.vocabulary.encode(chat[-1]) + tail)
        return self._decode(
            SoftPrompt(tuple(head), question), max_tokens, [], {self.vocabulary.end}
        )

    def _decode(
        self, prompt: SoftPrompt, max_tokens: int, guess: list[int], ends: Container[int]
    ) -> str:
        """Greedy decoding, in which each pass also checks the guess and keeps what it got right.

        A pass has to read all the weights, so ten tokens cost only about twice as much as one.
        """
        memory, unread = self._memory(prompt), prompt.embeddings
        reply: list[int] = []
        while len(reply) < max_tokens:
            guess = guess[: max_tokens - len(reply) - 1]
            inputs = torch.cat([unread, self.vocabulary.embed(guess)])
            best = self._logits(inputs, memory, len(guess) + 1).argmax(1).tolist()
            right = next((i for i, token in enumerate(guess) if token != best[i]), len(guess))
            for token in best[: right + 1]:
                if token in ends:
                    return self.vocabulary.decode(reply)
                reply.append(token)
            if wrong := guess[right:]:
                memory.crop(-len(wrong))
            guess = wrong[wrong.index(token) + 1 :] if token in wrong else wrong[1:]
            unread = self.vocabulary.embed([token])
        raise self.truncated(max_tokens)

    def _memory(self, prompt: SoftPrompt) -> DynamicCache:
        return copy.deepcopy(self._read_prefix(prompt.prefix))

    @torch.no_grad()
    def _logits(self, embeddings: torch.Tensor, memory: DynamicCache, last: int) -> torch.Tensor:
        """Logits [last, tokens] after reading `embeddings`, which join the memory."""
        inputs = embeddings.to(self.network.device, self.network.dtype)[None]
        with self._running:
            output = self.network(inputs_embeds=inputs, cache=memory, logits_to_keep=last)
        return output.logits[0]


@torch.no_grad()
def read_prefix(network: Any, embeddings: torch.Tensor) -> DynamicCache:
    """The keys and values of the embeddings [tokens, hidden] that every prompt starts with."""
    memory = DynamicCache()
    inputs = embeddings.to(network.device, network.dtype)[None]
    network.base_model(inputs_embeds=inputs, cache=memory)
    return memory
