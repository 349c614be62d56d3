"""Podcasts as a `Source`. Only its content tells a feed from a page, so what is no feed goes on to `Sites`."""

import json
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urldefrag, urlsplit

from yt_dlp.networking.exceptions import HTTPError

from yt_assets import text
from yt_assets.errors import FailureKind, NoCaptionsError, SourceError
from yt_assets.library import subscriptions
from yt_assets.library.database import open_library
from yt_assets.library.subscriptions import Subscription, default_start
from yt_assets.records import Metadata, Method, Progress, Video, check_duration, now
from yt_assets.settings import Settings
from yt_assets.sources import address_book, addresses
from yt_assets.sources.address_book import Address
from yt_assets.sources.base import Download, Entry, Listing, Subscribable
from yt_assets.sources.web.media import Format, WebMedia, first_readable, save_thumbnail
from yt_assets.sources.web.session import MissingError, Session, explaining_errors
from yt_assets.sources.web.sites import Sites

if TYPE_CHECKING:
    from yt_assets.sources.podcasts.shows import Show

_FEED_START = re.compile(rb"<(?:rss|(?:\w+:)?feed|rdf:RDF)[\s>]")
_FEED_ID = re.compile("feed-[0-9a-f]{16}")
_UPLOADED_WITHIN = timedelta(days=3)
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class _NoFeedError(SourceError):
    pass


class _UnchangedError(Exception):
    pass


