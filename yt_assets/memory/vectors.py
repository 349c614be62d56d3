"""The vectors of passages, kept by their text's digest so that an edit or a rename costs only what it changed."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from yt_assets.search.embedder import DEFAULT_LOCAL_MODEL, Vectors, chosen_model, unit
from yt_assets.search.manifest import VECTOR_TYPE
from yt_assets.settings import Settings


class Space:
    """One project's notes share names, subject and style. This shrinks those directions, so that the rest stand out."""

    def __init__(self, vectors: list[Vectors]) -> None:
        self.fitted_to = len(vectors)
        sample = np.array(vectors[:: len(vectors) // 4096 + 1], np.float32)
        self._centre = sample.mean(axis=0)
        spread, axes = np.linalg.eigh((sample - self._centre).T @ (sample - self._centre) / len(sample))
        # A few passages say little about what is shared, and are left nearly as they are.
        floor = 4 * spread.mean() * max(1, 100 / len(sample)) + 1e-5
        self._axes = (axes / np.sqrt(spread + floor)).astype(np.float32)

    def of(self, vectors: Vectors) -> Vectors:
        return unit((vectors - self._centre) @ self._axes)


def model_for(settings: Settings) -> str:
    """Always a local one: agreeing to send public transcripts to a service is not agreeing to send one's notes."""
    return chosen_model(settings) if settings.embedding_backend == "local" else DEFAULT_LOCAL_MODEL


def digest_of(passage: str) -> int:
    return int.from_bytes(hashlib.sha256(passage.encode()).digest()[:8], signed=True)


def cache_folder(home: Path) -> Path:
    return home / "cache" / "memory"


def load(home: Path, model: str, digests: Iterable[int]) -> dict[int, Vectors]:
    with _opened(home) as db:
        rows = db.execute(
            "SELECT digest, vector FROM vectors WHERE model = ? AND digest IN (SELECT value FROM json_each(?))",
            (model, str(list(digests))),
        )
        return {digest: np.frombuffer(vector, VECTOR_TYPE) for digest, vector in rows}


def save(home: Path, model: str, vectors: dict[int, Vectors]) -> None:
    with _opened(home) as db:
        rows = ((digest, model, vector.astype(VECTOR_TYPE).tobytes()) for digest, vector in vectors.items())
        db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)


def erase(home: Path, digests: Iterable[int]) -> None:
    with _opened(home) as db:
        db.executemany("DELETE FROM vectors WHERE digest = ?", ((digest,) for digest in digests))


@contextmanager
def _opened(home: Path) -> Iterator[sqlite3.Connection]:
    file = cache_folder(home) / "vectors.sqlite"
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(file, timeout=30)) as db, db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute(
                "CREATE TABLE IF NOT EXISTS vectors (digest INT, model TEXT, vector BLOB, UNIQUE (digest, model))"
            )
            yield db
    except sqlite3.OperationalError as error:
        raise OSError(f"{file}: {error}") from None
    except sqlite3.DatabaseError as error:
        file.unlink(missing_ok=True)
        raise ValueError(f"{file} was damaged.") from error
