"""Keeps every reply under 10,000 tokens. A tool that gives `next_cursor` takes it back as `cursor`.

A cursor is an offset. Where the arguments alone would not lead to the same list again, the job or the video that holds
the list comes first, as in `SUBJECT:OFFSET`.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from yt_assets import api, text

# UTF-8 bytes. Korean and ids, the dearest, cost about a token for every 2.5.
PAGE_SIZE = 20_000
_BAD_CURSOR = "cursor must be the next_cursor of the previous reply."


def size_of(value: object) -> int:
    return text.size(json.dumps(value, ensure_ascii=False))


def offset_of(cursor: str) -> int:
    if not re.fullmatch(r"(.+:)?[0-9]{1,9}|", cursor):
        raise api.UsageError(_BAD_CURSOR)
    return int(cursor.rpartition(":")[2] or 0)


def subject_of(cursor: str) -> str:
    if not (subject := cursor.rpartition(":")[0]):
        raise api.UsageError(_BAD_CURSOR)
    return subject


def page(items: Sequence[Any], cursor: str = "", room: int = PAGE_SIZE) -> tuple[list[Any], str | None]:
    """As many items as fit, and the cursor of the rest."""
    if (start := offset_of(cursor)) and start >= len(items):
        raise api.UsageError(_BAD_CURSOR)
    taken: list[Any] = []
    for item in map(api.to_plain, items[start:]):
        room -= size_of(item)
        if taken and room < 0:
            return taken, str(start + len(taken))
        taken.append(item)
    return taken, None


def paged(
    name: str, items: Sequence[Any], cursor: str = "", beside: dict[str, Any] | None = None, subject: str = ""
) -> dict[str, Any]:
    """A reply of the fields `beside`, and as many items as then fit."""
    if subject and cursor.rpartition(":")[0] not in ("", subject):
        raise api.UsageError(_BAD_CURSOR)
    taken, offset = page(items, cursor, PAGE_SIZE - size_of(beside))
    return (beside or {}) | {name: taken, "next_cursor": f"{subject}:{offset}" if subject and offset else offset}


def brief(video: dict[str, Any]) -> dict[str, Any]:
    """A video as one of many."""
    shortened = {name: text.shorten(video[name], 160) for name in ("description", "tags") if video[name]}
    return {name: value for name, value in video.items() if name != "chapters"} | shortened
