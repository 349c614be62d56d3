"""Searches, and turns the best chunks into moments: distinct passages that start on the sentence that answers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache
from itertools import accumulate, takewhile
from zoneinfo import ZoneInfo

from yt_assets import text
from yt_assets.library.chunks import StoredChunk
from yt_assets.records import Hit, Mode, Span, link_to, with_speakers
from yt_assets.search.embedder import Embedder, load_embedder
from yt_assets.search.indexing import IndexedVideo
from yt_assets.search.query import Filters, Query
from yt_assets.search.ranking import Match, Ranker, allowed_rows, rank
from yt_assets.search.snapshot import Snapshot
from yt_assets.search.spellings import spellings_in
from yt_assets.search.terms import script_of, words_in
from yt_assets.settings import Settings

PASSAGE_S = 45
_SPOKEN = ("speech", "translation")  # which share their moments
_MAX_PASSAGE_SIZE = 1500
_NEIGHBOUR_S = 15  # a weaker hit this close to a passage is the same moment
_FIRST_DEPTH, _MAX_DEPTH = 40, 20_000
_GOOD_ENOUGH = 0.8  # of the best sentence's keywords, for an earlier one to be preferred


def find_moments(
    settings: Settings, snapshot: Snapshot, phrasings: Sequence[Query], mode: Mode, k: int, filters: Filters
) -> list[Hit]:
    if not len(snapshot.live_rows):
        return []
    embedder = None if mode == "fts" else load_embedder(settings, snapshot.manifest.model or "")
    rankers = [Ranker(snapshot, q, embedder.query(q.text) if embedder else None, mode != "vector") for q in phrasings]
    finder, allowed = _Finder(snapshot, embedder, settings.zone), allowed_rows(snapshot, filters)
    depth = max(_FIRST_DEPTH, 4 * k)
    while True:
        matches, exhausted = rank(rankers, allowed, depth)
        hits = finder.moments(matches, k)
        if len(hits) == k or exhausted or depth > _MAX_DEPTH:
            return hits
        depth *= 4


class _Finder:
    def __init__(self, snapshot: Snapshot, embedder: Embedder | None, zone: ZoneInfo) -> None:
        self._snapshot, self._embedder, self._zone = snapshot, embedder, zone
        self._chunk = cache(snapshot.keywords.chunk)

    def moments(self, matches: Sequence[Match], k: int) -> list[Hit]:
        hits: list[Hit] = []
        for match in matches:
            if (stored := self._chunk(match.row)) is None:
                continue
            entry, query = self._snapshot.entries[self._snapshot.owners[match.row]], match.ranker.query
            kinds = _SPOKEN if stored.chunk.kind in _SPOKEN else (stored.chunk.kind,)
            taken = [h for h in hits if h.video_id == entry.info.video_id and h.source in kinds]
            if taken and stored.chunk.kind == "summary":
                continue
            first = (
                self._phrase_start(query, entry, stored)
                if query.phrases
                else self._answer(match.ranker, stored, not hits)
            )
            if first is None:
                continue
            sentences = list(self._passage(entry, stored, first))
            start_s = sentences[0].start_s
            if any(hit.start_s - 2 * _NEIGHBOUR_S <= start_s < hit.end_s + _NEIGHBOUR_S for hit in taken):
                continue
            next_start_s = min((hit.start_s for hit in taken if hit.start_s > start_s), default=float("inf"))
            hit = _hit(entry, stored, [s for s in sentences if s.start_s < next_start_s], match, self._zone)
            hits.append(replace(hit, spoken=self._spoken(entry, hit)) if hit.source == "translation" else hit)
            if len(hits) == k:
                break
        return hits

    def _answer(self, ranker: Ranker, stored: StoredChunk, is_first_place: bool) -> int:
        """Which of the chunk's sentences to start on."""
        sentences = stored.chunk.sentences
        if len(sentences) == 1:
            return 0
        weights = [ranker.weight_in([line]) for line in _lines(sentences)]
        by_heading = ranker.weight_in([stored.opens]) if stored.opens else 0
        if by_heading > max(weights):
            return 0
        good = [index for index, weight in enumerate(weights) if weight >= _GOOD_ENOUGH * max(weights)]
        # Across languages, words say little. Embedding sentences is too slow for every result.
        is_open = len(good) > 1 and (not max(weights) or script_of(stored.text) != ranker.script)
        if is_open and is_first_place and self._embedder and ranker.vector is not None:
            vectors = self._embedder.documents([sentences[index].text for index in good])
            return good[int((vectors @ ranker.vector).argmax())]
        return good[0]

    def _spoken(self, entry: IndexedVideo, hit: Hit) -> str:
        """A video's rows begin with its speech, in order."""

        def is_late_enough(row: int) -> bool:
            stored = self._chunk(row)
            return not stored or stored.chunk.kind != "speech" or stored.chunk.sentences[-1].end_s > hit.start_s

        row = entry.first_row + bisect_left(entry.rows.tolist(), True, key=is_late_enough)
        said = self._onward(entry, stored, 8) if (stored := self._chunk(row)) else ()
        begun = takewhile(lambda sentence: sentence.start_s < hit.end_s, said)
        return " ".join(sentence.text for sentence in begun if sentence.start_s >= hit.start_s)

    def _phrase_start(self, query: Query, entry: IndexedVideo, stored: StoredChunk) -> int | None:
        """The index matched stems. This checks the very words, which may run on into the next chunk."""
        own = len(stored.chunk.sentences)
        lines = [words_in(line) for line in (stored.opens, *(s.text for s in self._onward(entry, stored, 1)))]
        ends = list(accumulate(len(line) + bool(line) for line in lines))
        matches = [phrase.search(" ".join(filter(None, lines))) for phrase in query.phrases]
        if not all(matches):
            return None
        first = max(bisect_right(ends, min(match.start() for match in matches if match)) - 1, 0)
        return first if first < own else None

    def _onward(self, entry: IndexedVideo, stored: StoredChunk, more: int) -> Iterator[Span]:
        """The chunk's sentences, and those of up to `more` chunks after it."""
        for row in range(stored.chunk_id, min(stored.chunk_id + more + 1, entry.first_row + entry.row_count)):
            following = self._chunk(row)
            if following is None or following.chunk.kind != stored.chunk.kind:
                return
            yield from following.chunk.sentences

    def _passage(self, entry: IndexedVideo, stored: StoredChunk, first: int) -> Iterator[Span]:
        start_s, size = stored.chunk.sentences[first].start_s, 0
        for index, sentence in enumerate(self._onward(entry, stored, 8 if stored.chunk.kind in _SPOKEN else 0)):
            if index < first:
                continue
            if size and (not 0 <= sentence.start_s - start_s < PASSAGE_S or size > _MAX_PASSAGE_SIZE):
                return
            size += text.size(sentence.text)
            yield sentence


def _lines(sentences: Sequence[Span]) -> list[str]:
    return [with_speakers([sentence]) if sentence.speaker else sentence.text for sentence in sentences]


def _hit(entry: IndexedVideo, stored: StoredChunk, sentences: list[Span], match: Match, zone: ZoneInfo) -> Hit:
    video, start_s = entry.info, sentences[0].start_s
    said = with_speakers(sentences)
    is_strong = match.ranker.is_strong(match.row, [stored.opens, *_lines(stored.chunk.sentences)], _lines(sentences))
    return Hit(
        id=f"{video.video_id}:{stored.chunk_id - entry.first_row}",
        video_id=video.video_id,
        title=video.title,
        channel=video.channel,
        published_at=None if video.published_s is None else str(datetime.fromtimestamp(video.published_s, zone).date()),
        chapter=stored.chunk.chapter,
        source=stored.chunk.kind,
        start_s=start_s,
        end_s=sentences[-1].end_s,
        ts=text.timestamp(start_s),
        text=said,
        link=link_to(video.url, start_s),
        score=round(match.score, 3),
        match="strong" if is_strong else "weak",
        spelling=spellings_in(said, match.ranker.spellings),
    )
