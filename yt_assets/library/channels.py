"""Finds the channels that someone means by an id, a handle, a name or part of a name."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple, Protocol
from urllib.parse import unquote

from yt_assets import text
from yt_assets.library.database import Connection

_SUGGESTIONS = 5


class Channel(NamedTuple):
    name: str | None
    channel_id: str | None
    handle: str | None

    @property
    def key(self) -> str:
        return self.channel_id or self.name or ""


class OfChannel(Protocol):
    @property
    def channel(self) -> str | None: ...

    @property
    def channel_id(self) -> str | None: ...


def key_of(video: OfChannel) -> str:
    return video.channel_id or video.channel or ""


def stored(db: Connection) -> list[Channel]:
    """Those with the most videos first."""
    sql = "SELECT channel, channel_id, channel_handle FROM videos GROUP BY ALL ORDER BY count(*) DESC, channel"
    return [Channel(*row) for row in db.execute(sql).fetchall()]


def matching(typed: str, known: Iterable[Channel]) -> frozenset[str]:
    """The keys of those that it names exactly, or else of all whose name or handle has it."""
    typed, channels = text.clean(typed), [each for each in known if each.key]
    if link := re.search(r"youtube\.com/(?:channel/)?([^/?#]+)", typed):
        typed = unquote(link[1])
    wanted = _letters(typed)
    exact = [each for each in channels if typed == each.channel_id or _folded(typed) in map(_folded, _names(each))]
    whole = [each for each in channels if wanted and wanted in map(_letters, _names(each))]
    part = [each for each in channels if wanted and any(wanted in _letters(name) for name in _names(each))]
    return frozenset(each.key for each in exact or whole or part)


def suggestion(typed: str, known: Iterable[Channel]) -> str | None:
    """What to say if no channel matches."""
    if matching(typed, channels := list(known)):
        return None
    names = {_letters(name): each.name or name for each in channels for name in _names(each)}
    close = [names[each] for each in get_close_matches(_letters(typed), names, _SUGGESTIONS)]
    listed = list(dict.fromkeys(close or names.values()))
    shown = ", ".join(text.shorten(name, 100) for name in listed[:_SUGGESTIONS])
    hint = f" Did you mean {shown}?" if close else f" The library has {shown}{', …' if listed[_SUGGESTIONS:] else '.'}"
    return f"No channel matches “{text.shorten(text.clean(typed), 100)}”.{hint if listed else ''}"


def _names(channel: Channel) -> list[str]:
    return [name for name in (channel.name, channel.handle) if name]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _letters(name: str) -> str:
    """A handle is often the name without its spaces and punctuation."""
    return "".join(filter(str.isalnum, _folded(name)))
