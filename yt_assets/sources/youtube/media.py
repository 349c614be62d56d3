"""Downloads a video's sound and picture from YouTube, whole or in parts."""

import threading
import time
import weakref
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

from yt_dlp.downloader import get_suitable_downloader
from yt_dlp.networking import Request

from yt_assets.errors import FailureKind, SourceError
from yt_assets.records import Progress, no_progress
from yt_assets.sources.base import Seekable
from yt_assets.sources.media_files import scratch_folder
from yt_assets.sources.remote_file import RemoteFile
from yt_assets.sources.youtube import tracks
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.refusals import OutdatedError
from yt_assets.sources.youtube.tracks import Info
from yt_assets.sources.youtube.video import look_up_fully

_Chooser = Callable[[Info], Info | None]
_RANGE_WAITS_S = (0.2, 1)


class YouTubeStreams:
    """Several threads may read at once. They share one look-up, or its failure."""

    is_local = is_only_text = False

    def __init__(self, connection: Connection, video_id: str, info: Info | None = None) -> None:
        self.connection, self._video_id = connection, video_id
        self._info: Info | SourceError | None = info
        self._is_renewed = False
        self._lock = threading.Lock()

    def sound(self, folder: Path, progress: Progress, best: bool = False) -> Path:
        return self._whole(lambda info: tracks.choose_audio(info, best), folder / "audio", progress)

    def picture(self, folder: Path, progress: Progress, max_height: int) -> Path:
        return self._whole(lambda info: tracks.choose_picture(info, max_height), folder / "video", progress)

    def seekable_sound(self) -> Seekable:
        return self._seekable(lambda info: tracks.choose_audio(info, best=True))

    def seekable_picture(self, max_height: int) -> Seekable:
        return self._seekable(lambda info: tracks.choose_picture(info, max_height))

    def chosen(self, choose: _Chooser, after_refusal: bool = False) -> Info:
        """A format. The first refusal brings a new look-up, since addresses expire and clients are dropped."""
        with self._lock:
            if self._info is None or (after_refusal and not self._is_renewed):
                self._is_renewed = after_refusal
                try:
                    self._info = look_up_fully(self.connection, self._video_id)
                except SourceError as error:
                    self._info = error
            info = self._info
        if isinstance(info, SourceError):
            raise info
        if (media_format := choose(info)) is None:
            raise self.connection.noted(self.connection.explain("No video formats found"))
        return media_format

    def _whole(self, choose: _Chooser, stem: Path, progress: Progress) -> Path:
        media_format = self.chosen(choose)
        was_quick = isinstance(self._info, dict) and self._info["is_quick"]
        with suppress(OutdatedError):
            return download(self.connection, media_format, stem, progress)
        file = download(self.connection, self.chosen(choose, after_refusal=True), stem, progress)
        self.connection.pacer.note_success()
        if was_quick:
            self.connection.pacer.note_quick_look_up_failed()
        return file

    def _seekable(self, choose: _Chooser) -> Seekable:
        if tracks.is_one_file(media_format := self.chosen(choose)):
            return _RemoteFile(self, choose)
        with self._lock:
            return str(download(self.connection, media_format, self._scratch / "media", no_progress))

    @cached_property
    def _scratch(self) -> Path:
        """Removed along with this object."""
        weakref.finalize(self, (stack := ExitStack()).close)
        return stack.enter_context(scratch_folder(self.connection.settings))


def download(youtube: Connection, media_format: Info, stem: Path, progress: Progress) -> Path:
    def report(state: Info) -> None:
        total = state.get("total_bytes") or state.get("total_bytes_estimate") or 1
        progress(f"downloading {stem.name}", state.get("downloaded_bytes") or 0, total)

    stem.parent.mkdir(parents=True, exist_ok=True)
    # yt-dlp goes on with any part that has this name, so the name tells formats, dubs and encodings apart.
    target = stem.with_name(f"{stem.name}-{zlib.crc32(_identity(media_format).encode()):08x}.{media_format['ext']}")
    wanted = {"http_headers": youtube.params["http_headers"]} | media_format
    downloader = get_suitable_downloader(wanted, youtube.params)(youtube, youtube.params)
    downloader.add_progress_hook(report)
    with youtube.explaining_errors(of_known_video=True):
        downloader.download(str(target), wanted)
    return target


def _identity(media_format: Info) -> str:
    return "-".join(str(media_format.get(key)) for key in ("format_id", "language", "filesize"))


class _RemoteFile(RemoteFile):
    def __init__(self, streams: YouTubeStreams, choose: _Chooser) -> None:
        self._streams, self._choose, self._connection = streams, choose, streams.connection
        self._format = streams.chosen(choose)
        super().__init__(self._format.get("filesize"))

    def _fetch(self, start: int, length: int) -> bytes:
        for wait_s in _RANGE_WAITS_S:
            try:
                return self._read_range(start, length)
            except OutdatedError:
                fresh = self._streams.chosen(self._choose, after_refusal=True)
                if _identity(fresh) != _identity(self._format):  # its bytes would not fit those already read
                    raise
                self._format = fresh
                content = self._read_range(start, length)
                self._connection.pacer.note_success()
                return content
            except SourceError as error:
                if error.kind is not FailureKind.RETRY:
                    raise
                time.sleep(wait_s)
        return self._read_range(start, length)

    def _read_range(self, start: int, length: int) -> bytes:
        # YouTube refuses a format until its advert would have ended.
        time.sleep(max((self._format.get("available_at") or 0) - time.time(), 0))
        headers = {**(self._format.get("http_headers") or {}), "Range": f"bytes={start}-{start + length - 1}"}
        with (
            self._connection.explaining_errors(of_known_video=True),
            self._connection.urlopen(Request(self._format["url"], headers=headers)) as reply,
        ):
            self._size = int(reply.headers["Content-Range"].rpartition("/")[2])
            return bytes(reply.read(length))
