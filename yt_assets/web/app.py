"""Assembles the pages, the JSON calls behind their buttons, and the guard."""

import mimetypes
import threading
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from yt_assets import api, files, settings
from yt_assets.hosts.launch import server_token
from yt_assets.web import calls, pages
from yt_assets.web.guard import guarded
from yt_assets.web.rendering import render


def create_app() -> ASGIApp:
    # Windows' registry may say text/plain, and then a browser runs no module.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = FastAPI(
        title="yt-assets",
        version=version("yt-assets"),
        docs_url=None,  # these two load from a CDN
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.include_router(pages.router, include_in_schema=False)
    app.include_router(calls.router, prefix="/api")
    app.mount("/static", StaticFiles(packages=[("yt_assets.web", "static")]))
    for kind in (api.YtError, OSError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)
    threading.Thread(target=api.warm_up, daemon=True).start()
    return guarded(app, server_token(settings.load()))


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, message = 422, " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors())
    else:
        statuses = {api.NotFoundError: 404, api.UsageError: 400, api.YtError: 409}
        status = next((code for kind, code in statuses.items() if isinstance(error, kind)), 500)
        message = files.explain(error, settings.find_home()) or settings.load().redact(f"Unexpected {error!r}")
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status)
    return render(request, "error", status, message=message)
