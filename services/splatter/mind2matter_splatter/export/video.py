"""H.264 in the form that every browser plays."""

from collections.abc import Iterable
from pathlib import Path

import av
import torch
from av.video.reformatter import ColorRange, Colorspace
from numpy import ndarray

FPS = 24
X264 = {
    "preset": "superfast",
    "crf": "21",
    # Without tags, players guess the colours from the picture's size. The transfer is sRGB's.
    "x264-params": "colorprim=bt709:transfer=iec61966-2-1:colormatrix=bt709",
}


def write_video(pictures: Iterable[ndarray], size: int, path: Path) -> None:
    """Encode each picture [size, size, 3] of sRGB bytes as it arrives. `size` must be even."""
    # With its index first, a file plays before all of it has been downloaded.
    with av.open(path, "w", "mp4", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("libx264", FPS, X264)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = size, size, "yuv420p"
        stream.thread_type, stream.thread_count = "FRAME", torch.get_num_threads()
        reformatter = av.video.reformatter.VideoReformatter()
        for picture in pictures:
            frame = reformatter.reformat(
                av.VideoFrame.from_numpy_buffer(picture, "rgb24"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
