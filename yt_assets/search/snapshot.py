"""A consistent, read-only view of the indexes, kept warm between searches."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import duckdb
import numpy as np
from numpy.typing import NDArray

from yt_assets.errors import YtError
from yt_assets.files import BusyError
from yt_assets.library.database import FILE_NAME
from yt_assets.records import Chunk
from yt_assets.search import hnsw, indexing, keywords
from yt_assets.search.embedder import Vectors, unit
from yt_assets.search.manifest import IndexedVideo, Manifest, manifest_file, read_manifest

Rows = NDArray[np.int64]
Result = TypeVar("Result")
_SAMPLE_SIZE = 1024
_SCAN_BLOCK = 8192
_MAX_INDEXED_LIMIT = 1024
_ROWS_PER_SHORTLISTED = 200
stays = threading.Event()  # set in a server, which will search again
_second_core = ThreadPoolExecutor(1, "hnsw")


class Snapshot:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.keywords = keywords.Reader(manifest.keyword_folder)
        self.vectors = manifest.vectors()
        self.owners = manifest.owners()
        self.live_rows: Rows = np.flatnonzero(self.owners >= 0)
        self._newer: tuple[int, Rows, Vectors] | None = None

    @cached_property
    def by_id(self) -> dict[str, IndexedVideo]:
        return {placed.video.video_id: placed for placed in self.manifest.videos}

    @cached_property
    def sample(self) -> Vectors:
        """Ordinary chunks, which show how unusual a similarity is."""
        return self.vectors_at(self.live_rows[:: len(self.live_rows) // _SAMPLE_SIZE + 1])

    @cached_property
    def centre(self) -> Vectors:
        centre: Vectors = self.sample.mean(axis=0)
        return centre

    def vectors_at(self, rows: Rows | slice) -> Vectors:
        return self.vectors[rows].astype(np.float32)

    def vectors_of(self, placed: IndexedVideo) -> Vectors:
        return self.vectors_at(slice(placed.first_row, placed.first_row + placed.row_count))

    def speech_of(self, placed: IndexedVideo) -> list[Chunk]:
        stored = map(self.keywords.chunk, range(placed.first_row, placed.first_row + placed.row_count))
        return [each.chunk for each in stored if each and each.chunk.kind == "speech"]

    def topics(self, videos: list[IndexedVideo]) -> Vectors:
        """What each video is about, less what all videos share. A few chunks tell that as well as all."""
        spread = (self.vectors[first : first + count : count // 24 + 1] for _, first, count in videos)
        means = np.array([vectors.mean(axis=0, dtype=np.float32) for vectors in spread])
        return unit(means - 0.9 * self.centre)

    def scan(self, vector: Vectors, rows: Rows, limit: int) -> Rows:
        """The exact nearest of `rows`."""
        blocks = [self.vectors_at(rows[at : at + _SCAN_BLOCK]) @ vector for at in range(0, len(rows), _SCAN_BLOCK)]
        return best_rows(rows, np.concatenate(blocks), limit) if blocks else rows

    def nearest(self, vector: Vectors, limit: int) -> Rows:
        """The best of what the HNSW index and the signs propose, and of all the rows that are newer than they."""
        file = hnsw.current_file(self.manifest)
        if file is None or limit > _MAX_INDEXED_LIMIT:
            return self.scan(vector, self.live_rows, limit)
        try:
            reader = hnsw.reader(file)
            count, by_graph = 8 * limit + hnsw.rows_in(file) // _ROWS_PER_SHORTLISTED, None
            if reader.is_worth_asking:
                # VSS reads each result's vector back from the table, so it is asked only for the very best.
                by_graph = _second_core.submit(reader.nearest, vector, max(limit // 4, 10))
            elif stays.is_set():
                _second_core.submit(reader.load)
            live = self.only_live(shortlist := reader.signs.shortlist(vector, count if by_graph else 4 * count))
            found = [self.scan(vector, live, limit), self._nearest_newer(vector, hnsw.rows_in(file), limit)]
            found += [self.only_live(by_graph.result())] if by_graph else []
        except duckdb.Error:
            with suppress(OSError):
                file.unlink()  # damaged; the `search_index` asset builds another
            return self.scan(vector, self.live_rows, limit)
        is_crowded_by_deleted = len(live) * 2 < len(shortlist)
        return self.scan(vector, self.live_rows if is_crowded_by_deleted else np.unique(np.concatenate(found)), limit)

    def _nearest_newer(self, vector: Vectors, first_row: int, limit: int) -> Rows:
        newer = self._newer
        if newer is None or newer[0] != first_row:
            rows = self.live_rows[self.live_rows >= first_row]
            newer = self._newer = first_row, rows, self.vectors_at(rows)
        return best_rows(newer[1], newer[2] @ vector, limit)

    def only_live(self, rows: Rows) -> Rows:
        known = rows[rows < self.manifest.rows]
        live: Rows = known[self.owners[known] >= 0]
        return live


def best_rows(rows: Rows, similarity: Vectors, limit: int) -> Rows:
    return rows[np.argpartition(-similarity, limit)[:limit]] if len(rows) > limit else rows


@dataclass
class _Warm:
    snapshot: Snapshot | None = None
    manifest_stamp: object = None
    library_stamp: object = None


_warm: dict[Path, _Warm] = {}


def with_snapshot(home: Path, read: Callable[[Snapshot], Result]) -> Result:
    """Run `read` on the newest indexes, and again on rebuilt ones if they prove to be damaged."""
    for rebuild in (False, True):
        try:
            return read(_current(home))
        except BaseException as error:
            if not indexing.is_damage(error):
                raise
            _warm.pop(home, None)
            indexing.update(home, rebuild=rebuild)  # the first time, a writer may just have replaced the files
    return read(_current(home))


def _current(home: Path) -> Snapshot:
    warm = _warm.setdefault(home, _Warm())
    library_stamp = _stamp(home / FILE_NAME), _stamp(home / f"{FILE_NAME}.wal")
    if library_stamp != warm.library_stamp:
        # Whoever holds the library will update the indexes, so a search does not wait for them.
        with suppress(BusyError, YtError, OSError):
            stamp = _stamp(manifest_file(home))
            manifest = indexing.update(home, wait=False)
            warm.library_stamp = library_stamp
            if stamp != warm.manifest_stamp or warm.snapshot is None:
                warm.snapshot, warm.manifest_stamp = Snapshot(manifest), stamp
    stamp = _stamp(manifest_file(home))
    if stamp != warm.manifest_stamp or warm.snapshot is None:
        warm.snapshot, warm.manifest_stamp = Snapshot(read_manifest(home) or indexing.update(home)), stamp
    return warm.snapshot


def _stamp(file: Path) -> tuple[int, int, int] | None:
    try:
        stat = file.stat()
    except FileNotFoundError:
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size
