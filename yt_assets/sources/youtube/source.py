"""YouTube as a `Source`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from yt_assets.errors import FailureKind, NoCaptionsError, PostponedError, SourceError
from yt_assets.files import write_atomically
from yt_assets.records import Metadata, Method, Progress, Video, check_duration
from yt_assets.settings import Settings
from yt_assets.sources.base import Download
from yt_assets.sources.youtube import listings, tracks
from yt_assets.sources.youtube import video as youtube
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.links import VideoLink, parse_link, watch_url
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.sources.youtube.streams import Streams

# One blocked video may be alone in that. This many in a row mean the address is, and more requests prolong it.
_BLOCKS_BEFORE_GIVING_UP = 5


class _UnknownLanguageError(Exception):
    pass


class YouTube:
    name = "youtube"

    def __init__(self, settings: Settings, bulk: bool, background: bool) -> None:
        self._settings, self._bulk, self._background = settings, bulk, background
        self._connection: Connection | None = None
        self._lock = threading.Lock()  # a yt-dlp session serves one thread at a time
        self._blocks_in_a_row = 0
        self._looked_up: dict[str, tracks.Info] = {}

    def accepts(self, typed: str) -> bool:
        return parse_link(typed) is not None

    def list(self, typed: str) -> Iterator[Metadata]:
        if isinstance(link := parse_link(typed), VideoLink):
            yield Metadata(link.video_id, watch_url(link.video_id))
        elif link:
            entries = listings.list_videos(Connection(self._settings, Pacer(self._settings)), link).entries
            yield from (each.video for each in entries if self._settings.signs_in or not each.members_only)

    def describe(self, video: Video, progress: Progress) -> Metadata:
        with self._connected(progress, is_first_request=True) as connection:
            info = self._looked_up[video.video_id] = youtube.look_up(connection, video.video_id)
        return youtube.metadata_of(info)

    def download(
        self, video: Video, method: Method, folder: Path, progress: Progress, spoken: str | None = None
    ) -> Download:
        def listen() -> str | None:
            if spoken is None and method != "captions":
                raise _UnknownLanguageError
            return spoken

        with self._connected(progress) as connection:
            info = self._looked_up.pop(video.video_id, None) or youtube.look_up(connection, video.video_id)
            youtube.check_finished(info)
            check_duration(info.get("duration"))
            if method != "whisper":
                try:
                    track = tracks.choose_track(info, self._settings.caption_langs.replace(",", " ").split(), listen)
                except _UnknownLanguageError:
                    self._looked_up[video.video_id] = info
                    return Download(youtube.download_audio(connection, info, folder, progress), "whisper", None, True)
                if track:
                    write_atomically(path := folder / "captions.json3", youtube.download_captions(connection, track))
                    return Download(path, "human captions" if track.human else "automatic captions", track.lang)
                youtube.check_no_captions_withheld(info)
            if method == "captions":
                raise NoCaptionsError
            return Download(youtube.download_audio(connection, info, folder, progress), "whisper")

    def open_media(self, video: Video) -> Streams:
        return Streams(self._settings, video.video_id, video.url)

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    @contextmanager
    def _connected(self, progress: Progress, is_first_request: bool = False) -> Iterator[Connection]:
        pacer = Pacer(self._settings, self._bulk, progress)
        with self._lock:
            progress("downloading", 0, 1)
            if is_first_request and self._background and (pause := pacer.pause()):
                raise PostponedError(f"Not tried, since background work is paused. {pause.cause}")
            if self._blocks_in_a_row >= _BLOCKS_BEFORE_GIVING_UP:
                raise PostponedError("Not tried, since YouTube is blocking this address. It goes on waiting.")
            self._connection = self._connection or Connection(self._settings, pacer)
            self._connection.pacer = pacer
            try:
                yield self._connection
            except SourceError as error:
                self._blocks_in_a_row = self._blocks_in_a_row + 1 if error.kind is FailureKind.BLOCKED else 0
                raise
            if not is_first_request:
                self._blocks_in_a_row = 0
                pacer.note_success()
