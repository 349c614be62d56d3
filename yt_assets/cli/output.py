"""Results go to stdout; progress and errors go to stderr."""

import json
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from yt_assets import api, text

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
VideoArgument = Annotated[str, typer.Argument(help="A video's id or link.", metavar="VIDEO")]
Start = Annotated[str | None, typer.Option(help="Only what was said from this time on, such as 1:02:06.")]
End = Annotated[str | None, typer.Option(help="Only what was said up to this time.")]
DAY_HELP = "YYYY-MM-DD, today, yesterday, or days ago such as 7d."


def say(*lines: str) -> None:
    for line in lines:
        print(line, flush=len(lines) == 1)


def warn(message: str) -> None:
    print(text.clean_lines(message), file=sys.stderr, flush=True)


def report(as_json: bool, value: object, lines: Iterable[str], when_empty: str | None = None) -> None:
    if when_empty and not value:
        warn(when_empty)
    if as_json:
        say(json.dumps(api.to_plain(value), ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))
    else:
        say(*lines)


def row(*cells: object) -> str:
    return "  ".join(str(cell) for cell in cells if cell)


def length(duration_s: float | None) -> str:
    return f"{text.timestamp(duration_s) if duration_s else '':>7}"
