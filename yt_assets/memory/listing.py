"""Which pages a project has at this moment, and a stamp by which to see that one has changed."""

import os
import stat
import threading
import time
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

from watchdog import events as changes

from yt_assets import file_sharing
from yt_assets.memory.pages import is_page
from yt_assets.memory.projects import Project

Stamps = dict[str, str]  # by path within the project's wiki
# Looking at 10,000 files takes longer than a whole query may, so a process that looks again has a large folder watched.
_WORTH_WATCHING = 500
_TRUST_S = 300  # a network drive does not report other machines' edits
_CHANGES: list[type[changes.FileSystemEvent]] = [
    *(changes.FileCreatedEvent, changes.FileModifiedEvent, changes.FileDeletedEvent, changes.FileMovedEvent),
    *(changes.DirCreatedEvent, changes.DirDeletedEvent, changes.DirMovedEvent),
]


def stamps_of(project: Project) -> Stamps:
    """The same object for as long as nothing changes."""
    return _listing(project.wiki).current()


class _Watch(changes.FileSystemEventHandler):
    def __init__(self, folder: Path) -> None:
        from watchdog.observers import Observer

        self._marker = folder / f".seen-{uuid.uuid4().hex}"
        self._caught_up = threading.Event()
        self._changed: list[changes.FileSystemEvent] = []
        self.observer = Observer()
        self.observer.schedule(self, str(folder), recursive=True, event_filter=_CHANGES)
        self.observer.start()

    def on_any_event(self, event: changes.FileSystemEvent) -> None:
        if os.fsdecode(event.src_path).endswith(self._marker.name):
            if event.event_type == changes.EVENT_TYPE_CREATED:
                self._caught_up.set()
        else:
            self._changed.append(event)

    def take(self) -> list[changes.FileSystemEvent]:
        """Changes are reported late but in order, so all earlier ones have come once a new file of ours has."""
        self._caught_up.clear()
        self._marker.touch()
        try:
            if not self._caught_up.wait(1):
                raise TimeoutError
        finally:
            file_sharing.remove(self._marker)
        return [self._changed.pop() for _ in range(len(self._changed))]


class _Listing:
    def __init__(self, folder: Path) -> None:
        self._folder, self._prefix = folder, f"{folder}{os.sep}"
        self._stamps: Stamps = {}
        self._scanned_at = 0.0
        self._watch: _Watch | None = None
        self._can_watch = True
        self._lock = threading.Lock()

    def current(self) -> Stamps:
        with self._lock:
            changed = self._changed_files()
            if changed is None:
                self._scanned_at, stamps = time.monotonic(), self._stamps_of(self._all_files())
            elif changed:
                stamps = self._stamps.copy()
                for file in changed:
                    stamps.pop(self._name(file), None)
                stamps |= self._stamps_of(changed)
            else:
                return self._stamps
            if stamps != self._stamps:
                self._stamps = stamps
            return self._stamps

    def _changed_files(self) -> list[str] | None:
        """None if only a look at every file can tell."""
        try:
            if self._watch is None:
                if self._can_watch and len(self._stamps) > _WORTH_WATCHING:
                    self._watch = _Watch(self._folder)
                return None
            seen = self._watch.take()
        except OSError:  # the system allows no more watches, or the folder was replaced
            self._can_watch = self._watch is not None
            if self._watch:
                self._watch.observer.stop()
            self._watch = None
            return None
        if any(map(self._may_be_of_folder, seen)) or time.monotonic() - self._scanned_at > _TRUST_S:
            return None
        paths = {os.fsdecode(path) for event in seen for path in (event.src_path, event.dest_path)}
        return [path for path in paths if is_page(path.rpartition(os.sep)[2]) and "/." not in f"/{self._name(path)}"]

    def _may_be_of_folder(self, event: changes.FileSystemEvent) -> bool:
        """Windows reports a folder that was deleted or moved away as one deleted file."""
        name = self._name(os.fsdecode(event.src_path))
        is_unknown = name not in self._stamps and "/." not in f"/{name}"
        return event.is_directory or (event.event_type == changes.EVENT_TYPE_DELETED and is_unknown)

    def _all_files(self) -> list[str]:
        found: list[str] = []
        for parent, folders, names in os.walk(self._folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            found += (f"{parent}{os.sep}{name}" for name in names if is_page(name))
        return found

    def _stamps_of(self, files: list[str]) -> Stamps:
        stamps = {}
        for file in files:
            with suppress(OSError):
                if stat.S_ISREG((found := os.stat(file)).st_mode):  # noqa: PTH116 - Path would double the time
                    stamps[self._name(file)] = f"{found.st_mtime_ns} {found.st_ctime_ns} {found.st_size}"
        return stamps

    def _name(self, file: str) -> str:
        return file.removeprefix(self._prefix).replace(os.sep, "/")


_listing = cache(_Listing)


def modified_s(stamp: str) -> float:
    return int(stamp.partition(" ")[0]) / 1e9