class Podcasts(Subscribable):
    name = "podcasts"

    def __init__(self, settings: Settings, sites: Sites) -> None:
        self._settings, self._sites = settings, sites
        self._opened: Session | None = None
        self._shows: dict[str, Show | SourceError] = {}  # a batch reads each feed once
        self._lock = threading.Lock()
        self._reading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def accepts(self, typed: str) -> bool:
        return bool(_FEED_ID.fullmatch(typed) or addresses.outside_youtube(typed))

    def list(self, typed: str) -> Iterator[Metadata]:
        try:
            show = self._adopt(typed)
        except SourceError as error:
            # A site may turn away a plain request, and still answer its extractor.
            address = addresses.outside_youtube(typed)
            if not (address and (isinstance(error, _NoFeedError) or self._sites.has_extractor_for(address))):
                raise
        else:
            yield from show.videos()
            return
        yield from self._sites.list(typed)

    def describe(self, video: Video, progress: Progress) -> Metadata:
        from yt_assets.sources.podcasts.feeds import parse_chapters

        progress("downloading", 0, 1)
        show = self._show_with(video)
        known, address = show.video(video.video_id), show.episodes[video.video_id].chapters_url
        with suppress(SourceError):
            if address and (chapters := parse_chapters(self._session.read(show.signed(address)))):
                return replace(known, chapters=chapters)
        return known

    def download(
        self, video: Video, method: Method, folder: Path, progress: Progress, spoken: str | None = None
    ) -> Download:
        show = self._show_with(video)
        episode = show.episodes[video.video_id]
        check_duration(episode.duration_s)
        save_thumbnail(self._session, video.video_id, episode.image and show.signed(episode.image))
        if method != "whisper":
            wanted = [text.base_language(each) for each in self._settings.caption_langs.replace(",", " ").split()]
            # Many feeds say English whatever is spoken, so a transcript's language is judged from its text.
            offered = (
                ({"url": show.signed(each.url)}, Download(folder / f"captions.{each.suffix}", "human captions"))
                for lang in dict.fromkeys([*wanted, show.feed.lang, *(each.lang for each in episode.transcripts)])
                for each in episode.transcripts
                if each.lang == lang
            )
            if found := first_readable(self._session, offered, is_needed=method == "captions"):
                return found
        if method == "captions":
            raise NoCaptionsError
        try:
            return Download(self.open_media(video).sound(folder, progress), "whisper")
        except MissingError:
            if episode.published and now() - episode.published < _UPLOADED_WITHIN:
                raise SourceError(FailureKind.RETRY, "The feed lists it, but its recording is not there yet.") from None
            raise

    def open_media(self, video: Video) -> WebMedia:
        def formats() -> list[Format]:
            try:
                show = self._show_with(video)
            except SourceError:  # many feeds list only their latest episodes
                kept = address_book.get(self._settings.home, video.channel_id or "")
                if not kept or kept.is_private:
                    raise
                return [{"url": video.url}]
            episode = show.episodes[video.video_id]
            return [{"url": show.signed(episode.enclosure), "protocol": "m3u8" if episode.is_hls else "https"}]

        return WebMedia(self._session, formats)

    def subscriptions_in(self, typed: str) -> Sequence[Subscription]:
        if not self.accepts(typed):
            return []
        show = self._adopt(typed)
        return [Subscription(show.address.key, "podcast", show.title, default_start(), source=self.name)]

    def subscription_id(self, typed: str) -> str | None:
        return self._address(typed).key if self.accepts(typed) else None

    def poll(self, subscription: Subscription, caught_up: Callable[[], bool]) -> Listing:
        return self.poll_if_changed(subscription, caught_up, None)

    def poll_if_changed(
        self, subscription: Subscription, caught_up: Callable[[], bool], version: str | None
    ) -> Listing:
        try:
            show = self._read(self._kept(subscription.subscription_id), version)
        except _UnchangedError:
            return Listing(None, iter([]), version)
        address_book.keep(self._settings.home, show.address)
        with open_library(self._settings.home) as db:
            subscriptions.relink(db, videos := show.videos(), from_any_feed=False)
        return Listing(show.title, (Entry(each, each.published) for each in videos), show.version)

    def list_dated(self, typed: str, since: datetime | None) -> Iterator[Metadata]:
        return iter(self._read(self._address(typed)).videos())

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    @property
    def _session(self) -> Session:
        with self._lock:
            self._opened = self._opened or Session(self._settings)
            return self._opened

    def _address(self, typed: str) -> Address:
        if _FEED_ID.fullmatch(typed):
            return self._kept(typed)
        url = urldefrag(str(addresses.outside_youtube(typed))).url
        if not (kept := address_book.find(self._settings.home, _id_of(url))):
            return Address(_id_of(url), url, addresses.looks_private(url))
        # A former address may be dead by now. The present one may come with a new password.
        return _moved(kept, url) if _id_of(kept.url) == _id_of(url) else kept

    def _kept(self, feed_id: str) -> Address:
        if kept := address_book.get(self._settings.home, feed_id):
            return kept
        problem = "The feed's address is not known, as backups leave out private ones. Subscribe to it again."
        raise SourceError(FailureKind.NEEDS_ACCESS, problem)

    def _adopt(self, typed: str) -> "Show":
        """For a feed that the user names. Its episodes are from now on looked for here, wherever they came from."""
        show = self._read(self._address(typed))
        address_book.keep(self._settings.home, show.address)
        with open_library(self._settings.home) as db:
            subscriptions.relink(db, show.videos(), from_any_feed=True)
        return show

    def _show_with(self, video: Video) -> "Show":
        with self._lock:
            reading = self._reading[key := video.channel_id or ""]
        with reading:
            if key not in self._shows:
                try:
                    self._shows[key] = self._read(self._kept(key))
                except SourceError as error:  # a feed that has been a feed may be one again tomorrow
                    kind = FailureKind.RETRY if error.kind is FailureKind.PERMANENT else error.kind
                    self._shows[key] = SourceError(kind, f"Its feed cannot be read. {error}")
        if isinstance(show := self._shows[key], SourceError):
            raise show
        if video.video_id not in show.episodes:
            raise SourceError(FailureKind.PERMANENT, "Its feed no longer lists this episode.")
        return show

    def _read(self, address: Address, version: str | None = None) -> "Show":
        """Follows a feed that says it has moved. A private one may point to its public twin, so it stays."""
        show = self._read_at(address, version)
        if (new := show.feed.moved_to) and _id_of(new) != _id_of(show.address.url) and not show.address.is_private:
            with suppress(SourceError):
                if (moved := self._read_at(_moved(show.address, new), None)).episodes.keys() & show.episodes.keys():
                    return moved
        return show

    def _read_at(self, address: Address, version: str | None) -> "Show":
        # Loaded late, since a fetch from YouTube needs neither.
        from yt_assets.sources.podcasts.feeds import parse_feed
        from yt_assets.sources.podcasts.shows import Show

        with explaining_errors(address.url):
            try:
                reply = self._session.open(address.url, json.loads(version or "{}"))
            except HTTPError as error:
                if error.status == 304 and version:
                    raise _UnchangedError from None
                raise
            with reply:
                start = reply.read(16_384)
                if not _FEED_START.search(plain := start.replace(b"\0", b"")) or b"<html" in plain[:500].lower():
                    problem = f"That address on {addresses.host_of(address.url)} is not a podcast's feed."
                    raise _NoFeedError(FailureKind.PERMANENT, f"{problem} Give the show's RSS address.")
                feed = parse_feed(start + reply.read(), reply.url, reply.headers.get("Content-Type", ""))
        if reply.has_moved and "@" not in urlsplit(address.url).netloc:
            address = _moved(address, reply.url)
        is_private = address.is_private or feed.is_unlisted or addresses.has_credentials(reply.url)
        address = replace(address, is_private=is_private, first_title=address.first_title or feed.title or "")
        conditions = {asked: reply.headers[given] for given, asked in _VALIDATORS.items() if given in reply.headers}
        return Show(address, feed, json.dumps(conditions) if conditions else None)


def _id_of(url: str) -> str:
    """The same over http and https, and with a new password."""
    parts = urlsplit(url)
    return addresses.id_from("feed", parts.username, parts.hostname, parts.port, parts.path.rstrip("/"), parts.query)


def _moved(address: Address, url: str) -> Address:
    former = sorted({*address.former, _id_of(url)} - {address.key})
    return replace(address, url=url, former=former, is_private=address.is_private or addresses.looks_private(url))
