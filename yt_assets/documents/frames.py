"""Stills of a video, kept in the home so that each is fetched once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from yt_assets import text
from yt_assets.errors import UsageError, YtError
from yt_assets.files import write_atomically
from yt_assets.media.scenes import find_scenes
from yt_assets.media.stills import Format, contact_sheet, stills
from yt_assets.records import Progress, Video, link_to
from yt_assets.settings import Settings
from yt_assets.sources import files
from yt_assets.sources.base import Media
from yt_assets.sources.media_files import scratch_folder
from yt_assets.sources.registry import open_media
from yt_assets.sources.resolver import stored_video
from yt_assets.sources.unfetched_files import UnfetchedFile

_SCAN_HEIGHT = 240


@dataclass(frozen=True)
class Frame:
    video_id: str
    at_s: float
    ts: str
    link: str
    path: Path


@dataclass(frozen=True)
class Scenes:
    frames: list[Frame]
    sheet_path: Path  # all of them in one picture, four to a row


def video_to_show(settings: Settings, typed: str) -> tuple[Video, Media]:
    """A stored video, or any video file."""
    path = files.existing_file(typed)
    if path and not files.recognize(settings.home, path):
        return (file := UnfetchedFile(path)).as_video(), file
    return (video := stored_video(settings.home, typed)), open_media(settings, video)


def check_time(video: Video, at_s: float) -> None:
    if video.duration_s and at_s > video.duration_s + 1:
        raise UsageError(
            f"{text.timestamp(at_s)} is after the end of the video, at {text.timestamp(video.duration_s)}."
        )


def frames_at(
    settings: Settings, video: Video, times: Sequence[float], image_format: Format, media: Media | None = None
) -> list[Frame]:
    media = media or open_media(settings, video)
    paths = {}
    for at_s in sorted(times):
        check_time(video, at_s)
        paths[at_s] = settings.home / "frames" / f"{video.video_id}_{round(at_s, 3):.9g}s.{image_format}"
    # A local file can be replaced under the same id.
    if missing := [at_s for at_s, path in paths.items() if media.is_local or not path.is_file()]:
        if not (pictures := stills(media.seekable_picture(720), missing, image_format)):
            raise _only_sound(video)
        for at_s, picture in zip(missing, pictures, strict=True):
            write_atomically(paths[at_s], picture)
    return [Frame(video.video_id, at_s, text.timestamp(at_s), link_to(video.url, at_s), paths[at_s]) for at_s in times]


def distinct_frames(settings: Settings, video: Video, media: Media, limit: int, progress: Progress) -> Scenes:
    """Scans the smallest copy of the picture, and fetches only the chosen frames at full size."""
    with scratch_folder(settings) as folder:
        scenes = find_scenes(str(media.picture(folder, progress, _SCAN_HEIGHT)), limit, progress)
    if not scenes:
        raise _only_sound(video)
    progress("fetching frames", 0, 1)
    # Whole seconds, which is how they will be cited.
    times = [max(int(each.at_s), math.ceil(each.start_s)) for each in scenes]
    times = list(dict.fromkeys(min(at_s, video.duration_s or at_s) for at_s in times))
    frames = frames_at(settings, video, times, "png", media)
    sheet = settings.home / "frames" / f"{video.video_id}_scenes.jpg"
    write_atomically(sheet, contact_sheet([frame.path.read_bytes() for frame in frames]))
    return Scenes(frames, sheet)


def _only_sound(video: Video) -> YtError:
    return YtError(f"{video.name} has sound only, so there is no frame.")
