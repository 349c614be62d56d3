"""The user's own SQL, on a private copy of the library."""

import math
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from duckdb.func import PythonUDFType
from duckdb.sqltypes import DOUBLE, VARCHAR

from yt_assets.errors import UsageError
from yt_assets.library.copies import open_copy
from yt_assets.library.database import NO_DOWNLOADS, Connection
from yt_assets.library.views import VIEWS
from yt_assets.records import link_to

MAX_ROWS = 1_000_000
_OPTIONS = NO_DOWNLOADS | {"memory_limit": "2GB", "python_enable_replacements": False}


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[Any]]  # of values that JSON can hold

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def select(home: Path, query: str) -> Table:
    with open_copy(home, _OPTIONS) as db:
        _confine(db)
        try:
            statements = db.extract_statements(query.encode(errors="replace").decode())
            if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
                raise UsageError(f"Give one SELECT. The views are {', '.join(VIEWS)}.")
            rows = db.execute(statements[0]).fetchmany(MAX_ROWS + 1)
        except duckdb.Error as error:
            raise UsageError(str(error)) from None
        except RuntimeError as error:  # DuckDB's word for Ctrl-C
            raise error.__cause__ or error from None
        if len(rows) > MAX_ROWS:
            raise UsageError(f"The result has more than {MAX_ROWS:,} rows. Add a LIMIT, or read a backup's Parquet.")
        return Table(_distinct([column[0] for column in db.description]), [_plain(row) for row in rows])


def _confine(db: Connection) -> None:
    # A view looks for a table in its own catalog first, so the tables are named in full.
    tables = db.execute("SELECT table_name FROM duckdb_tables() WHERE database_name = 'library'").fetchall()
    aliases = ", ".join(f"{table} AS NOT MATERIALIZED (FROM library.{table})" for (table,) in tables)
    db.create_function("link_to", _links, [VARCHAR, DOUBLE], VARCHAR, type=PythonUDFType.ARROW)
    for name, definition in VIEWS.items():
        db.execute(f"CREATE VIEW {name} AS WITH {aliases} {definition}")
    db.execute("SET TimeZone = 'UTC'; SET enable_external_access = false; SET lock_configuration = true")


def _links(urls: Any, seconds: Any) -> Any:
    return pa.array(map(link_to, urls.to_pylist(), seconds.to_pylist()), pa.string())


def _distinct(names: list[str]) -> list[str]:
    """A join may give two columns one name, and JSON would keep only the last."""
    distinct: list[str] = []
    for name in names:
        while name in distinct:
            name += "_"
        distinct.append(name)
    return distinct


def _plain(cell: Any) -> Any:
    if isinstance(cell, float | Decimal):
        return float(cell) if math.isfinite(cell) else str(cell)
    if isinstance(cell, list | tuple):
        return [_plain(item) for item in cell]
    if isinstance(cell, dict):
        return {str(key): _plain(item) for key, item in cell.items()}
    if isinstance(cell, date | time):
        return cell.isoformat()
    return cell if cell is None or isinstance(cell, int | str) else str(cell)
