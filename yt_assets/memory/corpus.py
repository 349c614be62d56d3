"""A project's pages as search sees them, and the thread that embeds new passages."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from yt_assets.errors import YtError
from yt_assets.files import locked
from yt_assets.memory import vectors
from yt_assets.memory.indexing import NoteIndex, NoteInfo, has_vector
from yt_assets.memory.projects import Project
from yt_assets.search import ann, keywords
from yt_assets.search.embedder import Vectors, load_embedder
from yt_assets.search.manifest import Manifest, Rows
from yt_assets.search.reader import SAMPLE_SIZE, IndexReader, ReaderCache, best_rows
from yt_assets.search.whitening import Whitening
from yt_assets.settings import Settings

_TYPICAL, _BATCH = 20, 64
_RETRY_AFTER_S = 600  # an absent model is slow to say so


class Corpus(IndexReader[NoteInfo]):
    """Passages, by row, with whitened vectors. Pages are known by their place in `pages`."""

    def __init__(self, manifest: Manifest[NoteInfo]) -> None:
        super().__init__(manifest)
        self.wholes = keywords.Reader(manifest.folder / "wholes")
        self._row_counts = self.entries.places["row_count"]
        self.page_count = int(np.count_nonzero(self._row_counts))  # those that can be read
        self._has_vector = has_vector(manifest)
        self.embedded_rows = self.live_rows[self._has_vector[self.live_rows]]
        self.unembedded_rows = self.live_rows[~self._has_vector[self.live_rows]]

    @cached_property
    def pages(self) -> list[NoteInfo]:
        return [entry.info for entry in self.entries]

    @property
    def errors(self) -> list[str]:
        return [self.entries[index].info.error for index in np.flatnonzero(self._row_counts == 0).tolist()]

    @cached_property
    def _typical(self) -> Rows:
        """What is usual must not be set by one long page, or by a passage that is repeated."""
        spread = {
            page.digests[index]: first_row + index
            for page, first_row, count in self.entries
            for index in range(0, count, count // _TYPICAL + 1)
        }
        rows = np.array(list(spread.values()), np.int64)
        return rows[self._has_vector[rows]] if self._has_vector[rows].any() else self.embedded_rows

    @cached_property
    def whitening(self) -> Whitening:
        return Whitening(self.stored_at(self._typical[:: len(self._typical) // 4096 + 1]))

    @cached_property
    def sample(self) -> Vectors:
        return self.whitening.apply(self.stored_at(self._typical[:: len(self._typical) // SAMPLE_SIZE + 1]))

    def vectors_at(self, rows: Rows) -> Vectors:
        """A passage that has no vector yet counts as an ordinary one."""
        return np.where(self._has_vector[rows, None], self.whitening.apply(self.stored_at(rows)), self.centre)

    def nearest(self, vector: Vectors, limit: int) -> Rows:
        rows = super().nearest(self.whitening.as_query(vector), 2 * limit)
        return best_rows(rows, self.vectors_at(rows) @ vector, limit)

    @cached_property
    def by_alias(self) -> dict[str, int]:
        return {alias: index for index, page in enumerate(self.pages) for alias in page.aliases}

    @cached_property
    def linked(self) -> dict[int, set[int]]:
        """In either direction."""
        linked: dict[int, set[int]] = defaultdict(set)
        for index, page in enumerate(self.pages):
            for other in (self.by_alias[link] for link in page.links if link in self.by_alias):
                linked[index].add(other)
                linked[other].add(index)
        return linked

    @cached_property
    def citing(self) -> dict[str, set[int]]:
        citing: dict[str, set[int]] = defaultdict(set)
        for index, page in enumerate(self.pages):
            for video_id in page.videos:
                citing[video_id].add(index)
        return citing


class NoteSearch:
    """Embeds new passages on a thread, so that a query need not wait for them all."""

    def __init__(self, project: Project, model: str) -> None:
        self._home, self._model = project.home, model
        self._index = NoteIndex(project, model)
        self._corpora = ReaderCache(self._index, Corpus)
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._began = self._retry_at = 0.0
        self._filled = 0  # since the corpus was opened
        self.error = ""  # why embedding failed

    def read[Result](self, settings: Settings, wait_s: float | None, use: Callable[[Corpus], Result]) -> Result:
        """Run `use` on the pages as they are now."""
        with self._lock:
            return self._corpora.read(lambda corpus: use(self._with_vectors(settings, corpus, wait_s)))

    def _with_vectors(self, settings: Settings, corpus: Corpus, wait_s: float | None) -> Corpus:
        missing = len(corpus.unembedded_rows)
        is_resting = time.monotonic() < self._retry_at
        if not (missing or ann.is_far_behind(corpus.manifest)):
            return corpus
        if not is_resting and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._embed, args=(settings, corpus), daemon=True)
            self._began = time.monotonic()
            self._thread.start()
        if self._thread:
            self._thread.join(None if wait_s is None else max(self._began + wait_s - time.monotonic(), 0))
        if missing and self._filled * 5 >= missing:  # opening it again for each few would slow every query
            self._filled = 0
            return self._corpora.current(reopen=True)
        return corpus

    def _embed(self, settings: Settings, corpus: Corpus) -> None:
        rows = corpus.unembedded_rows.tolist()
        try:
            for start in range(0, len(rows), _BATCH):
                entries = {row: corpus.entries[corpus.owners[row]] for row in rows[start : start + _BATCH]}
                digests = {row: entry.info.digests[row - entry.first_row] for row, entry in entries.items()}
                known = vectors.load(self._home, self._model, digests.values())
                passages = {d: corpus.keywords.chunk(row) for row, d in digests.items() if d not in known}
                texts = {digest: passage.text for digest, passage in passages.items() if passage}
                embedded = list(load_embedder(settings, self._model).documents(list(texts.values()))) if texts else []
                made = dict(zip(texts, embedded, strict=True))
                known |= made
                by_row = {row: known[digest] for row, digest in digests.items() if digest in known}
                with locked(self._index.lock):
                    if not self._index.fill(corpus.manifest.folder, by_row):
                        return
                    vectors.save(self._home, self._model, made)
                self._filled += len(digests)
            if ann.is_far_behind(corpus.manifest):
                self._index.build_ann()
            self.error = ""
        except (YtError, OSError, ValueError, RuntimeError) as error:  # RuntimeError: the program is ending
            self.error = str(error)
            if isinstance(error, YtError):
                self._retry_at = time.monotonic() + _RETRY_AFTER_S


note_search_for = cache(NoteSearch)
