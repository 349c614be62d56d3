"""Translated sentences and glossaries. A sentence's id comes from its words, so no other sentence can inherit it."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from yt_assets.library.database import LISTED, Connection, column, listed, stored
from yt_assets.records import now


class Translated(NamedTuple):
    sentence_id: str
    start_s: float
    end_s: float
    source: str
    text: str


def get(db: Connection, video_id: str, lang: str) -> dict[str, Translated]:
    """Including those of sentences that the present transcript no longer has."""
    rows = db.execute(
        "SELECT sentence_id, start_s, end_s, source, text FROM translations WHERE video_id = ? AND lang = ?",
        [video_id, lang],
    ).fetchall()
    return {row[0]: Translated(*row) for row in rows}


def languages(db: Connection, video_id: str) -> list[str]:
    return column(db, "SELECT DISTINCT lang FROM translations WHERE video_id = ? ORDER BY lang", video_id)


def add(db: Connection, video_id: str, lang: str, sentences: Sequence[Translated]) -> None:
    ids = listed(each.sentence_id for each in sentences)
    db.execute(
        f"DELETE FROM translations WHERE video_id = ? AND lang = ? AND sentence_id IN {LISTED}", [video_id, lang, ids]
    )
    db.execute(
        "INSERT INTO translations SELECT ?, ?, unnest(from_json(?, ?), recursive := true), ?",
        [
            *(video_id, lang, json.dumps([each._asdict() for each in sentences])),
            *(json.dumps([dict.fromkeys(Translated._fields, "VARCHAR")]), stored(now())),
        ],
    )


def changed_between(db: Connection, after: str, until: str) -> list[str]:
    """The translated videos whose translation or transcript was stored in that time."""
    return column(
        db,
        """SELECT DISTINCT video_id FROM translations JOIN transcripts USING (video_id)
        WHERE saved_at::VARCHAR BETWEEN $1 AND $2 OR created_at::VARCHAR BETWEEN $1 AND $2""",
        *(after, until),
    )


def glossary(db: Connection, video_id: str, lang: str) -> dict[str, str]:
    sql = "SELECT term, rendering FROM glossary WHERE video_id = ? AND lang = ? ORDER BY term"
    return dict(db.execute(sql, [video_id, lang]).fetchall())


def add_to_glossary(db: Connection, video_id: str, lang: str, terms: Mapping[str, str]) -> None:
    """An empty rendering removes its term."""
    for term, rendering in terms.items():
        db.execute(
            "DELETE FROM glossary WHERE video_id = ? AND lang = ? AND lower(term) = lower(?)", [video_id, lang, term]
        )
        if rendering:
            db.execute("INSERT INTO glossary VALUES (?, ?, ?, ?)", [video_id, lang, term, rendering])
