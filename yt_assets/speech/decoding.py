"""Decodes a sound track to 16 kHz mono on the picture's clock, so that a sample's number gives its time in a player."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from numpy.typing import NDArray

from yt_assets.containers import open_container
from yt_assets.errors import FailureKind, SourceError
from yt_assets.records import Progress

RATE = 16_000
Samples = NDArray[np.int16]

_JITTER_S = 0.1
_LONGEST_OVERLAP_S = 1
_LONGEST_GAP_IN_STREAM_S = 10  # as in ffmpeg, for formats whose clock may jump, such as MPEG-TS
_EXTRAS = Disposition.comment | Disposition.visual_impaired | Disposition.dub


def sound_tracks(path: Path) -> list[int]:
    """The track that a player would choose, then the others in its language that are not marked as extras."""
    with _opened(path) as container:
        tracks = [track for track in container.streams.audio if track.codec_context]
        if not tracks:
            raise SourceError(FailureKind.PERMANENT, "It has no sound track. Fetch its subtitle file instead.")
        main, *others = sorted(tracks, key=lambda track: not track.disposition & Disposition.default)
        same = [each for each in others if each.language == main.language and not each.disposition & _EXTRAS]
        return [track.index for track in (main, *same)]


def decode(path: Path, track: int, progress: Progress) -> Iterator[Samples]:
    """About a second at a time."""
    with _opened(path) as container:
        done, duration_s = 0, (container.duration or 0) / av.time_base
        for samples in _resampled(_timed_frames(container, track)):
            yield samples
            if (done := done + len(samples)) % (30 * RATE) < len(samples):
                progress("finding speech", done / RATE, max(done / RATE, duration_s))


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    try:
        with open_container(path) as container:
            yield container
    except av.FFmpegError as error:
        problem = f"Its sound cannot be decoded ({error.strerror}). Check that the file plays."
        raise SourceError(FailureKind.PERMANENT, problem) from error


def _timed_frames(container: InputContainer, track: int) -> Iterator[tuple[float, av.AudioFrame]]:
    """Each frame, after the seconds of silence that its timestamp puts before it."""
    origin, played = (container.start_time or 0) / av.time_base, 0.0
    end = container.duration / av.time_base if container.duration else np.inf
    longest_gap = _LONGEST_GAP_IN_STREAM_S if container.format.flags & Flags.ts_discont.value else np.inf
    for packet in container.demux(container.streams[track]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            continue  # one damaged packet should not cost the recording
        for frame in frames:
            assert isinstance(frame, av.AudioFrame)
            gap = 0.0 if frame.time is None else frame.time - origin - played
            if gap < -_LONGEST_OVERLAP_S or (played and gap > longest_gap) or (gap > 0 and played + gap > end):
                origin, gap = origin + gap, 0  # recordings were joined, or the timestamp is damaged
            if gap >= -_JITTER_S:
                gap = gap if gap > _JITTER_S else 0
                played += gap + frame.samples / frame.sample_rate
                yield gap, frame


def _resampled(frames: Iterator[tuple[float, av.AudioFrame]]) -> Iterator[Samples]:
    resampler, setup = av.AudioResampler(), None
    for gap, frame in frames:
        if (current := (frame.sample_rate, frame.format.name, frame.layout.name)) != setup or gap:
            yield from map(_mono, resampler.resample(None))
            silence = round(gap * RATE)
            yield from (np.zeros(min(RATE, silence - done), np.int16) for done in range(0, silence, RATE))
            layout = "stereo" if frame.layout.nb_channels == 2 else "mono"
            resampler, setup = av.AudioResampler("s16p", layout, RATE, frame_size=RATE), current
        frame.pts = None
        yield from map(_mono, resampler.resample(frame))
    yield from map(_mono, resampler.resample(None))


def _mono(frame: av.AudioFrame) -> Samples:
    """A miswired microphone gives two channels that cancel each other. Then their difference is the sound."""
    channels = frame.to_ndarray().astype(np.float32)
    middle, side = (channels[0] + channels[-1]) / 2, (channels[0] - channels[-1]) / 2
    return np.asarray(side if np.square(side).sum() > 2 * np.square(middle).sum() else middle, np.int16)
