"""Texts from one source share names, subject and style. Whitening shrinks those directions, so the rest stand out."""

from collections.abc import Sequence

import numpy as np

from yt_assets.search.embedder import Vectors, unit


class Whitening:
    def __init__(self, sample: Vectors, ignored: Sequence[Vectors] = (), floor: float = 4) -> None:
        """The directions `ignored` are shrunk to nothing."""
        self._centre = sample.mean(axis=0)
        centred = sample - self._centre
        spread = (centred.T @ centred / len(sample)).astype(np.float64)
        # A few texts say little about what is shared, and are left nearly as they are.
        floor = floor * spread.diagonal().mean() * max(1, 100 / len(sample)) + 1e-5
        spread += floor * np.eye(len(spread)) + sum(np.outer(each, each) for each in map(unit, ignored))
        self._axes = np.linalg.inv(np.linalg.cholesky(spread)).T.astype(np.float32)

    def apply(self, vectors: Vectors) -> Vectors:
        return unit((vectors - self._centre) @ self._axes)

    def as_query(self, whitened: Vectors) -> Vectors:
        """The vector that ranks the original vectors nearly as `whitened` ranks the whitened ones."""
        return unit(self._axes @ whitened)
