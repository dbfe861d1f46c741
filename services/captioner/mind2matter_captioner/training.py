"""Train a mapper through the frozen language model (equation 10)."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForCausalLM

from mind2matter.errors import Mind2MatterError
from mind2matter.hub import load_network
from mind2matter.language_model.in_process import read_prefix
from mind2matter.language_model.vocabulary import SETTING, Vocabulary
from mind2matter.model_folder import MAPPER_WEIGHTS
from mind2matter.settings import Settings
from mind2matter_captioner.mapper import (
    BASE_MAPPER,
    TOKENS,
    Mapper,
    base_mapper_joins,
    load_mapper,
    save_mapper,
)
from mind2matter_captioner.prompt import CaptionPrompt, plain_label

BATCH = 8
CHECKPOINT_FROM = 1e9  # parameters: in a smaller model the activations fit anyway
Progress = Callable[[float], None]


@dataclass(frozen=True)
class Examples:
    """What a mapper learns from. An empty label stays out of the prompt."""

    embeddings: torch.Tensor  # [n, size], of unit length
    labels: Sequence[str]
    captions: Sequence[str]
    noise: float  # the most that is added to an embedding, as a share of its length

    def draw(self, count: int) -> tuple[list[int], torch.Tensor]:
        """Some rows at random, and their embeddings with noise."""
        rows = torch.randint(len(self.captions), (count,))
        noise = functional.normalize(torch.randn(count, self.embeddings.shape[1]), dim=1)
        return rows.tolist(), self.embeddings[rows] + noise * self.noise * torch.rand(count, 1)


class MapperTrainer:
    """A frozen causal language model that passes its gradient back to a mapper."""

    def __init__(self, name: str, device: str) -> None:
        network = load_network(AutoModelForCausalLM, name, SETTING, dtype=_dtype(device))
        self.network = network.to(device)
        self.vocabulary = Vocabulary(name, network.get_input_embeddings().weight)
        self.prompt = CaptionPrompt(self.vocabulary)
        self._memory = read_prefix(network, self.vocabulary.embed(self.prompt.prefix))
        if network.num_parameters() >= CHECKPOINT_FROM:
            network.activation_checkpointing_enable()
            for module in network.modules():  # checkpointing needs training mode; dropout mustn't
                module.training = hasattr(module, "gradient_checkpointing")

    def caption_loss(
        self, soft: torch.Tensor, labels: Sequence[str], captions: Sequence[str]
    ) -> torch.Tensor:
        """Equation 10: the cross-entropy of captions, given soft tokens [n, tokens, hidden]."""
        replies = [[*self.vocabulary.encode(caption), self.vocabulary.end] for caption in captions]
        rows = [
            torch.cat([self.prompt.fill(tokens, label).embeddings, self.vocabulary.embed(ids[:-1])])
            for tokens, label, ids in zip(soft, labels, replies, strict=True)
        ]
        # The padding needs no mask, since nothing attends to what comes after it.
        states = self._read(pad_sequence(rows, batch_first=True))
        scored = [states[i, : len(rows[i])][-len(ids) :] for i, ids in enumerate(replies)]
        logits = self.network.get_output_embeddings()(torch.cat(scored)).float()
        wanted = torch.tensor([token for ids in replies for token in ids], device=logits.device)
        return functional.cross_entropy(logits, wanted)

    def imitate_words(self, mapper: Mapper, examples: Examples, steps: int) -> None:
        """Regress the soft tokens on the caption's own words: a start that needs no gradient
        through the language model, and so costs a thousandth as much for each example."""
        pairs = list(zip(examples.captions, examples.labels, strict=True))
        notes = {pair: self.prompt.notes(*pair, mapper.tokens) for pair in set(pairs)}

        def loss() -> torch.Tensor:
            rows, embeddings = examples.draw(64)
            words = self.vocabulary.embed([token for row in rows for token in notes[pairs[row]]])
            return functional.mse_loss(mapper(embeddings).flatten(0, 1), words) / words.var()

        _minimise(loss, mapper, steps, 1e-3, lambda fraction: None)

    def teach_captions(
        self, mapper: Mapper, examples: Examples, steps: int, progress: Progress
    ) -> None:
        """Minimise equation 10."""

        def loss() -> torch.Tensor:
            rows, embeddings = examples.draw(BATCH)
            labels, captions = (
                [text[row] for row in rows] for text in (examples.labels, examples.captions)
            )
            return self.caption_loss(mapper(embeddings), labels, captions)

        _minimise(loss, mapper, steps, 1e-4, progress)

    def _read(self, embeddings: torch.Tensor) -> torch.Tensor:
        """The last hidden states of embeddings [n, tokens, hidden] that follow the prefix."""
        read, count = self.network.base_model, len(embeddings)
        if self.network.is_activation_checkpointing:  # a layer that runs twice cannot use a cache
            prefix = self.vocabulary.embed(self.prompt.prefix).expand(count, -1, -1)
            inputs, memory = torch.cat([prefix, embeddings], 1), None
        else:
            inputs, memory = embeddings, copy.deepcopy(self._memory)
            memory.batch_repeat_interleave(count)
        inputs = inputs.to(self.network.device, self.network.dtype)
        states = read(inputs_embeds=inputs, cache=memory, use_cache=memory is not None)
        return states.last_hidden_state[:, -embeddings.shape[1] :]


def fit_mapper(
    folder: Path,
    embeddings: np.ndarray,
    labels: Sequence[str],
    captions: Sequence[str],
    settings: Settings,
    *,
    target: str,
    label_in_prompt: bool = True,
    steps: int = 60,
    seed: int = 0,
    progress: Progress = lambda fraction: None,
) -> None:
    """Write into `folder` a mapper from EEG embeddings [n, size] to the captions of their stimuli.

    It starts from the base mapper where that joins `target` to the configured language model and
    the captions are short, and otherwise from scratch. The embeddings should come from runs that
    the encoder did not see.
    """
    trainer = MapperTrainer(settings.language_model, settings.device)
    examples = Examples(
        functional.normalize(torch.tensor(embeddings, dtype=torch.float32), dim=1),
        [plain_label(label) if label_in_prompt else "" for label in labels],
        [" ".join(caption.split()) for caption in captions],
        noise=0.2,
    )
    sizes = embeddings.shape[1], trainer.vocabulary.matrix.shape[1]
    tokens = trainer.prompt.tokens_needed({*zip(examples.captions, examples.labels, strict=True)})
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        warm = tokens == TOKENS and base_mapper_joins(target, settings.language_model)
        mapper = load_mapper(BASE_MAPPER, *sizes) if warm else Mapper(*sizes, tokens)
        trainer.imitate_words(mapper, examples, 300 if warm else 1000)
        trainer.teach_captions(mapper, examples, steps, progress)
    save_mapper(mapper, folder / MAPPER_WEIGHTS, target, settings.language_model)


def _minimise(
    loss: Callable[[], torch.Tensor], mapper: Mapper, steps: int, rate: float, progress: Progress
) -> None:
    optimiser = torch.optim.Adam(mapper.parameters(), fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 10, 1 - step / steps)
        optimiser.zero_grad()
        loss().backward()
        if not torch.nn.utils.clip_grad_norm_(mapper.parameters(), 1.0).isfinite():
            raise Mind2MatterError(
                "training_diverged",
                f"The mapper's gradient is not finite at step {step}, so nothing was written. "
                "Check that the embeddings and the language model's weights are finite.",
            )
        optimiser.step()
        progress((step + 1) / steps)


def _dtype(device: str) -> torch.dtype:
    """bf16, except on a CPU that would emulate it, many times slower than it runs float32."""
    native = any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)
    return torch.bfloat16 if native or device != "cpu" else torch.float32
