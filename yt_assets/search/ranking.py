"""Orders chunks by how well they answer a query."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yt_assets.search.embedder import Vectors
from yt_assets.search.manifest import Rows
from yt_assets.search.query import Filters, Query
from yt_assets.search.reader import IndexReader, distinct
from yt_assets.search.snapshot import Snapshot

Scores = NDArray[np.float64]
# Chunks that resemble everything, such as small talk, are marked down by this share of that resemblance.
_BLANDNESS_WEIGHT = 0.2
# For a chunk that has all of the query's words, in standard deviations of similarity.
_COVERAGE_WEIGHT = 1.5
_CHANCE_AND_REAL_COVERAGE = (0.4, 0.75)
_MIN_SPREAD = 0.02  # a handful of chunks says little about what is usual


@dataclass(frozen=True)
class Ranking:
    rows: list[int]
    scores: list[float]
    exhausted: bool  # a deeper search would find no more
    coverage: float  # how much of the query the best keyword match has


def rank(
    snapshot: Snapshot, query: Query, vector: Vectors | None, use_keywords: bool, filters: Filters, depth: int
) -> Ranking:
    """The videos' chunks."""

    def languages(rows: Rows) -> list[str]:
        return [snapshot.entries[owner].info.lang or "" for owner in snapshot.owners[rows].tolist()]

    allowed = None if filters == Filters() else _allowed_rows(snapshot, filters)
    return rank_rows(snapshot, query, vector, depth, languages, use_keywords=use_keywords, allowed=allowed)


def rank_rows(
    corpus: IndexReader[Any],
    query: Query,
    vector: Vectors | None,
    depth: int,
    languages: Callable[[Rows], list[str]],
    *,
    use_keywords: bool = True,
    allowed: Rows | None = None,
) -> Ranking:
    """Gather `depth` candidates by meaning and by keyword, then score each in both ways."""
    found: list[Rows] = []
    # Words that the library lacks count towards the whole, so a stray match in a foreign query stays small.
    whole = max(sum(corpus.keywords.rarity(query.terms).values()), 1)
    exhausted, coverage = True, 0.0
    if query.phrases or (use_keywords and query.terms):
        by_keyword = corpus.keywords.best(query.terms, depth, allowed, query.phrase_terms)
        found.append(corpus.only_live(np.array(list(by_keyword), np.int64)))
        exhausted, coverage = len(by_keyword) < depth, max(by_keyword.values(), default=0.0) / whole
    if vector is not None and not query.phrases:
        found.append(corpus.nearest(vector, depth) if allowed is None else corpus.scan(vector, allowed, depth))
        exhausted = depth >= len(corpus.live_rows if allowed is None else allowed)
    rows = distinct(found)
    scores = np.zeros(len(rows))
    if len(rows) and vector is not None:
        scores += _meaning_scores(corpus, vector, rows)
    if len(rows) and use_keywords and query.terms:
        by_row = corpus.keywords.score(rows.tolist(), query.terms, query.pairs, _COVERAGE_WEIGHT / whole)
        keyword_scores = np.array([by_row.get(row, 0.0) for row in rows.tolist()])
        scores += keyword_scores
        if vector is not None:
            scores += language_handicaps(np.array(languages(rows)), keyword_scores, coverage)
    order = np.argsort(-scores, kind="stable")
    return Ranking(rows[order].tolist(), scores[order].tolist(), exhausted, coverage)


def _allowed_rows(snapshot: Snapshot, filters: Filters) -> Rows:
    """Filtering comes first: after the approximate index, a narrow filter would leave nothing."""
    videos = [index for index, entry in enumerate(snapshot.entries) if filters.allows(entry.info)]
    return np.flatnonzero(np.isin(snapshot.owners, videos))


def _meaning_scores(corpus: IndexReader[Any], vector: Vectors, rows: Rows) -> Vectors:
    """In standard deviations above an ordinary chunk, which means the same for any model and query."""
    target = vector - _BLANDNESS_WEIGHT * corpus.centre
    usual = corpus.sample @ target
    spread = max(float((corpus.sample @ vector).std()), _MIN_SPREAD)
    scores: Vectors = (corpus.vectors_at(rows) @ target - usual.mean()) / spread
    return scores


def language_handicaps(languages: NDArray[np.str_], keyword_scores: Scores, coverage: float) -> Scores:
    """An English talk cannot match Korean words, while any Korean talk matches a few by chance.

    So, unless some chunk has most of the query, each language is lifted until its best keyword score equals the best.
    """
    handicaps = np.zeros(len(languages))
    for lang in set(languages.tolist()):
        handicaps[languages == lang] = keyword_scores.max() - keyword_scores[languages == lang].max()
    return handicaps * float(np.interp(coverage, _CHANCE_AND_REAL_COVERAGE, (1, 0)))
