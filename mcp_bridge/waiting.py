"""Runs long operations as jobs, and answers within the time that hosts allow."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from mcp_bridge.paging import brief, page, paged
from mcp_bridge.registry import Json
from yt_assets import api, settings
from yt_assets.serve.jobs import Operation

_SETTLE_S = 15
# Jobs whose transcript was handed over while the video was still being embedded.
handed_over: set[str] = set()


def wait_s() -> float:
    return settings.load().mcp_wait_s


def run(operation: Operation, **arguments: Any) -> Json:
    return reply_of(api.get_job(api.start_job(operation, **arguments).job_id, wait_s()))


def settle() -> None:
    """Lets a search find the video that the assistant has just read."""
    for job_id in list(handed_over):
        api.get_job(job_id, _SETTLE_S)
        handed_over.discard(job_id)


def reply_of(job: "api.Job", cursor: str = "") -> Json:
    if job.state == "failed":
        raise api.YtError(job.error)
    if job.state == "running":
        return {"status": "running", "job_id": job.job_id, "progress": job.progress, "next": "Call job(job_id)."}
    reply = _REPLIES[job.operation](job.result, cursor)
    return {"status": "ok"} | reply | ({"job_id": job.job_id} if reply.get("next_cursor") else {})


def one_video(outcome: Json) -> Json:
    kind = outcome["failure"] and outcome["failure"]["kind"]
    words = {None: "ok", "blocked": "captions_blocked", "not_yet": "stream"}
    status = "no_captions" if outcome["status"] == "no_captions" else words.get(kind, "error")
    return {name: value for name, value in outcome.items() if value} | {"status": status}


def _fetched(result: Json, cursor: str) -> Json:
    return one_video(result["results"][0]) if len(result["results"]) == 1 else _batch(result, cursor)


def _batch(result: Json, cursor: str) -> Json:
    def verdict(each: Json) -> str:
        return f"failed: {each['message']}" if each["failure"] else "skipped" if each["status"] == "skipped" else "ok"

    results = [
        {"video_id": each["video_id"], "title": each["title"], "outcome": verdict(each)} for each in result["results"]
    ]
    counts = Counter(each["outcome"].partition(":")[0] for each in results)
    return {"ok": counts["ok"], "failed": counts["failed"]} | paged("results", results, cursor)


def _discovered(result: Json, cursor: str) -> Json:
    problems = [
        {"subscription": each["title"] or each["video_id"], "error": each["message"]} for each in result["problems"]
    ]
    counts = {"new_count": len(result["videos"]), "polled": result["polled"], "failed": len(problems)}
    reply = counts | paged("videos", [brief(video) for video in result["videos"]], cursor)
    return reply | ({"status": "error", "problems": page(problems, room=2000)[0]} if problems else {})


def _reel(result: Json, cursor: str) -> Json:
    counts = {"rendered": len(result["rendered"]), "failed": len(result["failed"]), "labeled": True}
    causes = list(dict.fromkeys(each["cause"] for each in result["failed"]))
    return result | counts | {"causes": causes[:10]}


_REPLIES: dict[Operation, Callable[[Any, str], Json]] = {
    "fetch": _fetched,
    "fetch_pending": _batch,
    "discover": _discovered,
    "subscribe": lambda result, cursor: paged("subscribed", result, cursor),
    "digest": lambda result, cursor: (
        result | paged("videos", result["videos"], cursor) | {"unfinished": result["unfinished"][:10]}
    ),
    "reembed": lambda result, cursor: {"reembedded": result},
    "subtitles_sync": lambda result, cursor: result,
    "compile_highlights": lambda result, cursor: (
        paged("clips", result["clips"], cursor) | ({"note": result["note"]} if result["note"] else {})
    ),
    "supercut": _reel,
    "frames": lambda result, cursor: {
        "times": [each["ts"] for each in result["frames"]],
        "images": [result["sheet_path"]],
    },
    "render": lambda result, cursor: result | {"warnings": result["warnings"][:30], "images": result["previews"]},
    "update_index": lambda result, cursor: {},
}
