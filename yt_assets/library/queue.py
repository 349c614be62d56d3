"""Which videos still need work, why they failed, and when to try again."""

from dataclasses import dataclass
from datetime import date, timedelta

from yt_assets.errors import FailureKind
from yt_assets.library import videos
from yt_assets.library.database import LISTED, MAX_LIMIT, Connection, column, listed, records, stored, value
from yt_assets.library.videos import Origin
from yt_assets.records import Failure, Method, Video, now

# The first wait, which doubles with each attempt, and the longest. Other kinds wait for a person.
_BACK_OFF = {
    FailureKind.RETRY: (timedelta(minutes=1), timedelta(days=1)),
    FailureKind.BLOCKED: (timedelta(minutes=15), timedelta(days=1)),
    FailureKind.NOT_YET: (timedelta(minutes=30), timedelta(hours=6)),
}
_WAITING = "stage != 'embedded' AND (failure_kind IS NULL OR retry_at IS NOT NULL)"


@dataclass(frozen=True)
class Order:
    """Who wants a video, and how."""

    origin: Origin
    method: Method


def order_for(db: Connection, video_id: str) -> Order:
    return Order(**records(db, "SELECT origin, method FROM videos WHERE video_id = ?", video_id)[0])


def waiting(db: Connection, *, due_only: bool, since: date | None = None, limit: int | None = None) -> list[str]:
    """Requests first, then subscriptions, then watch history; within each, untried videos and then the oldest."""
    return column(
        db,
        f"""SELECT video_id FROM videos
        WHERE {_WAITING} AND (NOT ? OR coalesce(retry_at <= ?, true)) AND coalesce(published >= ?::DATE, true)
        ORDER BY list_position(['request', 'subscription', 'history'], origin), attempts > 0, added_at, rowid
        LIMIT ?""",
        *(due_only, stored(now()), since, limit and min(limit, MAX_LIMIT)),
    )


def count_waiting_and_failed(db: Connection) -> tuple[int, int]:
    [row] = db.execute(f"SELECT count(*) FILTER ({_WAITING}), count(failure_kind) FROM videos").fetchall()
    return row[0], row[1]


def unfinished_from_subscriptions(db: Connection, failed_after: date) -> list[Video]:
    condition = f"subscription_id IS NOT NULL AND stage != 'embedded' AND ({_WAITING} OR added_at >= ?::DATE)"
    return videos.where(db, condition, failed_after)


def record_failure(db: Connection, video_id: str, kind: FailureKind, message: str) -> Failure:
    attempts = value(db, "SELECT attempts FROM videos WHERE video_id = ?", video_id) or 0
    retry_at = None
    if kind in _BACK_OFF:
        first, longest = _BACK_OFF[kind]
        retry_at = (now() + min(first * 2 ** min(attempts, 20), longest)).replace(microsecond=0)
    db.execute(
        "UPDATE videos SET failure_kind = ?, failure_message = ?, retry_at = ?, attempts = ? WHERE video_id = ?",
        [kind.value, message, stored(retry_at), attempts + 1, video_id],
    )
    return Failure(kind, message, retry_at)


def record_interruption(db: Connection, ids: list[str]) -> None:
    """From the second time on these back off, so that one which kills its process cannot hold up the rest."""
    underway = f"video_id IN {LISTED} AND stage NOT IN ('discovered', 'embedded')"
    for video_id in column(db, f"SELECT video_id FROM videos WHERE {underway} AND attempts > 0", listed(ids)):
        record_failure(db, video_id, FailureKind.RETRY, "Its run was killed more than once. Check the free memory.")
    db.execute(f"UPDATE videos SET attempts = 1 WHERE {underway} AND attempts = 0", [listed(ids)])


def clear_failure(db: Connection, video_id: str) -> None:
    db.execute(
        "UPDATE videos SET failure_kind = NULL, failure_message = NULL, retry_at = NULL, attempts = 0 "
        "WHERE video_id = ? AND attempts > 0",
        [video_id],
    )
