"""Running unattended."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from yt_assets import addresses, settings
from yt_assets.api.arguments import parse_time
from yt_assets.errors import UsageError, YtError
from yt_assets.files import BusyError, locked
from yt_assets.hosts.launch import server_token
from yt_assets.sources.resolver import stored_video


def up(
    port: int = 3000,
    on_ready: Callable[[str, str | None], None] = print,
    mcp_app: Callable[[], Any] | None = None,
    pages_app: Callable[[], Any] | None = None,
) -> None:
    """Run Dagster's daemon and UI until interrupted, and serve the ASGI apps that `mcp_app` and `pages_app` make."""
    settings.read_project_file(None)
    current = settings.load()
    with ExitStack() as held:
        try:
            held.enter_context(locked(current.home / "locks" / "up", wait=False))
        except BusyError:
            raise YtError(f"`yt-ai up` is already running for {current.home}.") from None
        from yt_assets.serve.up import serve

        if pages_app:
            from yt_assets.serve.pages import serving_when_free

            held.enter_context(serving_when_free(current, pages_app))
        serve(current, port, on_ready, mcp_app and mcp_app())


def open_pages(
    pages_app: Callable[[], Any],
    on_ready: Callable[[str, bool], None],
    video: str | None = None,
    at: str | None = None,
    port: int | None = None,
) -> None:
    """Give `on_ready` a link with the token, and whether this call serves it. If so, it goes on until interrupted."""
    settings.read_project_file(None)
    current = settings.load()
    if at and not video:
        raise UsageError("A time needs a video. Name one.")
    video_id, at_s = stored_video(current.home, video).video_id if video else None, parse_time(at) if at else None
    with ExitStack() as held, suppress(KeyboardInterrupt):
        is_serving = False
        while not (running := addresses.port_of(current.home, "pages")):
            from yt_assets.serve.pages import serving

            try:
                held.enter_context(serving(current, pages_app(), port))
                is_serving = True
            except BusyError:  # another is just starting
                time.sleep(0.1)
        if port not in (None, running):
            raise UsageError(
                f"The pages are served on port {running} already. Leave out the port, or stop that server."
            )
        on_ready(addresses.page_link(video_id, at_s, token=server_token(current)), is_serving)
        while is_serving:
            time.sleep(3600)
