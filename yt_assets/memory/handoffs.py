"""Explicit handoffs. Each waits as a page until one session claims it."""

import os
from contextlib import suppress
from pathlib import Path

from yt_assets import file_sharing
from yt_assets.memory import pages
from yt_assets.memory.projects import Project


def waiting(project: Project) -> list[Path]:
    """The newest first."""
    return pages.in_folder(project.wiki / pages.HANDOFFS)


def claimed_folder(project: Project) -> Path:
    return project.wiki / pages.HANDOFFS / "claimed"


def claim(project: Project) -> Path | None:
    """The newest one, at its new place. Of several processes that move one file, only one succeeds."""
    return next(filter(None, (_move(path, claimed_folder(project)) for path in waiting(project))), None)


def release(project: Project, name: str) -> None:
    """Give back a claimed one that no model has read."""
    _move(claimed_folder(project) / name, project.wiki / pages.HANDOFFS)


def _move(path: Path, folder: Path) -> Path | None:
    """Never over another, since handoffs written by hand may share a name."""
    target = folder / path.name
    if target.exists():
        target = target.with_stem(f"{path.stem}-{os.urandom(3).hex()}")
    with suppress(FileNotFoundError):
        folder.mkdir(exist_ok=True)
        file_sharing.replace(path, target)
        return target
    return None
