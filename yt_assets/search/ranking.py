"""Orders chunks by how well they answer a query."""

from dataclasses import dataclass

import numpy as np

from yt_assets.search.embedder import Vectors
from yt_assets.search.query import Filters, Query
from yt_assets.search.snapshot import Rows, Snapshot

# Chunks that resemble everything, such as small talk, are marked down by this share of that resemblance.
_BLANDNESS_WEIGHT = 0.2
# For a chunk that has all of the query's words, in standard deviations of similarity.
_COVERAGE_WEIGHT = 1.5
_MIN_SPREAD = 0.02  # a handful of chunks says little about what is usual


@dataclass(frozen=True)
class Ranking:
    rows: list[int]
    scores: list[float]
    exhausted: bool  # a deeper search would find no more


def rank(
    snapshot: Snapshot, query: Query, vector: Vectors | None, use_keywords: bool, filters: Filters, depth: int
) -> Ranking:
    """Gather `depth` candidates by meaning and by keyword, then score each in both ways."""
    allowed = None if filters == Filters() else _allowed_rows(snapshot, filters)
    found: list[Rows] = []
    exhausted = True
    if query.phrases or (use_keywords and query.terms):
        by_keyword = snapshot.keywords.best(query.terms, depth, allowed, query.phrase_terms)
        found.append(snapshot.only_live(np.array(by_keyword, np.int64)))
        exhausted = len(by_keyword) < depth
    if vector is not None and not query.phrases:
        found.append(snapshot.nearest(vector, depth) if allowed is None else snapshot.scan(vector, allowed, depth))
        exhausted = depth >= len(snapshot.live_rows if allowed is None else allowed)
    rows = np.unique(np.concatenate(found)) if found else np.empty(0, np.int64)
    scores = np.zeros(len(rows))
    if len(rows) and vector is not None:
        scores += _meaning_scores(snapshot, vector, rows)
    if len(rows) and use_keywords and query.terms:
        scores += _keyword_scores(snapshot, query, rows)
    order = np.argsort(-scores, kind="stable")
    return Ranking(rows[order].tolist(), scores[order].tolist(), exhausted)


def _allowed_rows(snapshot: Snapshot, filters: Filters) -> Rows:
    """Filtering comes first: after the HNSW index, a narrow filter would leave nothing."""
    videos = [index for index, placed in enumerate(snapshot.manifest.videos) if filters.allows(placed.video)]
    return np.flatnonzero(np.isin(snapshot.owners, videos))


def _meaning_scores(snapshot: Snapshot, vector: Vectors, rows: Rows) -> Vectors:
    """In standard deviations above an ordinary chunk, which means the same for any model and query."""
    target = vector - _BLANDNESS_WEIGHT * snapshot.centre
    usual = snapshot.sample @ target
    spread = max(float((snapshot.sample @ vector).std()), _MIN_SPREAD)
    scores: Vectors = (snapshot.vectors_at(rows) @ target - usual.mean()) / spread
    return scores


def _keyword_scores(snapshot: Snapshot, query: Query, rows: Rows) -> list[float]:
    # Words that the library lacks count towards the whole, so one stray match in a foreign query stays small.
    whole = sum(snapshot.keywords.rarity(query.terms).values())
    scores = snapshot.keywords.score(rows.tolist(), query.terms, query.pairs, _COVERAGE_WEIGHT / max(whole, 1))
    return [scores.get(row, 0.0) for row in rows.tolist()]
