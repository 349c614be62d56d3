"""Where the library's pages and Dagster's UI are being served, so that anything can link to them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from yt_assets import file_sharing, processes, settings
from yt_assets.files import write_atomically

Server = Literal["pages", "dagster"]


@contextmanager
def announced(home: Path, server: Server, port: int) -> Iterator[None]:
    write_atomically(_file(home, server), f"{port} {processes.name_of()}")
    try:
        yield
    finally:
        file_sharing.remove(_file(home, server))


def port_of(home: Path, server: Server) -> int | None:
    """None unless it is running."""
    with suppress(OSError, ValueError):
        port, process = file_sharing.read_bytes(_file(home, server)).decode().split(" ", 1)
        return int(port) if processes.is_alive(process) else None
    return None


def page_link(video_id: str | None = None, at_s: float | None = None, **query: str | None) -> str:
    """Without the token, so it opens only in a browser that `yt-ai open` has signed in."""
    current = settings.load()
    path = f"/watch/{quote(video_id, safe='')}" if video_id else "/"
    given = {"t": None if at_s is None else str(int(at_s))} | query
    asked = "&".join(f"{name}={quote(each, safe='')}" for name, each in given.items() if each)
    # By name, since some videos refuse to play in a page whose address is a number.
    return f"http://localhost:{port_of(current.home, 'pages') or current.web_port}{path}{'?' * bool(asked)}{asked}"


def _file(home: Path, server: Server) -> Path:
    return home / "locks" / f"{server}-port"
