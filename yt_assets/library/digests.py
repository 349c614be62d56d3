"""Which digest each subscription video belongs to."""

from datetime import date, datetime

from yt_assets.library import videos
from yt_assets.library.database import Connection, column, stored, value
from yt_assets.records import Video, now


def claim(db: Connection, day: date, day_ends: datetime) -> list[Video]:
    """The day's videos. A day that has none yet takes all that no digest holds, and then never changes."""
    if not value(db, "SELECT count(*) FROM videos WHERE digest_day = ?", day):
        db.execute(
            """UPDATE videos SET digest_day = ?
            WHERE digest_day IS NULL AND subscription_id IS NOT NULL AND stage = 'embedded'
            AND (embedded_at < ? OR embedded_at > ?)""",  # the future is the mark of a clock that was ahead
            [day, stored(day_ends), stored(now())],
        )
    return videos.where(db, "digest_day = ?", day)


def previous_day(db: Connection, day: date) -> date | None:
    found: date | None = value(db, "SELECT max(digest_day) FROM videos WHERE digest_day < ?", day)
    return found


def days(db: Connection) -> set[str]:
    return set(column(db, "SELECT DISTINCT digest_day::VARCHAR FROM videos WHERE digest_day IS NOT NULL"))
