"""Running unattended."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from yt_assets import settings
from yt_assets.errors import YtError
from yt_assets.files import BusyError, locked


def up(
    port: int = 3000,
    on_ready: Callable[[str, str | None], None] = print,
    mcp_app: Callable[[], Any] | None = None,
) -> None:
    """Run Dagster's daemon and UI until interrupted, and serve the ASGI app that `mcp_app` makes, behind a token."""
    settings.read_project_file(None)
    current = settings.load()
    with ExitStack() as held:
        try:
            held.enter_context(locked(current.home / "locks" / "up", wait=False))
        except BusyError:
            raise YtError(f"`yt-ai up` is already running for {current.home}.") from None
        from yt_assets.serve.up import serve

        serve(current, port, on_ready, mcp_app and mcp_app())
