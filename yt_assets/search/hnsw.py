"""The VSS (HNSW) index: an immutable DuckDB file over the first rows of the vector file, with their signs."""

import shutil
import threading
import uuid
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import duckdb
import duckdb_extension_vss
import numpy as np
from numpy.typing import NDArray

from yt_assets.files import locked
from yt_assets.library.database import NO_DOWNLOADS, quoted
from yt_assets.records import Progress, no_progress
from yt_assets.search.binary_index import BinaryIndex
from yt_assets.search.manifest import Manifest

# The vectors have length 1, so the inner product ranks as the cosine does.
_OPTIONS = "metric = 'ip', M = 24, ef_construction = 128"
_BREADTH = 128  # how many candidates a search of the graph keeps
# Any other optimizer only works over the query's 384 constants again, which takes longer than the search.
_OPTIMIZERS = "'extension', 'expression_rewriter', 'top_n', 'unused_columns'"
_QUICK_TO_LOAD_ROWS = 50_000
_ROWS_PER_INSERT = 20_000
# Newer rows are scanned exactly, which takes about a millisecond for this many.
MAX_UNINDEXED_ROWS = 4_000
_MIN_ROWS_TO_ADD = 250


def current_file(manifest: Manifest) -> Path | None:
    return max(manifest.folder.glob("hnsw-*.duckdb"), key=rows_in, default=None)


def rows_in(file: Path | None) -> int:
    return int(file.name.split("-")[1]) if file else 0


def unindexed_rows(manifest: Manifest) -> int:
    return max(manifest.rows - rows_in(current_file(manifest)), 0)


def is_behind(manifest: Manifest) -> bool:
    """Extending the index copies it, so that waits until there is enough to add."""
    enough = min(max(manifest.rows // 5, _MIN_ROWS_TO_ADD), MAX_UNINDEXED_ROWS) if current_file(manifest) else 0
    return unindexed_rows(manifest) > enough


def extend(manifest: Manifest, progress: Progress = no_progress) -> None:
    """Publish a copy of the current file with the newer rows inserted. Readers keep the old one meanwhile."""
    with locked(manifest.folder / "hnsw.lock"):
        if not unindexed_rows(manifest):
            return
        previous = current_file(manifest)
        try:
            _publish(manifest, previous, progress)
        except duckdb.Error:
            if previous is None:
                raise
            _publish(manifest, None, progress)  # the previous file was damaged


def _publish(manifest: Manifest, previous: Path | None, progress: Progress) -> None:
    import pyarrow as pa

    for leftover in manifest.folder.glob("draft-*"):
        leftover.unlink()
    draft = manifest.folder / f"draft-{uuid.uuid4().hex[:8]}.duckdb"
    if previous:
        shutil.copyfile(previous, draft)
    vectors, live = manifest.vectors(), np.flatnonzero(manifest.owners() >= 0)
    rows = live[live >= rows_in(previous)]
    with _connect(draft, read_only=False) as db:
        db.execute("SET hnsw_enable_experimental_persistence = true")  # safe here: a killed draft is thrown away
        db.execute("SET force_compression = 'uncompressed'")  # a search reads the vector of every row that it finds
        db.execute(f"CREATE TABLE IF NOT EXISTS vectors (row INTEGER, vector FLOAT[{manifest.dimensions}])")
        for start in range(0, len(rows), _ROWS_PER_INSERT):
            progress("building the vector index", start, len(rows))
            batch = rows[start : start + _ROWS_PER_INSERT]
            column = pa.FixedSizeListArray.from_arrays(vectors[batch].astype(np.float32).ravel(), manifest.dimensions)
            db.from_arrow(pa.table({"row": batch, "vector": column})).insert_into("vectors")
        db.execute(f"CREATE INDEX IF NOT EXISTS nearest ON vectors USING HNSW (vector) WITH ({_OPTIONS})")
        signs = BinaryIndex.of(vectors)
        blobs = [signs.centre.tobytes(), signs.words.tobytes()]
        db.execute("CREATE OR REPLACE TABLE signs AS SELECT ?::BLOB AS centre, ?::BLOB AS words", blobs)
        db.execute("CHECKPOINT")
    published = draft.rename(manifest.folder / f"hnsw-{manifest.rows}-{uuid.uuid4().hex[:8]}.duckdb")
    for old in set(manifest.folder.glob("hnsw-*.duckdb")) - {published}:
        with suppress(OSError):  # Windows keeps what a reader has open, until next time
            old.unlink()


def _connect(file: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(config=NO_DOWNLOADS | ({"threads": 1} if read_only else {}))
    package = Path(duckdb_extension_vss.__file__).parent
    db.execute(f"LOAD {quoted(package / 'extensions' / f'v{duckdb.__version__}' / 'vss.duckdb_extension')}")
    db.execute(f"SET enable_progress_bar = false; ATTACH {quoted(file)} AS hnsw (READ_ONLY {read_only}); USE hnsw")
    return db


class Reader:
    def __init__(self, file: Path) -> None:
        self._db = _connect(file, read_only=True)
        self._one_at_a_time = threading.Lock()
        self.is_worth_asking = rows_in(file) <= _QUICK_TO_LOAD_ROWS
        self.signs = BinaryIndex.from_bytes(*self._db.execute("FROM signs").fetchall()[0])
        others = f"SELECT string_agg(name, ',') FROM duckdb_optimizers() WHERE name NOT IN ({_OPTIMIZERS})"
        self._db.execute("SET disabled_optimizers = ?", self._db.execute(others).fetchall()[0])
        self._db.execute(f"SET hnsw_ef_search = {_BREADTH}")

    def load(self) -> None:
        """A large graph takes a second and a gigabyte to load, which pays only in a process that stays."""
        self.nearest(self.signs.centre, 1)
        self.is_worth_asking = True

    def nearest(self, vector: NDArray[np.float32], limit: int) -> NDArray[np.int64]:
        with self._one_at_a_time:
            rows = self._db.execute(_nearest_sql(vector, limit)).fetchall()
        return np.array([row for (row,) in rows], np.int64)

    def plan(self, vector: NDArray[np.float32], limit: int) -> str:
        with self._one_at_a_time:
            return str(self._db.execute(f"EXPLAIN {_nearest_sql(vector, limit)}").fetchall()[0][1])


def _nearest_sql(vector: NDArray[np.float32], limit: int) -> str:
    # One string parses far faster than hundreds of bound numbers.
    target = f"'{vector.astype(np.float64).round(6).tolist()}'::FLOAT[{len(vector)}]"
    return f"SELECT row FROM vectors ORDER BY array_negative_inner_product(vector, {target}) LIMIT {limit}"


@lru_cache(maxsize=1)
def reader(file: Path) -> Reader:
    return Reader(file)
