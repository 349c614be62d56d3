"""Groups sentences into the chunks that are searched."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby

from yt_assets import text
from yt_assets.records import Chapter, Chunk, Span

_MAX_SIZE = 2400
_NEW_SCENE_S = 10.0


def chunks_of(sentences: Sequence[Span], chapters: Sequence[Chapter], target_s: float) -> list[Chunk]:
    """No chunk splits a sentence or crosses a chapter, and each ends at the longest pause that it can."""
    starts = [chapter.start_s for chapter in chapters]
    titles = [None, *(chapter.title for chapter in chapters)]
    # By the middle, since chapter marks are typed by hand and often fall just inside their first sentence.
    by_chapter = groupby(sentences, lambda sentence: bisect_right(starts, (sentence.start_s + sentence.end_s) / 2))
    return [Chunk(group, titles[index]) for index, run in by_chapter for group in _groups(list(run), target_s)]


def _groups(sentences: list[Span], target_s: float) -> Iterator[list[Span]]:
    start = 0
    while start < len(sentences):
        end = _best_end(sentences, start, target_s)
        yield sentences[start:end]
        start = end


def _best_end(sentences: list[Span], start: int, target_s: float) -> int:
    began, size = sentences[start].start_s, 0
    best, best_score = start + 1, 0.0
    for end in range(start + 1, len(sentences)):
        last, following = sentences[end - 1], sentences[end]
        size += text.size(last.text)
        pause, fullness = following.start_s - last.end_s, (last.end_s - began) / target_s
        if pause >= _NEW_SCENE_S:
            return end
        score = fullness + (min(max(pause, 0), 1.5) if fullness >= 0.25 else 0)
        if score >= best_score:
            best, best_score = end, score
        if following.end_s - began > target_s or size + text.size(following.text) > _MAX_SIZE:
            return best
    return len(sentences)
