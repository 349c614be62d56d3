"""The approximate nearest-neighbour index: one DuckDB file, never changed, that proposes rows for exact scoring.

Its VSS (HNSW) graph has a node for each cluster of similar chunks, so it stays quick to build and to load however large
the library is. The nearest clusters give the chunks on the query's subject. Binary quantization adds the single chunks
that lie in other clusters.
"""

import threading
import uuid
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import duckdb
import duckdb_extension_vss
import numpy as np

from yt_assets.files import sha256_of
from yt_assets.library.database import NO_DOWNLOADS, quoted, room_for_log
from yt_assets.search.binary_index import BinaryIndex
from yt_assets.search.clustering import clusters_of
from yt_assets.search.embedder import Vectors
from yt_assets.search.manifest import Manifest, Rows

MAX_CLUSTERS = 2048
# Newer rows are scanned exactly, which takes about a millisecond for this many.
MAX_UNINDEXED_ROWS = 4_000
_MIN_ROWS_TO_ADD = 250
_ROWS_PER_SHORTLISTED = 200
# The inner product with a cluster's mean is its chunks' mean cosine.
_OPTIONS = "metric = 'ip', M = 16, ef_construction = 64"
_BREADTH = 128  # how many candidates a search of the graph keeps
# Any other optimizer only works over the query's 384 constants again, which takes longer than the search.
_OPTIMIZERS = "'extension', 'expression_rewriter', 'top_n', 'unused_columns'"


def unindexed_rows(manifest: Manifest[Any]) -> int:
    return manifest.rows - manifest.ann_rows


def is_behind(manifest: Manifest[Any]) -> bool:
    """The index is built whole, so that waits until there is enough to add."""
    enough = min(max(manifest.rows // 5, _MIN_ROWS_TO_ADD), MAX_UNINDEXED_ROWS) if manifest.ann_name else 0
    return manifest.live_rows > 0 and unindexed_rows(manifest) > enough


def is_far_behind(manifest: Manifest[Any]) -> bool:
    """Whether the newer rows are too many to keep in memory and scan."""
    return unindexed_rows(manifest) > 4 * MAX_UNINDEXED_ROWS


def build(manifest: Manifest[Any]) -> None:
    """Write a new file, and name it in the manifest, which the caller saves."""
    import pyarrow as pa

    vectors, live = manifest.vectors(), np.flatnonzero(manifest.owners() >= 0)
    bits, file = BinaryIndex.of(vectors), manifest.folder / f"hnsw-{uuid.uuid4().hex[:8]}.duckdb"
    members, means = clusters_of(vectors, live, bits.centre, MAX_CLUSTERS)
    table = {
        "members": [rows.astype("<i4").tobytes() for rows in members],
        "vector": pa.FixedSizeListArray.from_arrays(means.ravel(), manifest.dimensions),
    }
    with room_for_log(file), _connect(file, read_only=False) as db:
        db.execute("SET hnsw_enable_experimental_persistence = true")  # safe here: an unfinished file is never used
        db.execute("SET force_compression = 'uncompressed'")  # a search reads the vector of every row that it finds
        db.execute(f"CREATE TABLE clusters (members BLOB, vector FLOAT[{manifest.dimensions}])")
        db.from_arrow(pa.table(table)).insert_into("clusters")
        db.execute(f"CREATE INDEX nearest ON clusters USING HNSW (vector) WITH ({_OPTIONS})")
        blobs = [bits.centre.tobytes(), bits.words.tobytes()]
        db.execute("CREATE TABLE bits AS SELECT ?::BLOB AS centre, ?::BLOB AS words", blobs)
        db.execute("CHECKPOINT")
    manifest.ann_name, manifest.ann_digest, manifest.ann_rows = file.name, sha256_of(file), manifest.rows


def is_damaged(manifest: Manifest[Any]) -> bool:
    file = manifest.folder / manifest.ann_name
    return bool(manifest.ann_name) and not (file.exists() and sha256_of(file) == manifest.ann_digest)


def _connect(file: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(config=NO_DOWNLOADS | ({"threads": 1} if read_only else {}))
    package = Path(duckdb_extension_vss.__file__).parent
    db.execute(f"LOAD {quoted(package / 'extensions' / f'v{duckdb.__version__}' / 'vss.duckdb_extension')}")
    db.execute(f"SET enable_progress_bar = false; ATTACH {quoted(file)} AS ann (READ_ONLY {read_only}); USE ann")
    return db


class Reader:
    """Opens the file when it is first asked."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._one_at_a_time = threading.Lock()

    @cached_property
    def _db(self) -> duckdb.DuckDBPyConnection:
        db = _connect(self._file, read_only=True)
        others = f"SELECT string_agg(name, ',') FROM duckdb_optimizers() WHERE name NOT IN ({_OPTIMIZERS})"
        db.execute("SET disabled_optimizers = ?", db.execute(others).fetchall()[0])
        db.execute(f"SET hnsw_ef_search = {_BREADTH}")
        return db

    @cached_property
    def _bits(self) -> BinaryIndex:
        return BinaryIndex.from_bytes(*self._fetch("FROM bits")[0])

    def by_graph(self, vector: Vectors, limit: int) -> Rows:
        # Each cluster may bring hundreds of rows to score, so only the very best are asked for.
        clusters = self._fetch(_nearest_sql(vector, max(limit // 8, 5)))
        return np.frombuffer(b"".join(members for (members,) in clusters), "<i4").astype(np.int64)

    def by_bits(self, vector: Vectors, limit: int) -> Rows:
        return self._bits.shortlist(vector, 8 * limit + len(self._bits) // _ROWS_PER_SHORTLISTED)

    def plan(self, vector: Vectors, limit: int) -> str:
        return str(self._fetch(f"EXPLAIN {_nearest_sql(vector, limit)}")[0][1])

    def _fetch(self, sql: str) -> list[Any]:
        with self._one_at_a_time:
            try:
                return self._db.execute(sql).fetchall()
            except duckdb.OutOfMemoryException as error:
                raise MemoryError from error


def _nearest_sql(vector: Vectors, limit: int) -> str:
    # One string parses far faster than hundreds of bound numbers.
    target = f"'{vector.astype(np.float64).round(6).tolist()}'::FLOAT[{len(vector)}]"
    order = f"array_negative_inner_product(vector, {target})"
    return f"SELECT members FROM clusters ORDER BY {order} LIMIT {limit}"


_open: WeakValueDictionary[Path, Reader] = WeakValueDictionary()


def reader(manifest: Manifest[Any]) -> Reader | None:
    """The same for as long as someone holds it, since most changes to an index leave this file as it is."""
    file = manifest.folder / manifest.ann_name
    return _open.setdefault(file, Reader(file)) if manifest.ann_name else None
