"""Each loss against the paper's equation, written out as loops."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mind2matter.model_folder import Recipe
from mind2matter_encoder.networks.losses import (
    MARGIN_SCALE,
    TEMPERATURE,
    adaptive_margin,
    alignment_loss,
    info_nce,
)


@st.composite
def batches(draw):
    generator = torch.Generator().manual_seed(draw(st.integers(0, 999)))
    rows, stimuli = draw(st.integers(1, 6)), draw(st.integers(2, 6))
    cosines = torch.rand(rows, stimuli, generator=generator, dtype=torch.float64) * 2 - 1
    return cosines, torch.randint(stimuli, (rows,), generator=generator)


@given(batches())
def test_info_nce_is_equation_4(batch):
    terms = [
        -math.log(math.exp(row[i] / TEMPERATURE) / sum(math.exp(s / TEMPERATURE) for s in row))
        for row, i in zip(*batch, strict=True)
    ]
    assert info_nce(*batch) == pytest.approx(sum(terms) / len(terms), abs=1e-9)


@given(batches())
def test_the_adaptive_margin_is_equations_5_and_6(batch):
    terms = []
    for row, i in zip(*(part.tolist() for part in batch), strict=True):
        margin, others = MARGIN_SCALE * (1 - row[i]), row[:i] + row[i + 1 :]
        terms.append(sum(max(0, margin - (row[i] - other)) for other in others) / len(others))
    assert adaptive_margin(*batch) == pytest.approx(sum(terms) / len(terms))


def test_equation_7_weighs_both_and_the_ablation_drops_the_margin():
    embeddings, targets, own = torch.eye(3).roll(1, 0), torch.eye(3), torch.arange(3)
    contrast, margin = info_nce(embeddings, own), adaptive_margin(embeddings, own)
    for weight in (3, 0):
        recipe = Recipe(contrastive_weight=2, margin_weight=weight)
        assert alignment_loss(embeddings, own, targets, recipe) == 2 * contrast + weight * margin


def test_a_second_viewing_of_a_stimulus_is_no_negative_example():
    targets, stimuli = torch.eye(4), torch.tensor([2, 2, 2, 0])
    assert alignment_loss(targets[stimuli], stimuli, targets, Recipe()) < 1e-5
