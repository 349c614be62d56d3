"""Reads subscription lists and watch histories as other programs export them."""

import csv
import html
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from yt_assets import text
from yt_assets.errors import FailureKind, SourceError
from yt_assets.files import MAX_TEXT_FILE_MB, decode, read_text
from yt_assets.records import Metadata
from yt_assets.sources.youtube.links import (
    CHANNEL_ID,
    VIDEO_ID,
    ChannelLink,
    PlaylistLink,
    VideoLink,
    is_on_youtube,
    parse_link,
    watch_url,
)

_WATCHED = re.compile(rf'<a href="https?://[\w.]*youtube\.com/watch\?v=({VIDEO_ID})[^"]*">([^<]*)</a>')
# What stands around a link in a note: a bullet, a number, brackets, quotes, a sentence's punctuation.
_WORD = re.compile(r"""[^\s<>()\[\]"“”|]+""")
_RUN_TOGETHER = re.compile(rf"(?<=[:{text.HANGUL}])(?=https?://)|[,;](?=https?://|@|www\.|youtu|UC)")
_NOT_BLANK = re.compile(r"\S")
_EXPORTS = "Give Takeout's zip, CSV or JSON, OPML, an export of NewPipe, FreeTube or Invidious, or a list of links"
_TAKEOUT_LIST = re.compile(rb"\nUC[\w-]{22},https?://www\.youtube\.com/channel/|youtube#subscription")
_DAMAGE = (
    ValueError,
    TypeError,
    AttributeError,
    RuntimeError,
    ElementTree.ParseError,
    csv.Error,
    zipfile.BadZipFile,
    zlib.error,
)

# Where it stands in the file, its address as written, and its title.
_Item = tuple[str, str, str | None]


@dataclass(frozen=True)
class Export:
    # Each address with its title: a channel or a playlist of YouTube's, or anything elsewhere, such as a feed.
    entries: list[tuple[str, str | None]]
    unusable: list[str]  # such as "line 4: Bread videos"


def read_subscriptions(path: Path) -> Export:
    """The format is told from the content."""
    entries: dict[str, str | None] = {}
    unusable = []
    try:
        content = (_from_takeout(path) if zipfile.is_zipfile(path) else read_text(path)).lstrip("\ufeff")
        for place, written, title in _reader_of(content)(content):
            if address := _address(written):
                entries[address] = entries.get(address) or text.clean(title or "") or None
            else:
                unusable.append(f"{place}: {text.shorten(text.clean(written or title or 'no address'), 100)}")
    except _DAMAGE as error:
        raise _unreadable(path, f"is damaged ({text.shorten(text.clean(str(error)), 100)}). Export it again") from error
    if not entries:
        such_as = f" ({unusable[0]})" if unusable else ""
        raise _unreadable(path, f"lists no YouTube channel or feed{such_as}. {_EXPORTS}")
    return Export(list(entries.items()), unusable)


def _address(written: str) -> str | None:
    if isinstance(link := parse_link(written), ChannelLink | PlaylistLink):
        return unquote(link.url) if ".com/@" in link.url else link.url  # so that a message can show a Thai handle
    is_elsewhere = re.fullmatch(r"https?://\S+", written, re.I) and not is_on_youtube(written)
    return written if is_elsewhere and text.clean(written) == written else None


def _reader_of(content: str) -> Callable[[str], Iterator[_Item]]:
    if re.match(r'\s*(?:\{|\[\s*[{"\]])', content):
        return _from_json
    return _from_opml if re.match(r"\s*<(?!https?:)", content) else _from_lines


def _from_takeout(path: Path) -> str:
    """Its folders and files have translated names, so the list is known by its rows: an id, its link and a title."""
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.filename.lower().endswith((".csv", ".json")) and member.file_size <= MAX_TEXT_FILE_MB * 1_000_000:
                with archive.open(member) as file:
                    if _TAKEOUT_LIST.search(start := file.read(2000)):
                        return decode(start + file.read(member.file_size), path.name)
    raise _unreadable(path, "holds no list of subscriptions. In Takeout, choose YouTube, and in it subscriptions")


def _from_json(content: str) -> Iterator[_Item]:
    decoder, end = json.JSONDecoder(), 0
    profiles: dict[object, Any] = {}
    while start := _NOT_BLANK.search(content, end):  # FreeTube has a document for each profile
        data, end = decoder.raw_decode(content, start.start())
        if isinstance(data, dict):  # a later line with the same id replaces the profile
            profiles[data.get("_id", end)] = data.get("subscriptions") or data.get("items") or []
        else:
            profiles[end] = data
    for number, item in enumerate((item for items in profiles.values() for item in items), 1):
        if isinstance(item, str):  # Invidious
            yield f"entry {number}", item, None
        elif snippet := item.get("snippet"):  # snippet.channelId is the subscriber's own
            yield f"entry {number}", snippet.get("resourceId", {}).get("channelId", ""), snippet.get("title")
        else:
            yield f"entry {number}", item.get("url") or item.get("id") or "", item.get("name")


def _from_opml(content: str) -> Iterator[_Item]:
    # Podcast apps leave the ampersands of titles and addresses bare.
    outlines = ElementTree.fromstring(re.sub(r"&(?!#?\w+;)", "&amp;", content.strip())).iter("outline")
    for number, element in enumerate(outlines, 1):
        attributes = {name.lower(): value.strip() for name, value in element.attrib.items()}
        if "xmlurl" in attributes or not len(element):  # else it is a folder
            address = re.sub(r"^(?:feed|itpc|pcast)://", "https://", attributes.get("xmlurl", ""))
            yield f"entry {number}", address, attributes.get("title") or attributes.get("text")


def _from_lines(content: str) -> Iterator[_Item]:
    """Headers are translated and spreadsheets reorder things, so cells are recognised by what they hold."""
    lines, separator = content.splitlines(), max(",;\t|", key=content.count)
    rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in lines]
    is_table = sum(len(row) > 1 for row in rows) * 2 > sum(map(bool, rows))
    in_header = is_table
    for number, (line, row) in enumerate(zip(lines, rows, strict=True), 1):
        cells, place = [cell.strip() for cell in (row if is_table else [line]) if cell.strip()], f"line {number}"
        links = {cell: _links_in(cell) for cell in cells}
        title = next((cell for cell in cells if not links[cell]), None)
        found = list(dict.fromkeys(_address(link) or link for own in links.values() for link in own))
        if ids := [cell for cell in cells if re.fullmatch(CHANNEL_ID, cell)]:  # the rest of the row is about it
            found, title = ids, title or cells[-1] * (cells[-1] not in ids and "://" not in cells[-1])
        if found:
            in_header = False
            yield from ((place, link, title if len(found) == 1 else None) for link in found)
        elif not in_header and re.search(r"\w", line) and not line.lstrip().startswith("#"):
            yield place, line, None


def _links_in(cell: str) -> list[str]:
    """With those that are broken or name one video, so that they are reported."""
    words = [word.lstrip("-*•'`_").rstrip(".,;:!?*'`") for word in _WORD.findall(_RUN_TOGETHER.sub(" ", cell))]
    return [word for word in words if _address(word) or is_on_youtube(word)]


def read_watch_history(path: Path) -> list[Metadata]:
    """Takeout's JSON or HTML, newest first, each video once and without the adverts."""
    if zipfile.is_zipfile(path):
        raise _unreadable(
            path, "is a zip file. Unpack it and give its watch-history file. For channels, use `subscribe`"
        )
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
