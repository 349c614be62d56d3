"""Backups, and bringing one back."""

from pathlib import Path

from yt_assets import settings
from yt_assets.library import backups
from yt_assets.library.backups import Backup as Backup
from yt_assets.library.backups import Restored as Restored
from yt_assets.records import Watcher
from yt_assets.search import indexing
from yt_assets.serve.runs import sync_history
from yt_assets.serve.upkeep import keep_index_up


def backup(path: str | Path, *, watcher: Watcher | None = None) -> Backup:
    """Copy the library, notes and documents into a new or empty folder, while everything else goes on."""
    return backups.make(settings.load().home, Path(path).expanduser().resolve(), (watcher or Watcher()).overall)


def restore(path: str | Path, *, force: bool = False, watcher: Watcher | None = None) -> Restored:
    """Bring a backup into the home. Only with `force` does it replace anything, and that is moved to `replaced/`."""
    current, watcher = settings.load(), watcher or Watcher()
    restored = backups.restore(current.home, Path(path).expanduser().resolve(), force, watcher.overall)
    indexing.update(current.home, watcher.overall, rebuild=True)
    keep_index_up(current, watcher)
    sync_history(current)
    return restored
