"""Texts from one source share names, subject and style. Whitening shrinks those directions, so the rest stand out."""

import numpy as np

from yt_assets.search.embedder import Vectors, unit


class Whitening:
    def __init__(self, sample: Vectors) -> None:
        self._centre = sample.mean(axis=0)
        spread, axes = np.linalg.eigh((sample - self._centre).T @ (sample - self._centre) / len(sample))
        # A few texts say little about what is shared, and are left nearly as they are.
        floor = 4 * spread.mean() * max(1, 100 / len(sample)) + 1e-5
        self._axes = (axes / np.sqrt(spread + floor)).astype(np.float32)

    def apply(self, vectors: Vectors) -> Vectors:
        return unit((vectors - self._centre) @ self._axes)

    def as_query(self, whitened: Vectors) -> Vectors:
        """The vector that ranks the original vectors nearly as `whitened` ranks the whitened ones."""
        return unit(self._axes @ whitened)
