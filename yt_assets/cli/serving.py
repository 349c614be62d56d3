"""Commands that keep things running."""

import signal
from typing import Annotated

import typer

from yt_assets import api
from yt_assets.cli.output import AsJson, report, say, warn

commands = typer.Typer()
Port = Annotated[int, typer.Option(min=1, max=65535, help="The Dagster UI's port.")]


@commands.command()
def up(port: Port = 3000) -> None:
    """Poll subscriptions, fetch and write digests until stopped, and serve the library, Dagster and MCP."""

    def announce(ui_url: str, mcp_url: str | None) -> None:
        say(f"Dagster UI: {ui_url}\nMCP: {mcp_url} (see `yt-ai install --http`)")
        say(f"Library: {api.page_link()} (`yt-ai open` lets a browser in)\nRunning. Press Ctrl-C to stop.")

    from mcp_bridge.server import http_app

    api.up(port, announce, http_app, _pages_app)


@commands.command("open")
def open_pages(
    video: Annotated[str | None, typer.Argument(help="A stored video's id, link or file.", metavar="[VIDEO]")] = None,
    at: Annotated[str | None, typer.Option(help="Where to start, such as 12:34.", metavar="TIME")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Serve on this port, not on YT_WEB_PORT.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the library in your browser. If `up` is not running, this serves it until stopped."""

    def announce(link: str, is_serving: bool) -> None:
        say(link)
        if is_serving:
            warn("Serving the library. Press Ctrl-C to stop.")
        if not no_browser:
            import webbrowser

            webbrowser.open(link)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    api.open_pages(_pages_app, announce, video, at, port)


def _pages_app() -> object:
    from yt_assets.web.app import create_app

    return create_app()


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
