"""A private, consistent copy of the library, for work that would otherwise keep everyone else out."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import duckdb

from yt_assets import file_sharing, processes
from yt_assets.library import database
from yt_assets.library.database import Connection, quoted

_BLOCK, _BLOCKS_PER_TURN = 256 * 1024, 128


@contextmanager
def open_copy(home: Path, options: dict[str, Any]) -> Iterator[Connection]:
    """A connection of its own, with the copy attached read-only as `library`."""
    sweep(home)
    _folder(home).mkdir(parents=True, exist_ok=True)
    prefix = f"{processes.name_of()}-"
    with (
        tempfile.TemporaryDirectory(dir=_folder(home), prefix=prefix, ignore_cleanup_errors=True) as scratch,
        database.room_for_log(copy := Path(scratch) / database.FILE_NAME),
    ):
        try:
            _copy(home, copy)
            with duckdb.connect(config=options | {"temp_directory": ""}) as db:
                db.execute(f"SET enable_progress_bar = false; ATTACH {quoted(copy)} AS library (READ_ONLY)")
                yield db
        finally:
            file_sharing.remove_if_unused(database.log_of(copy))


def sweep(home: Path) -> None:
    """Remove the copies of killed processes."""
    for folder in _folder(home).glob("[0-9]* [0-9]*-*"):
        if not processes.is_alive(folder.name.partition("-")[0]):
            file_sharing.remove_if_unused(folder)


def _folder(home: Path) -> Path:
    return home / "cache" / "copies"


def _copy(home: Path, target: Path) -> None:
    """Most of it is copied in short turns. Only the comparison that mends what changed meanwhile is one turn."""
    path = home / database.FILE_NAME
    with database.open_library(home):
        size = path.stat().st_size
    with target.open("w+b") as copy:
        for _ in range(size // (_BLOCK * _BLOCKS_PER_TURN)):
            with database.library_lock(home), path.open("rb") as original:
                original.seek(copy.tell())
                content = original.read(_BLOCK * _BLOCKS_PER_TURN)
            copy.write(content)
        with database.library_lock(home):
            with database.transaction(path):
                pass  # fails if a program that ignores our lock has come to write
            with path.open("rb") as original:
                _mend(copy, original)
            if database.log_of(path).exists():
                shutil.copyfile(database.log_of(path), database.log_of(target))


def _mend(copy: BinaryIO, original: BinaryIO) -> None:
    copy.seek(0)
    while block := original.read(_BLOCK):
        if copy.read(len(block)) != block:
            copy.seek(original.tell() - len(block))
            copy.write(block)
    copy.truncate()
