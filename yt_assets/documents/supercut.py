"""Makes a reel of clips, with a list of their sources."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from yt_assets import file_sharing, text
from yt_assets.documents.highlights import Clip
from yt_assets.documents.rendering import render
from yt_assets.errors import FailureKind, SourceError, YtError
from yt_assets.library import made_files
from yt_assets.media import ass, fonts, reel
from yt_assets.media.programs import require_ffmpeg
from yt_assets.records import Progress, Video
from yt_assets.settings import Settings
from yt_assets.sources.media_files import scratch_folder
from yt_assets.sources.registry import open_media

_PARALLEL_DOWNLOADS = 4
_CREDIT_SIZE = 100


@dataclass(frozen=True)
class Skipped:
    clip: Clip
    cause: str


@dataclass(frozen=True)
class Reel:
    out_path: Path
    refs_path: Path
    clips_path: Path | None
    duration_s: float
    rendered: list[Clip]
    failed: list[Skipped]


def make_reel(
    settings: Settings, clips: Sequence[Clip], videos: dict[str, Video], out: Path, keep: bool, progress: Progress
) -> Reel:
    require_ffmpeg()
    words = " ".join(f"{clip.label} {clip.title}" for clip in clips)
    font = [*fonts.families_for(words), fonts.family_for("en")][0]
    with scratch_folder(settings) as folder:
        cutter = _Cutter(settings, videos, font, folder)
        results: list[tuple[Path, float, str] | YtError] = []
        pool = ThreadPoolExecutor(_PARALLEL_DOWNLOADS)
        try:
            for result in pool.map(cutter.cut, range(1, len(clips) + 1), clips):
                results.append(result)
                progress("cutting clips", len(results), len(clips))
        finally:
            pool.shutdown(cancel_futures=True)
        if not (made := [each for each in results if isinstance(each, tuple)]):
            first = results[0]
            kind = first.kind if isinstance(first, SourceError) else FailureKind.PERMANENT
            raise SourceError(kind, f"No clip could be cut. {first}")
        progress("joining", 0, 1)
        reel.join(made, folder / "reel.mp4")
        out = made_files.write(settings.home, out, folder / "reel.mp4")
        kept = _keep(settings.home, made, out.with_name(f"{out.name}.work")) if keep else None
    rendered = [clip for clip, each in zip(clips, results, strict=True) if isinstance(each, tuple)]
    failed = [Skipped(clip, str(each)) for clip, each in zip(clips, results, strict=True) if isinstance(each, YtError)]
    starts = list(accumulate((length_s for _, length_s, _ in made), initial=0.0))
    listed = list(zip(starts, rendered, strict=False))
    sources = render("refs.md.jinja", name=out.name, rendered=listed, skipped=failed)
    refs = made_files.write(settings.home, out.with_name(f"{out.name}.refs.md"), sources)
    return Reel(out, refs, kept, round(starts[-1], 3), rendered, failed)


def _keep(home: Path, made: list[tuple[Path, float, str]], folder: Path) -> Path:
    for earlier in folder.glob("clip-[0-9]*.mp4"):
        if made_files.is_ours(home, earlier):
            file_sharing.remove(earlier)
    for clip in made:
        reel.join([clip], playable := clip[0].with_suffix(".mp4"))
        made_files.write(home, folder / playable.name, playable)
    return folder


class _Cutter:
    def __init__(self, settings: Settings, videos: dict[str, Video], font: str, folder: Path) -> None:
        self._font, self._folder = font, folder
        self._media = {video_id: open_media(settings, video) for video_id, video in videos.items()}
        self._encoders = threading.Semaphore(max(2, (os.cpu_count() or 1) // 4))

    def cut(self, number: int, clip: Clip) -> tuple[Path, float, str] | YtError:
        target, media = self._folder / f"clip-{number:03}.mov", self._media[clip.video_id]
        span, copies = (clip.start_s, clip.end_s), [target.with_suffix(suffix) for suffix in (".mkv", ".mka")]
        credit = f"{text.shorten(clip.title or clip.video_id, _CREDIT_SIZE)} · {text.timestamp(clip.start_s)}"
        shown = (0, clip.duration_s + 1)
        labels = ass.script(self._font, [(*shown, ass.CREDIT, [credit]), (*shown, ass.LABEL, [clip.label])])
        try:
            picture = reel.section_of(media.seekable_picture(720), "picture", *span, copies[0])
            if (sound := reel.section_of(media.seekable_sound(), "sound", *span, copies[1])) is None:
                raise YtError("It has no sound.")
            with self._encoders:
                return target, reel.make_clip(picture, sound, clip.duration_s, labels, target), clip.label
        except YtError as error:
            return error
        finally:
            for copy in copies:
                file_sharing.remove_if_unused(copy)
