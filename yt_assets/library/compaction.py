"""Writes the library anew. DuckDB never shrinks a file, and deleted rows stay readable in it until then."""

import shutil
from pathlib import Path
from typing import Any

import duckdb

from yt_assets.errors import YtError
from yt_assets.library import database
from yt_assets.library.database import Connection, get_state, quoted, set_state, value

_REQUESTED = "compaction_requested"
# Every write leaves about this many blocks free, which the next one takes.
_WORKING_BLOCKS = 32
# Bulk copies stream, but DuckDB would keep all that it has read for as long as there is room.
BULK_OPTIONS: dict[str, Any] = database.NO_DOWNLOADS | {"memory_limit": "512MB", "threads": 2}


def request_compaction(db: Connection) -> None:
    set_state(db, _REQUESTED, "yes")


def is_due(db: Connection) -> bool:
    wasteful = "SELECT free_blocks > ? + used_blocks / 5 FROM pragma_database_size() WHERE database_name = 'library'"
    return bool(get_state(db, _REQUESTED) or value(db, wasteful, _WORKING_BLOCKS))


def erase_deleted(home: Path) -> None:
    """After `request_compaction`, for a caller who is about to say that something is gone."""
    if not compact_if_due(home):
        with database.open_library(home) as db:
            if get_state(db, _REQUESTED):
                raise YtError(
                    f"It is out of the library, but its words stay in {home / database.FILE_NAME} until the disk has "
                    "room to write that file anew. Free some space; the next delete then does so."
                )


def compact_if_due(home: Path) -> bool:
    """Writers wait meanwhile. Searches do not."""
    path, draft = home / database.FILE_NAME, home / "library.compact"
    with database.library_lock(home):
        with database.transaction(path) as db:
            if not is_due(db):
                return False
        database.discard(draft)
        # Both mean a nearly full disk, and the work stays due. A log would be replayed on the new file.
        if database.log_of(path).exists() or shutil.disk_usage(home).free < path.stat().st_size:
            return False
        try:
            with duckdb.connect(config=BULK_OPTIONS | {"temp_directory": f"{path}.tmp"}) as db:
                db.execute(f"SET enable_progress_bar = false; ATTACH {quoted(path)} AS old (READ_ONLY)")
                with database.attached(db, draft):
                    db.execute("COPY FROM DATABASE old TO library")
                    db.execute("DELETE FROM state WHERE key = ?", [_REQUESTED])
            database.publish(draft, path)
        except database.STORAGE_ERRORS as error:
            raise database.explained(error, path) from error
        finally:
            database.discard(draft)
    return True
