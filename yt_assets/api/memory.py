"""Notes, session pages and handoffs. `project` is a folder, a name or `global`; without one, the working folder's."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from yt_assets import settings, text
from yt_assets.api.arguments import check_count
from yt_assets.api.searching import search
from yt_assets.errors import UsageError, YtError
from yt_assets.records import Hit

if TYPE_CHECKING:
    from yt_assets.memory.corpus import Corpus
    from yt_assets.memory.notes import Place
    from yt_assets.memory.projects import Project

MAX_MEMORIES = 100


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


def _project(name: str) -> "Project":
    from yt_assets.memory import projects

    return projects.named(settings.load().home, name)


def _brought_up_to_date(name: str, note: str = "") -> "Project":
    """With the pages of its newest events, so that nothing waits for the daemon."""
    from yt_assets.memory import notes, projects, upkeep

    current = settings.load()
    place = notes.at_path(project := projects.named(current.home, name), note)
    upkeep.publish(place.project if place else project)
    upkeep.expire_hourly(project.home, current.memory_event_days)
    return project


def _memory(place: "Place", title: str, said: str, file: Path | None = None, score: float | None = None) -> Memory:
    from yt_assets.memory.pages import modified

    when = datetime.fromtimestamp(int(modified(file or place.path)), UTC)
    return Memory(title, said, str(place.path), place.kind, place.project.key, place.is_pinned, when, score)


def _page(place: "Place") -> Memory:
    from yt_assets.memory import pages

    return _memory(place, *pages.read(place.path))


def memory_write(
    text: str, title: str = "", project: str = "", *, append: bool = False, pin: bool | None = None
) -> Remembered:
    """Save a note, without any secret in it. A note of the same `title` is replaced, and kept in the history."""
    from yt_assets.memory import notes
    from yt_assets.memory.redaction import REDACTED

    if append and not title.strip():
        raise UsageError("Give the title of the note to append to.")
    page = notes.prepared(*map(settings.load().redact, (text, title)))
    place, status = notes.write(_project(project), page, by_title=bool(title.strip()), append=append, pin=pin)
    removed = page.text.count(REDACTED) - text.count(REDACTED)
    return Remembered(status, place.path, place.project.key, _page(place).title, max(removed, 0))


def memory_query(
    query: str, project: str = "", *, k: int = 10, videos: bool = False, wait_s: float | None = None
) -> Recalled:
    """The project's and the global pages that best answer the query, in turn with `videos`' moments and summaries.

    Pages that could not be embedded within `wait_s` are found by their words meanwhile.
    """
    from yt_assets.memory import passages, recall, vectors
    from yt_assets.memory.corpus import note_index_for
    from yt_assets.search.embedder import load_embedder
    from yt_assets.search.query import Query

    check_count(k, "k", MAX_MEMORIES)
    asked, current, scope = Query(query), settings.load(), _brought_up_to_date(project)
    hits = search(query, k=k).hits if videos else []
    cited = list(dict.fromkeys([*passages.videos_in(query), *(hit.video_id for hit in hits[:3])]))
    model = vectors.model_for(current)
    shelf = note_index_for(scope, model)

    def look(corpus: "Corpus") -> Recalled:
        embedder, remarks = None, [f"Skipped: {entry.trouble}" for entry in corpus.unreadable[:3]]
        try:
            embedder = load_embedder(current, model) if corpus.space else None
        except YtError as error:
            remarks.append(f"Only words were matched, and not meaning. {error}")
        if shelf.missing:
            remarks.append(
                f"Some pages were matched by their words only. {shelf.trouble or 'They are being embedded.'}"
            )
        matches = recall.best(corpus, asked, embedder, k, cited)
        pages = [_memory(m.entry.place(current.home), m.entry.title, m.excerpt, score=m.score) for m in matches]
        moments = _moments(hits, [video_id for match in matches[:3] for video_id in match.entry.videos])
        found = [each for pair in zip_longest(pages, moments) for each in pair if each][:k]
        if not found:
            remarks.append("Nothing matches." if corpus.entries else f"{scope.key} has no notes yet.")
        return Recalled(found, " ".join(remarks) or None, 0 if shelf.trouble else shelf.missing)

    return shelf.read(current, wait_s, look)


def _moments(hits: list[Hit], cited: Sequence[str]) -> list[Memory]:
    """Those of videos that the best notes cite come first."""
    return [
        Memory(hit.title or hit.video_id, hit.text, hit.link, "summary" if hit.source == "summary" else "moment")
        for hit in sorted(hits, key=lambda hit: hit.video_id not in cited)
    ]


def memory_read(note: str, project: str = "", *, version: int = 0) -> Memory:
    """A page by its title, file name or path; with `version`, as it was that many changes ago."""
    from yt_assets.memory import notes

    scope = _brought_up_to_date(project, note)
    if not version:
        return _page(notes.get(scope, note))
    earlier = notes.chosen(notes.trace(scope, note)[1], version)
    return _memory(earlier.place, *earlier.read(), earlier.file)


def memory_history(note: str, project: str = "") -> list[Memory]:
    """A page's earlier versions, the newest first. `modified` is when each was replaced or forgotten."""
    from yt_assets.memory import notes

    return [_memory(each.place, *each.read(), each.file) for each in notes.trace(_project(project), note)[1]]


