"""Reads an index, of videos or of notes, as it was at one moment, and keeps it open between searches."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from yt_assets.search import ann, keywords
from yt_assets.search.embedder import Vectors
from yt_assets.search.index import Index, may_be_damage
from yt_assets.search.manifest import Manifest, Rows

SAMPLE_SIZE = 1024
_SCAN_BLOCK = 8192
_MAX_APPROXIMATE_LIMIT = 1024


class IndexReader[Info]:
    def __init__(self, manifest: Manifest[Info]) -> None:
        self.manifest, self.entries = manifest, manifest.entries
        self.keywords = keywords.Reader(manifest.keyword_folder)
        self.vectors = manifest.vectors()
        self.ann = ann.reader(manifest)
        self.owners = manifest.owners()
        self.live_rows: Rows = np.flatnonzero(self.owners >= 0)
        self.embedded_rows = self.live_rows

    @cached_property
    def sample_rows(self) -> Rows:
        return self.live_rows[:: len(self.live_rows) // SAMPLE_SIZE + 1]

    @cached_property
    def sample(self) -> Vectors:
        """Ordinary chunks, which show how unusual a similarity is."""
        return self.vectors_at(self.sample_rows)

    @cached_property
    def centre(self) -> Vectors:
        centre: Vectors = self.sample.mean(axis=0)
        return centre

    def vectors_at(self, rows: Rows) -> Vectors:
        """What ranking compares with the query. A subclass may transform the stored vectors."""
        return self.stored_at(rows)

    def stored_at(self, rows: Rows) -> Vectors:
        return self.vectors[rows].astype(np.float32)

    def scan(self, vector: Vectors, rows: Rows, limit: int) -> Rows:
        """The exact nearest of `rows`."""
        blocks = [self.stored_at(rows[at : at + _SCAN_BLOCK]) @ vector for at in range(0, len(rows), _SCAN_BLOCK)]
        return best_rows(rows, np.concatenate(blocks), limit) if blocks else rows

    def nearest(self, vector: Vectors, limit: int) -> Rows:
        """The best of what the approximate index proposes, and of all the rows that are newer than it."""
        found = [self._nearest_unindexed(vector, limit)]
        if self.ann:
            found.append(self.only_live(shortlist := self.ann.by_bits(vector, limit)))
            if limit > _MAX_APPROXIMATE_LIMIT or len(found[-1]) * 2 < len(shortlist):  # or mostly deleted
                return self.scan(vector, self.embedded_rows, limit)
            found.append(self.only_live(self.ann.by_graph(vector, limit)))
        return self.scan(vector, distinct(found), limit)

    def _nearest_unindexed(self, vector: Vectors, limit: int) -> Rows:
        rows, vectors = self._unindexed
        return self.scan(vector, rows, limit) if vectors is None else best_rows(rows, vectors @ vector, limit)

    @cached_property
    def _unindexed(self) -> tuple[Rows, Vectors | None]:
        """Converting vectors takes longer than comparing them, so they are kept, unless there are very many."""
        rows = self.embedded_rows[self.embedded_rows >= self.manifest.ann_rows]
        return rows, None if ann.is_far_behind(self.manifest) else self.stored_at(rows)

    def only_live(self, rows: Rows) -> Rows:
        known = rows[rows < self.manifest.rows]
        live: Rows = known[self.owners[known] >= 0]
        return live


def distinct(found: list[Rows]) -> Rows:
    return np.unique(np.concatenate(found)) if found else np.empty(0, np.int64)


def best_rows(rows: Rows, similarity: Vectors, limit: int) -> Rows:
    return rows[np.argpartition(-similarity, limit)[:limit]] if len(rows) > limit else rows


class ReaderCache[Opened: IndexReader[Any]]:
    """Opens an index again only when its manifest has changed."""

    def __init__(self, index: Index[Any], open_reader: Callable[[Manifest[Any]], Opened]) -> None:
        self._index, self._open_reader = index, open_reader
        self._opened: tuple[object, Opened] | None = None

    def read[Result](self, use: Callable[[Opened], Result]) -> Result:
        """Run `use` on the newest index, and again if it failed on files that were damaged or have been replaced."""
        self._index.refresh()
        for _ in range(2):
            stamp = self._stamp()
            try:
                return use(self.current())
            except BaseException as error:
                if not may_be_damage(error):
                    raise
                self._index.repair()
                if self._stamp() == stamp:
                    raise
        return use(self.current())

    def current(self, *, reopen: bool = False) -> Opened:
        stamp, opened = self._stamp(), self._opened
        if reopen or stamp is None or opened is None or opened[0] != stamp:
            opened = self._opened = stamp, self._open_reader(self._index.manifest() or self._index.update())
        return opened[1]

    def _stamp(self) -> object:
        return stamp_of(self._index.manifest_file)


def stamp_of(file: Path) -> tuple[int, int, int] | None:
    try:
        stat = file.stat()
    except FileNotFoundError:
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size
