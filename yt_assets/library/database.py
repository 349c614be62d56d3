"""The one opener of `library.duckdb`.

DuckDB lets one process have the file, so every use is brief: lock, attach, one transaction, detach.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import duckdb

from yt_assets import file_sharing
from yt_assets.errors import YtError
from yt_assets.files import locked
from yt_assets.library.migrations import FORMAT_VERSION, MIGRATIONS

Connection = duckdb.DuckDBPyConnection
FILE_NAME = "library.duckdb"
# A list of ids bound as one JSON text; binding a Python list costs 0.1 ms for each item.
LISTED = "(SELECT unnest(from_json(?, '[\"VARCHAR\"]')))"
MAX_LIMIT = 2**61  # DuckDB refuses a LIMIT or OFFSET from twice this on
FORMAT_TABLE = "CREATE TABLE format AS SELECT 0 AS version"
STORAGE_ERRORS = (duckdb.OperationalError, duckdb.FatalException, duckdb.InternalException)
NO_DOWNLOADS: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


class HeldError(YtError):
    """A program that does not take our lock has the file."""


@contextmanager
def open_library(home: Path, *, wait: bool = True) -> Iterator[Connection]:
    """One transaction. Take results out before leaving, and never do network or model work inside."""
    with library_lock(home, wait=wait), transaction(home / FILE_NAME) as db:
        yield db


@contextmanager
def library_lock(home: Path, *, wait: bool = True) -> Iterator[None]:
    with ExitStack() as held:
        # Whoever waits holds the gate, so a busy process cannot take the lock again ahead of them.
        with locked(home / "locks" / "library-gate", wait=wait, poll_s=0.002):
            held.enter_context(locked(home / "locks" / "library", wait=wait, poll_s=0.001))
        yield


@contextmanager
def transaction(path: Path) -> Iterator[Connection]:
    """For whoever holds the lock."""
    db = _engine(path)
    try:
        if not path.exists():
            _create(db, path)
        with attached(db, path):
            _migrate(db, path)
            yield db
    except STORAGE_ERRORS as error:
        _engine.cache_clear()
        db.close()  # a failed engine may still have the file
        raise explained(error, path) from error


def holds_anything(path: Path) -> bool:
    """For whoever holds the lock. Any command makes an empty library; a damaged or newer one may hold a great deal."""
    try:
        with transaction(path) as db:
            return not is_empty(db)
    except HeldError:
        raise
    except YtError:
        return True


def log_of(path: Path) -> Path:
    """The write-ahead log, which is part of the data for as long as it exists."""
    before, mark, after = os.path.realpath(path).partition("?") if os.name != "nt" else (str(path), "", "")
    return Path(f"{before}.wal{mark}{after}")  # DuckDB takes what follows a `?` for a URL's query


@contextmanager
def room_for_log(path: Path) -> Iterator[None]:
    """Around any writing to a DuckDB file. With a `?` in its path, the log needs a folder beside the one so named."""
    real_folders = Path(os.path.realpath(path)).parents
    folders = [each for each in log_of(path).parents if each not in real_folders and each not in path.parents]
    in_use = log_of(path).with_name(f"{path.name}.in-use")
    while folders and not in_use.exists():
        path.parent.stat()  # fails, rather than loop, if the home is gone
        with suppress(FileNotFoundError):  # another writer has just cleared up
            for folder in reversed(folders):
                folder.mkdir(0o700, exist_ok=True)
            in_use.touch()
    try:
        yield
    finally:
        if folders:
            file_sharing.remove(in_use)
            with suppress(OSError):
                for folder in folders:
                    folder.rmdir()


def discard(path: Path) -> None:
    for file in (path, log_of(path)):
        file_sharing.remove(file)


@lru_cache(maxsize=4)
def _engine(path: Path) -> Connection:
    """Starting DuckDB costs more than attaching a file, so each library keeps an empty one."""
    db = duckdb.connect(config=NO_DOWNLOADS | {"temp_directory": f"{path}.tmp"})
    db.execute("SET enable_progress_bar = false")
    return db


@contextmanager
def attached(db: Connection, path: Path) -> Iterator[None]:
    with room_for_log(path), _attached(db, path):
        yield


@contextmanager
def _attached(db: Connection, path: Path) -> Iterator[None]:
    # Closing rewrites each table's last row group, so the groups are small. The option does not persist.
    attach = f"ATTACH {quoted(path)} AS library (ROW_GROUP_SIZE 2048, STORAGE_VERSION 'v1.5.0'); USE library"
    file_sharing.retrying(lambda: db.execute(attach))
    try:
        db.begin()
        yield
        db.commit()
    except BaseException:
        with suppress(duckdb.Error):
            db.rollback()
        raise
    finally:
        try:
            db.execute("USE memory; DETACH library")
        except duckdb.IOException as error:
            # As on a full disk. What was committed is safe in the log, which a later opening folds in.
            if "CHECKPOINT during DETACH" not in str(error):
                raise


def _create(db: Connection, path: Path) -> None:
    draft = path.with_name("library.draft")
    discard(draft)
    with attached(db, draft):
        db.execute(FORMAT_TABLE)
    publish(draft, path)


def publish(draft: Path, path: Path) -> None:
    """A draft whose log could not be folded in would lose it with its name."""
    if log_of(draft).exists():
        raise YtError(f"{draft} could not be written whole. Free some disk space, and try again.")
    draft.chmod(0o600)
    file_sharing.replace(draft, path)


def _migrate(db: Connection, path: Path) -> None:
    version = value(db, "SELECT version FROM format")
    if version > FORMAT_VERSION:
        raise YtError(f"{path} has format {version}, from a newer release; this one reads {FORMAT_VERSION}. Upgrade.")
    # A transaction for each step, since DuckDB cannot alter a table that the same transaction has updated.
    for reached, migration in enumerate(MIGRATIONS[version:], version + 1):
        db.execute(migration)
        db.execute("UPDATE format SET version = ?", [reached])
        db.commit()
        db.begin()


def explained(error: duckdb.Error, path: Path) -> YtError:
    said = str(error).partition("\n")[0]
    if holder := re.search(r"\(PID (\d+)\)", str(error)):
        return HeldError(f"Another program (process {holder[1]}) has {path} open. Close it and try again.")
    if re.search("Could not set lock|used by another process", said):
        return HeldError(f"Another program has {path} open. Close it and try again.")
    if re.search("not a valid DuckDB|Corrupt database|Could not read (?:enough|all) bytes|Serialization", said):
        return YtError(
            f"The library {path} is damaged ({said}). Run `yt-ai restore` on a backup, with its force option."
        )
    return YtError(f"The library {path} cannot be used: {said}")


def quoted(path: Path | str) -> str:
    """For the few statements that take no parameters."""
    return "'" + str(path).replace("'", "''") + "'"


def listed(ids: Iterable[str]) -> str:
    return json.dumps(list(ids))


def value(db: Connection, sql: str, *parameters: object) -> Any:
    rows = db.execute(sql, parameters).fetchall()
    return rows[0][0] if rows else None


def column(db: Connection, sql: str, *parameters: object) -> list[Any]:
    return [row[0] for row in db.execute(sql, parameters).fetchall()]


def records(db: Connection, sql: str, *parameters: object) -> list[dict[str, Any]]:
    rows = db.execute(sql, parameters).fetchall()
    names = [described[0] for described in db.description]
    return [
        {
            name: cell.replace(tzinfo=UTC) if type(cell) is datetime else cell
            for name, cell in zip(names, row, strict=True)
        }
        for row in rows
    ]


def stored(moment: datetime | None) -> datetime | None:
    """Columns hold UTC without a zone: DuckDB would shift an aware time to the machine's."""
    return moment.astimezone(UTC).replace(tzinfo=None) if moment else None


def is_empty(db: Connection) -> bool:
    return not value(db, "SELECT EXISTS (FROM videos) OR EXISTS (FROM subscriptions)")


def get_state(db: Connection, key: str) -> str | None:
    found: str | None = value(db, "SELECT value FROM state WHERE key = ?", key)
    return found


def set_state(db: Connection, key: str, content: str) -> None:
    db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [key, content])
