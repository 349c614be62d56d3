"""A video's picture and sound, whole or in parts, from YouTube or from a local file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from yt_dlp.networking import Request
from yt_dlp.utils import ISO639Utils

from yt_assets.errors import FailureKind, SourceError
from yt_assets.records import Progress
from yt_assets.settings import Settings
from yt_assets.sources import local, tracks, youtube
from yt_assets.sources.connection import Connection
from yt_assets.sources.pacing import Pacer
from yt_assets.sources.refusals import classify
from yt_assets.sources.tracks import Info

_BLOCK = 512 * 1024


class Streams:
    def __init__(self, settings: Settings, video_id: str, url: str) -> None:
        self._settings, self._video_id, self._file = settings, video_id, local.path_of(url)
        if self._file and not self._file.is_file():
            raise SourceError(FailureKind.PERMANENT, f"{self._file} is no longer there. Fetch it from its new place.")
        self._looked_up: tuple[Connection, Info] | None = None

    @property
    def _remote(self) -> tuple[Connection, Info]:
        if self._looked_up is None:
            connection = Connection(self._settings, Pacer(self._settings))
            self._looked_up = connection, youtube.look_up(connection, self._video_id, with_player_script=True)
        return self._looked_up

    @property
    def is_only_text(self) -> bool:
        return self._file is not None and local.is_subtitle_file(self._file)

    def sound(self, folder: Path, progress: Progress, best: bool = False) -> Path:
        if self.is_only_text:
            raise SourceError(FailureKind.PERMANENT, "This came from a subtitle file, so it has no sound or picture.")
        if self._file:
            return self._file
        connection, info = self._remote
        return youtube.download(connection, _required(tracks.choose_audio(info, best)), folder / "audio", progress)

    def picture(self, folder: Path, progress: Progress, max_height: int) -> Path:
        if self._file:
            return self._file
        connection, info = self._remote
        return youtube.download(
            connection, _required(tracks.choose_picture(info, max_height)), folder / "video", progress
        )

    @contextmanager
    def seekable_picture(self, max_height: int) -> Iterator[Any]:
        """For a decoder to seek in. Only what it reads is downloaded."""
        if self._file:
            yield str(self._file)
            return
        connection, info = self._remote
        yield io.BufferedReader(_RemoteFile(connection, _required(tracks.choose_picture(info, max_height))), _BLOCK)


def three_letter_code(lang: str) -> str:
    """As containers name a track's language."""
    return str(ISO639Utils.short2long(lang) or "und") if len(lang) == 2 else lang


def _required(media_format: Info | None) -> Info:
    if media_format is None:
        raise classify("No video formats found")
    return media_format


class _RemoteFile(io.RawIOBase):
    def __init__(self, connection: Connection, media_format: Info) -> None:
        self._connection, self._format = connection, media_format
        self._position, self._size = 0, media_format.get("filesize")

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
        content = self._fetch(self._position, len(buffer))
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)

    def _fetch(self, start: int, length: int) -> bytes:
        headers = {**(self._format.get("http_headers") or {}), "Range": f"bytes={start}-{start + length - 1}"}
        with (
            self._connection.explaining_errors(),
            self._connection.urlopen(Request(self._format["url"], headers=headers)) as reply,
        ):
            self._size = int(reply.headers["Content-Range"].rpartition("/")[2])
            return bytes(reply.read(length))