def memory_recent(project: str = "", limit: int = 20) -> list[Memory]:
    """The beginnings of the project's and the global pages that changed last."""
    from yt_assets.memory import listing, notes, pages

    check_count(limit, "limit")
    scope = _brought_up_to_date(project).scope
    stamps = {notes.Place(each, name): stamp for each in scope for name, stamp in listing.stamps_of(each).items()}
    found = []
    for place in sorted(stamps, key=lambda place: -listing.modified_s(stamps[place]))[:limit]:
        with suppress(OSError, YtError):
            title, said = pages.read(place.path)
            found.append(_memory(place, title, text.shorten(said, 600)))
    return found


def memory_forget(note: str, project: str = "", *, purge: bool = False) -> Remembered:
    """Move a page to the history. `purge` erases it from there and from the indexes too, and cannot be undone."""
    from yt_assets.memory import notes

    scope = _brought_up_to_date(project, note)
    place = (notes.purge if purge else notes.forget)(scope, note)
    if purge:
        from yt_assets.memory import indexing

        indexing.erase_traces(place.project)
    return Remembered("purged" if purge else "forgotten", place.path, place.project.key)


def memory_purge_project(project: str = "") -> Remembered:
    """Erase a project's pages, history and events. It cannot be undone."""
    from yt_assets.memory import indexing, notes

    notes.purge_project(scope := _project(project))
    indexing.erase_traces(scope)
    return Remembered("purged", scope.wiki, scope.key)


def memory_restore(note: str, project: str = "", *, version: int = 1) -> Remembered:
    """Bring back a forgotten or replaced page, as it was `version` changes ago."""
    from yt_assets.memory import notes

    place = notes.restore(_project(project), note, version)
    return Remembered("restored", place.path, place.project.key, _page(place).title)


def memory_handoff(text: str, project: str = "") -> Remembered:
    """Leave word for the next session in the project, in any assistant."""
    from yt_assets.memory import notes, projects

    page, scope = notes.prepared(settings.load().redact(text)), _project(project)
    if scope.key == projects.GLOBAL:
        raise UsageError("A handoff is for the next session in one project. Name the project's folder.")
    return Remembered("created", notes.hand_off(scope, page).path, scope.key)


def memory_handoff_accept(project: str = "") -> Memory | None:
    """Claim the newest waiting handoff, which nobody else then gets."""
    from yt_assets.memory import handoffs, notes

    scope = _project(project)
    path = handoffs.claim(scope)
    return _page(notes.Place(scope, path.relative_to(scope.wiki).as_posix())) if path else None


def memory_brief(project: str = "") -> str:
    """What a new session would be told. It claims no handoff."""
    from yt_assets.memory import brief

    return brief.compose(_project(project))


def memory_capture(on: bool, project: str = "") -> str:
    """Let hooks record and brief a project's sessions, or stop them. Returns the project's key."""
    from yt_assets.files import write_atomically
    from yt_assets.memory import projects

    scope = _project(project)
    if "@" not in scope.key:
        raise UsageError(f"No session belongs to {scope.key}. Run this in the project's folder, or give its path.")
    projects.make_private(scope.home)
    if on:
        scope.off_switch.unlink(missing_ok=True)
    else:
        write_atomically(scope.off_switch, "")
    return scope.key


def memory_projects() -> dict[str, Path]:
    """Each project's key, and the folder of its pages."""
    from yt_assets.memory import projects

    return {each.key: each.wiki for each in projects.known(settings.load().home)}


def memory_consolidate(project: str = "", limit: int = 10) -> list[Memory]:
    """Have the writer distil the newest session pages into notes. Returns the notes that gained something."""
    from yt_assets.memory.consolidating import consolidate

    check_count(limit, "limit")
    return [_page(place) for place in consolidate(settings.load(), _project(project), limit)]


def memory_event(payload: bytes, agent: str, event: str = "") -> str:
    """Record a hook's JSON payload. Returns what `yt-ai-hook` would print."""
    from yt_assets.memory import hook, payloads

    try:
        return hook.handle(settings.load().home, payloads.Payload(payload, agent, event))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The event cannot be read. {error}") from None
