"""Runs long operations as jobs, answers within the time that hosts allow, and stops a job whose call is cancelled."""

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from threading import Event
from typing import Any

from anyio import from_thread
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext

from mcp_bridge.job_replies import reply_of
from mcp_bridge.paging import subject_of
from mcp_bridge.registry import Json
from yt_assets import api, settings
from yt_assets.serve import jobs

_SETTLE_S = 15
# Jobs whose transcript was handed over while the video was still being embedded.
handed_over: set[str] = set()
_calls: dict[str, Event] = {}
_is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)


async def notice_cancelling(ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
    """Middleware. The SDK interrupts a cancelled call just as it does at shutdown, which a job must survive."""
    if request := ctx.request:
        # Over HTTP, callers' request ids collide, so since 2026 the protocol cancels by closing the connection.
        if ctx.protocol_version >= "2026":
            _is_cancelled.set(lambda: bool(from_thread.run(request.is_disconnected)))
    elif ctx.method == "notifications/cancelled":
        _calls.get(str((ctx.params or {}).get("requestId")), Event()).set()
    elif ctx.method == "tools/call":
        _is_cancelled.set(_calls.setdefault(str(ctx.request_id), Event()).is_set)
        try:
            return await call_next(ctx)
        finally:
            _calls.pop(str(ctx.request_id), None)
    return await call_next(ctx)


def wait_s() -> float:
    return settings.load().mcp_wait_s


def wait_for(job_id: str, until: Callable[[jobs.Job], object] = lambda job: False) -> jobs.Job:
    is_cancelled = _is_cancelled.get()
    job = api.get_job(job_id, wait_s(), lambda job: until(job) or is_cancelled())
    return api.cancel_job(job_id) if is_cancelled() else job


def run(operation: jobs.Operation, cursor: str = "", **arguments: Any) -> Json:
    """With a cursor, the next page of the job that it came from."""
    job = api.get_job(subject_of(cursor)) if cursor else wait_for(api.start_job(operation, **arguments).job_id)
    return reply_of(job, cursor)


def settle() -> None:
    """Lets a search find the video that the assistant has just read."""
    for job_id in list(handed_over):
        with suppress(api.NotFoundError):
            api.get_job(job_id, _SETTLE_S)
        handed_over.discard(job_id)
