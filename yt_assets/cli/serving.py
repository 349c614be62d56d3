"""The command that keeps things running."""

from typing import Annotated

import typer

from yt_assets import api
from yt_assets.cli.output import say

commands = typer.Typer()


@commands.command()
def up(port: Annotated[int, typer.Option(min=1, max=65535, help="The UI's port.")] = 3000) -> None:
    """Poll subscriptions, fetch and write digests until stopped, with the Dagster UI on this machine only."""
    api.up(port, on_ready=lambda url: say(f"Dagster UI: {url}", "Following subscriptions. Press Ctrl-C to stop."))
