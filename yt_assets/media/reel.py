"""Cuts clips out of recordings and joins them. Each picture is encoded once, and so is the sound."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import av
import ffmpeg

from yt_assets.errors import YtError
from yt_assets.media.programs import blank_picture, run_ffmpeg
from yt_assets.media.stills import opened, picture_stream

_WIDTH, _HEIGHT, _FPS, _SAMPLE_RATE = 1280, 720, 30, 48_000
_LOUDNESS_LUFS, _MAX_GAIN_DB, _FADE_S = -16, 30, 0.04
_LEAD_S = 30  # added to a copied section's times, since a file's first decoding times are negative
_MARGIN_S = 0.5


@dataclass(frozen=True)
class Section:
    """Where in a file a clip's picture or sound starts."""

    path: Path
    stream: int
    start_s: float


Kind = Literal["picture", "sound"]


def section_of(source: Any, kind: Kind, start_s: float, end_s: float, copy: Path) -> Section | None:
    """A local file serves as it is. Of a remote one, the packets that the clip needs go to `copy`, undecoded."""
    with opened(source) as container:
        stream = picture_stream(container) if kind == "picture" else next(iter(container.streams.audio), None)
        if stream is None:
            return None
        origin_s = (container.start_time or 0) / av.time_base
        if container.duration and start_s >= container.duration / av.time_base:
            raise YtError(f"Its {kind} ends before the clip starts.")
        if isinstance(source, str):
            return Section(Path(source), stream.index, origin_s + start_s)
        container.seek(int(max(origin_s + start_s - _MARGIN_S, 0) / stream.time_base), stream=stream)
        with av.open(str(copy), "w", format="matroska") as output:
            copied, lead = output.add_stream_from_template(stream, opaque=True), int(_LEAD_S / stream.time_base)
            for packet in container.demux(stream):
                if packet.pts is None or packet.pts * stream.time_base > origin_s + end_s + _MARGIN_S:
                    break
                packet.pts += lead
                packet.dts = None if packet.dts is None else packet.dts + lead
                packet.stream = copied
                output.mux(packet)
        return Section(copy, 0, origin_s + start_s + _LEAD_S)


def make_clip(picture: Section | None, sound: Section, duration_s: float, labels: str, target: Path) -> float:
    """Returns its length: whole frames with exactly their samples, so that no drift builds up in a reel."""
    frames = max(math.floor(duration_s * _FPS), 1)
    length_s = frames / _FPS
    target.with_suffix(".ass").write_text(labels, "utf-8")
    video = (
        (_read(picture, length_s) if picture else blank_picture(length_s))
        .filter("fps", _FPS, start_time=0)
        .filter("scale", f"2*round(min({_WIDTH},{_HEIGHT}*dar)/2)", f"2*round(min({_HEIGHT},{_WIDTH}/dar)/2)")
        .filter("setsar", 1)
        .filter("format", "yuv420p")
        .filter("pad", _WIDTH, _HEIGHT, -1, -1)
        .filter("tpad", stop=-1, stop_mode="clone")
        .filter("trim", end_frame=frames)
        .filter("ass", target.with_suffix(".ass").name)
    )
    audio = (
        _stereo(sound, length_s)
        .filter("volume", f"{_gain_db(sound, length_s, target.parent):.1f}dB")
        .filter("alimiter", limit=0.89, level=0)
        .filter("apad")
        .filter("atrim", end_sample=frames * _SAMPLE_RATE // _FPS)
        .filter("afade", "in", d=_FADE_S)
        .filter("afade", "out", st=max(length_s - _FADE_S, 0), d=_FADE_S)
    )
    # AAC pads each piece that it encodes, so the sound stays raw until the pieces are joined.
    options = {"vcodec": "libx264", "preset": "veryfast", "crf": 23, "r": _FPS, "acodec": "pcm_s16le"}
    run_ffmpeg(ffmpeg.output(video, audio, target.name, map_chapters=-1, map_metadata=-1, **options), target.parent)
    return length_s


def join(clips: Sequence[tuple[Path, float, str]], target: Path) -> None:
    """Each clip comes with its length and its chapter's title. All lie beside `target`."""
    listing, chapters, at_s = [], [";FFMETADATA1"], 0.0
    for path, length_s, title in clips:
        listing.append(f"file {path.name}\nduration {length_s:.6f}")
        plain = re.sub(r"[=;#\\]", r"\\\g<0>", title.rstrip("\\"))
        span = f"START={round(at_s * 1000)}\nEND={round((at_s := at_s + length_s) * 1000)}"
        chapters.append(f"[CHAPTER]\nTIMEBASE=1/1000\n{span}\ntitle={plain}")
    (folder := target.parent).joinpath("clips.txt").write_text("\n".join([*listing, ""]), "utf-8")
    folder.joinpath("chapters.txt").write_text("\n".join([*chapters, ""]), "utf-8")
    options = {"vcodec": "copy", "acodec": "aac", "aac_coder": "fast", "b:a": "160k", "movflags": "+faststart"}
    # ffmpeg-python maps each input's streams, and the chapters' file has none.
    inputs = ffmpeg.input("clips.txt", format="concat"), ffmpeg.input("chapters.txt")["s?"]
    run_ffmpeg(ffmpeg.output(*inputs, target.name, map_chapters=1, **options), folder)


def _read(section: Section, length_s: float) -> Any:
    timing = {"seek_timestamp": 1, "ss": f"{section.start_s:.3f}", "t": f"{length_s + _MARGIN_S:.3f}"}
    return ffmpeg.input(f"file:{section.path}", protocol_whitelist="file", **timing)[str(section.stream)]


def _stereo(sound: Section, length_s: float) -> Any:
    filled = _read(sound, length_s).filter("aresample", _SAMPLE_RATE, first_pts=0, **{"async": 1})
    return filled.filter("aformat", sample_rates=_SAMPLE_RATE, channel_layouts="stereo")


def _gain_db(sound: Section, length_s: float, folder: Path) -> float:
    """One gain for a whole clip. ffmpeg's loudnorm is ten times slower, and pumps in the pauses."""
    measured = _stereo(sound, length_s).filter("ebur128", metadata=1)
    printed = measured.filter("ametadata", "print", key="lavfi.r128.I", file="-").output("-", format="null")
    readings = re.findall(rb"r128\.I=(-?[\d.]+)", run_ffmpeg(printed, folder))
    return min(_LOUDNESS_LUFS - float(readings[-1]), _MAX_GAIN_DB) if readings else 0
