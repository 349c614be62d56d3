"""Reads subscription lists and watch histories as other programs export them."""

import csv
import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from yt_assets import text
from yt_assets.errors import FailureKind, SourceError
from yt_assets.files import read_text
from yt_assets.records import Metadata
from yt_assets.sources.youtube.links import VIDEO_ID, ChannelLink, PlaylistLink, VideoLink, parse_link, watch_url

Followed = tuple[ChannelLink | PlaylistLink, str | None]  # with its title
_WATCHED = re.compile(rf'<a href="https?://[\w.]*youtube\.com/watch\?v=({VIDEO_ID})[^"]*">([^<]*)</a>')


def read_subscriptions(path: Path) -> list[Followed]:
    """Takeout CSV or JSON, OPML, NewPipe, or a plain list of links. The format is told from the content."""
    content = read_text(path).lstrip("\ufeff").strip()
    reader = _from_json if content[:1] in ("[", "{") else _from_opml if content[:1] == "<" else _from_table
    try:
        followed = {
            link: text.clean(title or "") or None
            for address, title in reader(content)
            if isinstance(link := parse_link(address), ChannelLink | PlaylistLink)
        }
    except (ValueError, TypeError, AttributeError, ElementTree.ParseError, csv.Error, RecursionError) as error:
        raise _unreadable(path, f"is damaged ({error}). Export it again") from error
    if not followed:
        raise _unreadable(path, "lists no YouTube channel. Give Takeout's CSV or JSON, OPML, or NewPipe's export")
    return list(followed.items())


def _from_json(content: str) -> Iterator[tuple[str, str | None]]:
    data = json.loads(content)
    for item in data.get("subscriptions") or data.get("items") or [] if isinstance(data, dict) else data:
        if snippet := item.get("snippet"):  # snippet.channelId is the subscriber's own
            yield snippet.get("resourceId", {}).get("channelId", ""), snippet.get("title")
        else:
            yield item.get("url", ""), item.get("name")


def _from_opml(content: str) -> Iterator[tuple[str, str | None]]:
    for element in ElementTree.fromstring(content).iter():
        attributes = {name.lower(): value for name, value in element.attrib.items()}
        yield attributes.get("xmlurl", ""), attributes.get("title") or attributes.get("text")


def _from_table(content: str) -> Iterator[tuple[str, str | None]]:
    """Headers are translated and spreadsheets reorder things, so cells are recognised by what they hold."""
    separator = max(",;\t|", key=content.count)
    for number, row in enumerate(csv.reader(content.splitlines(), delimiter=separator, skipinitialspace=True), 1):
        cells = [cell.strip() for cell in row if cell.strip()]
        links = {cell: link for cell in cells if isinstance(link := parse_link(cell), ChannelLink | PlaylistLink)}
        if links:
            with_id = (cell for cell, link in links.items() if isinstance(link, ChannelLink) and link.channel_id)
            yield next(with_id, next(iter(links))), next((cell for cell in cells if cell not in links), None)
        elif any("youtube.com/channel/" in cell.lower() for cell in cells):
            raise ValueError(f"line {number} has a broken channel link")


def read_watch_history(path: Path) -> list[Metadata]:
    """Takeout's JSON or HTML, newest first, each video once and without the adverts."""
    content = read_text(path).lstrip("\ufeff").strip()
    try:
        entries = _watched_in_html(content) if content[:1] == "<" else map(_watched, json.loads(content))
        videos = {video.video_id: video for video in entries if video}
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise _unreadable(path, f"is not a Takeout watch history ({error}). For channels, use `subscribe`") from error
    if not videos:
        raise _unreadable(path, "lists no watched video. Give Takeout's watch-history.json or .html")
    return list(videos.values())


def _watched(entry: dict[str, Any]) -> Metadata | None:
    link = parse_link(entry.get("titleUrl") or "")
    if not isinstance(link, VideoLink) or any(
        "Google" in detail.get("name", "") for detail in entry.get("details", [])
    ):
        return None
    # The title is wrapped in a translated "Watched …", so it is left for the download to supply.
    channel: dict[str, str] = next(iter(entry.get("subtitles") or []), {})
    return Metadata(link.video_id, watch_url(link.video_id), channel=text.clean(channel.get("name", "")) or None)


def _watched_in_html(content: str) -> Iterator[Metadata]:
    for entry in content.split('<div class="outer-cell'):
        if not re.search(r"Google (?:Ads|광고|Anzeigen|広告)", entry.partition("mdl-typography--caption")[2]):
            for video_id, title in _WATCHED.findall(entry):
                yield Metadata(video_id, watch_url(video_id), title=text.clean(html.unescape(title)))


def _unreadable(path: Path, problem: str) -> SourceError:
    return SourceError(FailureKind.PERMANENT, f"{text.clean(path.name)} {problem}.")
