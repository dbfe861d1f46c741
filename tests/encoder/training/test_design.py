import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mind2matter.errors import InputError
from mind2matter_encoder.training.design import Design


def design(*runs, each=20):
    """Each run as text: a letter for `each` trials of a label."""
    labels = np.array([ord(letter) - ord("a") for letter in "".join(runs)]).repeat(each)
    return Design.of(labels, np.arange(len(runs)).repeat([len(run) * each for run in runs]))


@st.composite
def experiments(draw):
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    letters = list("abcd"[: draw(st.integers(2, 4))] * draw(st.integers(3, 9)))
    runs = ["".join(rng.permutation(letters)) for _ in range(draw(st.integers(2, 9)))]
    return design(*runs, each=draw(st.sampled_from([1, 15])))


def test_in_random_order_a_trial_is_the_unit_and_a_run_is_held_out():
    found = Design.of(np.random.default_rng(0).integers(2, size=400), np.arange(400) // 200)
    assert (found.blocked, found.held_out, len(found.unit_labels)) == (False, "runs", 400)


@pytest.mark.parametrize(
    ("runs", "units"),
    [
        (["abab", "baba"], 8),
        (["abba", "aabb", "baab"], 12),  # two blocks of one label may adjoin
        (["abbabb", "bbabba"], 8),  # b's blocks are always twice as long
        (["a", "b", "aa", "b"], 4),  # a recording is one unit, however long
    ],
)
def test_in_blocks_a_block_is_the_unit(runs, units):
    assert len(design(*runs).unit_labels) == units


def test_one_run_of_blocks_holds_out_whole_stretches_of_a_label():
    found = design("abbaba")
    assert found.held_out == "blocks"
    assert found.groups[::20].tolist() == [0, 1, 1, 2, 3, 4]


@given(experiments(), st.integers(2, 6))
def test_folds_hold_each_run_out_once_and_whole_and_train_on_every_label(found, most):
    folds, labels = found.folds(most), found.unit_labels[found.units]
    assert (np.sum(folds, 0) == 1).all()
    for held in folds:
        assert not set(found.groups[held]) & set(found.groups[~held])
        assert set(labels[~held]) == set(labels)


@given(experiments())
def test_relabelling_moves_labels_within_a_run_only(found):
    for labels in found.relabellings(3, np.random.default_rng(0)):
        for run in np.unique(found.strata):
            own = found.strata == run
            assert sorted(labels[own]) == sorted(found.unit_labels[own])


def test_labels_that_always_come_in_one_order_are_also_times():
    assert design("abc", "abc", "abc").fixed_order
    assert not design("abc", "bca", "abc").fixed_order


@pytest.mark.parametrize(
    ("found", "cause"),
    [
        (design("ab" * 30, each=1), "there is one run"),
        (design("ab"), "only one block shows house, face"),
        (design("a", "a", "b"), "only one run shows face"),
        (design("aabaaa", "aaaaba", each=1), "under 5 usable trials of face"),
    ],
)
def test_a_design_that_leaves_nothing_to_test_is_refused(found, cause):
    with pytest.raises(InputError, match=f"chance: .*{cause}"):
        found.check(["house", "face"])
