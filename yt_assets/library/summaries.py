"""Summaries. Saving one keeps the earlier ones."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from yt_assets.library.database import Connection, records, stored


@dataclass(frozen=True)
class Highlight:
    start_s: float
    label: str
    quote: str | None = None  # in the transcript's own words
    end_s: float | None = None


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
