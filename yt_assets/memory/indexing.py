"""Brings the keyword indexes of a project's scope into line with its files.

As with videos, rows are only appended, and count only while the catalogue lists them. Writing that commits a change.
"""

import json
import shutil
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from yt_assets.errors import YtError
from yt_assets.files import locked, write_atomically
from yt_assets.memory import pages, passages, projects, vectors
from yt_assets.memory.listing import Stamps, stamps_of
from yt_assets.memory.notes import Place
from yt_assets.memory.projects import Project
from yt_assets.search import keywords, manifest

LAYOUT = f"{manifest.LAYOUT}.1"


class Entry(NamedTuple):
    project: str
    name: str
    stamp: str
    title: str
    first_row: int  # also its row among the whole pages
    digests: list[int]  # one for each passage
    script: str
    called: list[str]  # what a link to it may say
    links: list[str]
    videos: list[str]
    trouble: str = ""  # why it cannot be read

    def place(self, home: Path) -> Place:
        return Place(Project(home, self.project), self.name)


@dataclass(frozen=True)
class Catalogue:
    folder: Path  # holds `passages` and `wholes`
    rows: int
    entries: list[Entry]  # in row order


def stamps_in_scope(project: Project) -> dict[str, Stamps]:
    return {each.key: stamps_of(each) for each in project.scope}


def index_lock(home: Path) -> Path:
    return home / "locks" / "memory-index"


def update(project: Project, *, rebuild: bool = False) -> tuple[Catalogue, dict[str, Stamps]]:
    """Call it with `index_lock` held. Costs what has changed, and returns the stamps that the catalogue agrees with."""
    file, stamps = _file(project), stamps_in_scope(project)
    old = _read(file)
    is_wasteful = old and old.rows > 3 * sum(len(entry.digests) for entry in old.entries) + 10_000
    catalogue = _empty(file) if rebuild or is_wasteful or not old else old
    kept = [entry for entry in catalogue.entries if _is_current(entry, stamps)]
    known = {(entry.project, entry.name) for entry in kept}
    new = [(key, name) for key, names in stamps.items() for name in names if (key, name) not in known]
    if catalogue is old and not new and len(kept) == len(old.entries):
        return old, stamps
    rows = catalogue.rows
    with (
        keywords.writing(catalogue.folder / "passages") as parts,
        keywords.writing(catalogue.folder / "wholes") as wholes,
    ):
        for writer in (parts, wholes):
            writer.remove(rows)  # what a killed update left
            for entry in catalogue.entries:
                if (entry.project, entry.name) not in known:
                    writer.remove(entry.first_row, entry.first_row + len(entry.digests))
        for key, name in sorted(new):
            kept.append(_add(Place(Project(project.home, key), name), stamps[key][name], rows, parts, wholes))
            rows += len(kept[-1].digests)
    write_atomically(file, json.dumps([LAYOUT, catalogue.folder.name, rows, kept]))
    if old:
        vectors.erase(project.home, _digests(old.entries) - _digests(kept))
    for folder in file.parent.glob("*/"):
        if folder != catalogue.folder:
            shutil.rmtree(folder, ignore_errors=True)  # Windows keeps what a reader has open, until next time
    return Catalogue(catalogue.folder, rows, kept), stamps


def _add(place: Place, stamp: str, row: int, parts: keywords.Writer, wholes: keywords.Writer) -> Entry:
    try:
        page = pages.read(place.path)
    except (OSError, YtError) as error:
        return Entry(place.project.key, place.name, stamp, "", row, [], "", [], [], [], str(error))
    found = passages.passages_of(page)
    parts.add(row, page.title, found)
    wholes.add(row, page.title, [passages.whole(page)])
    return Entry(
        *(place.project.key, place.name, stamp, page.title, row),
        digests=[vectors.digest_of(passage.text) for passage in found],
        script=passages.script_of(page.text),
        called=list({passages.link_to(page.title), passages.link_to(place.path.stem)}),
        links=passages.links_in(page.text),
        videos=passages.videos_in(page.text),
    )


def erase_traces(project: Project) -> None:
    """Deleting from an index only hides the words, so each index that may hold purged ones goes whole."""
    home = project.home
    with locked(index_lock(home)):
        for folder in vectors.cache_folder(home).glob("*/"):
            if project.key not in (folder.name, projects.GLOBAL):
                continue
            catalogue = _read(folder / "catalogue.json")
            stamps = stamps_in_scope(Project(home, folder.name))
            entries = catalogue.entries if catalogue else []
            with suppress(ValueError):  # a damaged file of vectors has just been deleted
                vectors.erase(home, _digests([entry for entry in entries if not _is_current(entry, stamps)]))
            shutil.rmtree(folder)


def _is_current(entry: Entry, stamps: dict[str, Stamps]) -> bool:
    return stamps[entry.project].get(entry.name) == entry.stamp


def _digests(entries: list[Entry]) -> set[int]:
    return {digest for entry in entries for digest in entry.digests}


def _file(project: Project) -> Path:
    return vectors.cache_folder(project.home) / project.key / "catalogue.json"


def _empty(file: Path) -> Catalogue:
    file.parents[1].mkdir(0o700, parents=True, exist_ok=True)
    folder = file.parent / uuid.uuid4().hex[:12]
    for part in ("passages", "wholes"):
        keywords.create(folder / part)
    return Catalogue(folder, 0, [])


def _read(file: Path) -> Catalogue | None:
    try:
        layout, folder, rows, entries = json.loads(file.read_bytes())
        catalogue = Catalogue(file.parent / folder, rows, [Entry(*entry) for entry in entries])
    except (OSError, ValueError, TypeError):
        return None
    return catalogue if layout == LAYOUT else None
