import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mind2matter.errors import UnavailableError
from mind2matter.model_folder import read_card
from mind2matter.settings import DEMO_MODEL
from mind2matter_encoder.view.coder import Coder
from mind2matter_encoder.view.network import TOKENS, CodeNetwork, patchify

CARD = read_card(DEMO_MODEL)


@given(st.integers(1, 20), st.integers(2, 200))
def test_any_montage_and_window_is_cut_into_patches_that_lose_nothing(channels, samples):
    signals = torch.rand(1, channels, samples)
    patches = patchify(signals)
    joined = patches.unflatten(2, (channels, -1)).transpose(1, 2).flatten(2)
    assert torch.equal(joined[..., :samples], signals)
    assert CodeNetwork(channels, samples, 2, 3)(patches).patches.shape == patches.shape


def test_nothing_of_a_masked_patch_reaches_its_reconstruction():
    network, patches = CodeNetwork(2, 24, 2, 3), torch.rand(1, TOKENS, 4)
    masked = (torch.arange(TOKENS) == 5)[None]
    changed = patches + masked[..., None]
    assert torch.equal(network(patches, masked).patches, network(changed, masked).patches)
    assert not torch.equal(network(patches).patches, network(changed).patches)


def test_a_viewing_with_a_huge_artefact_hardly_moves_the_codes():
    coder, rng = Coder.load(DEMO_MODEL, CARD), np.random.default_rng(0)
    windows = rng.standard_normal((5, len(CARD.input.channels), CARD.input.samples), np.float32)
    windows[0] *= 5000
    spoilt, clean = (np.array(coder.encode(each).codes) for each in (windows, windows[1:]))
    assert np.abs(spoilt - clean).mean() < 0.05


@pytest.mark.parametrize("name", ["view.json", "encoder.safetensors", "diffusion.safetensors"])
@pytest.mark.parametrize("keep", [None, -20], ids=["absent", "cut short"])
def test_a_damaged_view_route_is_refused_by_name(tmp_path, name, keep):
    path = shutil.copytree(DEMO_MODEL / "view", tmp_path / "view") / name
    path.write_bytes(path.read_bytes()[:keep]) if keep else path.unlink()
    with pytest.raises(UnavailableError, match=name):
        Coder.load(tmp_path, CARD)


def test_a_view_route_copied_from_a_model_of_another_input_is_refused():
    other = CARD.model_copy(update={"input": CARD.input.model_copy(update={"latency": 0.05})})
    with pytest.raises(UnavailableError, match="another input"):
        Coder.load(DEMO_MODEL, other)


def test_the_demo_model_with_both_routes_is_under_15_mb():
    assert sum(path.stat().st_size for path in DEMO_MODEL.rglob("*")) < 15e6
