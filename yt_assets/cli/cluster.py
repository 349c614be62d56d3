"""Commands for transcribing on several machines."""

from datetime import datetime

import typer

from yt_assets import api
from yt_assets.cli.output import AsJson, report, row, warn

commands = typer.Typer()


@commands.command()
def worker() -> None:
    """Run Whisper for the machine that holds the library, until stopped."""

    api.work(lambda line: warn(f"{datetime.now():%H:%M:%S} {line}"))


@commands.command()
def workers(as_json: AsJson = False) -> None:
    """List the workers that answer."""
    found = api.workers()
    lines = (row(each.name, "busy" if each.busy else "idle") for each in found)
    report(as_json, found, lines, "No worker answers. Start `yt-ai worker` on a machine.")
