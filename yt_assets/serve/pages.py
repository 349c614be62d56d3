"""Serves the library's pages, from one process at a time for each home."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import uvicorn
from starlette.types import ASGIApp

from yt_assets import addresses
from yt_assets.errors import YtError
from yt_assets.files import BusyError, locked
from yt_assets.serve import loopback
from yt_assets.settings import Settings


@contextmanager
def serving(settings: Settings, app: ASGIApp, port: int | None = None) -> Iterator[None]:
    """On a thread of its own. Raises `BusyError` if another process serves them."""
    with locked(settings.home / "locks" / "pages", wait=False), _listen(settings, port) as listener:
        port = listener.getsockname()[1]
        config = uvicorn.Config(loopback.local_only(app, port), log_level="error", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            with addresses.announced(settings.home, "pages", port):
                yield
        finally:
            server.should_exit = True
            thread.join(8)


@contextmanager
def serving_when_free(settings: Settings, make_app: Callable[[], ASGIApp]) -> Iterator[None]:
    """For `up`, which takes over from a `yt-ai open` when that ends."""
    stop = threading.Event()
    with ExitStack() as held:

        def take_over() -> bool:
            with suppress(BusyError):
                held.enter_context(serving(settings, app))
                return True
            return False

        def wait_for_turn() -> None:
            while not stop.wait(1) and not take_over():
                pass

        app, waiter = make_app(), threading.Thread(target=wait_for_turn, daemon=True)
        if not take_over():
            waiter.start()
        try:
            yield
        finally:
            stop.set()
            if waiter.is_alive():
                waiter.join()


def _listen(settings: Settings, port: int | None) -> socket.socket:
    if port:
        return loopback.listen(port)
    try:
        return loopback.listen(settings.web_port)
    except YtError:  # another home's pages, perhaps. Links ask `addresses`, so any port will do
        return loopback.listen(0)
