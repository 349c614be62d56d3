"""Notes, session pages and handoffs. `project` is a folder, a name or `global`; without one, the working folder's."""

from pathlib import Path

from yt_assets import settings
from yt_assets.api.arguments import check_count
from yt_assets.errors import UsageError
from yt_assets.memory import brief, handoffs, hook, notes, projects, results, upkeep
from yt_assets.memory.consolidating import consolidate
from yt_assets.memory.payloads import Payload
from yt_assets.memory.redaction import REDACTED
from yt_assets.memory.results import Memory, Remembered, memory_at


def memory_write(
    text: str, title: str = "", project: str = "", *, append: bool = False, pin: bool | None = None
) -> Remembered:
    """Save a note, without any secret in it. A note of the same `title` is replaced, and kept in the history."""
    if append and not title.strip():
        raise UsageError("Give the title of the note to append to.")
    current = settings.load()
    page, scope = notes.prepared(current.redact(text), current.redact(title)), projects.named(current.home, project)
    place, status = notes.write(scope, page, by_title=bool(title.strip()), append=append, pin=pin)
    removed = page.text.count(REDACTED) - text.count(REDACTED)
    return Remembered(status, place.path, scope.key, memory_at(place).title, max(removed, 0))


def memory_read(note: str, project: str = "", *, version: int = 0) -> Memory:
    """A page by its title, file name or path; with `version`, as it was that many changes ago."""
    scope = upkeep.current_project(settings.load(), project, note)
    if not version:
        return memory_at(notes.get(scope, note))
    return results.memory_from(notes.chosen(notes.trace(scope, note)[1], version))


def memory_history(note: str, project: str = "") -> list[Memory]:
    """A page's earlier versions, the newest first. `modified` is when each was replaced or forgotten."""
    return [results.memory_from(version) for version in notes.trace(_project(project), note)[1]]


def memory_recent(project: str = "", limit: int = 20) -> list[Memory]:
    """The beginnings of the project's and the global pages that changed last."""
    check_count(limit, "limit")
    return results.recent(upkeep.current_project(settings.load(), project), limit)


def memory_restore(note: str, project: str = "", *, version: int = 1) -> Remembered:
    """Bring back a forgotten or replaced page, as it was `version` changes ago."""
    place = notes.restore(_project(project), note, version)
    return Remembered("restored", place.path, place.project.key, memory_at(place).title)


def memory_handoff(text: str, project: str = "") -> Remembered:
    """Leave word for the next session in the project, in any assistant."""
    current = settings.load()
    page, scope = notes.prepared(current.redact(text)), projects.named(current.home, project)
    if scope.key == projects.GLOBAL:
        raise UsageError("A handoff is for the next session in one project. Name the project's folder.")
    return Remembered("created", notes.hand_off(scope, page).path, scope.key)


def memory_handoff_accept(project: str = "") -> Memory | None:
    """Claim the newest waiting handoff, which nobody else then gets."""
    path = handoffs.claim(scope := _project(project))
    return memory_at(notes.Place(scope, path.relative_to(scope.wiki).as_posix())) if path else None


def memory_brief(project: str = "") -> str:
    """What a new session would be told. It claims no handoff."""
    return brief.compose(_project(project))


def memory_capture(on: bool, project: str = "") -> str:
    """Let hooks record and brief a project's sessions, or stop them. Returns the project's key."""
    scope = _project(project)
    if "@" not in scope.key:
        raise UsageError(f"No session belongs to {scope.key}. Run this in the project's folder, or give its path.")
    projects.set_recording(scope, on)
    return scope.key


def memory_projects() -> dict[str, Path]:
    """Each project's key, and the folder of its pages."""
    return {each.key: each.wiki for each in projects.known(settings.load().home)}


def memory_consolidate(project: str = "", limit: int = 10) -> list[Memory]:
    """Have the writer distil the newest session pages into notes. Returns the notes that gained something."""
    check_count(limit, "limit")
    current = settings.load()
    return [memory_at(place) for place in consolidate(current, projects.named(current.home, project), limit)]


def memory_event(payload: bytes, agent: str, event: str = "") -> str:
    """Record a hook's JSON payload. Returns what `yt-ai-hook` would print."""
    try:
        return hook.handle(settings.load().home, Payload(payload, agent, event))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The event cannot be read. {error}") from None


def _project(name: str) -> projects.Project:
    return projects.named(settings.load().home, name)
