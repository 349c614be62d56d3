"""Takes single pictures out of a video."""

from collections.abc import Sequence
from typing import Any

import av

from yt_assets.errors import YtError

_MAX_WIDTH = 1280


def stills(source: Any, times: Sequence[float]) -> list[bytes]:
    """A PNG for each time, or none at all if there is only sound. `source` is a path or a seekable file."""
    try:
        with av.open(source, options={"protocol_whitelist": "file"}) as container:
            if not (pictures := [s for s in container.streams.video if not s.disposition & s.disposition.attached_pic]):
                return []
            return [_as_png(_frame_at(container, pictures[0], seconds)) for seconds in times]
    except av.FFmpegError as error:
        raise YtError(f"The picture cannot be decoded ({error.strerror}).") from error


def _frame_at(container: Any, stream: Any, seconds: float) -> av.VideoFrame:
    target = int(seconds / stream.time_base) + (stream.start_time or 0)
    container.seek(target, stream=stream)
    shown = None
    for frame in container.decode(stream):
        if shown is not None and frame.pts > target:
            break
        shown = frame
    if not isinstance(shown, av.VideoFrame):
        raise YtError(f"There is no picture at {seconds:.0f} s.")
    return shown


def _as_png(frame: av.VideoFrame) -> bytes:
    encoder = av.CodecContext.create("png", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.width = min(frame.width, _MAX_WIDTH)
    encoder.height, encoder.pix_fmt = frame.height * encoder.width // frame.width, "rgb24"
    scaled = frame.reformat(encoder.width, encoder.height, "rgb24")
    return b"".join(bytes(packet) for packet in (*encoder.encode(scaled), *encoder.encode(None)))
