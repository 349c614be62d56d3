"""Binary quantization: one bit for each dimension of a vector, which says whether it is above the mean.

Comparing those bits for every chunk takes a millisecond for 100,000.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_BLOCK = 8192
_SAMPLE_STEP = 16
_QUERY_CENTRING = 0.8  # the share of the query's likeness to all chunks that is taken out
# The query is not reduced to signs: a dimension counts once for each of these quantiles that its size reaches.
_QUERY_LEVELS = (0.25, 0.7)


@dataclass(frozen=True)
class BinaryIndex:
    centre: NDArray[np.float32]
    words: NDArray[np.uint64]  # a row for each 64 dimensions, a column for each chunk

    @classmethod
    def of(cls, vectors: NDArray[np.float16]) -> "BinaryIndex":
        centre = vectors[:: len(vectors) // _BLOCK + 1].mean(axis=0, dtype=np.float32)
        blocks = [_packed(vectors[at : at + _BLOCK] > centre) for at in range(0, len(vectors), _BLOCK)]
        return cls(centre, np.ascontiguousarray(np.concatenate(blocks).T))

    @classmethod
    def from_bytes(cls, centre: bytes, words: bytes) -> "BinaryIndex":
        mean = np.frombuffer(centre, np.float32)
        return cls(mean, np.frombuffer(words, np.uint64).reshape(-(-len(mean) // 64), -1))

    def __len__(self) -> int:
        return int(self.words.shape[1])

    def shortlist(self, vector: NDArray[np.float32], count: int) -> NDArray[np.int64]:
        """About `count` rows, those with the fewest bits unlike the vector's signs."""
        distances = np.zeros(self.words.shape[1], np.uint16)
        if count >= len(distances):
            return np.arange(len(distances))
        along = vector @ self.centre / max(float(self.centre @ self.centre), 1e-9)
        query = vector - _QUERY_CENTRING * along * self.centre
        signs = _packed(query[None] > 0)[0]
        levels = _packed(np.abs(query) >= np.quantile(np.abs(query), _QUERY_LEVELS)[:, None]).T
        for words, wanted, masks in zip(self.words, signs, levels, strict=True):
            unlike = words ^ wanted
            for mask in masks:
                distances += np.bitwise_count(unlike & mask)
        bound = np.partition(distances[::_SAMPLE_STEP], count // _SAMPLE_STEP)[count // _SAMPLE_STEP]
        return np.flatnonzero(distances <= bound)


def _packed(bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
    return np.packbits(np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64))), axis=1).view(np.uint64)
