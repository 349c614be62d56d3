"""Reads an RSS or Atom feed, and a Podcasting 2.0 chapters file."""

import io
import json
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import feedparser
from feedparser.mixin import _FeedParserMixin
from yt_dlp.utils import clean_html, parse_duration

from yt_assets import text
from yt_assets.errors import FailureKind, SourceError
from yt_assets.records import Chapter
from yt_assets.sources.addresses import web_address

_TRANSCRIPT_FORMATS = {"json": "json", "vtt": "vtt", "srt": "srt", "subrip": "srt"}  # the best first
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.S)
_NOT_RECORDINGS = re.compile("image/|text/|pdf|zip|epub|torrent")


@dataclass(frozen=True)
class PublishedTranscript:
    url: str
    suffix: str
    lang: str | None


@dataclass(frozen=True)
class Episode:
    guid: str
    title: str | None
    published: datetime | None
    duration_s: int | None
    description: str | None
    tags: str | None
    page: str | None
    image: str | None
    enclosure: str
    is_hls: bool
    transcripts: list[PublishedTranscript]
    chapters: list[Chapter]
    chapters_url: str | None


@dataclass(frozen=True)
class Feed:
    title: str | None
    lang: str | None
    page: str | None
    is_unlisted: bool  # as private feeds are
    moved_to: str | None
    episodes: list[Episode]  # the newest first


def _note_transcript(parser: Any, attributes: dict[str, str]) -> None:
    parser._get_context().setdefault("transcripts", []).append(attributes)


def _start_live_item(parser: Any, attributes: dict[str, str]) -> None:
    parser._start_item(attributes)
    parser._get_context()["is_live"] = True


# feedparser knows nothing of Podcasting 2.0: it would keep only an episode's last transcript, and take a live
# stream's title for the show's.
_FeedParserMixin._start_podcast_transcript = _note_transcript
_FeedParserMixin._start_podcast_liveitem = _start_live_item
_FeedParserMixin._end_podcast_liveitem = _FeedParserMixin._end_item


def parse_feed(content: bytes, address: str, content_type: str = "") -> Feed:
    """Relative links are taken from `address`."""
    # Given bytes, it would try them as a file's name. Whatever the server calls the file, only its charset counts.
    headers = {"content-type": f"application/xml;{content_type.partition(';')[2]}"}
    if b"\0" not in content[:100]:  # UTF-16
        content = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", content)  # it would read Q&A as "Q&A;"
    try:
        parsed = feedparser.parse(io.BytesIO(content.lstrip()), response_headers=headers, sanitize_html=False)
    except (ValueError, OverflowError, AssertionError, RecursionError) as error:
        raise SourceError(FailureKind.RETRY, f"The feed is broken ({type(error).__name__}).") from None
    show = parsed.feed
    if parsed.bozo and not re.search(rb"</(?:\w+:)?(?:rss|feed|rdf)\s*>", content[-5000:].replace(b"\0", b""), re.I):
        raise SourceError(FailureKind.RETRY, "The feed arrived cut short. Try again later.")
    items = [each for each in parsed.entries if not each.get("is_live")]
    episodes = [episode for item in items if (episode := _episode(item, show, address))]
    if items and not episodes:
        raise SourceError(FailureKind.PERMANENT, "That feed has no audio or video, so it is not a podcast.")
    episodes.sort(key=lambda each: each.published or datetime.min.replace(tzinfo=UTC), reverse=True)
    return Feed(
        title=_line(show.get("title")),
        lang=_language(show.get("language")),
        page=web_address(show.get("link") or "", address),
        is_unlisted=bool(show.get("itunes_block")),
        moved_to=web_address(str(show.get("itunes_new-feed-url") or "")),
        episodes=episodes,
    )


def _episode(item: Any, show: Any, address: str) -> Episode | None:
    def link(to: object) -> str | None:
        return web_address(to, address) if isinstance(to, str) else None

    files = [(each.get("href"), each.get("type")) for each in item.get("enclosures", [])]
    files += [(each.get("url"), each.get("type") or f"{each.get('medium')}/") for each in item.get("media_content", [])]
    recordings = [
        (url, kind or "") for to, kind in files if (url := link(to)) and not _NOT_RECORDINGS.search(kind or "")
    ]
    if not recordings:
        return None
    enclosure, kind = min(recordings, key=lambda each: not each[1].startswith("audio"))
    transcripts = [
        PublishedTranscript(url, suffix, _language(each.get("language") or show.get("language")))
        for word, suffix in _TRANSCRIPT_FORMATS.items()
        for each in item.get("transcripts", [])
        if (url := link(each.get("url"))) and (word in each.get("type", "").lower() or url.endswith(f".{word}"))
    ]
    date = item.get("published_parsed") or ("updated_parsed" in item and item["updated_parsed"])
    seconds, notes = parse_duration(str(item.get("itunes_duration", ""))), item.get("summary") or ""
    notes = max([notes, *(each.get("value") or "" for each in item.get("content", []))], key=len)
    listed = (item.get("psc_chapters") or {}).get("chapters", [])
    return Episode(
        guid=(item.get("id") or "").strip(),
        title=_line(item.get("title")),
        published=datetime(*date[:6], tzinfo=UTC) if date and 1970 < date[0] < 3000 else None,  # type: ignore[misc]
        duration_s=round(seconds) if seconds and seconds < 1e7 else None,
        description=text.clean_lines(clean_html(notes) if re.search(r"</\w+>|<br", notes) else notes) or None,
        tags=_line(",".join(each.get("term") or "" for each in item.get("tags", []))),
        page=link(item.get("link")) if not item.get("guidislink") or "://" in item.get("link", "") else None,
        image=link((item.get("image") or show.get("image") or {}).get("href")),
        enclosure=enclosure,
        is_hls="mpegurl" in kind.lower() or ".m3u8" in enclosure,
        transcripts=list(dict.fromkeys(transcripts)),
        chapters=_chapters((parse_duration(each.get("start")), each.get("title")) for each in listed),
        chapters_url=link(found.get("url")) if isinstance(found := item.get("podcast_chapters"), dict) else None,
    )


def parse_chapters(content: bytes) -> list[Chapter]:
    """None from a broken file: an episode is still good without them."""
    with suppress(ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError):
        listed = [each for each in json.loads(content)["chapters"] if each.get("toc") is not False]
        return _chapters((float(each["startTime"]), each.get("title")) for each in listed)
    return []


def _chapters(found: Iterable[tuple[float | None, str | None]]) -> list[Chapter]:
    timed = ((start_s, _line(title)) for start_s, title in found if start_s is not None and 0 <= start_s < math.inf)
    return sorted(Chapter(start_s, title) for start_s, title in timed if title)


def _line(words: str | None) -> str | None:
    return text.clean(words or "") or None


def _language(code: str | None) -> str | None:
    return base if re.fullmatch("[a-z]{2}", base := text.base_language((code or "").strip())) else None
