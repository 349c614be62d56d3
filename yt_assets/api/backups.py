"""Backups: a folder that holds the library as Parquet, and the files that a user wrote or would miss."""

import filecmp
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from yt_assets import settings
from yt_assets.errors import UsageError, YtError
from yt_assets.files import locked, sha256_of, write_atomically
from yt_assets.library import database, parquet
from yt_assets.records import Watcher, now

FOLDERS = ("memory", "digests", "subtitles", "slides", "books", "reviews", "groups")
_CONTENTS, _LIBRARY = "backup.json", "library"


@dataclass(frozen=True)
class Backup:
    path: Path
    videos: int
    files: int  # notes, digests and other documents
    size_bytes: int


@dataclass(frozen=True)
class Restored:
    videos: int
    files: int
    replaced: Path | None  # the folder that now holds what was in the way


def backup(path: str | Path, *, watcher: Watcher | None = None) -> Backup:
    """Copy the library, notes and documents into a new or empty folder, while everything else goes on."""
    home, target, watcher = settings.load().home, Path(path).expanduser().resolve(), watcher or Watcher()
    if any(target.is_relative_to((home / name).resolve()) for name in FOLDERS):
        raise UsageError(f"{target} is in a folder that is itself backed up. Choose another.")
    draft = target / ".draft"
    with locked(home / "locks" / "backup"):
        if target.exists() and (target.is_file() or set(target.iterdir()) - {draft}):
            raise UsageError(f"{target} exists already. Name a new or empty folder.")
        shutil.rmtree(draft, ignore_errors=True)
        target.mkdir(0o700, parents=True, exist_ok=True)
        draft.mkdir()
        try:
            watcher.overall("copying the library", 0, 1)
            videos = parquet.export(home, draft / _LIBRARY)
            files = sum(_copy_folder(home, name, draft) for name in FOLDERS)
            digests = {file.relative_to(draft).as_posix(): _flushed_digest(file) for file in _files_in(draft)}
            for made in list(draft.iterdir()):
                made.rename(target / made.name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        # Written last: a folder without it is no backup.
        write_atomically(target / _CONTENTS, json.dumps({"created_at": now().isoformat(), "sha256": digests}, indent=1))
    return Backup(target, videos, files, sum(file.stat().st_size for file in _files_in(target)))


def _copy_folder(home: Path, name: str, target: Path) -> int:
    count = 0
    with locked(home / "locks" / name):  # which the writers of notes hold too
        for file in _files_in(home / name):
            with suppress(FileNotFoundError):  # a draft that has just been published
                _copy_file(file, target / file.relative_to(home))
                count += 1
    return count


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(0o700, parents=True, exist_ok=True)
    draft = target.with_name(".copying")
    shutil.copy2(source, draft)
    draft.replace(target)


def _files_in(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    for parent, _, names in os.walk(folder, onerror=fail):
        yield from (file for name in sorted(names) if (file := Path(parent, name)).is_file())


def _flushed_digest(file: Path) -> str:
    with suppress(PermissionError), file.open("ab") as written:  # the copy of a read-only file is read-only
        os.fsync(written.fileno())
    return sha256_of(file)


def restore(path: str | Path, *, force: bool = False, watcher: Watcher | None = None) -> Restored:
    """Bring a backup into the home. Only with `force` does it replace anything, and that is moved to `replaced/`."""
    from yt_assets.defs.videos import partitions

    current, source, watcher = settings.load(), Path(path).expanduser().resolve(), watcher or Watcher()
    home, library = current.home, current.home / database.FILE_NAME
    watcher.overall("checking the backup", 0, 1)
    documents = [name for name in _verified(source) if name.parts[0] != _LIBRARY]
    draft, aside = home / "library.restoring", home / "replaced" / f"{now():%Y-%m-%d-%H%M%S-%f}"

    def in_the_way() -> list[Path]:
        differing = [n for n in documents if (home / n).exists() and not filecmp.cmp(home / n, source / n, False)]
        files = [library] * _holds_anything(library) + [home / name for name in differing]
        if files and not force:
            raise YtError(
                f"That would replace {files[0]}{f' and {len(files) - 1} more' * (len(files) > 1)}. Restore into "
                f"another YT_HOME, or add --force, which moves what it replaces to {aside.parent}."
            )
        return files

    with locked(home / "locks" / "backup"):
        with database.library_lock(home):
            in_the_way()
        try:
            watcher.overall("loading the library", 0, 1)
            videos = parquet.load(source / _LIBRARY, draft)
            with locked(home / "locks" / "memory"), database.library_lock(home):
                for file in [*in_the_way(), *filter(Path.exists, [database.log_of(library)])]:
                    (kept := aside / file.relative_to(home)).parent.mkdir(0o700, parents=True, exist_ok=True)
                    shutil.move(file, kept)
                for name in documents:
                    (home / name.parts[0]).mkdir(0o700, exist_ok=True)
                    _copy_file(source / name, home / name)
                partitions.request_reconciling(home)
                database.publish(draft, library)
        finally:
            database.discard(draft)
    _derive_again(current, watcher)
    return Restored(videos, len(documents), aside if aside.exists() else None)


def _verified(source: Path) -> list[Path]:
    """The backup's files, each of them whole."""
    try:
        digests = dict(json.loads((source / _CONTENTS).read_bytes())["sha256"])
    except (FileNotFoundError, NotADirectoryError):
        raise UsageError(f"{source} has no {_CONTENTS}. Name a folder that `yt-ai backup` finished.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise YtError(f"The backup is damaged: its {_CONTENTS} cannot be read. Nothing was changed.") from None
    for name, digest in digests.items():
        parts = PureWindowsPath(name).parts  # which takes either slash for one
        belongs = len(parts) > 1 and parts[0] in (*FOLDERS, _LIBRARY) and ".." not in parts
        file = source / name
        if not (belongs and file.is_file() and file.resolve().is_relative_to(source) and sha256_of(file) == digest):
            raise YtError(f"The backup is damaged: {name} is missing, changed or out of place. Nothing was changed.")
    return [Path(name) for name in digests]


def _holds_anything(library: Path) -> bool:
    """Any command makes an empty library. One that is damaged, or newer, may hold a great deal."""
    try:
        with database.transaction(library) as db:
            return bool(database.value(db, "SELECT EXISTS (FROM videos) OR EXISTS (FROM subscriptions)"))
    except database.HeldError:
        raise
    except YtError:
        return True


def _derive_again(current: settings.Settings, watcher: Watcher) -> None:
    from yt_assets.search import indexing
    from yt_assets.serve.upkeep import keep_index_up

    indexing.update(current.home, watcher.overall, rebuild=True)
    keep_index_up(current, watcher)
