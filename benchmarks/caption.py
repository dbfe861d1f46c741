"""One caption in process, beside transformers' `generate` in float32 on the same prompts."""

import copy
import time
from collections.abc import Callable, Sequence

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

SHORT = [("A red car.", "car"), ("A blue fish.", "fish"), ("A green umbrella.", "umbrella")]
SHORT += [("A yellow teapot.", "teapot"), ("A blue guitar.", "guitar"), ("A red bird.", "bird")]
LONG = [
    ("A brown German shepherd on a beach.", "German shepherd"),
    ("A white grand piano on a wooden floor.", "grand piano"),
    ("An orange jack-o'-lantern in a garden.", "jack-o'-lantern"),
    ("A silver espresso maker in a kitchen.", "espresso maker"),
]
Caption = Callable[[Sequence[float], str], str]


def with_generate(captioner: Captioner, network: torch.nn.Module, cached_prefix: bool) -> Caption:
    """The textbook call; with `cached_prefix`, it too reads the fixed examples only once."""
    memory = read_prefix(network, captioner.prompt.prefix)
    vocabulary = captioner.language_model.vocabulary

    def caption(embedding: Sequence[float], label: str) -> str:
        prompt = captioner.prompt.fill(captioner.soft_tokens(embedding), label)
        whole = torch.cat([vocabulary.embed(prompt.prefix), prompt.embeddings])[None]
        tokens = network.generate(
            inputs_embeds=whole,
            attention_mask=torch.ones(whole.shape[:2]),
            do_sample=False,
            max_new_tokens=MAX_TOKENS,
            **({"cache": copy.deepcopy(memory)} if cached_prefix else {}),
        )
        return vocabulary.decode(tokens[0].tolist())

    return caption


def compare(name: str, captioner: Captioner, network: torch.nn.Module, cases: list) -> None:
    clean = embed_texts(captioner.card.embedding_target, [caption for caption, _ in cases])
    noisy = clean + np.random.default_rng(0).normal(0, 0.02, clean.shape)
    ways = [captioner.caption, *(with_generate(captioner, network, c) for c in (False, True))]
    seconds, same = np.zeros((len(cases), len(ways))), 0
    for way in ways:
        way(noisy[0].tolist(), "warm-up")
    for row, (embedding, (_, label)) in enumerate(zip(noisy, cases, strict=True)):
        captions = set()
        for column, way in enumerate(ways):
            start = time.perf_counter()
            captions.add(way(embedding.tolist(), label))
            seconds[row, column] = time.perf_counter() - start
        same += len(captions) == 1
    ours, plain, cached = 1000 * np.median(seconds, axis=0)
    print(
        f"{name}: ours {ours:.0f} ms; generate {plain:.0f} ms ({plain / ours:.1f}x); generate with "
        f"a cached prefix {cached:.0f} ms ({cached / ours:.1f}x); same caption {same}/{len(cases)}"
    )


def main() -> None:
    card = read_card(DEMO_MODEL)
    model = InProcessModel(card.language_model)
    captioner = Captioner(DEMO_MODEL, card, model)
    peer = load_network(AutoModelForCausalLM, card.language_model, SETTING, dtype=torch.float32)
    print(f"threads: {torch.get_num_threads()}")
    compare("colour and object", captioner, peer, SHORT)
    captioner.mapper = load_mapper(
        BASE_MAPPER, card.embedding_size, model.vocabulary.matrix.shape[1]
    )
    compare("with a setting", captioner, peer, LONG)


if __name__ == "__main__":
    main()
