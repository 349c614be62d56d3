"""Keeps session pages in step with the events, and expires those. Whoever needs it done does it."""

import json
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from yt_assets import file_sharing
from yt_assets.files import locked, write_atomically
from yt_assets.memory import events, notes, projects, sessions
from yt_assets.memory.pages import SESSIONS
from yt_assets.memory.projects import Project

if TYPE_CHECKING:  # the hook has no time to import it
    from yt_assets.settings import Settings

_published: dict[Path, tuple[int, int]] = {}
_expired_at: dict[Path, float] = {}


def current_project(settings: "Settings", name: str, note: str = "") -> Project:
    """The named project, with the pages of its newest events, so that nothing waits for the daemon."""
    place = notes.at_path(project := projects.named(settings.home, name), note)
    publish(place.project if place else project)
    _expire_hourly(settings.home, settings.memory_event_days)
    return project


def publish(project: Project) -> int:
    """Write the pages of sessions that have new events. Returns how many changed."""
    if not (behind := [log for log in project.events.glob(events.LOG_NAMES) if not _is_published(log)]):
        return 0
    with locked(projects.write_lock(project.home)):
        return sum(_publish(project, log) for log in behind)


def _is_published(log: Path) -> bool:
    """Every query asks this of every log, so a yes is remembered until the log changes."""
    try:
        state = log.stat()
    except FileNotFoundError:
        return True
    stamp = state.st_mtime_ns, state.st_size
    if _published.get(log) != stamp and not sessions.is_behind(log):
        _published[log] = stamp
    return _published.get(log) == stamp


def _publish(project: Project, log: Path) -> bool:
    if not sessions.is_behind(log):
        return False
    state = log.stat()  # before reading, so that an event that comes meanwhile leaves the page behind
    session, last = sessions.Session(events.read(log)), sessions.receipt_of(log)["digest"]
    content, path = session.page().content.encode(), sessions.page_of(project, log)
    digest = "" if session.is_empty else sessions.digest_of(content)
    if digest != last:
        if path.exists() and sessions.digest_of(path.read_bytes()) != last:  # a person's edits go to the history
            notes.replace(notes.Place(project, f"{SESSIONS}/{path.name}"), content)
        else:
            write_atomically(path, content)
        os.utime(path, ns=(state.st_atime_ns, state.st_mtime_ns))
    write_atomically(events.receipt_file(log), json.dumps(sessions.Receipt(log_size=state.st_size, digest=digest)))
    return digest != last


def _expire_hourly(home: Path, days: int) -> None:
    """For a user whose hooks and daemon no longer run."""
    if time.time() - _expired_at.get(home, 0) > 3600:
        _expired_at[home] = time.time()
        expire(home, days)


def expire(home: Path, days: int, limit: int | None = None) -> int:
    """Delete old events, once their page is written. Returns how many days of sessions that was."""
    folder = home / "memory" / "events"
    logs, markers = (
        [path for path in folder.glob(f"*/{names}") if events.is_expired(path, days)]
        for names in (events.LOG_NAMES, "*.briefed")
    )
    logs = logs[:limit]
    if logs or markers:
        with locked(projects.write_lock(home)):
            for log in logs:
                _publish(Project(home, log.parent.name), log)
                events.remove(log)
            for marker in markers:
                file_sharing.remove(marker)
    return len(logs)
