"""Lets in only a browser that was given the token. `serve.loopback` has checked Host and Origin before."""

import hmac
from secrets import compare_digest
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_COOKIE_AGE_S = 400 * 86400  # the most that browsers allow
_REFUSAL = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<meta name="viewport" content="width=device-width"><title>yt-ai open</title><main>
<h1>Run <code>yt-ai open</code></h1><p>Run it once in a terminal to let this browser in. Then reload this page.</p>
<p lang="ko">터미널에서 <code>yt-ai open</code>을 한 번 실행한 뒤 이 페이지를 새로고침하세요.</p>"""


def policy(scripts: str = "", frames: str = "'none'") -> str:
    return (
        f"default-src 'none'; script-src 'self' {scripts}; style-src 'self'; img-src 'self'; connect-src 'self'; "
        f"media-src 'self'; frame-src {frames}; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )


_HEADERS = {
    "Content-Security-Policy": policy(),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guarded(app: ASGIApp, token: str) -> ASGIApp:
    # A cookie goes to every port of this machine, so it is not the token itself, which opens MCP too.
    name, cookie = (hmac.new(token.encode(), use, "sha256").hexdigest() for use in (b"name", b"cookie"))
    name = f"yt-assets-{name[:8]}"  # each home has its own

    def matches(given: str | None, wanted: str) -> bool:
        return compare_digest((given or "").encode(), wanted.encode())

    def answer(request: Request) -> ASGIApp:
        if request.method == "GET" and matches(request.query_params.get("token"), token):
            query = request.url.remove_query_params("token").query
            trade = RedirectResponse(quote("/" + request.scope["path"].lstrip("/")) + f"?{query}" * bool(query), 303)
            trade.set_cookie(name, cookie, _COOKIE_AGE_S, httponly=True, samesite="strict")
            return trade
        if matches(request.cookies.get(name), cookie) or matches(
            request.headers.get("authorization"), f"Bearer {token}"
        ):
            return app
        return _refusal(request)

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for header, content in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(header, content)
            await send(message)

        if scope["type"] == "lifespan":
            await app(scope, receive, send)
        elif scope["type"] == "http":
            await answer(Request(scope))(scope, receive, send_with_headers)

    return guard


def _refusal(request: Request) -> Response:
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": "This browser is not signed in. Run `yt-ai open`, and try again."}, 401)
    # A link from a chat or from Dagster comes without a strict cookie. Loaded again from here, it has it.
    is_link = request.headers.get("sec-fetch-site") == "cross-site" and request.method == "GET"
    return HTMLResponse(_REFUSAL, 401, {"Refresh": "0"} if is_link else None)
