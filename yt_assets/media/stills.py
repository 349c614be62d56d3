"""Takes single pictures out of a video."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import av
import numpy as np

from yt_assets.containers import open_container
from yt_assets.errors import YtError

Format = Literal["png", "jpg"]
_MAX_SIDE = 1280
_TILE_WIDTH, _TILE_HEIGHT, _TILES_ACROSS = 320, 180, 4


@contextmanager
def opened(source: Any) -> Iterator[Any]:
    try:
        with open_container(source) as container:
            yield container
    except av.FFmpegError as error:
        raise YtError(f"The recording cannot be decoded ({error.strerror}).") from error


def picture_stream(container: Any) -> Any:
    """None if there is only sound. Cover art does not count."""
    return next(
        (each for each in container.streams.video if not each.disposition & each.disposition.attached_pic), None
    )


def stills(source: Any, times: Sequence[float], image_format: Format = "png") -> list[bytes]:
    """A picture for each time, or none at all if there is only sound."""
    with opened(source) as container:
        if (stream := picture_stream(container)) is None:
            return []
        return [_encode(_as_shown(_frame_at(container, stream, at_s), stream), image_format) for at_s in times]


def as_jpeg(picture: bytes) -> bytes:
    return _encode(_decode(picture), "jpg")


def contact_sheet(pictures: Sequence[bytes]) -> bytes:
    """One JPEG of small copies, four to a row."""
    rows = -(-len(pictures) // _TILES_ACROSS)
    sheet = np.full((rows * _TILE_HEIGHT, _TILES_ACROSS * _TILE_WIDTH, 3), 128, np.uint8)
    for index, frame in enumerate(map(_decode, pictures)):
        scale = min((_TILE_WIDTH - 4) / frame.width, (_TILE_HEIGHT - 4) / frame.height)
        width, height = max(int(frame.width * scale), 1), max(int(frame.height * scale), 1)
        top, left = index // _TILES_ACROSS * _TILE_HEIGHT + 2, index % _TILES_ACROSS * _TILE_WIDTH + 2
        sheet[top : top + height, left : left + width] = frame.to_ndarray(width=width, height=height, format="rgb24")
    return _encode(av.VideoFrame.from_ndarray(sheet), "jpg")


def _frame_at(container: Any, stream: Any, seconds: float) -> av.VideoFrame:
    target = int(seconds / stream.time_base) + (stream.start_time or 0)
    shown = None
    for frame in _frames_from(container, stream, target):
        if shown is not None and frame.pts > target:
            break
        shown = frame
    if not isinstance(shown, av.VideoFrame):
        raise YtError(f"There is no picture at {seconds:.0f} s.")
    return shown


def _frames_from(container: Any, stream: Any, target: int) -> Iterator[Any]:
    """From the last keyframe before `target`. In a file without an index, such as MPEG-TS, a seek can land after it."""
    for back_s in (0, 15):
        container.seek(max(target - int(back_s / stream.time_base), 0), stream=stream)
        frames = container.decode(stream)
        if (first := next(frames, None)) is not None and (first.pts <= target or back_s):
            yield first
            yield from frames
            return


def _as_shown(frame: av.VideoFrame, stream: Any) -> av.VideoFrame:
    """With square pixels, upright, and no larger than is useful."""
    width = frame.width * float(stream.sample_aspect_ratio or 1)
    scale = min(_MAX_SIDE / max(width, frame.height), 1)
    pixels: Any = frame.to_ndarray(width=round(width * scale), height=round(frame.height * scale), format="rgb24")
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90))))


def _decode(picture: bytes) -> av.VideoFrame:
    with opened(io.BytesIO(picture)) as container:
        frame: av.VideoFrame = next(container.decode(video=0))
        return frame


def _encode(frame: av.VideoFrame, image_format: Format) -> bytes:
    encoder = av.CodecContext.create("png" if image_format == "png" else "mjpeg", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.width, encoder.height = frame.width, frame.height
    encoder.pix_fmt = "rgb24" if image_format == "png" else "yuvj420p"
    encoder.qmin = encoder.qmax = 3
    return b"".join(bytes(packet) for packet in (*encoder.encode(frame), *encoder.encode(None)))
