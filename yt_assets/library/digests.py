"""Which digest each subscription video belongs to, and what that digest chose to say of it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from yt_assets.days import start_of, today
from yt_assets.library import summaries, videos
from yt_assets.library.database import LISTED, Connection, column, listed, records, stored, value
from yt_assets.library.summaries import Highlight
from yt_assets.records import Video, now

# It resembles a video that was liked, has a kept passage, or is cited in a note; its channel is a favourite; or it is
# the most typical of its theme.
ReasonKind = Literal["liked", "kept", "noted", "channel", "theme"]
_UNCLAIMED = "digest_day IS NULL AND subscription_id IS NOT NULL AND stage = 'embedded'"


@dataclass(frozen=True)
class Entry:
    """It holds no other video's words, only an id, so that deleting a video changes little in the others'."""

    video_id: str
    theme: str | None = None
    about: str | None = None
    moments: list[Highlight] = field(default_factory=list)
    quotes: list[Highlight] = field(default_factory=list)
    pick: int | None = None  # its place among the picks
    reason: ReasonKind | None = None
    related_id: str | None = None
    related_s: float | None = None  # where this video comes closest to that one


def claim(db: Connection, day: date) -> None:
    """The day takes the videos that no digest holds. Once it is over and has some, it takes no more."""
    if day >= today() or not value(db, "SELECT count(*) FROM videos WHERE digest_day = ?", day):
        db.execute(
            # The future is the mark of a clock that was ahead.
            f"UPDATE videos SET digest_day = ? WHERE {_UNCLAIMED} AND (embedded_at < ? OR embedded_at > ?)",
            [day, stored(start_of(day + timedelta(days=1))), stored(now())],
        )


def videos_of(db: Connection, day: date) -> list[Video]:
    return videos.where(db, "digest_day = ?", day)


def unclaimed(db: Connection) -> list[Video]:
    return videos.where(db, _UNCLAIMED)


def previous_day(db: Connection, day: date) -> date | None:
    found: date | None = value(db, "SELECT max(digest_day) FROM videos WHERE digest_day < ?", day)
    return found


def days(db: Connection) -> set[str]:
    return set(column(db, "SELECT DISTINCT digest_day::VARCHAR FROM videos WHERE digest_day IS NOT NULL"))


def save(db: Connection, entries: Sequence[Entry]) -> None:
    db.execute(f"DELETE FROM digest_entries WHERE video_id IN {LISTED}", [listed(each.video_id for each in entries)])
    rows = [
        vars(each) | {"position": place} | {key: summaries.as_json(getattr(each, key)) for key in ("moments", "quotes")}
        for place, each in enumerate(entries)
    ]
    if rows:
        db.execute(
            """INSERT INTO digest_entries BY NAME FROM (SELECT unnest(from_json(?, ?), recursive := true))
            WHERE video_id IN (SELECT video_id FROM videos)""",  # one may have been deleted meanwhile
            [json.dumps(rows), json.dumps([dict.fromkeys(rows[0], "VARCHAR")])],
        )


def entries_of(db: Connection, day: date) -> list[Entry]:
    sql = """SELECT e.* EXCLUDE position FROM digest_entries e JOIN videos USING (video_id)
        WHERE digest_day = ? ORDER BY e.position"""
    rows = records(db, sql, day)
    for row in rows:
        row |= {key: [Highlight(**each) for each in json.loads(row[key])] for key in ("moments", "quotes")}
    return [Entry(**row) for row in rows]


def erase(db: Connection, ids: Sequence[str]) -> None:
    db.execute(f"DELETE FROM digest_entries WHERE video_id IN {LISTED}", [listed(ids)])
    db.execute(
        f"""UPDATE digest_entries SET pick = NULL, reason = NULL, related_id = NULL, related_s = NULL
        WHERE related_id IN {LISTED}""",
        [listed(ids)],
    )


def channel_descriptions(db: Connection, day: date) -> dict[str, list[str]]:
    """The latest few of each of the day's channels, which show what it writes under every video."""
    rows = db.execute(
        """SELECT channel, list(DISTINCT description) FROM (
            FROM videos WHERE description IS NOT NULL AND channel IN (SELECT channel FROM videos WHERE digest_day = $1)
            QUALIFY digest_day = $1 OR row_number() OVER (PARTITION BY channel ORDER BY published DESC) <= 10)
        GROUP BY channel""",
        [day],
    )
    return dict(rows.fetchall())


def with_kept_passages(db: Connection) -> list[str]:
    return column(db, "SELECT DISTINCT video_id FROM passages ORDER BY 1")


def watched(db: Connection, day: date) -> set[str]:
    return set(column(db, "SELECT video_id FROM videos WHERE watched AND digest_day = ?", day))


def favourite_channels(db: Connection) -> list[str]:
    """The most liked and watched first. A like counts as three viewings, and a dislike against them."""
    return column(
        db,
        """SELECT channel FROM videos WHERE channel IS NOT NULL GROUP BY channel
        HAVING sum(3 * rating + watched::INT) >= 3 ORDER BY sum(3 * rating + watched::INT) DESC, channel""",
    )
