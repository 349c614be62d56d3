"""Transcripts, with every cue and word time."""

import json
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from yt_assets.library import corrections
from yt_assets.library.database import Connection, column, records, stored
from yt_assets.records import Cue, Span, Transcript, now

SPAN_SHAPE = {"start_s": "DOUBLE", "end_s": "DOUBLE", "text": "VARCHAR"}
_PAGES_SHAPE = json.dumps(
    [{"page": "INTEGER", "cues": [SPAN_SHAPE | {"words": [SPAN_SHAPE]}], "speakers": ["VARCHAR"]}]
)
# A row for each cue would make thousands of row groups; a row for each video would make every group huge.
_CUES_PER_PAGE = 32


def speakers_of(spoken: Sequence[Cue] | Sequence[Span]) -> list[str | None] | None:
    """For the `speakers` column, which lies beside a list of cues or sentences."""
    speakers = [each.speaker for each in spoken]
    return speakers if any(speakers) else None


def replace(db: Connection, video_id: str, transcript: Transcript) -> None:
    cues = [cue._asdict() | {"words": [word._asdict() for word in cue.words]} for cue in transcript.cues]
    pages = [
        {"page": page, "cues": cues[start:end], "speakers": speakers_of(transcript.cues[start:end])}
        for page, (start, end) in enumerate(pairwise(range(0, len(cues) + _CUES_PER_PAGE, _CUES_PER_PAGE)))
    ]
    end_s = max((cue.end_s for cue in transcript.cues), default=0)
    for table in ("transcripts", "cue_pages"):
        db.execute(f"DELETE FROM {table} WHERE video_id = ?", [video_id])
    db.execute(
        "INSERT INTO transcripts VALUES (?, ?, ?, ?, ?, ?)",
        [video_id, transcript.source, transcript.lang, len(cues), end_s, stored(now())],
    )
    db.execute(
        f"INSERT INTO cue_pages SELECT ?, unnest(from_json(?, '{_PAGES_SHAPE}'), max_depth := 2)",
        [video_id, json.dumps(pages)],
    )


def get(db: Connection, video_id: str) -> Transcript | None:
    """With misheard terms corrected."""
    if (heard := as_heard(db, video_id)) is None:
        return None
    return Transcript(corrections.corrected_cues(heard.cues, corrections.get(db, video_id)), heard.lang, heard.source)


def as_heard(db: Connection, video_id: str) -> Transcript | None:
    found = records(db, "SELECT lang, source FROM transcripts WHERE video_id = ?", video_id)
    if not found:
        return None
    pages = db.execute("SELECT to_json(cues), speakers FROM cue_pages WHERE video_id = ? ORDER BY page", [video_id])
    cues = [
        Cue(cue["start_s"], cue["end_s"], cue["text"], tuple(Span(**word) for word in cue["words"]), speaker)
        for page, speakers in pages.fetchall()
        for cue, speaker in zip_longest(json.loads(page), speakers or ())
    ]
    return Transcript(cues, **found[0])


def has_words(db: Connection, video_id: str) -> bool:
    return any(column(db, "SELECT cue_count FROM transcripts WHERE video_id = ?", video_id))


def empty(db: Connection) -> list[str]:
    return column(db, "SELECT video_id FROM transcripts WHERE cue_count = 0 ORDER BY created_at DESC")


def truncated(db: Connection) -> list[str]:
    """Those that stop a quarter of the video, and more than two minutes, before its end."""
    return column(
        db,
        """SELECT video_id FROM transcripts JOIN videos USING (video_id)
        WHERE cue_count > 0 AND duration_s - end_s > greatest(120, duration_s / 4) ORDER BY created_at DESC""",
    )
