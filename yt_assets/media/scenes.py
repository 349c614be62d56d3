"""Finds the distinct slides and scenes of a recording."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from yt_assets.media.stills import opened, picture_stream
from yt_assets.records import Progress

Grey = NDArray[np.uint8]
Mask = NDArray[np.bool_]
_WIDTH, _HEIGHT, _BLOCK = 160, 90, 10
_MAX_SAMPLES = 4000
_PIXELS_WORTH_DECODING = 6e9  # about five seconds' work; beyond it only keyframes are looked at
_MAX_KEYFRAME_GAP_S = 11
_NOISE = 22  # grey levels
_NEW_SLIDE = 0.002  # of the pixels: a few words
_NEW_SCENE = 0.4  # of the blocks
_MIN_SHOWN_S = 2


@dataclass
class Scene:
    at_s: float  # when it is complete
    start_s: float
    shown_s: float  # in all, with the times that it comes back


@dataclass(frozen=True)
class _Sample:
    at_s: float
    pixels: Grey
    restless: Mask  # where something keeps moving, such as the speaker


def find_scenes(source: Any, limit: int, progress: Progress) -> list[Scene] | None:
    """The `limit` that are shown longest, in order. None if there is only sound."""
    with opened(source) as container:
        if (stream := picture_stream(container)) is None:
            return None
        pictures = list(_glimpses(container, stream, progress))
    return sorted(sorted(distinct(pictures), key=lambda each: -each.shown_s)[:limit], key=lambda each: each.at_s)


def _glimpses(container: Any, stream: Any, progress: Progress) -> Iterator[tuple[float, Grey]]:
    packets = [(each.pts, each.is_keyframe) for each in container.demux(stream) if each.pts is not None]
    first = stream.start_time or 0
    duration_s = float((max((pts for pts, _ in packets), default=first) - first) * stream.time_base)
    has_enough_keyframes = sum(is_key for _, is_key in packets) * _MAX_KEYFRAME_GAP_S > duration_s
    decoder = stream.codec_context
    is_heavy = len(packets) * decoder.width * decoder.height > _PIXELS_WORTH_DECODING
    decoder.skip_frame = "NONKEY" if is_heavy and has_enough_keyframes else "NONREF"
    decoder.thread_type = "AUTO"
    container.seek(0)
    due_s = 0.0
    for frame in container.decode(stream):
        if frame.pts is not None and (at_s := float((frame.pts - first) * stream.time_base)) >= due_s:
            due_s = at_s + max(0.9, duration_s / _MAX_SAMPLES)
            progress("looking for scenes", at_s, duration_s)
            yield at_s, frame.to_ndarray(width=_WIDTH, height=_HEIGHT, format="gray", interpolation="AREA").copy()


def distinct(pictures: list[tuple[float, Grey]]) -> list[Scene]:
    """A slide that is built up counts once, when it is whole. So does a view that the talk returns to."""
    if not pictures:
        return []
    shots = _shots(_samples(pictures))
    ends = [*(shot[0].at_s for shot in shots[1:]), pictures[-1][0] + 1]
    lasting = [(shot, end_s) for shot, end_s in zip(shots, ends, strict=True) if end_s - shot[0].at_s >= _MIN_SHOWN_S]
    built: list[tuple[_Sample, Scene]] = []
    for shot, end_s in lasting or [(shots[0], ends[0])]:
        # The last sample may be fading already.
        sample, start_s = shot[(len(shot) - 1) * 3 // 4], shot[0].at_s
        if built and _adds_to(built[-1][0], sample):
            start_s = built.pop()[1].start_s
        built.append((sample, Scene(sample.at_s, start_s, end_s - start_s)))
    kept: list[tuple[_Sample, Scene]] = []
    for sample, scene in [each for each in built if np.ptp(each[0].pixels) > _NOISE] or built[:1]:
        if earlier := next((known for seen, known in kept if not _differ(seen, sample)), None):
            earlier.shown_s += scene.shown_s
        else:
            kept.append((sample, scene))
    return [scene for _, scene in kept]


def _samples(pictures: list[tuple[float, Grey]]) -> list[_Sample]:
    frames = [pixels for _, pixels in pictures]
    moved = np.array(
        [_blocks(_changed(a, b)).any(axis=(1, 3)) for a, b in zip(frames[:1] + frames, frames, strict=False)]
    )
    # Slides change all at once, so a block that changes in most of its neighbouring samples holds something else.
    around = sliding_window_view(np.pad(moved, ((4, 4), (0, 0), (0, 0)), "symmetric"), 9, axis=0).sum(axis=-1) >= 5
    if pictures[-1][0] - pictures[0][0] > 3 * len(pictures):
        # Far apart, samples of quick slides all differ, and only what moves through the whole talk is the speaker.
        around &= moved.mean(axis=0) > 0.75
    widened: Any = sliding_window_view(np.pad(around, ((0, 0), (1, 1), (1, 1))), (3, 3), axis=(1, 2)).any(axis=(-1, -2))
    return [_Sample(*picture, restless) for picture, restless in zip(pictures, widened, strict=True)]


def _shots(samples: list[_Sample]) -> list[list[_Sample]]:
    shots = [[samples[0]]]
    for sample in samples[1:]:
        if _differ(shots[-1][0], sample):
            shots.append([])
        shots[-1].append(sample)
    return shots


def _differ(one: _Sample, other: _Sample) -> bool:
    if _calm_changes(one, other).mean() > _NEW_SLIDE:
        return True
    shift = np.abs(_blocks(one.pixels).mean(axis=(1, 3)) - _blocks(other.pixels).mean(axis=(1, 3)))
    return bool((shift > _NOISE).mean() > _NEW_SCENE)


def _adds_to(before: _Sample, after: _Sample) -> bool:
    """Whether all that changed was background, as when a bullet appears."""
    is_ink = _changed(before.pixels, np.uint8(np.median(before.pixels)))
    changes = _calm_changes(before, after)
    return bool(changes.any() and changes.mean() < 0.3 and (changes & is_ink).mean() < _NEW_SLIDE / 4)


def _calm_changes(one: _Sample, other: _Sample) -> Mask:
    calm = ~(one.restless | other.restless)
    changes: Mask = _changed(one.pixels, other.pixels) & calm.repeat(_BLOCK, 0).repeat(_BLOCK, 1)
    return changes


def _changed(one: Grey, other: Any) -> Mask:
    changed: Mask = np.abs(one.astype(np.int16) - other) > _NOISE
    return changed


def _blocks(pixels: NDArray[Any]) -> NDArray[Any]:
    return pixels.reshape(_HEIGHT // _BLOCK, _BLOCK, _WIDTH // _BLOCK, _BLOCK)
