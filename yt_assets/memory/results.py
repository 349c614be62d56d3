"""What the memory's operations return."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from yt_assets import text
from yt_assets.errors import YtError
from yt_assets.memory import listing, pages
from yt_assets.memory.notes import Place, Version
from yt_assets.memory.projects import Project


@dataclass(frozen=True)
class Memory:
    """A page, or the part of it that answers. For a video, `path` is the link to the moment."""

    title: str
    text: str
    path: str
    kind: Literal["note", "session", "handoff", "moment", "summary"]
    project: str | None = None
    pinned: bool = False
    modified: datetime | None = None
    score: float | None = None


@dataclass(frozen=True)
class Recalled:
    memories: list[Memory]
    note: str | None = None  # why there are none, or what the search had to do without
    embedding: int = 0  # how many passages were still waiting for their vectors


@dataclass(frozen=True)
class Remembered:
    status: Literal["created", "replaced", "appended", "unchanged", "restored", "forgotten", "purged"]
    path: Path
    project: str
    title: str | None = None
    secrets_removed: int = 0


def memory_of(place: Place, title: str, said: str, file: Path | None = None, score: float | None = None) -> Memory:
    when = datetime.fromtimestamp(int(pages.modified(file or place.path)), UTC)
    return Memory(title, said, str(place.path), place.kind, place.project.key, place.is_pinned, when, score)


def memory_at(place: Place) -> Memory:
    return memory_of(place, *pages.read(place.path))


def memory_from(version: Version) -> Memory:
    return memory_of(version.place, *version.read(), version.file)


def recent(project: Project, limit: int) -> list[Memory]:
    """The beginnings of the pages in scope that changed last."""
    stamps = {Place(each, name): stamp for each in project.scope for name, stamp in listing.stamps_of(each).items()}
    found = []
    for place in sorted(stamps, key=lambda place: -listing.modified_s(stamps[place]))[:limit]:
        with suppress(OSError, YtError):
            title, said = pages.read(place.path)
            found.append(memory_of(place, title, text.shorten(said, 600)))
    return found
