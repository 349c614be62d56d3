"""Groups similar vectors by k-means."""

import numpy as np
from numpy.typing import NDArray

from yt_assets.search.embedder import Vectors, unit
from yt_assets.search.manifest import Rows

_BLOCK = 4096
_SAMPLED_PER_CLUSTER, _PASSES_OVER_SAMPLE = 8, 2


def clusters_of(vectors: NDArray[np.float16], rows: Rows, centre: Vectors, count: int) -> tuple[list[Rows], Vectors]:
    """Up to `count` groups of the rows, and each group's mean as seen from the centre."""
    if len(rows) <= count:
        return list(rows[:, None]), vectors[rows].astype(np.float32) - centre
    sample = np.random.default_rng(0).permutation(rows)[: count * _SAMPLED_PER_CLUSTER]
    means = vectors[sample[:count]].astype(np.float32) - centre
    for among in [sample] * _PASSES_OVER_SAMPLE + [rows]:
        directions = unit(means).T
        blocks = np.split(among, range(_BLOCK, len(among), _BLOCK))
        nearest = np.concatenate([((vectors[block] - centre) @ directions).argmax(axis=1) for block in blocks])
        order = np.argsort(nearest, kind="stable")
        members = np.split(among[order], np.flatnonzero(np.diff(nearest[order])) + 1)
        means = np.array([vectors[group].mean(axis=0, dtype=np.float32) for group in members]) - centre
    return members, means
