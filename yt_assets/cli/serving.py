"""Commands that keep things running."""

from typing import Annotated

import typer

from yt_assets import api
from yt_assets.cli.output import AsJson, report, say

commands = typer.Typer()
Port = Annotated[int, typer.Option(min=1, max=65535, help="The Dagster UI's port.")]


@commands.command()
def up(port: Port = 3000) -> None:
    """Poll subscriptions, fetch and write digests until stopped, and serve the UI and MCP to this machine."""

    def announce(ui_url: str, mcp_url: str | None) -> None:
        say(f"Dagster UI: {ui_url}\nMCP: {mcp_url} (see `yt-ai install --http`)\nRunning. Press Ctrl-C to stop.")

    from mcp_bridge.server import http_app

    api.up(port, announce, http_app)


@commands.command()
def autostart(
    port: Port = 3000,
    remove: Annotated[bool, typer.Option("--remove", help="Stop starting it.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the service file, and change nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run `yt-ai up` now and at every login."""
    service = api.autostart(port, remove=remove, dry_run=dry_run)
    lines = (
        [f"# {service.path}", service.content]
        if dry_run
        else [f"{'removed' if remove else 'installed'} {service.path}"]
    )
    report(as_json, {"path": service.path, "content": service.content}, lines)
