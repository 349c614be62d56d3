"""A video's picture and sound, whole or in parts, from YouTube or from a local file."""

import io
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from yt_dlp.networking import Request
from yt_dlp.utils import ISO639Utils

from yt_assets.errors import FailureKind, SourceError
from yt_assets.records import Progress
from yt_assets.settings import Settings
from yt_assets.sources import files
from yt_assets.sources.youtube import tracks
from yt_assets.sources.youtube import video as youtube
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.sources.youtube.refusals import classify
from yt_assets.sources.youtube.tracks import Info

# For a decoder to seek in: a path, or a file that downloads only what is read.
Seekable = str | io.RawIOBase
_Chooser = Callable[[Info], Info | None]
_FIRST_BLOCK, _LARGEST_BLOCK = 256 * 1024, 1024 * 1024


class Streams:
    """Several threads may read at once. They share one look-up, or its failure."""

    def __init__(self, settings: Settings, video_id: str, url: str) -> None:
        self._settings, self._video_id, self._file = settings, video_id, files.path_of(url)
        self._looked_up: tuple[Connection, Info] | SourceError | None = None
        self._lock = threading.Lock()

    @property
    def is_local(self) -> bool:
        return self._file is not None

    @property
    def is_only_text(self) -> bool:
        return self._file is not None and files.is_subtitle_file(self._file)

    def sound(self, folder: Path, progress: Progress, best: bool = False) -> Path:
        return self._whole(lambda info: tracks.choose_audio(info, best), folder / "audio", progress)

    def picture(self, folder: Path, progress: Progress, max_height: int) -> Path:
        return self._whole(lambda info: tracks.choose_picture(info, max_height), folder / "video", progress)

    def seekable_sound(self) -> Seekable:
        return self._seekable(lambda info: tracks.choose_audio(info, best=True))

    def seekable_picture(self, max_height: int) -> Seekable:
        return self._seekable(lambda info: tracks.choose_picture(info, max_height))

    def _whole(self, choose: _Chooser, stem: Path, progress: Progress) -> Path:
        return self._recording(self._file) if self._file else youtube.download(*self._remote(choose), stem, progress)

    def _seekable(self, choose: _Chooser) -> Seekable:
        if self._file:
            return str(self._recording(self._file))
        return _RemoteFile(*self._remote(choose))

    def _recording(self, file: Path) -> Path:
        if self.is_only_text:
            raise SourceError(FailureKind.PERMANENT, "This came from a subtitle file, so it has no sound or picture.")
        if not file.is_file():
            raise SourceError(FailureKind.PERMANENT, f"{file} is no longer there. Fetch it from its new place.")
        return file

    def _remote(self, choose: _Chooser) -> tuple[Connection, Info]:
        with self._lock:
            if self._looked_up is None:
                try:
                    connection = Connection(self._settings, Pacer(self._settings))
                    self._looked_up = connection, youtube.look_up(connection, self._video_id, with_player_script=True)
                except SourceError as error:
                    self._looked_up = error
        if isinstance(self._looked_up, SourceError):
            raise self._looked_up
        connection, info = self._looked_up
        if (media_format := choose(info)) is None:
            raise classify("No video formats found")
        return connection, media_format


@contextmanager
def scratch_folder(settings: Settings) -> Iterator[Path]:
    (downloads := settings.in_home(settings.downloads_dir)).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=downloads) as folder:
        yield Path(folder)


def three_letter_code(lang: str) -> str:
    """As containers name a track's language."""
    return str(ISO639Utils.short2long(lang) or "und") if len(lang) == 2 else lang


class _RemoteFile(io.RawIOBase):
    def __init__(self, connection: Connection, media_format: Info) -> None:
        self._connection, self._format = connection, media_format
        self._position, self._size = 0, media_format.get("filesize")
        self._start, self._block = 0, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END and self._size is None:
            self._fetch(0, 1)
        self._position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size or 0}[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._size is not None and self._position >= self._size:
            return 0
        offset = self._position - self._start
        if not 0 <= offset < len(self._block):
            # Little after a jump, which may be followed by another, and ever more while the reading goes on.
            length = min(2 * len(self._block), _LARGEST_BLOCK) if offset == len(self._block) else 0
            self._start, self._block, offset = self._position, self._fetch(self._position, max(length, _FIRST_BLOCK)), 0
        content = self._block[offset : offset + len(buffer)]
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)

    def _fetch(self, start: int, length: int) -> bytes:
        # YouTube refuses a format until its advert would have ended.
        time.sleep(max((self._format.get("available_at") or 0) - time.time(), 0))
        headers = {**(self._format.get("http_headers") or {}), "Range": f"bytes={start}-{start + length - 1}"}
        with (
            self._connection.explaining_errors(of_known_video=True),
            self._connection.urlopen(Request(self._format["url"], headers=headers)) as reply,
        ):
            self._size = int(reply.headers["Content-Range"].rpartition("/")[2])
            return bytes(reply.read(length))
