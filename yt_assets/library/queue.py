"""Which videos still need work, why they failed, and when to try again."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from yt_assets import days
from yt_assets.errors import FailureKind
from yt_assets.library import videos
from yt_assets.library.database import LISTED, MAX_LIMIT, Connection, column, listed, records, stored
from yt_assets.library.videos import Origin
from yt_assets.records import Failure, Method, Video, now
from yt_assets.settings import Settings

_DAY = timedelta(days=1)
# The first wait, which doubles with each attempt, and the longest. A permanent failure waits for a person.
_BACK_OFF = {
    FailureKind.RETRY: (timedelta(minutes=1), _DAY),
    FailureKind.BLOCKED: (timedelta(minutes=15), _DAY),
    FailureKind.NOT_YET: (timedelta(minutes=30), timedelta(hours=6)),
    FailureKind.NEEDS_ACCESS: (timedelta(hours=6), _DAY),
}
# Channels show a video to their members first, for days or weeks.
_MAY_BECOME_PUBLIC = timedelta(days=30)
_HAS_NEW_ACCESS = "(failure_kind = 'needs_access' AND $access IS NOT NULL AND access IS DISTINCT FROM $access)"
_UNFINISHED = "(stage != 'embedded' OR replacing)"
_WAITING = f"{_UNFINISHED} AND (failure_kind IS NULL OR retry_at IS NOT NULL OR {_HAS_NEW_ACCESS})"
# No wait is over a day, so a longer one was set by a clock that was ahead.
_DUE = f"(retry_at IS NULL OR retry_at <= $now OR retry_at > $now + INTERVAL 1 DAY OR {_HAS_NEW_ACCESS})"


class Order(NamedTuple):
    """Who wants a video, and how."""

    origin: Origin
    method: Method
    replacing: bool


def orders(db: Connection, ids: Sequence[str]) -> dict[str, Order]:
    sql = f"SELECT video_id, origin, method, replacing FROM videos WHERE video_id IN {LISTED}"
    return {row[0]: Order(*row[1:]) for row in db.execute(sql, [listed(ids)]).fetchall()}


def set_orders(db: Connection, wanted: Mapping[str, Order]) -> None:
    for order, ids in groupby(sorted(wanted, key=wanted.__getitem__), wanted.__getitem__):
        sql = f"UPDATE videos SET origin = ?, method = ?, replacing = ? WHERE video_id IN {LISTED}"
        db.execute(sql, [*order, listed(ids)])


def waiting(
    db: Connection, settings: Settings, *, due_only: bool, since: date | None = None, limit: int | None = None
) -> list[str]:
    """Requests first, then subscriptions, then watch history; within each, untried videos and then the oldest."""
    rows = db.execute(
        f"""SELECT video_id FROM videos
        WHERE {_WAITING} AND (NOT $due_only OR {_DUE}) AND coalesce(published >= $since::TIMESTAMP, true)
        ORDER BY list_position(['request', 'subscription', 'history'], origin), attempts > 0, added_at, rowid
        LIMIT $limit""",
        {"access": _access(settings), "due_only": due_only, "now": stored(now())}
        | {"since": since and stored(days.start_of(since)), "limit": limit and min(limit, MAX_LIMIT)},
    ).fetchall()
    return [video_id for (video_id,) in rows]


def count_waiting_and_failed(db: Connection, settings: Settings) -> tuple[int, int]:
    sql = f"SELECT count(*) FILTER ({_WAITING}), count(failure_kind) FROM videos"
    [row] = db.execute(sql, {"access": _access(settings)}).fetchall()
    return row[0], row[1]


def unfinished_from_subscriptions(db: Connection, failed_after: date) -> list[Video]:
    tried_again = "failure_kind IS NULL OR (retry_at IS NOT NULL AND failure_kind != 'needs_access')"
    condition = f"subscription_id IS NOT NULL AND stage != 'embedded' AND ({tried_again} OR added_at >= ?)"
    return videos.where(db, condition, stored(days.start_of(failed_after)))


def record_failure(db: Connection, settings: Settings, video_id: str, kind: FailureKind, message: str) -> Failure:
    retry_at = None
    for video in records(db, "SELECT attempts, origin, added_at FROM videos WHERE video_id = ?", video_id):
        stays_closed = video["origin"] == "history" or now() - video["added_at"] > _MAY_BECOME_PUBLIC
        if kind in _BACK_OFF and not (kind is FailureKind.NEEDS_ACCESS and stays_closed):
            first, longest = _BACK_OFF[kind]
            retry_at = (now() + min(first * 2 ** min(video["attempts"], 20), longest)).replace(microsecond=0)
    db.execute(
        """UPDATE videos SET failure_kind = $1, failure_message = $2, retry_at = $3, access = $4,
        attempts = attempts + 1, replacing = replacing AND $1 != 'permanent' WHERE video_id = $5""",
        [kind.value, message, stored(retry_at), _access(settings), video_id],
    )
    return Failure(kind, message, retry_at)


def record_interruption(db: Connection, settings: Settings, ids: Sequence[str], downloading: Sequence[str]) -> None:
    """From the second time on these back off, so that one which kills its process cannot hold up the rest."""
    underway = f"video_id IN {LISTED} AND (stage NOT IN ('discovered', 'embedded') OR video_id IN {LISTED})"
    among = [listed(ids), listed(downloading)]
    for video_id in column(db, f"SELECT video_id FROM videos WHERE {underway} AND attempts > 0", *among):
        cause = "Its run was killed more than once. Check the free memory."
        record_failure(db, settings, video_id, FailureKind.RETRY, cause)
    db.execute(f"UPDATE videos SET attempts = 1 WHERE {underway} AND attempts = 0", among)


def clear(db: Connection, video_id: str) -> None:
    """The video has the transcript that was wanted."""
    db.execute(
        "UPDATE videos SET failure_kind = NULL, failure_message = NULL, retry_at = NULL, attempts = 0, "
        "replacing = false WHERE video_id = ? AND (attempts > 0 OR replacing)",
        [video_id],
    )


def drop(db: Connection, ids: Sequence[str]) -> list[str]:
    """Stop waiting for these. Returns those that leave the library, since it has no transcript of them."""
    db.execute(
        f"UPDATE videos SET replacing = false, method = 'auto', failure_kind = NULL, failure_message = NULL, "
        f"retry_at = NULL, attempts = 0 WHERE replacing AND video_id IN {LISTED}",
        [listed(ids)],
    )
    # A summary or a rating is the user's own, and keeps its video.
    bare = "stage IN ('discovered', 'downloaded') AND rating = 0 AND video_id NOT IN (SELECT video_id FROM summaries)"
    gone = column(db, f"DELETE FROM videos WHERE {bare} AND video_id IN {LISTED} RETURNING video_id", listed(ids))
    db.execute(
        "UPDATE videos SET failure_kind = 'permanent', failure_message = ?, retry_at = NULL, attempts = 1 "
        f"WHERE stage != 'embedded' AND video_id IN {LISTED}",
        ["It was dropped from the queue. Fetch it to go on.", listed(ids)],
    )
    return gone


def _access(settings: Settings) -> str | None:
    """Changes when the user signs in anew or sets a proxy, which may open what was closed."""
    file = settings.cookies_file and settings.in_home(settings.cookies_file)
    exported = file and file.is_file() and file.stat().st_mtime_ns
    means = (settings.cookies_browser, exported, bool(settings.proxy), settings.use_webshare)
    return hashlib.sha256(repr(means).encode()).hexdigest()[:12] if any(means) else None
