"""Takes a page apart for search: its passages, what it links to, and the names in it."""

import re
from collections.abc import Iterator

from yt_assets import text
from yt_assets.library.chunks import StoredChunk
from yt_assets.memory.pages import Page
from yt_assets.memory.projects import file_name
from yt_assets.records import Chunk, Span
from yt_assets.sources.youtube.links import VideoLink, parse_link

PASSAGE_SIZE = 400
# A sentence or a line. One that never ends is cut at a space if it has one.
_SENTENCE = re.compile(r"\S.{0,400}?(?:[.!?](?= )|[。！？]|$)|\S.{0,400}(?= )|\S.{0,400}", re.M)
_HEADING = re.compile(r"(?m)^#{1,6} +(.+)\n?")
_NAME = re.compile(
    r"`([^`]+)`"
    r"|([A-Za-z0-9]+(?:[_./:#@-]+[A-Za-z0-9]+)+)"  # paths, identifiers, versions and dates
    r"|((?:\d{1,2} )?(?<![A-Za-z])[A-Z][A-Za-z0-9]+(?:,? (?:[A-Z][A-Za-z0-9]+|\d+))*)"
    r"|(\d+[년월일](?: \d+[월일])*)"
)


def passages_of(page: Page) -> list[StoredChunk]:
    """A few sentences each, within one section. The title opens the first, as a video's does."""
    parts = _HEADING.split(page.text)
    found: list[StoredChunk] = []
    for heading, section in zip([None, *parts[1::2]], parts[::2], strict=True):
        for index, passage in enumerate(list(_grouped(section)) or [""] * bool(heading)):
            opens = " ".join(filter(None, [None if found else page.title, None if index else heading]))
            found.append(StoredChunk(len(found), Chunk([Span(0, 0, passage)], heading), opens))
    return found or [whole(page)]


def whole(page: Page) -> StoredChunk:
    return StoredChunk(0, Chunk([Span(0, 0, page.text)]), page.title)


def _grouped(section: str) -> Iterator[str]:
    start = end = 0
    for sentence in _SENTENCE.finditer(section):
        if end > start and text.size(section[start : sentence.end()]) > PASSAGE_SIZE:
            yield section[start:end].strip()
            start = end
        end = sentence.end()
    if end > start:
        yield section[start:end].strip()


def links_in(said: str) -> list[str]:
    """The targets of `[[note]]`, `[[note|label]]` and `[[note#section]]`, in the form of `link_to`."""
    return list(
        dict.fromkeys(link_to(target) for target in re.findall(r"\[\[([^\[\]|#\n]{1,300})[^\[\]\n]*\]\]", said))
    )


def link_to(name: str) -> str:
    return file_name(name.removesuffix(".md"))


def videos_in(said: str) -> list[str]:
    addresses = (
        re.findall(r"(?:https?://)?(?:\w{1,9}\.)?youtu\.?be[\w./?=&%-]+", said, re.ASCII) if "youtu" in said else []
    )
    links = (parse_link(address.rstrip(".")) for address in addresses)
    return list(dict.fromkeys(link.video_id for link in links if isinstance(link, VideoLink)))


def names_in(query: str) -> list[str]:
    """People, products, files, identifiers and dates, known by how they are written."""
    return list(dict.fromkeys("".join(groups) for groups in _NAME.findall(query)))
