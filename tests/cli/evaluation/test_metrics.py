import numpy as np
import pytest
import sacrebleu
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mind2matter_cli.evaluation import shape_metrics
from mind2matter_cli.evaluation.controls import noise_like
from mind2matter_cli.evaluation.image_metrics import ImageMetrics
from mind2matter_cli.evaluation.intervals import Bootstrap
from mind2matter_cli.evaluation.settings import Judges
from mind2matter_cli.evaluation.text_metrics import TextMetrics
from mind2matter_splatter.splats import Splats


def test_an_interval_is_as_wide_as_its_independent_units_make_it():
    values = np.random.default_rng(0).normal(size=100)
    alone = Bootstrap(np.arange(100)).mean(values)
    assert alone.high - alone.low == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)
    blocks = Bootstrap(np.arange(100).repeat(20)).mean(values.repeat(20))
    assert (blocks.low, blocks.high) == pytest.approx((alone.low, alone.high))
    assert Bootstrap(np.arange(100) // 50).mean(values).low is None


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 2), st.integers(0, 8)), min_size=1))
def test_a_share_always_lies_in_an_interval_of_some_width(trials):
    hits, labels, units = map(np.array, zip(*trials, strict=True))
    share = Bootstrap(units).rate(hits, labels)
    assert 0 <= share.low <= share.value <= share.high <= 1
    assert share.high > share.low


def test_noise_keeps_the_spectrum_and_loses_the_evoked_response():
    windows = np.tile(np.sin(np.arange(64) * np.pi / 8), (300, 2, 1)).astype(np.float32)
    noise = noise_like(windows, np.random.default_rng(0))
    assert noise.std() == pytest.approx(windows.std(), rel=1e-3)
    assert noise.mean(0).std() < 0.15 * windows.std()


def test_text_scores_are_those_of_the_standard_libraries():
    references = ["A red car on a road.", "A small bird sits on a branch.", "A chair."]
    captions = ["A red car on a track.", "a bird sits on a wire", "Chair"]
    metrics, resampler = TextMetrics(Judges().bertscore_model, "cpu"), Bootstrap(np.arange(3))
    scores = metrics.score(captions, references, resampler)
    for order in (1, 2, 3, 4):
        peer = sacrebleu.BLEU(lowercase=True, smooth_method="none", max_ngram_order=order)
        expected = peer.corpus_score(captions, [references]).score
        assert scores[f"BLEU-{order}"].value == pytest.approx(expected)
    assert scores["ROUGE-1 recall"].value == pytest.approx(100 * (5 / 6 + 5 / 7 + 1 / 2) / 3)
    assert 30 < scores["BERTScore F1"].value < 95
    for same in metrics.score(references, references, resampler).values():
        assert same.value == pytest.approx(100, abs=0.01)
    assert not any(each.value for each in metrics.score([""] * 3, references, resampler).values())


def test_shape_distances_between_spheres_are_the_gap_between_them():
    sphere = np.random.default_rng(0).normal(size=(3000, 3))
    sphere /= np.linalg.norm(sphere, axis=1, keepdims=True)
    assert shape_metrics.chamfer_distance(sphere, 1.5 * sphere) == pytest.approx(0.5)
    assert shape_metrics.earth_movers_distance(sphere, 1.5 * sphere) == pytest.approx(0.5)
    half = sphere[sphere[:, 0] > 0]
    assert shape_metrics.chamfer_distance(half, sphere) > 0.1
    assert shape_metrics.chamfer_distance(half, sphere) == shape_metrics.chamfer_distance(
        sphere, half
    )


def test_normalising_removes_place_scale_and_a_stray_point():
    box = np.random.default_rng(0).random((5000, 3)) * [4, 2, 1]
    moved = shape_metrics.normalised(np.r_[7 * box + 3, [[500, 0, 0]]])[:-1]
    np.testing.assert_allclose(moved, (box - [2, 1, 0.5]) / 4, atol=0.005)


def test_splats_are_sampled_by_what_can_be_seen_of_them():
    splats = Splats(
        means=torch.tensor([[0.0, 0, 0], [100, 0, 0], [200, 0, 0]]),
        quats=torch.tensor([[1.0, 0, 0, 0]] * 3),
        log_scales=torch.tensor([[1.0, 1, 0.01], [3, 1, 0.01], [1, 1, 1]]).log(),
        logits=torch.tensor([9.0, 9, -20]),
        colors=torch.zeros(3, 3),
    )
    points = shape_metrics.sample_splats(splats, np.random.default_rng(0))
    assert (points[:, 0] < 50).mean() == pytest.approx(0.25, abs=0.01)
    assert points[:, 0].max() < 150 and np.abs(points[:, 2]).max() < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("clip_lpips", [False, pytest.param(True, marks=pytest.mark.eval_extra)])
def test_a_picture_is_nearest_to_itself(clip_lpips, tmp_path, monkeypatch):
    if clip_lpips:
        import torchvision

        # AlexNet with random weights and DINOv2 in CLIP's place: this tests the wiring only.
        (tmp_path / "hub/checkpoints").mkdir(parents=True)
        name = torchvision.models.AlexNet_Weights.DEFAULT.url.rpartition("/")[2]
        torch.save(torchvision.models.alexnet().state_dict(), tmp_path / "hub/checkpoints" / name)
        monkeypatch.setenv("TORCH_HOME", str(tmp_path))
        monkeypatch.setenv("MIND2MATTER_CLIP_MODEL", Judges().dino_model)
    metrics = ImageMetrics(clip_lpips)
    first, second = (
        Image.radial_gradient("L"),
        Image.effect_mandelbrot((90, 60), (-2, -1, 1, 1), 20),
    )
    same, other = metrics.score(first, first), metrics.score(first, second)
    assert same["DINOv2 distance"] < 1e-4 < 0.1 < other["DINOv2 distance"]
    if clip_lpips:
        assert same["LPIPS"] < 1e-6 < other["LPIPS"]
        assert same["CLIP similarity"] > 0.999 > other["CLIP similarity"]
