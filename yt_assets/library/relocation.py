"""Moves a home out of a checkout's `data/`, where `git clean` would erase it, to the user's data folder.

`data/` stays the home until everything is copied. Then one rename, of `.to-move` to `.moved`, makes the copy the home,
and only after that do the originals go. So a kill at any point leaves one whole home, and the next command goes on.
"""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

import psutil

from yt_assets import file_sharing, home, home_layout
from yt_assets.files import flush, locked
from yt_assets.library import database
from yt_assets.records import now

# OpenClaw is set up with the path of its plugin, and locks are held during the move.
_STAYING = ("plugins", "locks")
_PROGRAMS = re.compile(r"(?:yt-ai(?:-mcp|-hook)?|dagster(?:-\w+)?)(?:\.exe)?|(?:yt_assets|mcp_bridge)\.[\w.]+")


def move_out_of_checkout() -> str | None:
    """Returns what the user should be told."""
    old, new = home.CHECKOUT_DATA, home.default_home()
    with locked(old / "locks" / "move"):
        if not home.is_left_in_checkout():  # another command was first
            return None
        draft, aside = new / ".moving", new / "replaced" / f"{now():%Y-%m-%d-%H%M%S-%f}"
        if not (old / home.MOVED).exists():
            if not draft.exists() and _holds_anything(new):
                file_sharing.remove(old / home.TO_MOVE)
                return _how_to_choose(old, new) if _holds_anything(old) else None
            (old / home.TO_MOVE).touch()
            waiting = f"Your library is still in {old}, where `git clean` would erase it. It moves to {new}"
            if running := _processes_using(old):
                return (
                    f"{waiting} at the first command after you have stopped `yt-ai up` and closed your assistants "
                    f"(process {', '.join(map(str, running))})."
                )
            with locked(old / "locks" / "memory"), database.library_lock(old):
                try:
                    _copy(old, draft)
                    _publish(draft, aside)
                except OSError as error:
                    return f"{waiting} once this is mended: {error}"
                file_sharing.replace(old / home.TO_MOVE, old / home.MOVED)
        # A list, and not `all` of a generator, so that one file in use does not keep the others.
        if all([file_sharing.remove_if_unused(each) for each in (draft, *_movable(old))]):  # noqa: C419
            file_sharing.remove(old / home.MOVED)
    if old / "locks" in home_layout.split(old)[0]:
        file_sharing.remove_if_unused(old / "locks")
    kept = f" What was there before is in {aside}." if aside.exists() else ""
    return f"Moved your library, notes and settings from {old} to {new}, where `git clean` cannot erase them.{kept}"


def _holds_anything(folder: Path) -> bool:
    if any(path.is_file() or path.is_symlink() for path in (folder / "memory" / "wiki").rglob("*")):
        return True
    if not (folder / database.FILE_NAME).exists():
        return False
    with database.library_lock(folder):
        return database.holds_anything(folder / database.FILE_NAME)


def _how_to_choose(old: Path, new: Path) -> str:
    return (
        f"There are two libraries. The one in {new} is in use, and the one in {old} is left as it is. To use that one "
        f"instead, rename the folder {new}, and the next command moves it there. To keep both, move everything but "
        f"the samples from {old} to a folder outside the checkout, and set YT_HOME to that folder when you want it."
    )


def _processes_using(old: Path) -> list[int]:
    """An idle server holds no lock, but would go on writing to the old place."""
    me, found = psutil.Process(), []
    mine = {me.pid, *(parent.pid for parent in me.parents())}
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid not in mine and any(_PROGRAMS.fullmatch(Path(word).name) for word in process.cmdline()[:4]):
                named = process.environ().get("YT_HOME")
                is_of_checkout = any(Path(word).is_relative_to(old.parent) for word in process.cmdline()[:2])
                is_of_checkout |= Path(process.cwd()).is_relative_to(old.parent)
                if (
                    Path(process.cwd(), Path(named).expanduser()).resolve() == old.resolve()
                    if named
                    else is_of_checkout
                ):
                    found.append(process.pid)
    return found


def _movable(old: Path) -> list[Path]:
    ours, others = home_layout.split(old)
    documents = [each for each in others if each.parent == old and each.name in home_layout.DOCUMENT_FOLDERS]
    return [each for each in (*ours, *documents) if each.relative_to(old).parts[0] not in _STAYING]


def _copy(old: Path, draft: Path) -> None:
    """`draft` is made last: while it exists, a library beside it is taken for an earlier try's."""
    partial, entries = draft.with_name(".copying"), _movable(old)
    draft.parent.mkdir(0o700, parents=True, exist_ok=True)
    file_sharing.remove(partial)
    partial.mkdir()
    try:
        for entry in entries:
            _copy_tree(entry, partial / entry.relative_to(old), entries)
        draft.mkdir(exist_ok=True)
        for earlier in list(draft.iterdir()):
            file_sharing.remove(earlier)
        for copied in list(partial.iterdir()):
            file_sharing.replace(copied, draft / copied.name)
    finally:
        file_sharing.remove_if_unused(partial)


def _publish(draft: Path, aside: Path) -> None:
    new = draft.parent
    # A log left by another library would be replayed on this one.
    for name in {*(each.name for each in draft.iterdir()), f"{database.FILE_NAME}.wal"}:
        if name == "replaced" and (draft / name).is_dir():
            shutil.copytree(draft / name, new / name, dirs_exist_ok=True)
            continue
        if os.path.lexists(new / name):
            aside.mkdir(parents=True, exist_ok=True)
            file_sharing.replace(new / name, aside / name)
        if os.path.lexists(draft / name):
            file_sharing.replace(draft / name, new / name)


def _copy_tree(source: Path, target: Path, moving: list[Path]) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink():
        moves_along = not source.readlink().is_absolute() and any(map(source.resolve().is_relative_to, moving))
        target.symlink_to(source.readlink() if moves_along else source.resolve(), source.is_dir())
    elif source.is_dir():
        target.mkdir(source.stat().st_mode & 0o777 | 0o700, exist_ok=True)
        for child in source.iterdir():
            _copy_tree(child, target / child.name, moving)
    elif source.is_file():
        try:
            target.hardlink_to(source)
        except OSError:  # another file system
            shutil.copy2(source, target)
            flush(target)
