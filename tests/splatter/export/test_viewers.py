"""Our files in other people's software: splat-transform, and Spark and <video> in Chromium."""

import base64
import io
import shutil

import numpy as np
import pytest
import torch
from PIL import Image

from mind2matter_splatter.export import framing
from mind2matter_splatter.export.compact import write_compact
from mind2matter_splatter.export.ply import read_ply, read_ply_with_harmonics, write_ply
from mind2matter_splatter.export.turntable import BACKGROUND, write_turntable
from tests.splatter.export import samples

SIZE = 256
WRITERS = [("ours.ply", write_ply), ("ours.compressed.ply", write_compact)]


def decode(data_url):
    png = base64.b64decode(data_url.partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


def spark(page, name, eye, target):
    camera = {"eye": eye, "target": target, "fov": framing.FOV, "size": SIZE}
    return decode(
        page.evaluate("(view) => picture(view)", {"url": name, "background": BACKGROUND} | camera)
    )


def ours_and_spark(page, path):
    """Our preview of a file in the site, and Spark's picture of it from the same place."""
    splats, harmonics = read_ply_with_harmonics(path)
    preview = path.with_suffix(".png")
    write_turntable(splats, path.with_suffix(".mp4"), preview, SIZE, 1, harmonics)
    pose = framing.framed_orbit(splats, torch.zeros(1), SIZE).viewmats[0].inverse()
    eye, forward = pose[:3, 3], pose[:3, 2]
    theirs = spark(page, path.name, eye.tolist(), (eye + forward).tolist())
    Image.fromarray(theirs).save(path.with_suffix(".spark.png"))
    return np.asarray(Image.open(preview)), theirs


@pytest.mark.parametrize(("name", "write"), WRITERS)
def test_splat_transform_reads_what_we_read(splat_transform, tmp_path, name, write):
    write(samples.random_splats(), tmp_path / name)
    theirs = read_ply(splat_transform(tmp_path / name, tmp_path / "theirs.ply"))
    for ours, expected in zip(read_ply(tmp_path / name).tensors(), theirs.tensors(), strict=True):
        torch.testing.assert_close(ours, expected, atol=1e-5, rtol=1e-5)


def test_compressed_harmonics_are_read_as_splat_transform_wrote_them(splat_transform, tmp_path):
    splats, harmonics = samples.random_splats(), torch.linspace(-2, 2, 600 * 24).view(600, 3, 8)
    samples.write_with_harmonics(splats, harmonics, tmp_path / "plain.ply")
    compressed = splat_transform(tmp_path / "plain.ply", tmp_path / "small.compressed.ply")
    read, read_harmonics = read_ply_with_harmonics(compressed)
    rows = torch.cdist(read.means, splats.means).argmin(1)
    torch.testing.assert_close(read_harmonics, harmonics[rows], atol=1 / 60, rtol=0)


@pytest.mark.parametrize(("name", "write"), WRITERS)
def test_in_spark_an_object_stands_upright_and_faces_front(page, site, name, write):
    write(samples.snowman(), site / name)
    samples.assert_is_snowman_from_the_front(spark(page, name, [0, 0.6, 3], [0, 0.6, 0]))


def test_spark_shows_the_same_shapes_and_view_dependent_colours(page, site):
    harmonics = 0.3 * torch.randn(600, 3, 15, generator=torch.Generator().manual_seed(0))
    samples.write_with_harmonics(samples.random_splats(), harmonics / 2, site / "cloud.ply")
    assert samples.psnr(*ours_and_spark(page, site / "cloud.ply")) > 33


@pytest.mark.parametrize("name", ["guitar.ply", "guitar.compressed.ply"])
def test_a_captured_scene_renders_as_in_spark(page, site, real_data, name):
    shutil.copy(real_data / "splats" / name, site)
    assert samples.psnr(*ours_and_spark(page, site / name)) > 33


def test_chromium_plays_the_turntable_in_the_previews_colours(page, site):
    write_turntable(samples.snowman(), site / "turn.mp4", site / "turn.png", SIZE, 12)
    duration, first = page.evaluate(
        """async (size) => {
            const video = document.createElement("video");
            video.src = "turn.mp4";
            await new Promise((loaded, failed) => {
                video.requestVideoFrameCallback(loaded);
                video.onerror = () => failed(video.error.message);
                document.body.append(video);
            });
            const canvas = document.createElement("canvas");
            canvas.width = canvas.height = size;
            canvas.getContext("2d").drawImage(video, 0, 0);
            return [video.duration, canvas.toDataURL()];
        }""",
        SIZE,
    )
    assert duration == pytest.approx(0.5, abs=0.01)
    assert samples.psnr(decode(first), np.asarray(Image.open(site / "turn.png"))) > 33
