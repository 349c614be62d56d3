"""The library as Parquet files, one for each table, and back."""

from pathlib import Path

import duckdb

from yt_assets.errors import YtError
from yt_assets.library import database
from yt_assets.library.compaction import BULK_OPTIONS
from yt_assets.library.copies import open_copy
from yt_assets.library.database import Connection, column, quoted, value
from yt_assets.library.migrations import FORMAT_VERSION, MIGRATIONS


def export(home: Path, folder: Path) -> int:
    """Returns the number of videos."""
    folder.mkdir()
    try:
        with open_copy(home, BULK_OPTIONS) as db:
            db.execute("USE library")
            for table in _tables(db):
                file = quoted(folder / f"{table}.parquet")
                db.execute(f"COPY {table} TO {file} (COMPRESSION zstd, ROW_GROUP_SIZE 4096)")
            return int(value(db, "SELECT count(*) FROM videos"))
    except duckdb.Error as error:
        raise YtError(f"The library could not be copied: {error}") from error


def load(folder: Path, target: Path) -> int:
    """Make a library in the files' own format, and then migrate it. Returns the number of videos."""
    database.discard(target)
    try:
        with duckdb.connect(config=BULK_OPTIONS | {"temp_directory": f"{target}.tmp"}) as db:
            db.execute("SET enable_progress_bar = false")
            version = value(db, f"SELECT version FROM {_source(folder, 'format')}")
            if version > FORMAT_VERSION:
                raise YtError(f"The backup has format {version}; this release reads {FORMAT_VERSION}. Upgrade.")
            with database.attached(db, target):
                db.execute(";".join([database.FORMAT_TABLE, "DELETE FROM format", *MIGRATIONS[:version]]))
                for table in _tables(db):
                    db.execute(f"INSERT INTO {table} BY NAME FROM {_source(folder, table)}")
                used = value(db, "SELECT coalesce(max(chunk_id), 0) FROM chunks")
                value(db, "SELECT max(nextval('chunk_ids')) FROM range(?)", used)  # a sequence cannot be set
    except duckdb.Error as error:
        raise YtError(f"The backup could not be loaded: {error}") from error
    with database.transaction(target) as db:
        return int(value(db, "SELECT count(*) FROM videos"))


def _tables(db: Connection) -> list[str]:
    return column(db, "SELECT table_name FROM duckdb_tables() WHERE database_name = 'library'")


def _source(folder: Path, table: str) -> str:
    # DuckDB reads a path as a pattern, and `name=value` folders as columns.
    literal = "".join(f"[{letter}]" if letter in "*?[" else letter for letter in str(folder / f"{table}.parquet"))
    return f"read_parquet({quoted(literal)}, hive_partitioning = false)"
