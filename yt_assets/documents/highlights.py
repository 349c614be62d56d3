"""Chooses clips within a time budget. Each starts and ends at the edge of a sentence."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, zip_longest

from yt_assets import text
from yt_assets.documents.key_moments import gist_of
from yt_assets.library import summaries, transcripts
from yt_assets.library.database import open_library
from yt_assets.library.summaries import Highlight
from yt_assets.records import Hit, Progress, Span, Video, link_to
from yt_assets.search.snapshot import with_snapshot
from yt_assets.settings import Settings
from yt_assets.transcripts.sentences import sentences_of

USUAL_S = 25
_LONGEST_S = 75
_LONG_SILENCE_S = 5
_LABEL_SIZE = 200


@dataclass(frozen=True)
class Clip:
    video_id: str
    title: str | None
    label: str
    start_s: float
    end_s: float
    duration_s: float
    link: str
    text: str


Wish = tuple[Video, Highlight]


def of_videos(settings: Settings, videos: Sequence[Video], budget_s: float, progress: Progress) -> list[Clip]:
    """The videos take turns, so that a short budget still shows many of them."""

    @cache
    def highlights(video_id: str) -> list[Highlight]:
        with open_library(settings.home) as db:
            summary = summaries.latest(db, video_id)
        saved = summary.highlights if summary else []
        return _spread(saved or with_snapshot(settings.home, lambda index: gist_of(settings, index, video_id).moments))

    def wishes() -> Iterator[Wish]:
        left = list(videos)
        for turn in count():
            yield from ((video, each) for video in left for each in highlights(video.video_id)[turn : turn + 1])
            if not (left := [video for video in left if len(highlights(video.video_id)) > turn + 1]):
                return

    return _in_order(_within(settings, wishes(), budget_s, progress), [video.video_id for video in videos])


def of_hits(
    settings: Settings, hits: Sequence[Hit], videos: dict[str, Video], budget_s: float, progress: Progress
) -> list[Clip]:
    wishes = ((videos[hit.video_id], Highlight(hit.start_s, "", None, hit.end_s)) for hit in hits)
    return _in_order(_within(settings, wishes, budget_s, progress), [hit.video_id for hit in hits])


def _spread(highlights: list[Highlight]) -> list[Highlight]:
    """The middle one, then the middle of each half, so that any first few stand for the whole video."""
    if not highlights:
        return []
    middle = (len(highlights) - 1) // 2
    halves = zip_longest(_spread(highlights[middle + 1 :]), _spread(highlights[:middle]))
    return [highlights[middle], *(each for pair in halves for each in pair if each)]


def _within(settings: Settings, wishes: Iterable[Wish], budget_s: float, progress: Progress) -> list[Clip]:
    @cache
    def sentences(video_id: str) -> list[Span]:
        with open_library(settings.home) as db:
            transcript = transcripts.get(db, video_id)
        return sentences_of(transcript.cues) if transcript else []

    return fill(wishes, sentences, budget_s, progress)


def fill(
    wishes: Iterable[Wish], sentences: Callable[[str], list[Span]], budget_s: float, progress: Progress
) -> list[Clip]:
    """A clip for each wish that fits, and that no earlier clip covers."""
    clips: list[Clip] = []
    left_s, misfits = budget_s, 0
    for video, wish in wishes:
        taken = [clip for clip in clips if clip.video_id == video.video_id]
        if any(clip.start_s <= wish.start_s < clip.end_s for clip in taken):
            continue
        next_start_s = min((clip.start_s for clip in taken if clip.start_s > wish.start_s), default=float("inf"))
        passage = _passage(sentences(video.video_id), wish, left_s, next_start_s)
        if passage and not any(clip.start_s <= passage[0].start_s < clip.end_s for clip in taken):
            clips.append(_clip(video, wish, passage))
            left_s -= clips[-1].duration_s
            progress("choosing clips", budget_s - left_s, budget_s)
        elif left_s < USUAL_S and (misfits := misfits + 1) >= 3:
            break
    return clips


def _passage(sentences: list[Span], wish: Highlight, room_s: float, stop_s: float) -> list[Span]:
    """The sentences that were wished for, and those after them up to a usual length. Empty if none fits."""
    # A time that was given in whole seconds may lie just before its sentence.
    slack_s = 0.99 if wish.end_s is None and wish.start_s % 1 == 0 else 0.001
    first = max(bisect_right(sentences, wish.start_s + slack_s, key=lambda each: each.start_s) - 1, 0)
    first += first + 1 < len(sentences) and sentences[first].end_s < wish.start_s
    passage: list[Span] = []
    for sentence in sentences[first:]:
        start_s = sentences[first].start_s
        is_wished = not passage or sentence.start_s < (wish.end_s or 0)
        if round(sentence.end_s - start_s, 3) > min(room_s, _LONGEST_S) or sentence.end_s > stop_s:
            is_quote_cut = is_wished and wish.quote and sentence.end_s - start_s <= _LONGEST_S
            return [] if is_quote_cut else passage
        if not is_wished and (
            passage[-1].end_s - start_s >= USUAL_S or sentence.start_s - passage[-1].end_s > _LONG_SILENCE_S
        ):
            break
        passage.append(sentence)
    return passage


def _clip(video: Video, wish: Highlight, passage: list[Span]) -> Clip:
    start_s, end_s = passage[0].start_s, passage[-1].end_s
    words = " ".join(sentence.text for sentence in passage).removeprefix(">> ")
    label = wish.label or words
    if text.size(label) > _LABEL_SIZE:
        label = (text.shorten(label, _LABEL_SIZE).rpartition(" ")[0] or label[: _LABEL_SIZE // 3]) + "…"
    link = link_to(video.url, start_s)
    return Clip(video.video_id, video.title, label, start_s, end_s, round(end_s - start_s, 3), link, words)


def _in_order(clips: list[Clip], video_ids: list[str]) -> list[Clip]:
    return sorted(clips, key=lambda clip: (video_ids.index(clip.video_id), clip.start_s))
