"""Compares a query's meaning with the videos' chunks, whatever language each is in."""

import numpy as np

from yt_assets.library.catalogue import VideoInfo
from yt_assets.search.embedder import Vectors, unit
from yt_assets.search.manifest import Rows
from yt_assets.search.reader import IndexReader
from yt_assets.search.whitening import Whitening

# A chunk is read with its neighbours, by their distance in rows. A result runs on, so those after it count for more.
_CONTEXT = {-2: 0.1, -1: 0.1, 0: 1.0, 1: 0.35, 2: 0.2}
_MIN_CHUNKS_OF_SCRIPT = 3
_MIN_SPREAD = 0.04  # a handful of chunks says little about what is usual
_FLOOR = 4


class Meaning:
    """Most of a vector tells its language, and what the whole library shares. This space leaves both out."""

    def __init__(self, index: IndexReader[VideoInfo]) -> None:
        self._stored, self._owners = index.vectors, index.owners
        scripts = index.keywords.traits(index.sample_rows).scripts
        names, counts = np.unique(scripts, return_counts=True)
        centres = [index.sample[scripts == name].mean(axis=0) for name in names[counts >= _MIN_CHUNKS_OF_SCRIPT]]
        self._whitening = Whitening(index.sample, [each - centres[0] for each in centres[1:]], _FLOOR)
        self._usual = self._whitening.apply(index.sample)

    def target(self, vector: Vectors) -> Vectors:
        """What to look for among the stored vectors."""
        return self._whitening.as_query(self._whitening.apply(vector))

    def scores(self, vector: Vectors, rows: Rows) -> Vectors:
        """In standard deviations above an ordinary chunk, which means the same for any model and query."""
        around: Rows = np.clip(rows[:, None] + list(_CONTEXT), 0, len(self._owners) - 1)
        is_neighbour = (self._owners[around] == self._owners[rows, None]) & (around - rows[:, None] == list(_CONTEXT))
        weights = (is_neighbour * list(_CONTEXT.values())).astype(np.float32)
        weights /= weights.sum(axis=1, keepdims=True)
        passages = np.einsum("rn,rnd->rd", weights, self._stored[around].astype(np.float32))
        query = unit(self._whitening.apply(vector))
        usual = self._usual @ query
        scores: Vectors = (self._whitening.apply(passages) @ query - usual.mean()) / max(usual.std(), _MIN_SPREAD)
        return scores
