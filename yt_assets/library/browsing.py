"""The library by channel, date, language and the user's own lists."""

from dataclasses import dataclass
from datetime import date, timedelta

from yt_assets import days
from yt_assets.library import videos
from yt_assets.library.database import MAX_LIMIT, Connection, column, stored, value
from yt_assets.records import Video


@dataclass(frozen=True)
class Facets:
    counts: dict[str, int]  # of each list, and of "all"
    channels: list[str]  # the largest
    languages: list[str]


def facets(db: Connection) -> Facets:
    lists = {"all": "true", **videos.LISTS}
    [counts] = db.execute(
        f"SELECT {', '.join(f'count(*) FILTER ({c})' for c in lists.values())} FROM videos"
    ).fetchall()
    channels = column(db, "SELECT channel FROM videos WHERE channel != '' GROUP BY 1 ORDER BY count(*) DESC LIMIT 300")
    languages = column(db, "SELECT lang FROM transcripts WHERE lang != '' GROUP BY 1 ORDER BY count(*) DESC, 1")
    return Facets(dict(zip(lists, counts, strict=True)), sorted(channels, key=str.casefold), languages)


def matching(
    db: Connection, only: str, channel: str, lang: str, since: date | None, until: date | None, limit: int, offset: int
) -> tuple[list[Video], int]:
    """A page of them, the newest first, and how many there are."""
    end = days.start_of(until + timedelta(days=1)) if until and until < date.max else None
    given = {
        "channel = ?": channel,
        "video_id IN (SELECT video_id FROM transcripts WHERE lang = ?)": lang,
        "published >= ?": since and stored(days.start_of(since)),
        "published < ?": stored(end),
    }
    given = {condition: parameter for condition, parameter in given.items() if parameter}
    condition = " AND ".join([videos.LISTS.get(only, "true"), *given])
    page = f"LIMIT {limit:d} OFFSET {min(offset, MAX_LIMIT):d}"
    total = value(db, f"SELECT count(*) FROM videos WHERE {condition}", *given.values())
    return videos.where(db, condition, *given.values(), page=page), total


def latest(db: Connection, condition: str, moment: str, limit: int) -> list[Video]:
    """Those that meet the condition, by the time in the column `moment`."""
    ids = column(db, f"SELECT video_id FROM videos WHERE {condition} ORDER BY {moment} DESC LIMIT ?", limit)
    found = videos.find(db, ids) if ids else {}
    return [found[video_id] for video_id in ids]
