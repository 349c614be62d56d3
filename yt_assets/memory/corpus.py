"""A project's pages as search sees them, kept warm between queries."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property
from typing import TypeVar

import numpy as np

from yt_assets.errors import YtError
from yt_assets.files import locked
from yt_assets.memory import indexing, vectors
from yt_assets.memory.indexing import Catalogue
from yt_assets.memory.listing import Stamps
from yt_assets.memory.projects import Project
from yt_assets.search import keywords
from yt_assets.search.embedder import Vectors, load_embedder, unit
from yt_assets.search.snapshot import Rows, best_rows
from yt_assets.settings import Settings

Result = TypeVar("Result")
_SAMPLE_SIZE, _TYPICAL, _BATCH = 1024, 20, 64
# Above this many passages, only those of the pages that are nearest as a whole are compared with the query.
_MAX_SCAN, _SHORTLIST = 20_000, 300


class Corpus:
    """Passages, by row. Pages are known by their place in `entries`."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.keywords = keywords.Reader(catalogue.folder / "passages")
        self.wholes = keywords.Reader(catalogue.folder / "wholes")
        self.entries = [entry for entry in catalogue.entries if entry.digests]
        self.unreadable = [entry for entry in catalogue.entries if entry.trouble]
        self.digests = [digest for entry in self.entries for digest in entry.digests]
        sizes = np.array([len(entry.digests) for entry in self.entries], np.int64)
        self.first_rows = np.array([entry.first_row for entry in self.entries], np.int64)
        self._starts = np.cumsum(sizes) - sizes
        self.live_rows: Rows = np.repeat(self.first_rows - self._starts, sizes) + np.arange(len(self.digests))
        self.owners = np.full(catalogue.rows, -1)
        self.owners[self.live_rows] = np.repeat(np.arange(len(sizes)), sizes)
        self.sample = self.centre = self._topics = self._vectors = np.empty((0, 0), np.float32)
        self.space: vectors.Space | None = None  # without one, there are no vectors

    def typical(self, known: dict[int, Vectors]) -> list[Vectors]:
        """What is usual must not be set by one long page, or by a passage that is repeated."""
        spread = (digest for entry in self.entries for digest in entry.digests[:: len(entry.digests) // _TYPICAL + 1])
        return [known[digest] for digest in dict.fromkeys(spread) if digest in known]

    def set_vectors(self, space: vectors.Space, placed: dict[int, Vectors]) -> None:
        """A passage that has no vector yet counts as an ordinary one."""
        present = self.typical(placed)
        self.space, self.sample = space, np.array(present[:: len(present) // _SAMPLE_SIZE + 1])
        self.centre = self.sample.mean(axis=0)
        self._vectors = np.array([placed.get(digest, self.centre) for digest in self.digests])
        if len(self.live_rows) > _MAX_SCAN:
            self._topics = unit(np.add.reduceat(self._vectors, self._starts))

    @cached_property
    def called(self) -> dict[str, int]:
        return {name: page for page, entry in enumerate(self.entries) for name in entry.called}

    @cached_property
    def linked(self) -> dict[int, set[int]]:
        """In either direction."""
        linked: dict[int, set[int]] = defaultdict(set)
        for page, entry in enumerate(self.entries):
            for other in (self.called[link] for link in entry.links if link in self.called):
                linked[page].add(other)
                linked[other].add(page)
        return linked

    @cached_property
    def citing(self) -> dict[str, set[int]]:
        citing: dict[str, set[int]] = defaultdict(set)
        for page, entry in enumerate(self.entries):
            for video_id in entry.videos:
                citing[video_id].add(page)
        return citing

    def rows_of(self, page: int) -> Rows:
        return np.arange(len(self.entries[page].digests)) + self.entries[page].first_row

    def vectors_at(self, rows: Rows) -> Vectors:
        return self._vectors[np.searchsorted(self.live_rows, rows)]

    def scan(self, vector: Vectors, rows: Rows, limit: int) -> Rows:
        return best_rows(rows, self.vectors_at(rows) @ vector, limit)

    def nearest(self, vector: Vectors, limit: int) -> Rows:
        if len(self.live_rows) <= _MAX_SCAN:
            return best_rows(self.live_rows, self._vectors @ vector, limit)
        shortlist = best_rows(np.arange(len(self._topics)), self._topics @ vector, _SHORTLIST).tolist()
        return self.scan(vector, np.concatenate([self.rows_of(page) for page in shortlist]), limit)

    def only_live(self, rows: Rows) -> Rows:
        live: Rows = rows[self.owners[rows] >= 0]
        return live


class NoteIndex:
    """Follows the files, and embeds new passages on a thread so that a query need not wait for them all."""

    def __init__(self, project: Project, model: str) -> None:
        self._project, self._model = project, model
        self._lock = threading.Lock()
        self._stamps: dict[str, Stamps] = {}
        self._corpus: Corpus | None = None
        self._known: dict[int, Vectors] = {}
        self._space: vectors.Space | None = None
        self._placed: dict[int, Vectors] = {}  # the known vectors, in that space
        self._embedding: threading.Thread | None = None
        self._began = 0.0
        self.missing = 0  # passages that the corpus has no vector for
        self.trouble = ""

    def read(self, settings: Settings, wait_s: float | None, use: Callable[[Corpus], Result]) -> Result:
        """Run `use` on the pages as they are now, and again on rebuilt indexes if those prove to be damaged."""
        with self._lock:
            try:
                return use(self._current(settings, wait_s, rebuild=False))
            except (ValueError, FileNotFoundError):
                return use(self._current(settings, wait_s, rebuild=True))

    def _current(self, settings: Settings, wait_s: float | None, rebuild: bool) -> Corpus:
        home, corpus, stamps = self._project.home, self._corpus, indexing.stamps_in_scope(self._project)
        is_gone = rebuild or not corpus or not corpus.catalogue.folder.exists()
        is_changed = is_gone or any(stamps[key] is not self._stamps[key] for key in stamps)
        if is_changed or not corpus:
            with locked(indexing.index_lock(home)):
                catalogue, stamps = indexing.update(self._project, rebuild=rebuild)
                corpus = Corpus(catalogue)
            self._known = {digest: self._known[digest] for digest in corpus.digests if digest in self._known}
            self._known |= vectors.load(home, self._model, set(corpus.digests) - self._known.keys())
        elif not self.missing:
            return corpus
        self._supply(settings, corpus, wait_s)
        known = self._known.copy()
        missing = sum(digest not in known for digest in corpus.digests)
        if is_changed or missing <= self.missing * 0.8:  # gathering them anew for each few would slow every query
            self._place(corpus, {digest: known[digest] for digest in corpus.digests if digest in known})
            self._corpus, self._stamps, self.missing = corpus, stamps, missing
        return corpus

    def _place(self, corpus: Corpus, known: dict[int, Vectors]) -> None:
        if not (typical := corpus.typical(known)):
            return
        # A large project's space hardly moves with one note, and is slow to fit.
        if not self._space or len(typical) < 2000 or not 0.8 < len(typical) / self._space.fitted_to < 1.2:
            self._space, self._placed = vectors.Space(typical), {}
        if new := [digest for digest in known if digest not in self._placed]:
            self._placed |= dict(zip(new, self._space.of(np.array([known[digest] for digest in new])), strict=True))
        corpus.set_vectors(self._space, self._placed)

    def _supply(self, settings: Settings, corpus: Corpus, wait_s: float | None) -> None:
        rows = zip(corpus.digests, corpus.live_rows.tolist(), strict=True)
        is_resting = self.trouble and time.monotonic() - self._began < 600  # an absent model is slow to say so
        if not (self._embedding and self._embedding.is_alive()) and not is_resting:
            lacking = {digest: row for digest, row in rows if digest not in self._known}
            self._embedding = threading.Thread(target=self._embed, args=(settings, corpus, lacking), daemon=True)
            self._began = time.monotonic()
            self._embedding.start()
        if self._embedding:
            self._embedding.join(None if wait_s is None else max(self._began + wait_s - time.monotonic(), 0))

    def _embed(self, settings: Settings, corpus: Corpus, lacking: dict[int, int]) -> None:
        home, digests = self._project.home, list(lacking)
        try:
            for start in range(0, len(digests), _BATCH):
                batch = digests[start : start + _BATCH]
                made = vectors.load(home, self._model, batch)  # another process may be at the same work
                found = {d: p.text for d in batch if d not in made and (p := corpus.keywords.chunk(lacking[d]))}
                if found:
                    embedded = load_embedder(settings, self._model).documents(list(found.values()))
                    made |= dict(zip(found, embedded.astype(np.float16), strict=True))
                with locked(indexing.index_lock(home)):
                    if not corpus.catalogue.folder.exists():  # purged meanwhile
                        return
                    vectors.save(home, self._model, made)
                self._known.update(made)
            self.trouble = ""
        except (YtError, OSError, ValueError, RuntimeError) as error:  # RuntimeError: the program is ending
            self.trouble = str(error)


note_index_for = cache(NoteIndex)
