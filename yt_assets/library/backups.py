"""Backups: a folder that holds the library as Parquet, and the files that a user wrote or would miss."""

import filecmp
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from yt_assets import file_sharing
from yt_assets.errors import UsageError, YtError
from yt_assets.files import drafting, flush, locked, sha256_of, write_atomically
from yt_assets.library import database, parquet
from yt_assets.records import Progress, now

FOLDERS = ("memory", "digests", "subtitles", "slides", "books", "reviews", "groups", "feeds")
_CONTENTS, _LIBRARY = "backup.json", "library"


@dataclass(frozen=True)
class Backup:
    path: Path
    videos: int
    files: int  # notes, digests and other documents
    size_bytes: int
    broken_links: list[Path]  # what they lead to, such as a disk that is not plugged in, is not in the backup


@dataclass(frozen=True)
class Restored:
    videos: int
    files: int
    replaced: Path | None  # the folder that now holds what was in the way


def make(home: Path, target: Path, progress: Progress) -> Backup:
    if any(target.is_relative_to((home / name).resolve()) for name in FOLDERS):
        raise UsageError(f"{target} is in a folder that is itself backed up. Choose another.")
    draft, broken = target / ".yt-assets-draft", list[Path]()
    with locked(home / "locks" / "backup"):
        if target.exists() and (target.is_file() or set(target.iterdir()) - {draft, target / ".DS_Store"}):
            raise UsageError(f"{target} exists already. Name a new or empty folder.")
        file_sharing.remove(draft)
        target.mkdir(0o700, parents=True, exist_ok=True)
        draft.mkdir()
        try:
            progress("copying the library", 0, 1)
            videos = parquet.export(home, draft / _LIBRARY)
            files = sum(_copy_folder(home, name, draft, broken) for name in FOLDERS)
            copied = [file for file in sorted(draft.rglob("*")) if file.is_file()]
            for file in copied:
                flush(file)
            digests = {file.relative_to(draft).as_posix(): sha256_of(file) for file in copied}
            size = sum(file.stat().st_size for file in copied)
            for made in list(draft.iterdir()):
                made.chmod(0o700)
                file_sharing.replace(made, target / made.name)
        finally:
            file_sharing.remove_if_unused(draft)
        # Written last: a folder without it is no backup.
        contents = json.dumps({"created_at": now().isoformat(), "sha256": digests}, indent=1)
        write_atomically(target / _CONTENTS, contents, 0o600)
    return Backup(target, videos, files, size + len(contents), broken)


def _copy_folder(home: Path, name: str, draft: Path, broken: list[Path]) -> int:
    count = 0
    with locked(home / "locks" / name):  # which the writers of notes hold too
        # A link may lead to a folder that holds the home, with its keys, or this very backup.
        for file in _files_in(home / name, frozenset([home, draft.parent])):
            if file.is_symlink() and not file.exists():
                broken.append(file)
            elif file.is_file():
                with suppress(FileNotFoundError):  # a draft that has just been published
                    _copy_file(file, draft / file.relative_to(home))
                    count += 1
    return count


def _files_in(path: Path, closed: frozenset[Path]) -> Iterator[Path]:
    """Follows links, but never into a `closed` folder or one that the walk is inside."""
    if not path.is_dir():
        yield path
    elif (real := path.resolve()) not in closed:
        with suppress(FileNotFoundError):
            for child in sorted(path.iterdir()):
                yield from _files_in(child, closed | {real})


def _copy_file(source: Path, target: Path) -> None:
    with drafting(target) as draft:
        file_sharing.retrying(lambda: shutil.copy2(source, draft))


def restore(home: Path, source: Path, force: bool, progress: Progress) -> Restored:
    """Files go through links to folders, so that a linked vault stays linked."""
    library = home / database.FILE_NAME
    progress("checking the backup", 0, 1)
    documents = [name for name in _verified(source) if name.parts[0] != _LIBRARY]
    draft, aside = home / "library.restoring", home / "replaced" / f"{now():%Y-%m-%d-%H%M%S-%f}"

    def is_there(name: Path) -> bool:
        return (home / name).is_file() and filecmp.cmp(home / name, source / name, shallow=False)

    def in_the_way() -> list[Path]:
        differing = [home / name for name in documents if os.path.lexists(home / name) and not is_there(name)]
        folders = {home / folder for name in documents for folder in name.parents}
        not_folders = sorted(each for each in folders if os.path.lexists(each) and not each.is_dir())
        files = [library] * database.holds_anything(library) + not_folders + differing
        if files and not force:
            raise YtError(
                f"That would replace {files[0]}{f' and {len(files) - 1} more' * (len(files) > 1)}. Restore into "
                f"another YT_HOME, or use the force option, which moves what it replaces to {aside.parent}."
            )
        return files

    with locked(home / "locks" / "backup"):
        with database.library_lock(home):
            in_the_way()
        try:
            progress("loading the library", 0, 1)
            videos = parquet.load(source / _LIBRARY, draft)
            with locked(home / "locks" / "memory"), database.library_lock(home):
                for file in in_the_way():
                    _set_aside(file, aside / file.relative_to(home))
                _set_aside(database.log_of(library), aside / f"{database.FILE_NAME}.wal")
                for name in documents:
                    if not is_there(name):
                        (home / name.parts[0]).mkdir(0o700, exist_ok=True)
                        _copy_file(source / name, home / name)
                database.publish(draft, library)
        finally:
            database.discard(draft)
    return Restored(videos, len(documents), aside if aside.exists() else None)


def _set_aside(file: Path, kept: Path) -> None:
    if os.path.lexists(file):  # two links may lead to one file
        kept.parent.mkdir(0o700, parents=True, exist_ok=True)
        file_sharing.retrying(lambda: shutil.move(file, kept))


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
