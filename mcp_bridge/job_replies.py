"""Fits a job's result, as `to_plain` gives it, into a reply: counts first, and its long list in pages."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from mcp_bridge.paging import brief, page, paged
from mcp_bridge.registry import Json
from yt_assets import api
from yt_assets.serve.jobs import Job, Operation

_NOT_TRIED = ("skipped", "postponed")


def reply_of(job: Job, cursor: str = "") -> Json:
    if job.state == "failed":
        raise api.YtError(job.error)
    if job.state == "cancelled":
        return {"status": "cancelled", "job_id": job.job_id, "message": job.error}
    if job.state == "running":
        return {"status": "running", "job_id": job.job_id, "progress": job.progress, "next": "Call job(job_id)."}
    reply: Json = {"status": "ok"} | (
        _REPLIES[job.operation](job.result) if job.operation in _REPLIES else job.result or {}
    )
    if name := next((each for each in ("results", "videos", "clips", "subscribed") if each in reply), None):
        items = reply.pop(name)
        reply = paged(name, items, cursor, beside=reply, subject=job.job_id)
    return reply | ({"job_id": job.job_id} if reply.get("next_cursor") else {})


def _fetched(result: Json) -> Json:
    if len(result["results"]) != 1:
        return _batch(result)
    outcome = result["results"][0]
    kind = outcome["failure"] and outcome["failure"]["kind"]
    words = {None: "ok", "blocked": "captions_blocked", "not_yet": "stream"}
    status = outcome["status"] if outcome["status"] in ("no_captions", *_NOT_TRIED) else words.get(kind, "error")
    return {name: value for name, value in outcome.items() if value} | {"status": status}


def _batch(result: Json) -> Json:
    def verdict(each: Json) -> str:
        if each["status"] in _NOT_TRIED:
            return str(each["status"])
        return f"failed: {each['message']}" if each["failure"] else "ok"

    results = [
        {"video_id": each["video_id"], "title": each["title"], "outcome": verdict(each)} for each in result["results"]
    ]
    counts = Counter(each["outcome"].partition(":")[0] for each in results)
    return {"ok": counts["ok"], "failed": counts["failed"], **counts, "results": results}


def _discovered(result: Json) -> Json:
    problems = [
        {"subscription": each["title"] or each["video_id"], "error": each["message"]} for each in result["problems"]
    ]
    counts = {"new_count": len(result["videos"]), "polled": result["polled"], "failed": len(problems)}
    reply = counts | {"videos": [brief(video) for video in result["videos"]]}
    return reply | ({"status": "error", "problems": page(problems, room=2000)[0]} if problems else {})


def _subscribed(result: list[Json]) -> Json:
    problems = [
        {"source": each["title"] or each["video_id"], "error": each["message"]}
        for each in result
        if each.get("failure")
    ]
    reply: Json = {"subscribed": [each for each in result if not each.get("failure")]}
    trouble = {"status": "error", "failed": len(problems), "problems": page(problems, room=2000)[0]}
    return reply | (trouble if problems else {})


def _digest(result: Json) -> Json:
    videos = [video | {"moments": [_once(each, "quote") for each in video["moments"]]} for video in result["videos"]]
    return result | {"videos": videos, "unfinished": result["unfinished"][:10]}


def _highlights(result: Json) -> Json:
    note = {"note": result["note"]} if result["note"] else {}
    return {"clips": [_once(clip, "text") for clip in result["clips"]]} | note


def _once(moment: Json, words: str) -> Json:
    """Without a label that only repeats the moment's words."""
    repeats = (moment[words] or "").startswith(moment["label"].removesuffix("…"))
    return {name: value for name, value in moment.items() if not (repeats and name == "label")}


def _reel(result: Json) -> Json:
    counts = {"rendered": len(result["rendered"]), "failed": len(result["failed"]), "labeled": True}
    causes = list(dict.fromkeys(each["cause"] for each in result["failed"]))
    return result | counts | {"causes": causes[:10]}


_REPLIES: dict[Operation, Callable[[Any], Json]] = {
    "fetch": _fetched,
    "fetch_pending": _batch,
    "discover": _discovered,
    "subscribe": _subscribed,
    "digest": _digest,
    "reembed": lambda result: {"reembedded": result},
    "compile_highlights": _highlights,
    "supercut": _reel,
    "frames": lambda result: {"times": [each["ts"] for each in result["frames"]], "images": [result["sheet_path"]]},
    "render": lambda result: result | {"warnings": result["warnings"][:30], "images": result["previews"]},
}
