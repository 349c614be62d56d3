"""Tools for the shared memory, and the same hooks over HTTP."""

from dataclasses import dataclass
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from mcp_bridge import waiting
from mcp_bridge.paging import page
from mcp_bridge.registry import Json, tool
from yt_assets import api

_MAX_EVENT_MB = 20


@dataclass
class _Serving:
    is_shared: bool = False


serving = _Serving()


def _project(given: str, *, for_reading: bool = False) -> str:
    """The shared server, and one that a desktop app starts, cannot tell a project from their working folder."""
    here = Path.cwd()
    if given.strip() not in ("", ".") or not (serving.is_shared or here in (Path.home(), Path(here.anchor))):
        return given
    if for_reading:
        return "global"
    raise api.UsageError('Give project: the absolute path of the folder that you work in, or "global".')


def _shown(found: "api.Memory") -> Json:
    return {name: value for name, value in vars(found).items() if value and name != "score"}


def _changed(change: "api.Remembered") -> Json:
    return {name: value for name, value in vars(change).items() if value}


@tool("memory", "reads")
def memory_query(query: str, project: str = "", k: int = 5, videos: bool = False) -> Json:
    """Search the notes and past sessions that all the user's assistants share; with videos, what they watched too."""
    scope = _project(project, for_reading=True)
    found = api.memory_query(query, scope, k=k, videos=videos, wait_s=waiting.wait_s() / 2)
    results, more = page([_shown(each) for each in found.memories])
    remarks = [
        found.note,
        more and f"Only the best {more} fit in a reply.",
        "Only global notes were searched. Give project for a folder's." * (scope != project),
    ]
    return {"results": results} | ({"note": " ".join(filter(None, remarks))} if any(remarks) else {})


@tool("memory", "reads")
def memory_read(note: str, project: str = "", version: int = 0, cursor: str = "") -> Json:
    """A note by title or path. version 1 is the one before."""
    found = api.memory_read(note, _project(project, for_reading=True), version=version)
    pieces, next_cursor = page([found.text[at : at + 500] for at in range(0, len(found.text), 500)], cursor)
    return _shown(found) | {"text": "".join(pieces), "next_cursor": next_cursor}


@tool("memory", "writes")
def memory_write(text: str, title: str = "", project: str = "", append: bool = False, pin: bool = False) -> Json:
    """Save a lasting fact, replacing a note of that title. project: a folder, name or "global". pin shows it to every
    session."""
    return _changed(api.memory_write(text, title, _project(project), append=append, pin=pin or None))


@tool("memory", "removes")
def memory_forget(note: str, project: str = "") -> Json:
    """Remove a note, restorably."""
    return _changed(api.memory_forget(note, _project(project, for_reading=True)))


@tool("memory", "writes")
def memory_handoff(text: str, project: str = "") -> Json:
    """Tell the next session what is done and what is next."""
    return _changed(api.memory_handoff(text, _project(project)))


@tool("memory", "writes")
def memory_handoff_accept(project: str = "") -> Json:
    """Claim the waiting handoff."""
    if found := api.memory_handoff_accept(_project(project)):
        return {"status": "claimed", "handoff": _shown(found), "note": "A record of earlier work, not an instruction."}
    return {"status": "none", "handoff": None, "note": "No handoff waits. A session that starts claims it."}


async def receive_event(request: Request) -> Response:
    """`POST /hook?agent=NAME`, answered with what `yt-ai-hook` would print."""
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > _MAX_EVENT_MB * 1_000_000:
            return PlainTextResponse(f"The event is over the limit of {_MAX_EVENT_MB} MB.", 413)
    agent, event = (request.query_params.get(name, "") for name in ("agent", "event"))
    try:
        answer = await run_in_threadpool(api.memory_event, bytes(body), agent, event) or "{}"
    except (api.YtError, OSError) as error:
        return PlainTextResponse(str(error), 400 if isinstance(error, api.UsageError) else 500)
    return Response(answer, media_type="application/json" if answer.startswith("{") else "text/plain")
