"""What the user did with a video: watched it, put it off for later, stopped somewhere in it, or kept a passage."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from yt_assets.library import chunks
from yt_assets.library.database import LISTED, Connection, listed, records, stored
from yt_assets.records import Chunk, Span, now


@dataclass(frozen=True)
class Passage:
    passage_id: str
    video_id: str
    start_s: float
    end_s: float
    text: str
    note: str
    kept_at: datetime


def set_watched(db: Connection, ids: Sequence[str], watched: bool) -> None:
    """A watched video leaves the list for later."""
    sql = f"UPDATE videos SET watched = ?, later = later AND NOT ? WHERE video_id IN {LISTED}"
    db.execute(sql, [watched, watched, listed(ids)])


def set_later(db: Connection, video_id: str, later: bool) -> None:
    db.execute("UPDATE videos SET later = ? WHERE video_id = ?", [later, video_id])


def set_position(db: Connection, video_id: str, position_s: float) -> None:
    sql = "UPDATE videos SET position_s = nullif(?, 0), played_at = ? WHERE video_id = ?"
    db.execute(sql, [position_s, stored(now()), video_id])


def passages(db: Connection, video_id: str) -> list[Passage]:
    sql = "FROM passages WHERE video_id = ? ORDER BY start_s, kept_at"
    return [Passage(**row) for row in records(db, sql, video_id)]


def find_passage(db: Connection, passage_id: str) -> Passage | None:
    return next((Passage(**row) for row in records(db, "FROM passages WHERE passage_id = ?", passage_id)), None)


def save_passage(db: Connection, passage: Passage) -> None:
    db.execute("DELETE FROM passages WHERE passage_id = ?", [passage.passage_id])
    row = vars(passage) | {"kept_at": stored(passage.kept_at)}
    db.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", list(row.values()))
    _chunk_notes(db, passage.video_id)


def remove_passage(db: Connection, passage: Passage) -> None:
    db.execute("DELETE FROM passages WHERE passage_id = ?", [passage.passage_id])
    _chunk_notes(db, passage.video_id)


def _chunk_notes(db: Connection, video_id: str) -> None:
    """A passage's own words are searchable already, as speech."""
    notes = [Span(each.start_s, each.end_s, each.note) for each in passages(db, video_id) if each.note]
    chunks.replace(db, video_id, "note", [Chunk([note], kind="note") for note in notes])
