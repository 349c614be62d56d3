"""The vectors of passages, kept by their text's digest so that an edit or a rename costs only what it changed."""

import hashlib
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from yt_assets import file_sharing
from yt_assets.search.embedder import DEFAULT_LOCAL_MODEL, Vectors, chosen_model
from yt_assets.search.manifest import VECTOR_TYPE
from yt_assets.settings import Settings


def model_for(settings: Settings) -> str:
    """Always a local one: agreeing to send public transcripts to a service is not agreeing to send one's notes."""
    return chosen_model(settings) if settings.embedding_backend == "local" else DEFAULT_LOCAL_MODEL


def digest_of(passage: str) -> int:
    return int.from_bytes(hashlib.sha256(passage.encode()).digest()[:8], signed=True)


def cache_folder(home: Path) -> Path:
    return home / "cache" / "memory"


def load(home: Path, model: str, digests: Iterable[int]) -> dict[int, Vectors]:
    sql = "SELECT digest, vector FROM vectors WHERE model = ? AND digest IN (SELECT value FROM json_each(?))"
    rows = _execute(home, sql, [(model, str(list(digests)))])
    return {digest: np.frombuffer(vector, VECTOR_TYPE) for digest, vector in rows}


def save(home: Path, model: str, vectors: dict[int, Vectors]) -> None:
    rows = [(digest, model, vector.astype(VECTOR_TYPE).tobytes()) for digest, vector in vectors.items()]
    _execute(home, "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)


def erase(home: Path, digests: Iterable[int]) -> None:
    _execute(home, "DELETE FROM vectors WHERE digest = ?", [(digest,) for digest in digests])


def erase_all(home: Path) -> None:
    _execute(home, "DELETE FROM vectors", [()])


def _execute(home: Path, sql: str, parameter_sets: Sequence[tuple[object, ...]]) -> list[Any]:
    """A file that SQLite reports as damaged is dropped, and so holds nothing."""
    file = cache_folder(home) / "vectors.sqlite"
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(file, timeout=30)) as db, db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute(
                "CREATE TABLE IF NOT EXISTS vectors (digest INT, model TEXT, vector BLOB, UNIQUE (digest, model))"
            )
            return [row for parameters in parameter_sets for row in db.execute(sql, parameters)]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise OSError(f"{file}: {error}") from None
    file_sharing.remove(file)
    return []
