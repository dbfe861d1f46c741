"""Captions in process, beside transformers' `generate` in float32 on the same prompts."""

import copy
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from transformers import AutoModelForCausalLM

from mind2matter.hub import load_network
from mind2matter.language_model.in_process import InProcessModel, read_prefix
from mind2matter.language_model.vocabulary import SETTING
from mind2matter.model_folder import read_card
from mind2matter.settings import DEMO_MODEL
from mind2matter.targets import embed_texts
from mind2matter_captioner.captioner import MAX_TOKENS, Captioner
from mind2matter_captioner.mapper import BASE_MAPPER, load_mapper

SHORT = {
    "car": "A red car.",
    "fish": "A blue fish.",
    "umbrella": "A green umbrella.",
    "teapot": "A yellow teapot.",
}
LONG = {
    "German shepherd": "A brown German shepherd on a beach.",
    "grand piano": "A white grand piano on a wooden floor.",
    "jack-o'-lantern": "An orange jack-o'-lantern in a garden.",
    "espresso maker": "A silver espresso maker in a kitchen.",
}
Caption = Callable[[Sequence[float], str], str]


def with_generate(captioner: Captioner, network: torch.nn.Module, cached_prefix: bool) -> Caption:
    """The textbook call; with `cached_prefix`, it too reads the fixed examples only once."""
    vocabulary = captioner.language_model.vocabulary
    prefix = vocabulary.embed(captioner.prompt.prefix)
    memory = read_prefix(network, prefix)

    def caption(embedding: Sequence[float], label: str) -> str:
        prompt = captioner.prompt.fill(captioner.soft_tokens(embedding), label)
        whole = torch.cat([prefix, prompt.embeddings])[None]
        tokens = network.generate(
            inputs_embeds=whole,
            attention_mask=torch.ones(whole.shape[:2]),
            do_sample=False,
            max_new_tokens=MAX_TOKENS,
            **({"cache": copy.deepcopy(memory)} if cached_prefix else {}),
        )
        return vocabulary.decode(tokens[0].tolist())

    return caption


def compare(
    name: str, ways: list[Caption], target: str, cases: dict[str, str], callers: int = 1
) -> None:
    """Print the mean time for a caption, with `callers` asking at once."""
    clean = embed_texts(target, list(cases.values()))
    noisy = (clean + np.random.default_rng(0).normal(0, 0.02, clean.shape)).tolist()
    times, captions = [], []
    with ThreadPoolExecutor(callers) as pool:
        for way in ways:
            start = time.perf_counter()
            captions.append(list(pool.map(way, noisy, cases)))
            times.append(1000 * (time.perf_counter() - start) / len(cases))
    same = sum(len(set(row)) == 1 for row in zip(*captions, strict=True))
    ours, *peers = times
    cells = [f"{ours:.0f}", *(f"{peer:.0f} ({peer / ours:.1f}×)" for peer in peers)]
    print(f"| {name} | {' | '.join(cells)} | {same} of {len(cases)} |")


def main() -> None:
    card = read_card(DEMO_MODEL)
    model = InProcessModel(card.language_model)
    captioner = Captioner(DEMO_MODEL, card, model)
    peer = load_network(AutoModelForCausalLM, card.language_model, SETTING, dtype=torch.float32)
    ways = [
        captioner.caption,
        *(with_generate(captioner, peer, cached) for cached in (False, True)),
    ]
    for way in ways:
        way([1.0] * card.embedding_size, "car")

    print("| Caption, ms each | Ours | `generate` | `generate`, prefix cached | Same caption |")
    print("|---|---|---|---|---|")
    compare("colour and object", ways, card.embedding_target, SHORT)
    compare("the same, four at once", ways, card.embedding_target, SHORT, callers=4)
    sizes = card.embedding_size, model.vocabulary.matrix.shape[1]
    captioner.mapper = load_mapper(BASE_MAPPER, *sizes)
    compare("with a setting", ways, card.embedding_target, LONG)


if __name__ == "__main__":
    main()
