"""The guard: is the chosen encoder better than chance on what it never saw?"""

from collections.abc import Mapping
from itertools import chain

import numpy as np
from scipy.stats import rankdata

from mind2matter_encoder.encoders.power import frequency_bands, log_power
from mind2matter_encoder.training.design import Design
from mind2matter_encoder.trials import Trials, group_means

ALPHA = 0.01
PERMUTATIONS = 1999
FEW_BLOCKS = 32
PERMUTATIONS_OF_FEW = 9999  # their best p-value may lie just under ALPHA

# Each run helps to predict every other and is predicted by it, so a chance resemblance between two
# runs is counted twice. Shuffling labels under fixed predictions misses that, and finds half the
# true variance (exactly half, for a decoder that is linear in its labels).
FOLD_DEPENDENCE = np.sqrt(2)


def p_value(
    trials: Trials, design: Design, logits: Mapping[str, np.ndarray], chosen: str, seed: int
) -> float:
    """How often other labels would give any of the candidates the chosen one's held-out score."""
    labellings = _labellings(design, seed)
    scores = _standardised(_held_out_scores(design, list(logits.values()), labellings))
    observed, best_by_chance = scores[0, list(logits).index(chosen)], scores[1:].max(1)
    if len(design.unit_labels) > FEW_BLOCKS:
        return _share_reaching(FOLD_DEPENDENCE * best_by_chance, observed)
    # Among few blocks no score could clear a widened null. A second, exact test must pass instead.
    contrasts = _standardised(_block_contrasts(trials, design, labellings)).max(1)
    return max(
        _share_reaching(best_by_chance, observed), _share_reaching(contrasts[1:], contrasts[0])
    )


def likely_cause(design: Design, evoked: bool, seed: int) -> str:
    """Why the guard refused, and what to do. `evoked`: a response follows the markers."""
    blocks = len(design.unit_labels)
    if design.blocked and _least_p_value(design, seed) >= ALPHA / 2:
        return (
            f"The labels come in {blocks} blocks, too few to rule out chance. "
            "Record more blocks of each label, or show the stimuli in random order."
        )
    if design.blocked:
        return (
            f"The labels come in {blocks} blocks or whole recordings, and what tells those apart "
            "is probably their drift, which carries over to no other block. Show the stimuli in "
            "random order within each run."
        )
    if evoked:
        return (
            "A response follows the markers, but it does not differ reliably between the labels. "
            "Check that each event code has the right label, or record more runs."
        )
    return (
        "No response follows the markers: they are probably wrong or late (see --latency), the "
        "electrodes were loose, or the person was not looking."
    )


def _labellings(design: Design, seed: int) -> np.ndarray:
    """The true labels of the units, then the permuted ones."""
    rng, small = np.random.default_rng(seed), np.min_scalar_type(design.unit_labels.max())
    count = PERMUTATIONS if len(design.unit_labels) > FEW_BLOCKS else PERMUTATIONS_OF_FEW
    labellings = chain([design.unit_labels], design.relabellings(count, rng))
    return np.array([labels.astype(small) for labels in labellings])


def _held_out_scores(
    design: Design, logits: list[np.ndarray], labellings: np.ndarray
) -> np.ndarray:
    """[labellings, candidates]: the summed rank of the evidence for each unit's label."""
    ranks = [rankdata(each - each.mean(1, keepdims=True)).reshape(each.shape) for each in logits]
    evidence = np.stack([group_means(each, design.units) for each in ranks], -1)
    units = np.arange(len(evidence))
    return np.array([evidence[units, labels].sum(0) for labels in labellings])


def _block_contrasts(trials: Trials, design: Design, labellings: np.ndarray) -> np.ndarray:
    """[labellings, 4]: how much the blocks' mean features differ by label. Nothing is trained.

    The evoked response and the band power are each tried for a wide effect and a narrow one.
    """
    features, trust = trials.whitener.apply(trials.windows)
    power = log_power(trials.windows, frequency_bands(trials.spec))
    strata = np.unique(design.strata, return_inverse=True)[1]
    sizes = np.bincount(design.unit_labels)[:, None]
    distinct, places = np.unique(labellings, axis=0, return_inverse=True)
    members, contrasts = np.eye(len(sizes)), []
    for values in (features * trust[:, None], power):
        means = group_means(values, design.units)
        means -= group_means(means, strata)[strata]
        means /= np.linalg.norm(means, axis=0) + 1e-12
        rows = []
        for labels in distinct:
            explained = (np.square(members[:, labels] @ means) / sizes).sum(0)
            ratios = -len(means) / 2 * np.log1p(-explained.clip(0, 1 - 1e-9))
            rows.append([ratios.mean(), np.logaddexp.reduce(ratios)])
        contrasts.append(rows)
    return np.hstack(contrasts)[places]


def _least_p_value(design: Design, seed: int) -> float:
    """The share of permutations that only rename the labels."""
    true, *others = _labellings(design, seed).astype(int)
    count = true.max() + 1
    return float(np.mean([len(np.unique(true * count + other)) == count for other in others]))


def _standardised(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean(0)) / (scores.std(0) + 1e-9)


def _share_reaching(null: np.ndarray, observed: float) -> float:
    return float((1 + (null >= observed - 1e-6).sum()) / (1 + len(null)))
