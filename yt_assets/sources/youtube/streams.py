"""A video's picture and sound, whole or in parts, from YouTube or from a local file."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from yt_dlp.utils import ISO639Utils

from yt_assets.errors import FailureKind, SourceError
from yt_assets.records import Progress
from yt_assets.settings import Settings
from yt_assets.sources import files
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.media import YouTubeStreams
from yt_assets.sources.youtube.pacing import Pacer

# For a decoder to seek in: a path, or a file that downloads only what is read.
Seekable = str | io.RawIOBase


class Streams:
    def __init__(self, settings: Settings, video_id: str, url: str) -> None:
        self._settings, self._video_id, self._file = settings, video_id, files.path_of(url)

    @cached_property
    def _remote(self) -> YouTubeStreams:
        return YouTubeStreams(Connection(self._settings, Pacer(self._settings)), self._video_id)

    @property
    def is_local(self) -> bool:
        return self._file is not None

    @property
    def is_only_text(self) -> bool:
        return self._file is not None and files.is_subtitle_file(self._file)

    def sound(self, folder: Path, progress: Progress, best: bool = False) -> Path:
        return self._recording(self._file) if self._file else self._remote.sound(folder, progress, best)

    def picture(self, folder: Path, progress: Progress, max_height: int) -> Path:
        return self._recording(self._file) if self._file else self._remote.picture(folder, progress, max_height)

    def seekable_sound(self) -> Seekable:
        return str(self._recording(self._file)) if self._file else self._remote.seekable_sound()

    def seekable_picture(self, max_height: int) -> Seekable:
        return str(self._recording(self._file)) if self._file else self._remote.seekable_picture(max_height)

    def _recording(self, file: Path) -> Path:
        if self.is_only_text:
            raise SourceError(FailureKind.PERMANENT, "This came from a subtitle file, so it has no sound or picture.")
        if not file.is_file():
            raise SourceError(FailureKind.PERMANENT, f"{file} is no longer there. Fetch it from its new place.")
        return file


@contextmanager
def scratch_folder(settings: Settings) -> Iterator[Path]:
    (downloads := settings.in_home(settings.downloads_dir)).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=downloads) as folder:
        yield Path(folder)


def three_letter_code(lang: str) -> str:
    """As containers name a track's language."""
    return str(ISO639Utils.short2long(lang) or "und") if len(lang) == 2 else lang
