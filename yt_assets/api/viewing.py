"""Watched, later, where playing stopped, and kept passages."""

import uuid
from dataclasses import replace

from yt_assets import settings, text
from yt_assets.api.arguments import parse_time
from yt_assets.documents.quotes import QuoteFinder
from yt_assets.errors import NotFoundError, UsageError
from yt_assets.library import compaction, transcripts, videos, viewing
from yt_assets.library.database import Connection, open_library
from yt_assets.library.viewing import Passage
from yt_assets.records import MAX_DURATION_S, Span, Video, now
from yt_assets.search.embedding import make_searchable
from yt_assets.sources.resolver import stored_video

MAX_PASSAGE_LENGTH = 5000


def mark(
    video: str,
    *,
    watched: bool | None = None,
    later: bool | None = None,
    rating: int | None = None,
    position_s: float | None = None,
) -> Video:
    """Change what is given. `rating` is 1, -1, or 0 for none; a `position_s` of 0 means from the start."""
    if rating not in (None, -1, 0, 1):
        raise UsageError(f"A rating is 1, 0 or -1, not {rating}.")
    if not 0 <= (position_s or 0) <= MAX_DURATION_S:
        raise UsageError(f"The position must be from 0 to {MAX_DURATION_S} seconds.")
    home = settings.load().home
    video_id = stored_video(home, video).video_id
    with open_library(home) as db:
        if watched is not None:
            viewing.set_watched(db, [video_id], watched)
        if later is not None:
            viewing.set_later(db, video_id, later)
        if rating is not None:
            videos.rate(db, video_id, rating)
        if position_s is not None:
            viewing.set_position(db, video_id, position_s)
        return videos.get(db, video_id)


def keep(
    video: str, quote: str, note: str = "", at: str | float | None = None, until: str | float | None = None
) -> Passage:
    """Keep a passage. The quote is looked up in the transcript, near `at`, unless `until` is given too."""
    current = settings.load()
    video_id = stored_video(current.home, video).video_id
    start_s, end_s = (None if each is None else parse_time(each) for each in (at, until))
    with open_library(current.home) as db:
        transcript = transcripts.get(db, video_id)
    if transcript is None:
        raise UsageError(f"{video_id} has no transcript yet. Fetch it first.")
    if start_s is None or end_s is None:
        said = QuoteFinder(transcript.cues).locate(quote, start_s)
    elif start_s <= end_s <= MAX_DURATION_S and text.clean(quote):
        said = Span(start_s, end_s, _checked(text.clean(quote)))
    else:
        raise UsageError("A passage needs words, and an end that comes after its start.")
    passage = Passage(uuid.uuid4().hex[:12], video_id, said.start_s, said.end_s, said.text, _checked(note), now())
    with open_library(current.home) as db:
        videos.get(db, video_id)
        # Keeping the same words again, as after a save that failed half way, makes no second passage.
        for same in viewing.passages(db, video_id):
            if (same.start_s, same.text) == (passage.start_s, passage.text):
                passage = replace(same, note=passage.note or same.note)
        viewing.save_passage(db, passage)
    make_searchable(current, video_id)
    return passage


def annotate(passage_id: str, note: str) -> Passage:
    """Replace a kept passage's note."""
    current = settings.load()
    with open_library(current.home) as db:
        viewing.save_passage(db, passage := replace(_kept(db, passage_id), note=_checked(note)))
    make_searchable(current, passage.video_id)
    return passage


def unkeep(passage_id: str) -> Passage:
    """Remove a kept passage and its note."""
    current = settings.load()
    with open_library(current.home) as db:
        viewing.remove_passage(db, passage := _kept(db, passage_id))
        compaction.request_compaction(db)
    make_searchable(current, passage.video_id)
    return passage


def _kept(db: Connection, passage_id: str) -> Passage:
    if passage := viewing.find_passage(db, text.clean(passage_id)):
        return passage
    raise NotFoundError(f"There is no kept passage {passage_id!r}. `yt-ai show` lists those of a video.")


def _checked(words: str) -> str:
    if len(words) > MAX_PASSAGE_LENGTH:
        raise UsageError(f"A passage and a note may each have {MAX_PASSAGE_LENGTH:,} characters. Shorten it.")
    return text.clean_lines(words)
