"""YouTube as a `Source`."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from yt_assets.errors import FailureKind, NoCaptionsError, PostponedError, SourceError, UsageError
from yt_assets.files import write_atomically
from yt_assets.library.subscriptions import Subscription, default_start
from yt_assets.records import Metadata, Method, Progress, TranscriptSource, Video, check_duration, no_progress
from yt_assets.settings import Settings
from yt_assets.sources.base import Download, Listing, Pause, Subscribable
from yt_assets.sources.youtube import listings, tracks
from yt_assets.sources.youtube import video as youtube
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.links import ChannelLink, PlaylistLink, VideoLink, parse_link, watch_url
from yt_assets.sources.youtube.media import YouTubeStreams
from yt_assets.sources.youtube.pacing import Pacer

# One blocked video may be alone in that. This many in a row mean the address is, and more requests prolong it.
_BLOCKS_BEFORE_GIVING_UP = 5
_ACCOUNT = "account"


class _UnknownLanguageError(Exception):
    pass


class YouTube(Subscribable):
    name = "youtube"

    def __init__(self, settings: Settings, bulk: bool, background: bool) -> None:
        self._settings, self._bulk, self._background = settings, bulk, background
        self._connection: Connection | None = None
        self._lock = threading.Lock()  # a yt-dlp session serves one thread at a time
        self._for_listings: dict[int, Connection] = {}  # by thread, since several are read at once
        self._blocks_in_a_row = 0
        self._looked_up: dict[str, tracks.Info] = {}

    def accepts(self, typed: str) -> bool:
        return parse_link(typed) is not None

    def list(self, typed: str) -> Iterator[Metadata]:
        if isinstance(link := parse_link(typed), VideoLink):
            yield Metadata(link.video_id, watch_url(link.video_id))
        elif link:
            entries = listings.list_videos(self._lister(), link).entries
            yield from (each.video for each in entries if not each.is_closed)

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
            streams = YouTubeStreams(connection, video.video_id, info)
            if method != "whisper":
                try:
                    track = tracks.choose_track(info, self._settings.caption_langs.replace(",", " ").split(), listen)
                except _UnknownLanguageError:
                    self._looked_up[video.video_id] = info
                    return Download(streams.sound(folder, progress), "whisper", needs_language=True)
                if track:
                    path = folder / "captions.json3"
                    write_atomically(path, youtube.download_captions(connection, info, track))
                    kind: TranscriptSource = "human captions" if track.human else "automatic captions"
                    return Download(
                        path, kind, track.lang, translation=self._translation(connection, info, folder, track)
                    )
                youtube.check_no_captions_withheld(info)
            if method == "captions":
                raise NoCaptionsError
            sound = streams.sound(folder, progress)
            return Download(sound, "whisper", translation=self._translation(connection, info, folder, None))

    def _translation(
        self, connection: Connection, info: tracks.Info, folder: Path, spoken: tracks.Track | None
    ) -> tuple[str, Path] | None:
        lang, path = self._settings.language, folder / "captions.translation.json3"
        if not (track := tracks.human_track(info, lang)) or (spoken and spoken.lang == track.lang):
            return None
        try:
            write_atomically(path, youtube.download_captions(connection, info, track))
        except SourceError as error:
            if error.kind is FailureKind.BLOCKED:
                raise
            return None  # the transcript is worth having without it, and `subtitles next` offers it again
        return lang, path

    def human_track(self, video: Video, lang: str) -> bytes | None:
        with self._connected(no_progress) as connection:
            info = youtube.look_up(connection, video.video_id)
            track = tracks.human_track(info, lang)
            return youtube.download_captions(connection, info, track) if track else None

    def open_media(self, video: Video) -> YouTubeStreams:
        return YouTubeStreams(Connection(self._settings, Pacer(self._settings)), video.video_id)

    def subscriptions_in(self, typed: str) -> Sequence[Subscription]:
        if typed == _ACCOUNT:
            return [self._account()]
        link = parse_link(typed)
        return [self._subscription(link, None, check=True)] if isinstance(link, ChannelLink | PlaylistLink) else []

    def subscription_exported_as(self, address: str, title: str | None) -> Subscription | None:
        link = parse_link(address)
        return self._subscription(link, title, check=False) if isinstance(link, ChannelLink | PlaylistLink) else None

    def subscription_id(self, typed: str) -> str | None:
        if not isinstance(link := parse_link(typed), ChannelLink | PlaylistLink):
            return None
        return self._subscription(link, None, check=False).subscription_id

    def implied_subscriptions(self) -> Sequence[Subscription]:
        return [self._account()] if self._settings.signs_in else []

    def poll(self, subscription: Subscription, caught_up: Callable[[], bool]) -> Listing:
        if self._background and (pause := self.pause()):
            raise SourceError(FailureKind.BLOCKED, pause.cause)
        return listings.poll(self._lister(), subscription, caught_up)

    def pause(self) -> Pause | None:
        return Pacer(self._settings).pause()

    def list_dated(self, typed: str, since: datetime | None) -> Iterator[Metadata]:
        if not isinstance(link := parse_link(typed), ChannelLink | PlaylistLink):
            raise UsageError(f"{typed!r} is one video. Give a channel, an @handle or a playlist.")
        return listings.list_dated(self._lister(), link, since)

    def close(self) -> None:
        for connection in filter(None, [self._connection, *self._for_listings.values()]):
            connection.close()

    def _account(self) -> Subscription:
        return Subscription(_ACCOUNT, "account", "Your YouTube subscriptions", default_start())

    def _subscription(self, link: ChannelLink | PlaylistLink, title: str | None, check: bool) -> Subscription:
        if isinstance(link, PlaylistLink):
            title = listings.list_page(self._lister(), link.url).title if check else title
            return Subscription(link.playlist_id, "playlist", title, default_start())
        if check or not (channel_id := link.channel_id):
            channel_id, title = listings.identify_channel(self._lister(), link)
        return Subscription(channel_id, "channel", title, default_start())

    def _lister(self) -> Connection:
        if (thread := threading.get_ident()) not in self._for_listings:
            self._for_listings[thread] = Connection(self._settings, Pacer(self._settings, self._bulk))
        return self._for_listings[thread]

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
