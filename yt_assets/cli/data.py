"""Commands for the user's own data."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from yt_assets import api, text
from yt_assets.cli.output import AsJson, report, warn
from yt_assets.cli.progress import watching
from yt_assets.files import decode

commands = typer.Typer()
_WIDEST_PADDING = 60


@commands.command()
def backup(path: Annotated[Path, typer.Argument(help="A new or empty folder.")], as_json: AsJson = False) -> None:
    """Copy the library, notes and documents, while everything else goes on."""
    with watching() as watcher:
        made = api.backup(path, watcher=watcher)
    for link in made.broken_links:
        warn(f"warning: {link} is a link that leads nowhere now, so nothing behind it is in the backup.")
    report(as_json, made, [f"backed up {_contents(made)} to {made.path} ({made.size_bytes / 1e6:,.1f} MB)"])


@commands.command()
def restore(
    path: Annotated[Path, typer.Argument(help="A folder that `backup` made.")],
    force: Annotated[bool, typer.Option("--force", help="Replace what is there. It is moved to `replaced`.")] = False,
    as_json: AsJson = False,
) -> None:
    """Bring a backup into the home."""
    with watching() as watcher:
        done = api.restore(path, force=force, watcher=watcher)
    kept = f"; what it replaced is in {done.replaced}" if done.replaced else ""
    report(as_json, done, [f"restored {_contents(done)}{kept}"])


def _contents(counts: "api.Backup | api.Restored") -> str:
    return f"{text.counted(counts.videos, 'video')} and {text.counted(counts.files, 'file')}"


@commands.command()
def sql(
    query: Annotated[str, typer.Argument(help="One SELECT, SHOW TABLES or DESCRIBE; - reads standard input.")],
    as_json: AsJson = False,
) -> None:
    """Query the library, read-only."""
    table = api.sql(decode(sys.stdin.buffer.read(), "The input") if query == "-" else query)
    report(as_json, table.records() if as_json else table, _lines(table))


def _lines(table: "api.Table") -> Iterator[str]:
    """Aligned on a terminal, and otherwise separated by tabs."""
    rows = [[_shown(cell) for cell in row] for row in (table.columns, *table.rows)]
    if not sys.stdout.isatty():
        yield from ("\t".join(row) for row in rows)
        return
    from rich.cells import cell_len

    widths = [min(max(map(cell_len, column)), _WIDEST_PADDING) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()


def _shown(cell: object) -> str:
    return "" if cell is None else text.clean(cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False))
