"""Serves a web app to this machine alone."""

import secrets
import socket

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from yt_assets.errors import YtError


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise YtError(f"Port {port} cannot be used ({error.strerror}). Change --port or YT_MCP_PORT.") from error


def local_only(app: ASGIApp, port: int, token: str | None = None) -> ASGIApp:
    """Binding loopback is not enough: any web page can send requests there, or point its own name at it."""
    hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost", "[::1]")}
    origins = {None, *(f"http://{host}" for host in hosts)}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        handler = app
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            if headers.get("host") not in hosts or headers.get("origin") not in origins:
                refusal = PlainTextResponse("Only pages served from this address may use it.", 403)
                handler = refusal if scope["type"] == "http" else WebSocketClose()
            elif token and not secrets.compare_digest(
                headers.get("authorization", "").encode(), f"Bearer {token}".encode()
            ):
                handler = PlainTextResponse("The token is missing or wrong.", 401, {"WWW-Authenticate": "Bearer"})
        await handler(scope, receive, send)

    return guarded
