"""Downloads thumbnails once, for pages that must show without a network."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from yt_dlp.utils import YoutubeDLError

from yt_assets.errors import UsageError
from yt_assets.files import write_atomically
from yt_assets.settings import Settings
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.links import is_video_id
from yt_assets.sources.youtube.pacing import Pacer

_AT_ONCE = 4


def thumbnail_file(settings: Settings, video_id: str) -> Path:
    return settings.home / "cache" / "thumbnails" / f"{video_id}.jpg"


def thumbnails(settings: Settings, ids: list[str]) -> dict[str, bytes]:
    """Those that can be had: a page is still good without one."""

    def download(share: list[str]) -> None:
        failures = 0
        with suppress(UsageError), Connection(settings, Pacer(settings)) as youtube:
            for video_id in share:
                try:
                    image = youtube.read(f"https://i.ytimg.com/vi/{video_id}/mqdefault.jpg")
                except YoutubeDLError:
                    if (failures := failures + 1) == 2:  # offline, most likely
                        return
                    continue
                write_atomically(thumbnail_file(settings, video_id), image)

    missing = [each for each in ids if is_video_id(each) and not thumbnail_file(settings, each).exists()]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(pool.map(download, filter(None, (missing[start::_AT_ONCE] for start in range(_AT_ONCE)))))
    return {each: file.read_bytes() for each in ids if (file := thumbnail_file(settings, each)).exists()}
