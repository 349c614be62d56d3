"""The subtitle tracks inside a recording."""

from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from yt_assets.containers import open_container
from yt_assets.errors import FailureKind, SourceError
from yt_assets.files import write_atomically
from yt_assets.records import Progress

# Those of DVDs and Blu-rays are pictures.
_TEXT_CODECS = ("subrip", "srt", "ass", "ssa", "mov_text", "webvtt", "text")
_HEAD = "[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"


def text_streams(container: InputContainer) -> list[SubtitleStream]:
    """The default one first. A forced track has only the signs and the foreign lines."""
    whole = (each for each in container.streams.subtitles if not each.disposition & Disposition.forced)
    streams = (each for each in whole if each.codec_context and each.codec_context.name in _TEXT_CODECS)
    return sorted(streams, key=lambda each: not each.disposition & Disposition.default)


def extract(recording: Path, folder: Path, progress: Progress) -> list[Path]:
    """Each track that has text, as an ASS file, which is what FFmpeg decodes all of them to."""
    try:
        with open_container(recording) as container:
            if not (streams := text_streams(container)):
                return []
            tracks: dict[int, list[str]] = {stream.index: [] for stream in streams}
            origin_s, duration_s = (
                max(each or 0, 0) / av.time_base for each in (container.start_time, container.duration)
            )
            for packet in container.demux(tuple(streams)):
                if packet.pts is None or not packet.time_base:
                    continue
                start_s = float(packet.pts * packet.time_base) - origin_s
                times = f"{_clock(start_s)},{_clock(start_s + float((packet.duration or 0) * packet.time_base))}"
                progress("reading subtitles", start_s, max(start_s, duration_s))
                for each in packet.decode():
                    if isinstance(each, AssSubtitle):  # its number and layer stand where a file has the times
                        rest = "\\N".join(each.ass.decode(errors="replace").split(",", 2)[-1].splitlines())
                        tracks[packet.stream_index].append(f"Dialogue: 0,{times},{rest}\n")
    except av.FFmpegError as error:
        problem = f"Its subtitle track cannot be read ({error.strerror}). Fetch it with the whisper option."
        raise SourceError(FailureKind.PERMANENT, problem) from error
    files = {folder / f"captions.{index}.ass": lines for index, lines in tracks.items() if lines}
    for file, lines in files.items():
        write_atomically(file, _HEAD + "".join(lines))
    return list(files)


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(max(round(seconds * 1000), 0), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
