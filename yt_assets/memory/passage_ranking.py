"""Orders the notes' passages by how well they answer a query."""

from typing import NamedTuple

import numpy as np

from yt_assets.memory.corpus import Corpus
from yt_assets.search.embedder import Vectors
from yt_assets.search.query import Query
from yt_assets.search.ranking import Scores, gather

# Passages that resemble everything are marked down by this share of that resemblance.
_BLANDNESS_WEIGHT = 0.2
# For a passage that has all of the query's words, in standard deviations of similarity.
_COVERAGE_WEIGHT = 1.5
_CHANCE_AND_REAL_COVERAGE = (0.4, 0.75)
_MIN_SPREAD = 0.02  # a handful of passages says little about what is usual


class Ranking(NamedTuple):
    rows: list[int]
    scores: list[float]
    exhausted: bool  # a deeper search would find no more
    coverage: float  # how much of the query the best keyword match has


def rank(corpus: Corpus, query: Query, vector: Vectors | None, depth: int) -> Ranking:
    rows, by_keyword, exhausted = gather(corpus, query, vector, depth)
    whole = max(sum(corpus.keywords.rarity(query.terms).values()), 1)
    scores, coverage = np.zeros(len(rows)), max(by_keyword.values(), default=0.0) / whole
    if len(rows) and vector is not None:
        scores += _meaning_scores(corpus, vector, corpus.vectors_at(rows))
    if len(rows) and query.terms:
        by_row = corpus.keywords.score(rows.tolist(), query.terms, query.pairs, _COVERAGE_WEIGHT / whole)
        keyword_scores = np.array([by_row.get(row, 0.0) for row in rows.tolist()])
        scores += keyword_scores
        if vector is not None:
            scores += script_handicaps(corpus, corpus.owners[rows].tolist(), keyword_scores, coverage)
    order = np.argsort(-scores, kind="stable")
    return Ranking(rows[order].tolist(), scores[order].tolist(), exhausted, coverage)


def _meaning_scores(corpus: Corpus, vector: Vectors, passages: Vectors) -> Vectors:
    """In standard deviations above an ordinary passage."""
    target = vector - _BLANDNESS_WEIGHT * corpus.centre
    spread = max(float((corpus.sample @ vector).std()), _MIN_SPREAD)
    scores: Vectors = (passages @ target - (corpus.sample @ target).mean()) / spread
    return scores


def script_handicaps(corpus: Corpus, pages: list[int], keyword_scores: Scores, coverage: float) -> Scores:
    """An English note cannot match Korean words, while any Korean note matches a few by chance.

    So, unless some passage has most of the query, each script is lifted until its best keyword score equals the best.
    """
    scripts, handicaps = np.array([corpus.pages[page].script for page in pages]), np.zeros(len(pages))
    for script in set(scripts.tolist()):
        handicaps[scripts == script] = keyword_scores.max() - keyword_scores[scripts == script].max()
    return handicaps * float(np.interp(coverage, _CHANCE_AND_REAL_COVERAGE, (1, 0)))
