"""Rebuild the base mapper, with no EEG: `python -m mind2matter_captioner.pretraining`."""

import random
from pathlib import Path

import torch
from rich.progress import Progress

from mind2matter.settings import Settings
from mind2matter.targets import embed_texts
from mind2matter_captioner.base_captions import base_captions
from mind2matter_captioner.mapper import BASE_MAPPER, Mapper, save_mapper
from mind2matter_captioner.training import Examples, MapperTrainer

CAPTIONS = 6000
WORD_STEPS = 4000
CAPTION_STEPS = 300


def pretrain_mapper(path: Path, settings: Settings) -> None:
    """Train a mapper on the text target's embeddings of generated captions, with noise."""
    torch.manual_seed(0)
    seen, labels, captions = zip(*base_captions(CAPTIONS, random.Random(0)), strict=True)
    embeddings = torch.from_numpy(embed_texts(settings.text_target, seen))
    examples = Examples(embeddings, labels, captions, noise=1.0)
    trainer = MapperTrainer(settings.language_model, settings.device)
    mapper = Mapper(embeddings.shape[1], trainer.vocabulary.matrix.shape[1])
    trainer.imitate_words(mapper, examples, WORD_STEPS)
    with Progress() as bar:
        task = bar.add_task("Training the base mapper", total=1)
        trainer.teach_captions(
            mapper, examples, CAPTION_STEPS, lambda done: bar.update(task, completed=done)
        )
    save_mapper(mapper, path, settings.text_target, settings.language_model)


if __name__ == "__main__":
    pretrain_mapper(BASE_MAPPER, Settings())
