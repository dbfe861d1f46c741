import numpy as np
import pytest
import torch

from benchmarks.soft_prompt import colour_rates, train_without_some_pairs
from mind2matter.errors import Mind2MatterError
from mind2matter.language_model import load_language_model
from mind2matter.model_folder import MAPPER_WEIGHTS, read_card
from mind2matter.settings import DEMO_MODEL, Settings
from mind2matter_captioner import training
from mind2matter_captioner.captioner import Captioner
from mind2matter_captioner.mapper import TOKENS, Mapper
from mind2matter_captioner.training import Examples, MapperTrainer, fit_mapper
from tests.shared.language_model.tiny_models import save_gpt2, save_mistral

LABELS, CAPTIONS = ["cat", "ox"], ["A red cat.", "An ox."]


@pytest.fixture(scope="module", params=[save_mistral, save_gpt2])
def tiny(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("model"))


@pytest.fixture
def soft():
    return torch.randn(2, TOKENS, 32, generator=torch.Generator().manual_seed(0)).requires_grad_()


def test_the_loss_is_that_of_the_whole_model_on_each_unpadded_prompt(tiny, soft):
    trainer = MapperTrainer(tiny, "cpu")
    vocabulary, total, count = trainer.vocabulary, 0, 0
    for tokens, label, caption in zip(soft.detach(), LABELS, CAPTIONS, strict=True):
        prompt = trainer.prompt.fill(tokens, label)
        reply = [*vocabulary.encode(caption), vocabulary.end]
        rows = [vocabulary.embed(prompt.prefix), prompt.embeddings, vocabulary.embed(reply)]
        inputs = torch.cat(rows).to(trainer.network.dtype)
        wanted = torch.tensor([[-100] * (len(inputs) - len(reply)) + reply])
        total += trainer.network(inputs_embeds=inputs[None], labels=wanted).loss.item() * len(reply)
        count += len(reply)
    assert trainer.caption_loss(soft, LABELS, CAPTIONS).item() == pytest.approx(total / count, 5e-3)


def test_bf16_with_checkpointing_keeps_fewer_activations_and_the_gradient(tiny, soft, monkeypatch):
    monkeypatch.setattr(training, "_dtype", lambda device: torch.float32)
    trainers = [MapperTrainer(tiny, "cpu")]
    monkeypatch.setattr(training, "CHECKPOINT_FROM", 0)
    monkeypatch.setattr(training, "_dtype", lambda device: torch.bfloat16)
    trainers.append(MapperTrainer(tiny, "cpu"))
    assert trainers[1].network.dtype == torch.bfloat16
    gradients, kept = [], []
    for trainer in trainers:
        kept.append([])
        with torch.autograd.graph.saved_tensors_hooks(
            lambda t: kept[-1].append(t) or t, lambda t: t
        ):
            loss = trainer.caption_loss(soft, LABELS, CAPTIONS)
        gradients.append(torch.autograd.grad(loss, soft)[0].flatten())
    assert len(kept[1]) < len(kept[0]) / 2
    assert torch.cosine_similarity(*gradients, dim=0) > 0.99


def test_training_lowers_the_loss_and_leaves_the_language_model_alone(tiny):
    torch.manual_seed(0)
    trainer, mapper = MapperTrainer(tiny, "cpu"), Mapper(2, 32)
    frozen = [weight.clone() for weight in trainer.network.parameters()]
    before = trainer.caption_loss(mapper(torch.eye(2)), LABELS, CAPTIONS)
    trainer.teach_captions(mapper, Examples(torch.eye(2), LABELS, CAPTIONS, 0), 30, lambda _: None)
    assert trainer.caption_loss(mapper(torch.eye(2)), LABELS, CAPTIONS) < before
    assert all(map(torch.equal, frozen, trainer.network.parameters()))


def test_a_non_finite_embedding_fails_training_and_writes_nothing(tiny, tmp_path):
    embeddings, settings = np.full((2, 4), np.nan), Settings(language_model=tiny)
    with pytest.raises(Mind2MatterError, match="not finite"):
        fit_mapper(tmp_path, embeddings, LABELS, CAPTIONS, settings, target="any")
    assert not (tmp_path / MAPPER_WEIGHTS).exists()


@pytest.mark.slow
@pytest.mark.parametrize("label_in_prompt", [True, False])
def test_a_mapper_from_scratch_learns_long_captions(tmp_path, label_in_prompt):
    stimuli = {
        "butterfly": "A colorful butterfly is perched on a flower.",
        "animal": "A brown dog sleeping on a sofa.",
        "panda": "Two giant pandas eating bamboo in a zoo.",
        "car": "A red car.",
    }
    rng = np.random.default_rng(0)
    centres, options = rng.normal(size=(4, 64)), {"label_in_prompt": label_in_prompt}
    embeddings = np.tile(centres, (100, 1)) + rng.normal(0, 0.5, (400, 64))
    texts = list(stimuli) * 100, list(stimuli.values()) * 100
    fit_mapper(tmp_path, embeddings, *texts, Settings(), target="another", **options)
    card = read_card(DEMO_MODEL).model_copy(update=options | {"embedding_size": 64})
    captioner = Captioner(tmp_path, card, load_language_model(Settings()))
    for centre, (label, caption) in zip(centres, stimuli.items(), strict=True):
        assert captioner.caption((centre + rng.normal(0, 0.5, 64)).tolist(), label) == caption


@pytest.mark.slow
def test_the_soft_prompt_carries_the_colour_of_pairs_held_out_of_training(tmp_path):
    train_without_some_pairs(tmp_path)
    own, shuffled = colour_rates(tmp_path, viewings=1)
    assert own >= 2 * max(shuffled, 0.25)
