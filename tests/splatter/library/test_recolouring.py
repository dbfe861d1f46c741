import numpy as np
import pytest

from mind2matter.words.colours import COLOURS


def hues(colors):
    return colors / np.linalg.norm(colors, axis=-1, keepdims=True)


@pytest.mark.parametrize("thing", ["car", "house", "chair", "butterfly", "sofa"])
@pytest.mark.parametrize("colour", ["red", "green", "blue", "yellow"])
def test_most_of_an_object_takes_the_colour_and_stays_shaded(pip_alone, seen_from, thing, colour):
    pixels = seen_from(pip_alone.find(f"{colour} {thing}")[0].load(), 30, 20)
    painted = hues(pixels) @ hues(np.array(COLOURS[colour])) > 0.98
    assert painted.mean() > 0.5
    assert np.ptp(np.percentile(pixels[painted].max(1), [2, 98])) > 0.04


def test_a_car_keeps_its_windows_and_the_original_keeps_its_paint(pip_alone, seen_from):
    yellow = seen_from(pip_alone.find("yellow car")[0].load(), 0)
    original = seen_from(pip_alone.find("car")[0].load(), 0)
    glass = original[:, 2] > original[:, 0] + 0.25
    assert glass.sum() > 10
    assert yellow[glass] == pytest.approx(original[glass], abs=0.08)
    assert np.median(original, axis=0).argmax() == 0
