"""Explicit handoffs. Each waits as a page until one session claims it."""

from contextlib import suppress
from pathlib import Path

from yt_assets.memory import pages
from yt_assets.memory.projects import Project


def waiting(project: Project) -> list[Path]:
    """The newest first."""
    return pages.in_folder(project.wiki / pages.HANDOFFS)


def claimed_folder(project: Project) -> Path:
    return project.wiki / pages.HANDOFFS / "claimed"


def claim(project: Project) -> Path | None:
    """The newest one, at its new place. Of several processes that move one file, only one succeeds."""
    for path in waiting(project):
        claimed_folder(project).mkdir(exist_ok=True)
        with suppress(FileNotFoundError):
            return path.replace(claimed_folder(project) / path.name)
    return None
