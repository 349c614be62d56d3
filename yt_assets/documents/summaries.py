"""Checks a summary against its video, stores it, and makes it searchable."""

import json
import math
import re
from typing import Any

from yt_assets import text
from yt_assets.documents.quotes import QuoteFinder
from yt_assets.errors import UsageError
from yt_assets.library import chunks, summaries, transcripts, videos
from yt_assets.library.database import Connection, open_library
from yt_assets.library.summaries import Highlight, Question, Summary
from yt_assets.records import Chunk, Span, now
from yt_assets.search.embedding import make_searchable
from yt_assets.settings import Settings

MAX_SUMMARY_LENGTH, MAX_ITEMS = 100_000, 200
_PASSAGE_SIZE = 700
Items = str | list[dict[str, Any]] | None


def save(settings: Settings, video_id: str, markdown: str, highlights: Items, qa: Items, model: str | None) -> Summary:
    with open_library(settings.home) as db:
        video, transcript = videos.get(db, video_id), transcripts.get(db, video_id)
    if transcript is None:
        raise UsageError(f"{video_id} has no transcript yet. Fetch it first.")
    if not (markdown := text.clean_lines(markdown)) or len(markdown) > MAX_SUMMARY_LENGTH:
        raise UsageError(f"A summary must have from 1 to {MAX_SUMMARY_LENGTH:,} characters.")
    finder = QuoteFinder(transcript.cues)
    end_s = max([video.duration_s or 0, *(cue.end_s for cue in transcript.cues)])
    checked = [_highlight(item, finder, end_s) for item in _items(highlights, "highlights")]
    questions = [question_of(item) for item in _items(qa, "qa")]
    summary = Summary(video_id, markdown, sorted(checked, key=lambda each: each.start_s), questions, model, now())
    with open_library(settings.home) as db:
        videos.get(db, video_id)
        add_summary(db, summary)
    make_searchable(settings, video_id)
    return summary


def add_summary(db: Connection, summary: Summary) -> None:
    summaries.add(db, summary)
    chunks.replace(db, summary.video_id, "summary", _passages(summary))


def _items(items: Items, name: str) -> list[dict[str, Any]]:
    try:
        parsed = json.loads(items or "[]") if isinstance(items, str) else items or []
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name} is not valid JSON: {error}") from None
    if not isinstance(parsed, list) or len(parsed) > MAX_ITEMS or not all(isinstance(item, dict) for item in parsed):
        raise UsageError(f"{name} must be a JSON list of at most {MAX_ITEMS} objects.")
    return parsed


def _highlight(item: dict[str, Any], finder: QuoteFinder, end_s: float) -> Highlight:
    label, quote = _line(item, "label", "text"), _line(item, "quote")
    given = item.get("start_s", item.get("t"))
    start_s = None if given is None else text.parse_timestamp(str(given))
    if given is not None and (start_s is None or not 0 <= start_s <= math.ceil(end_s)):
        raise UsageError(f"The highlight time {given} is outside the video, which ends at {end_s:.0f} s.")
    if quote:
        passage = finder.locate(quote, start_s)
        translation = _line(item, "translation") or None
        return Highlight(passage.start_s, label or passage.text, passage.text, passage.end_s, translation)
    if start_s is None or not label:
        raise UsageError('A highlight is {"quote": …, "label": …} or {"start_s": …, "label": …}.')
    return Highlight(start_s, label)


def question_of(item: dict[str, Any]) -> Question:
    question, answer = _line(item, "q", "question"), _line(item, "a", "answer")
    if not (question and answer):
        raise UsageError('Each item of qa is {"q": …, "a": …}.')
    return Question(question, answer)


def _line(item: dict[str, Any], *names: str) -> str:
    return text.clean(next((str(item[name]) for name in names if item.get(name)), ""))[:MAX_SUMMARY_LENGTH]


def _passages(summary: Summary) -> list[Chunk]:
    """Highlights lead to their moment; the rest of a summary leads to the start."""
    paragraphs: list[str] = []
    for line in filter(None, (re.sub(r"^[\s#>*-]+|\*\*", "", row) for row in summary.summary_md.splitlines())):
        if paragraphs and text.size(paragraphs[-1] + line) < _PASSAGE_SIZE:
            line = f"{paragraphs.pop()} {line}"
        paragraphs.append(line)
    spans = [Span(0, 0, each) for each in (*paragraphs, *(f"{item.q} {item.a}" for item in summary.qa))]
    spans += [Span(item.start_s, item.end_s or item.start_s, item.label) for item in summary.highlights]
    return [Chunk([span], kind="summary") for span in spans]
