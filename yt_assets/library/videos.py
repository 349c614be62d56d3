"""Videos: their metadata, stage and rating."""

import json
from collections.abc import Sequence
from dataclasses import fields
from datetime import date, datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from yt_assets import days, text
from yt_assets.errors import FailureKind, NotFoundError
from yt_assets.library import channels
from yt_assets.library.database import LISTED, MAX_LIMIT, Connection, column, listed, records, stored, value
from yt_assets.records import Chapter, Failure, Metadata, Stage, Video, now
from yt_assets.settings import user_zone

# In the order in which waiting videos are served.
Origin = Literal["request", "subscription", "history"]
STATUSES = ("discovered", "downloaded", "transcribed", "summarized", "stream")

_DESCRIBED = [field.name for field in fields(Metadata)]
_FROM_JSON = json.dumps([dict.fromkeys(_DESCRIBED, "VARCHAR")])
WITH_STATUS = """(
    SELECT *, CASE
        WHEN video_id IN (SELECT video_id FROM summaries) THEN 'summarized'
        WHEN stage NOT IN ('discovered', 'downloaded') THEN 'transcribed'
        WHEN failure_kind = 'not_yet' THEN 'stream'
        ELSE stage END AS status
    FROM videos)"""
_SHOWN = """video_id, title, url, status, live_status, channel_id, channel, duration_s, tags, description, stage,
    published, failure_kind, failure_message, retry_at, chapters, source, rating, watched, later, position_s"""
# The user's own lists, each with its condition.
LISTS = {
    "liked": "rating > 0",
    "later": "later",
    "watched": "watched",
    "kept": "video_id IN (SELECT video_id FROM passages)",
}
_OWNED_TABLES = (
    *("videos", "transcripts", "cue_pages", "chunks", "embeddings"),
    *("summaries", "summary_failures", "translations", "glossary", "corrections", "passages"),
)


def add(db: Connection, videos: Sequence[Metadata], origin: Origin) -> list[str]:
    """Store the videos that are new, and return their ids."""
    unique = {video.video_id: video for video in videos}
    known = set(column(db, f"SELECT video_id FROM videos WHERE video_id IN {LISTED}", listed(unique)))
    new = [video for video_id, video in unique.items() if video_id not in known]
    if new:
        db.execute(
            f"INSERT INTO videos BY NAME SELECT unnest(from_json(?, '{_FROM_JSON}'), recursive := true), "
            "? AS origin, ? AS added_at",
            [json.dumps([_row(video) for video in new], default=str), origin, stored(now())],
        )
    return [video.video_id for video in new]


def describe(db: Connection, video: Metadata) -> None:
    """Store all that a source says of the video. A missing date or channel is only unknown, so the stored one stays."""
    removable = ("description", "tags", "chapters")
    known = {name: cell for name, cell in _row(video).items() if cell is not None or name in removable}
    del known["video_id"]
    assignments = ", ".join(f"{name} = ?" for name in known)
    db.execute(f"UPDATE videos SET {assignments} WHERE video_id = ?", [*known.values(), video.video_id])


def _row(video: Metadata) -> dict[str, Any]:
    chapters = json.dumps(video.chapters, ensure_ascii=False) if video.chapters else None
    return vars(video) | {"published": stored(video.published), "chapters": chapters}


def set_stage(db: Connection, video_id: str, stage: Stage) -> None:
    if not value(db, "UPDATE videos SET stage = ? WHERE video_id = ?", stage.value, video_id):
        raise NotFoundError(f"{video_id} was deleted while it was being fetched.")


def mark_searchable(db: Connection, video_id: str) -> None:
    """For a video whose chunks all have vectors. A new revision tells the search indexes to read it again."""
    db.execute(
        "UPDATE videos SET revision = uuid()::VARCHAR, embedded_at = coalesce(embedded_at, ?), "
        "stage = if(stage = 'chunked', 'embedded', stage) WHERE video_id = ?",
        [stored(now()), video_id],
    )


