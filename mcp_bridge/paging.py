"""Keeps every reply under 10,000 tokens."""

import json
from collections.abc import Sequence
from typing import Any

from yt_assets import api, text

# UTF-8 bytes. Korean and ids, the dearest, cost about a token for every 2.5.
PAGE_SIZE = 20_000


def size_of(value: object) -> int:
    return text.size(json.dumps(value, ensure_ascii=False))


def offset_of(cursor: str) -> int:
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 10):
        raise api.UsageError("cursor must be the next_cursor of the previous reply.")
    return int(cursor or 0)


def page(items: Sequence[Any], cursor: str = "", room: int = PAGE_SIZE) -> tuple[list[Any], str | None]:
    """As many items as fit, and the cursor of the rest."""
    start = offset_of(cursor)
    taken: list[Any] = []
    for item in map(api.to_plain, items[start:]):
        room -= size_of(item)
        if taken and room < 0:
            return taken, str(start + len(taken))
        taken.append(item)
    return taken, None


def paged(name: str, items: Sequence[Any], cursor: str = "") -> dict[str, Any]:
    taken, next_cursor = page(items, cursor)
    return {name: taken, "next_cursor": next_cursor}


def brief(video: dict[str, Any]) -> dict[str, Any]:
    """A video as one of many."""
    shortened = {name: text.shorten(video[name], 160) for name in ("description", "tags") if video[name]}
    return {name: value for name, value in video.items() if name != "chapters"} | shortened
