"""Orders the videos' chunks by how well they answer a query, and judges whether they answer it at all."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yt_assets.search.embedder import DEFAULT_LOCAL_MODEL, Vectors
from yt_assets.search.keywords import Extra
from yt_assets.search.manifest import Rows
from yt_assets.search.query import Filters, Query
from yt_assets.search.reader import IndexReader, distinct
from yt_assets.search.snapshot import Snapshot
from yt_assets.search.spellings import spellings_of
from yt_assets.search.terms import distinct_terms, script_of, terms_of

Scores = NDArray[np.float64]
# Scores are in standard deviations of meaning. These two are for each unit of BM25, of which a short query gives few.
_KEYWORD_WEIGHT, _SHORT_QUERY_WEIGHT = 0.55, 12.0
# A few words resemble a query by chance more easily than a whole thought does.
_BREVITY_WEIGHT, _FULL_SIZE = 1.2, 400
# Fitted to tell each benchmark's own questions from those of the others.
_UNRELATED_COSINE, _COSINE_STEP, _UNRELATED_SCORE = 0.8, 0.02, 2.4
_ALL_WORDS_BONUS, _OTHER_SCRIPT_BONUS, _STRONG = 4.0, 2.2, 3.5
_MOST_WORDS, _ALL_WORDS, _SURE_SPELLING = 0.6, 0.99, 0.6


class Candidates(NamedTuple):
    rows: Rows
    by_keyword: dict[int, float]  # plain BM25
    exhausted: bool  # a deeper search would find no more


class Match(NamedTuple):
    row: int
    score: float
    ranker: "Ranker"  # of the phrasing that suits it best


def gather(
    index: IndexReader[Any],
    query: Query,
    vector: Vectors | None,
    depth: int,
    allowed: Rows | None = None,
    use_keywords: bool = True,
    extra: Extra | None = None,
) -> Candidates:
    """The best `depth` rows by meaning, and as many by keyword."""
    found: list[Rows] = []
    by_keyword, exhausted = {}, True
    if query.phrases or (use_keywords and query.terms):
        by_keyword = index.keywords.best(query.terms, depth, allowed, query.phrase_terms, extra)
        found.append(index.only_live(np.array(list(by_keyword), np.int64)))
        exhausted = len(by_keyword) < depth
    if vector is not None and not query.phrases:
        found.append(index.nearest(vector, depth) if allowed is None else index.scan(vector, allowed, depth))
        exhausted = depth >= len(index.live_rows if allowed is None else allowed)
    return Candidates(distinct(found), by_keyword, exhausted)


def allowed_rows(snapshot: Snapshot, filters: Filters) -> Rows | None:
    """Filtering comes first: after the approximate index, a narrow filter would leave nothing."""
    if filters == Filters():
        return None
    videos = [index for index, entry in enumerate(snapshot.entries) if filters.allows(entry.info)]
    return np.flatnonzero(np.isin(snapshot.owners, videos))


class Ranker:
    """For one phrasing. Without a vector it goes by keywords alone."""

    def __init__(self, snapshot: Snapshot, query: Query, vector: Vectors | None, use_keywords: bool) -> None:
        self._snapshot, self.query, self.vector, self._use_keywords = snapshot, query, vector, use_keywords
        self.script = script_of(query.text)
        self._rarity = snapshot.keywords.rarity(query.terms)
        self.spellings = spellings_of(query, snapshot.keywords) if use_keywords else []
        self._extra = {each.terms: each.weight for each in self.spellings}
        self._whole = max(self._full_match(), 1)

    def _full_match(self) -> float:
        """About the BM25 of a chunk with every word, even those that the library lacks, in its commonest spelling."""
        worth = dict(self._rarity)
        for each in self.spellings:
            if each.trust >= _SURE_SPELLING and (typed := worth.keys() & terms_of(each.typed)):
                spelled = each.weight * sum(self._snapshot.keywords.rarity(each.terms).values())
                share = min(spelled / sum(worth[term] for term in typed), 1)
                worth |= {term: worth[term] * share for term in typed}
        return sum(worth.values())

    def scores(self, allowed: Rows | None, depth: int) -> tuple[dict[int, float], bool]:
        """By row, and whether a deeper search would find no more."""
        snapshot, query, vector = self._snapshot, self.query, self.vector
        target = None if vector is None else snapshot.meaning.target(vector)
        rows, by_keyword, exhausted = gather(snapshot, query, target, depth, allowed, self._use_keywords, self._extra)
        scores, unmatched = np.zeros(len(rows)), 0.0
        if len(rows) and self._use_keywords and query.terms:
            by_row = snapshot.keywords.score(rows.tolist(), query.terms, query.pairs, 0, self._extra)
            scores += [by_row.get(row, 0.0) for row in rows.tolist()]
            scores *= _KEYWORD_WEIGHT + _SHORT_QUERY_WEIGHT / self._whole
            unmatched = max(1 - max(by_keyword.values(), default=0) / self._whole, 0)
        if len(rows) and vector is not None:
            scripts, sizes = snapshot.keywords.traits(rows)
            # An English talk cannot match Korean words, while any Korean talk matches a few by chance. So in another
            # script, meaning also stands in for the share of the query that no chunk's words have matched.
            scores += snapshot.meaning.scores(vector, rows) * (1 + unmatched * (scripts != self.script))
            scores += _BREVITY_WEIGHT * np.log(np.clip(sizes / _FULL_SIZE, 0.1, 1))
        return dict(zip(rows.tolist(), scores.tolist(), strict=True)), exhausted

    def weight_in(self, sentences: Iterable[str], min_trust: float = 0) -> float:
        """The rarity of the query's terms that the sentences have, in either spelling."""
        terms = distinct_terms(sentences)
        spelled = [each.typed for each in self.spellings if each.trust >= min_trust and terms.issuperset(each.terms)]
        return sum(self._rarity[term] for term in self._rarity.keys() & (terms | distinct_terms(spelled)))

    def is_strong(self, row: int, chunk: Sequence[str], passage: Sequence[str]) -> bool:
        """Something always ranks first, so this judges a result alone: by its sentences' words and its meaning."""

        def coverage(sentences: Sequence[str]) -> float:
            return self.weight_in(sentences, _SURE_SPELLING) / max(sum(self._rarity.values()), 1e-9)

        if self.query.phrases or self._is_about(row, coverage(chunk), script_of(" ".join(chunk))):
            return True
        return coverage([*chunk, *passage]) > _ALL_WORDS

    def _is_about(self, row: int, coverage: float, script: int) -> bool:
        if self.vector is None:
            return coverage > _MOST_WORDS
        snapshot, rows = self._snapshot, np.array([row])
        if snapshot.manifest.model == DEFAULT_LOCAL_MODEL:
            likeness = (float(snapshot.stored_at(rows)[0] @ self.vector) - _UNRELATED_COSINE) / _COSINE_STEP
        else:  # each model has its own scale of cosines
            likeness = float(snapshot.meaning.scores(self.vector, rows)[0]) - _UNRELATED_SCORE
        return likeness + _ALL_WORDS_BONUS * coverage + _OTHER_SCRIPT_BONUS * (script != self.script) > _STRONG


def rank(rankers: Sequence[Ranker], allowed: Rows | None, depth: int) -> tuple[list[Match], bool]:
    """The best first, and whether there are no more. A chunk gains from each phrasing that finds it."""
    found = [ranker.scores(allowed, depth) for ranker in rankers]
    best: dict[int, tuple[float, Ranker]] = {}
    totals: dict[int, float] = defaultdict(float)
    # What a phrasing has not found scores as the worst that it has.
    floors = [min(scores.values(), default=0) for scores, _ in found]
    for ranker, (scores, _), floor in zip(rankers, found, floors, strict=True):
        for row, score in scores.items():
            totals[row] += score - floor
            if row not in best or score > best[row][0]:
                best[row] = score, ranker
    matches = [Match(row, (total + sum(floors)) / len(rankers), best[row][1]) for row, total in totals.items()]
    return sorted(matches, key=lambda match: -match.score), all(exhausted for _, exhausted in found)