def find(db: Connection, ids: Sequence[str]) -> dict[str, Video]:
    return {video.video_id: video for video in where(db, f"video_id IN {LISTED}", listed(ids))}


def get(db: Connection, video_id: str) -> Video:
    name = text.clean(video_id)  # DuckDB refuses the lone surrogates that stand for a command line's stray bytes
    if found := where(db, "video_id = ?", name):
        return found[0]
    raise NotFoundError(f"not found: {text.shorten(name, 200)}. Fetch it first, or see `yt-ai list`.")


def fingerprint_of(db: Connection, video_id: str) -> str | None:
    found: str | None = value(db, "SELECT fingerprint FROM videos WHERE video_id = ?", video_id)
    return found


def subtitle_languages(db: Connection, video_id: str) -> list[str]:
    """Those in which its source has subtitles that people wrote."""
    return str(value(db, "SELECT subtitle_langs FROM videos WHERE video_id = ?", video_id) or "").split()


def relocate(db: Connection, video_id: str, url: str, title: str | None) -> None:
    db.execute("UPDATE videos SET url = ?, title = ? WHERE video_id = ?", [url, title, video_id])


def newest(
    db: Connection,
    status: str | None,
    since: date | None,
    channel: str | None,
    limit: int | None,
    offset: int,
    only: str | None = None,
) -> list[Video]:
    return where(
        db,
        f"""{LISTS[only] if only else "true"}
        AND ($1 IS NULL OR status = $1) AND ($2 IS NULL OR published >= $2::TIMESTAMP)
        AND ($3 IS NULL OR coalesce(channel_id, channel) IN {LISTED.replace("?", "$3")})""",
        *(status, since and stored(days.start_of(since))),
        listed(channels.matching(channel, channels.stored(db))) if channel else None,
        page=f"LIMIT {min(limit or MAX_LIMIT, MAX_LIMIT):d} OFFSET {min(offset, MAX_LIMIT):d}",
    )


def where(db: Connection, condition: str, *parameters: object, page: str = "") -> list[Video]:
    order = "ORDER BY published DESC NULLS LAST, added_at DESC, video_id"
    rows = records(db, f"SELECT {_SHOWN} FROM {WITH_STATUS} WHERE {condition} {order} {page}", *parameters)
    zone = user_zone()
    return [_video(zone, **row) for row in rows]


def _video(
    zone: ZoneInfo,
    published: datetime | None,
    stage: str,
    chapters: str | None,
    failure_kind: str | None,
    failure_message: str,
    retry_at: Any,
    **plain: Any,
) -> Video:
    return Video(
        published_at=published.astimezone(zone).date().isoformat() if published else None,
        stage=Stage(stage),
        chapters=[Chapter(*chapter) for chapter in json.loads(chapters or "[]")],
        failure=Failure(FailureKind(failure_kind), failure_message, retry_at) if failure_kind else None,
        **plain,
    )


def stages(db: Connection) -> dict[str, Stage]:
    rows = db.execute("SELECT video_id, stage FROM videos ORDER BY added_at, rowid").fetchall()
    return {video_id: Stage(stage) for video_id, stage in rows}


def count_by_status(db: Connection) -> dict[str, int]:
    counts = dict(db.execute(f"SELECT status, count(*) FROM {WITH_STATUS} GROUP BY status").fetchall())
    return {status: counts[status] for status in STATUSES if status in counts}


def rate(db: Connection, video_id: str, rating: int, only_unrated: bool = False) -> bool:
    changed = value(
        db, "UPDATE videos SET rating = ? WHERE video_id = ? AND (rating = 0 OR NOT ?)", rating, video_id, only_unrated
    )
    return bool(changed)


def delete(db: Connection, video_id: str) -> None:
    for table in _OWNED_TABLES:
        db.execute(f"DELETE FROM {table} WHERE video_id = ?", [video_id])
    db.execute("DELETE FROM state WHERE starts_with(key, ?)", [f"subtitles/{video_id}."])
