"""The index of a project's and the global notes, which follows their files."""

from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yt_assets.errors import YtError
from yt_assets.files import locked
from yt_assets.memory import pages, passages, projects, vectors
from yt_assets.memory.listing import Stamps, stamps_of
from yt_assets.memory.notes import Place
from yt_assets.memory.projects import Project
from yt_assets.records import Progress
from yt_assets.search.embedder import Vectors
from yt_assets.search.index import Changes, Document, Index
from yt_assets.search.manifest import VECTOR_TYPE, Manifest
from yt_assets.search.terms import script_of


class NoteInfo(NamedTuple):
    project: str
    name: str
    title: str
    digests: list[int]  # one for each passage
    script: int
    aliases: list[str]  # what a link to it may say
    links: list[str]
    videos: list[str]
    error: str = ""  # why it cannot be read

    def place(self, home: Path) -> Place:
        return Place(Project(home, self.project), self.name)


class NoteIndex(Index[NoteInfo]):
    """A passage is indexed at once, with a vector of zeros until `fill` gives it its own."""

    keyword_indexes = ("keywords", "wholes")  # passages, and each whole page at the row of its first

    def __init__(self, project: Project, model: str | None = None) -> None:
        home = project.home
        super().__init__(vectors.cache_folder(home) / project.key, home / "locks" / "memory-index", NoteInfo)
        self._project, self._model = project, model
        self._seen: dict[str, Stamps] = {}

    def refresh(self) -> None:
        if (stamps := self._stamps()) != self._seen or not self.root.exists():
            self.root.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.update(compact=True)
            self._seen = stamps

    def changes(self, manifest: Manifest[NoteInfo], progress: Progress, wait: bool) -> Changes[NoteInfo]:
        home, wanted = self._project.home, self._pages()
        unknown = sorted(wanted.keys() - manifest.entries.hashes.tolist(), key=wanted.__getitem__)
        new = [_read(home, *wanted[key], key, manifest.dimensions) for key in unknown]
        if dropped := _outdated(manifest, wanted):
            kept = np.delete(np.arange(len(manifest.entries)), dropped).tolist()
            in_use = _digests(manifest, kept).union(*(each.info.digests for each in new))
            vectors.erase(home, _digests(manifest, dropped) - in_use)
        return Changes(self._model, dropped, new, len(new))

    def has_all_vectors(self, manifest: Manifest[NoteInfo]) -> bool:
        return bool(has_vector(manifest)[manifest.owners() >= 0].all())

    def fill(self, folder: Path, by_row: dict[int, Vectors]) -> bool:
        """Call it with the lock held. False if the index in `folder` has been rebuilt or erased meanwhile."""
        if not (manifest := self.manifest()) or manifest.folder != folder:
            return False
        if by_row and not manifest.dimensions:  # the first vector says how long they are
            manifest.dimensions = len(next(iter(by_row.values())))
            manifest.vector_file.write_bytes(bytes(manifest.offset_of(manifest.rows)))
            manifest.save()
        with manifest.vector_file.open("r+b") as file:
            for row, vector in by_row.items():
                file.seek(manifest.offset_of(row))
                file.write(vector.astype(VECTOR_TYPE).tobytes())
        return True

    def erase(self) -> None:
        """Remove the index, and the vectors of the pages that have changed or gone since it was updated."""
        with locked(self.lock):
            if not self._is_damaged() and (manifest := self.manifest()):
                vectors.erase(self._project.home, _digests(manifest, _outdated(manifest, self._pages())))
            else:  # nothing says which vectors were its pages'
                vectors.erase_all(self._project.home)
            self.remove()
            with suppress(OSError):
                self.root.rmdir()

    def _pages(self) -> dict[int, tuple[str, str]]:
        """Each page's project and name, by a hash that changes when its file does."""
        return {
            vectors.digest_of(ascii((key, name, stamp))) % 2**64: (key, name)
            for key, stamps in self._stamps().items()
            for name, stamp in stamps.items()
        }

    def _stamps(self) -> dict[str, Stamps]:
        return {each.key: stamps_of(each) for each in self._project.scope}


def has_vector(manifest: Manifest[NoteInfo]) -> NDArray[np.bool_]:
    return np.asarray(manifest.vectors().view(np.uint16).any(axis=1))


def erase_traces(project: Project) -> None:
    """Deleting from an index only hides the words, so each index that may hold purged ones goes whole."""
    for folder in list(vectors.cache_folder(project.home).glob("*/")):
        if project.key in (folder.name, projects.GLOBAL):
            NoteIndex(Project(project.home, folder.name)).erase()


def _read(home: Path, project: str, name: str, key: int, dimensions: int) -> Document[NoteInfo]:
    place = Place(Project(home, project), name)
    try:
        page = pages.read(place.path)
    except (OSError, YtError) as error:
        unreadable = NoteInfo(project, name, "", [], 0, [], [], [], str(error))
        return Document(key, unreadable, None, [[], []], np.empty(0, np.float32))
    found = passages.passages_of(page)
    info = NoteInfo(
        *(project, name, page.title),
        digests=[vectors.digest_of(passage.text) for passage in found],
        script=script_of(page.text),
        aliases=list({passages.link_to(page.title), passages.link_to(place.path.stem)}),
        links=passages.links_in(page.text),
        videos=passages.videos_in(page.text),
    )
    zeros = np.broadcast_to(np.float32(0), (len(found), dimensions))
    return Document(key, info, page.title, [found, [passages.whole(page)]], zeros)


def _outdated(manifest: Manifest[NoteInfo], wanted: Container[int]) -> list[int]:
    return [index for index, key in enumerate(manifest.entries.hashes.tolist()) if key not in wanted]


def _digests(manifest: Manifest[NoteInfo], indexes: list[int]) -> set[int]:
    return {digest for index in indexes for digest in manifest.entries[index].info.digests}
