"""One bit for each dimension of a vector: whether it is above the library's mean.

Comparing those bits for every chunk takes a millisecond for 100,000. It finds what the HNSW graph misses, above all
for a query unlike the library, far sooner than a wider search of the graph would.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_BLOCK = 8192
_SAMPLE_STEP = 16
_QUERY_CENTRING = 0.6  # a query is a short text, and lies farther from the mean than a chunk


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

    def shortlist(self, vector: NDArray[np.float32], count: int) -> NDArray[np.int64]:
        """About `count` rows, those with the fewest signs unlike the vector's."""
        distances = np.zeros(self.words.shape[1], np.uint16)
        if count >= len(distances):
            return np.arange(len(distances))
        for words, wanted in zip(self.words, _packed(vector[None] > _QUERY_CENTRING * self.centre)[0], strict=True):
            distances += np.bitwise_count(words ^ wanted)
        bound = np.partition(distances[::_SAMPLE_STEP], count // _SAMPLE_STEP)[count // _SAMPLE_STEP]
        return np.flatnonzero(distances <= bound)


def _packed(bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
    return np.packbits(np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64))), axis=1).view(np.uint64)
