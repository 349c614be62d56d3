"""Summaries. Saving one keeps the earlier ones."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from yt_assets.library.database import Connection, column, records, stored
from yt_assets.records import now


@dataclass(frozen=True)
class Highlight:
    start_s: float
    label: str
    quote: str | None = None  # in the transcript's own words
    end_s: float | None = None
    translation: str | None = None  # of the quote, into the reader's language


@dataclass(frozen=True)
class Question:
    q: str
    a: str


@dataclass(frozen=True)
class Summary:
    video_id: str
    summary_md: str
    highlights: list[Highlight]
    qa: list[Question]
    model: str | None
    created_at: datetime


def add(db: Connection, summary: Summary) -> None:
    db.execute(
        "INSERT INTO summaries SELECT $1, count(*) + 1, $2, $3, $4, $5, $6 FROM summaries WHERE video_id = $1",
        [
            *(summary.video_id, summary.summary_md, as_json(summary.highlights), as_json(summary.qa)),
            *(summary.model, stored(summary.created_at)),
        ],
    )


def as_json(items: Sequence[Highlight | Question]) -> str:
    filled = [{name: cell for name, cell in vars(item).items() if cell is not None} for item in items]
    return json.dumps(filled, ensure_ascii=False)


def history(db: Connection, video_id: str) -> list[Summary]:
    """The newest first."""
    rows = records(db, "SELECT * EXCLUDE version FROM summaries WHERE video_id = ? ORDER BY version DESC", video_id)
    for row in rows:
        row["highlights"] = [Highlight(**item) for item in json.loads(row["highlights"])]
        row["qa"] = [Question(**item) for item in json.loads(row["qa"])]
    return [Summary(**row) for row in rows]


def latest(db: Connection, video_id: str) -> Summary | None:
    return next(iter(history(db, video_id)), None)


def saved_at(db: Connection) -> dict[str, datetime]:
    """When each summarized video got its newest summary."""
    rows = records(db, "SELECT video_id, max(created_at) AS saved FROM summaries GROUP BY video_id")
    return {row["video_id"]: row["saved"] for row in rows}


def record_failure(db: Connection, video_id: str, message: str) -> None:
    db.execute("INSERT INTO summary_failures VALUES (?, ?, ?)", [video_id, message, stored(now())])


def wanted(db: Connection, limit: int | None) -> list[str]:
    """Videos for the writer, the newest first. An imported history is left out: it could cost a fortune.

    After a failure a video waits an hour, then two, then four, and is given up after six.
    """
    return column(
        db,
        """SELECT video_id FROM videos JOIN transcripts USING (video_id)
        WHERE stage = 'embedded' AND cue_count > 0 AND origin != 'history'
        AND video_id NOT IN (SELECT video_id FROM summaries)
        AND video_id NOT IN (
            SELECT video_id FROM summary_failures GROUP BY video_id
            HAVING count(*) >= 6
            OR $1 BETWEEN max(failed_at) AND max(failed_at) + to_hours(1 << least(count(*) - 1, 6)))
        ORDER BY embedded_at DESC LIMIT $2""",
        *(stored(now()), limit),
    )
