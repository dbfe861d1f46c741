import math
from dataclasses import replace

import av
import numpy as np
import pytest
import torch
from PIL import Image

from mind2matter.errors import InputError
from mind2matter_splatter.export.framing import framed_orbit
from mind2matter_splatter.export.turntable import pictures, write_turntable
from tests.splatter.export import samples


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("turntable")
    write_turntable(samples.snowman(), folder / "turn.mp4", folder / "preview.png", 128, 8)
    return folder / "turn.mp4", folder / "preview.png"


@pytest.fixture(scope="module")
def frames(files):
    with av.open(files[0]) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode()]


def test_the_video_is_h264_in_420_with_its_index_first(files):
    with av.open(files[0]) as container:
        (stream,) = container.streams
        assert (stream.codec.name, stream.pix_fmt, stream.frames) == ("h264", "yuv420p", 8)
        assert (stream.width, stream.height, stream.average_rate) == (128, 128, 24)
    data = files[0].read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


def test_the_preview_and_the_first_frame_show_the_front(files, frames):
    preview = np.asarray(Image.open(files[1]))
    samples.assert_is_snowman_from_the_front(preview)
    assert samples.psnr(frames[0], preview) > 28


def test_half_way_round_the_nose_is_hidden_and_the_hand_has_changed_sides(frames):
    red, green, blue = np.moveaxis(frames[4].astype(int), -1, 0)
    assert not (green > np.maximum(red, blue) + 100).any()
    assert (blue > np.maximum(red, green) + 100).nonzero()[1].max() < 64


def test_the_same_splats_give_the_same_bytes(files, tmp_path):
    again = tmp_path / "turn.mp4", tmp_path / "preview.png"
    write_turntable(samples.snowman(), *again, 128, 8)
    assert [path.read_bytes() for path in again] == [path.read_bytes() for path in files]


@pytest.mark.parametrize("shrink", [1, 4])
def test_a_picture_is_close_to_a_much_larger_one_scaled_down(shrink):
    splats = samples.ball([0.0, 0, 0], 1, samples.RED, count=400 * shrink**2)
    splats = replace(splats, log_scales=splats.log_scales - math.log(shrink))
    small, large = (
        next(pictures(splats, framed_orbit(splats, torch.zeros(1), size))) for size in (64, 512)
    )
    assert samples.psnr(small, np.asarray(Image.fromarray(large).reduce(8))) > 32


def test_a_single_splat_is_framed(tmp_path):
    splat = samples.ball([3.0, 2, 1], 1, samples.RED, count=1)
    write_turntable(splat, tmp_path / "turn.mp4", tmp_path / "preview.png", 32, 1)
    assert Image.open(tmp_path / "preview.png").getpixel((16, 16))[1] < 30


@pytest.mark.parametrize(
    ("size", "frames", "message"),
    [(65, 4, "size is 65; give an even"), (9000, 4, "size is 9000"), (64, 0, "frames is 0")],
)
def test_a_size_or_length_that_cannot_work_is_refused(tmp_path, size, frames, message):
    with pytest.raises(InputError, match=message):
        write_turntable(samples.snowman(), tmp_path / "a.mp4", tmp_path / "a.png", size, frames)
    assert not list(tmp_path.iterdir())
