import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from mind2matter.errors import InputError
from mind2matter_splatter.library.emoji_packs import usual_shape
from mind2matter_splatter.view.pictures import not_white
from mind2matter_splatter.view.reference import SIZE, Reference, object_mask
from tests.splatter.view.drawings import BLUE, ellipse, overlap

CENTRES, RADII = st.floats(0.35, 0.65), st.floats(0.1, 0.3)


@settings(max_examples=6)
@given(st.tuples(CENTRES, CENTRES), st.tuples(RADII, RADII))
def test_the_first_solid_covers_the_object_from_its_camera_and_has_depth(centre, radii):
    reference = Reference.of(ellipse(centre=centre, radii=radii), segment=None)
    alpha = torch.tensor(reference.solid.render(reference.cameras())[1][0])
    assert overlap(alpha > 0.5, reference.mask > 0) > 0.93
    assert reference.solid.extent[2] > 0.6 * min(reference.solid.extent[:2])


def test_the_label_tells_how_deep_the_first_solid_is():
    flat, unknown, ball = (
        Reference.of(ellipse(), None, usual_shape(label)).solid.extent[2]
        for label in ("Monarch_butterfly", "stimulus 7", "balloon")
    )
    assert 2 * flat < unknown <= ball


def test_an_object_is_cut_out_of_a_background_that_is_not_plain(segment):
    clutter = 0.6 * torch.rand(SIZE, SIZE, 3, generator=torch.Generator().manual_seed(0))
    mask = object_mask(ellipse(BLUE, side=SIZE, background=clutter), segment)
    assert overlap(torch.tensor(mask), not_white(ellipse(side=SIZE))) > 0.6


def test_a_blank_view_is_refused():
    with pytest.raises(InputError, match="shows no object"):
        Reference.of(torch.ones(96, 96, 3), segment=None)
