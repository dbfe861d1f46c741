import numpy as np
import pytest

from mind2matter.errors import InputError


@pytest.mark.parametrize(("name", "strongest"), [("grass", 1), ("a wooden floor", 0), ("lake", 2)])
def test_a_patch_has_its_size_and_colour_with_its_top_at_zero(
    pip_alone, seen_from, name, strongest
):
    patch = pip_alone.ground(name, (2.0, 1.0))
    assert patch.bounds[1] == pytest.approx([1, 0, 0.5])
    assert patch.bounds[0] == pytest.approx([-1, 0, -0.5], abs=0.04)
    assert np.mean(seen_from(patch, 0, 60), axis=0).argmax() == strongest


def test_an_unknown_ground_lists_the_known_ones(pip_alone):
    with pytest.raises(InputError, match=r"'lava'.*grass"):
        pip_alone.ground("lava", (1.0, 1.0))
