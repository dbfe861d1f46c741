import pytest
import torch

from mind2matter_cli.view.judge import colour_error, colour_name, framed
from mind2matter_cli.view.paper_metrics import contextual_distance
from tests.splatter.view.drawings import BLUE, RED, ellipse


@pytest.mark.parametrize(
    ("colour", "name"),
    [(RED, "red"), ((0.8, 0.1, 0.2), "red"), ((0.9, 0.8, 0.1), "yellow"), ((0.4,) * 3, "grey")],
)
def test_a_colour_is_named_from_the_object_alone(colour, name):
    assert colour_name(ellipse(colour, radii=(0.05, 0.05))) == name


def test_an_objects_size_and_place_change_no_score():
    large, small = ellipse(side=256), ellipse(centre=(0.3, 0.7), radii=(0.15, 0.1), side=256)
    assert (framed(large) - framed(small)).abs().mean() < 0.01
    assert colour_error(large, small) < 0.1 < 30 < colour_error(large, ellipse(BLUE))


def test_contextual_distance_ignores_where_the_features_lie():
    features, others = torch.randn(2, 50, 16, generator=torch.Generator().manual_seed(0))
    assert contextual_distance(features.flip(0), features) < 1e-3
    assert contextual_distance(others, features) > 1
