"""Tools that fetch, read and search videos."""

import json
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BeforeValidator

from mcp_bridge import waiting
from mcp_bridge.job_replies import reply_of
from mcp_bridge.paging import PAGE_SIZE, brief, offset_of, page, paged, size_of, subject_of
from mcp_bridge.registry import Json, JsonText, tool
from yt_assets import api, text

_LIST_PAGE = 100
# Declared as text, which every host accepts. A model that sends a list is understood too.
Phrasings = Annotated[str, BeforeValidator(lambda value: "|".join(map(str, value)) if type(value) is list else value)]


@tool("videos", "fetches")
def analyze_video(url: str, prefer_whisper: bool = False, cursor: str = "") -> Json:
    """Start here for any video link or file: fetches it if need be, and returns its details, any saved summary and
    its timed transcript, a page at a time."""
    if cursor:
        return show(subject_of(cursor), cursor)
    if not prefer_whisper and (video_id := api.transcribed_id(url)):
        return {**show(video_id), "status": "ok"}
    started = api.start_job("fetch", sources=api.absolute(url), whisper=prefer_whisper, limit=1)
    state = waiting.wait_for(started.job_id, until=lambda job: job.transcribed)
    if state.transcribed and state.state in ("running", "done"):
        waiting.handed_over.add(state.job_id)
        return {**show(state.transcribed[0]), "status": "ok"}
    return reply_of(state) | ({"next": "Call job(job_id), then show."} if state.state == "running" else {})


@tool("videos", "fetches")
def fetch(
    url: str, force: bool = False, captions_only: bool = False, whisper: bool = False, limit: int = 20, cursor: str = ""
) -> Json:
    """Make a video on any site, a file, or `limit` videos of a list or feed searchable, without reading them."""
    options = {"force": force, "captions_only": captions_only, "whisper": whisper, "limit": limit}
    return waiting.run("fetch", cursor, sources=api.absolute(url), **options)


@tool("videos", "reads")
def job(job_id: str, cancel: bool = False, cursor: str = "") -> Json:
    """Wait for work that answered status "running". Returns its result, or its progress; then call again.
    cancel stops it."""
    if cancel:
        api.cancel_job(job_id)
    return reply_of(waiting.wait_for(job_id), cursor)


@tool("videos", "reads")
def show(video_id: str, cursor: str = "", start: str = "", end: str = "") -> Json:
    """A stored video's details, summary and timed transcript, a page at a time. With start or end, such as 1:02:06,
    only what was said in that time."""
    try:
        shown = api.show(video_id, start, end)
    except api.NotFoundError:
        return {"error": "not found", "video_id": video_id}
    video, times = shown.video, f"@{start}-{end}" if start or end else ""
    head = {"video_id": video.video_id, "url": video.url} if offset_of(cursor) or times else _head(shown)
    reply = paged("transcript", shown.timed_lines(), cursor, beside=head, subject=video.video_id + times)
    return reply | {"transcript": "\n".join(reply["transcript"]) if shown.transcript_source else None}


def _head(shown: "api.VideoDetail") -> Json:
    head: Json = api.to_plain(replace(shown, cues=[]))
    del head["transcript"], head["segments"]
    head |= {
        "description": text.shorten(head["description"] or "", 1500),
        "chapters": page(head["chapters"], room=3000)[0],
        "passages": page(head["passages"], room=3000)[0],
        "watch": api.page_link(shown.video.video_id),
    }
    if language := api.config_get("YT_LANGUAGE").value:
        head["reader_lang"] = language
    if shown.summary and size_of(head) > PAGE_SIZE * 0.8:
        lists = {name: json.loads(head["summary"][name])[:8] for name in ("highlights", "qa")}
        kept = {
            name: json.dumps(items if size_of(items) < 3000 else [], ensure_ascii=False)
            for name, items in lists.items()
        }
        head["summary"] |= kept | {"summary_md": text.shorten(shown.summary.summary_md, 6000), "shortened": True}
    return head


@tool("videos", "reads")
def search(
    query: str,
    also: Phrasings = "",
    mode: Literal["hybrid", "vector", "fts"] = "hybrid",
    k: int = 10,
    video: str = "",
    channel: str = "",
    since: str = "",
    until: str = "",
    lang: str = "",
    liked: bool = False,
    watched: bool = False,
    cursor: str = "",
) -> Json:
    """Find the moments at which something was said, in any language, with quotable text and a link to the second.
    "Quoted words" must occur exactly. also: other phrasings, with | between; give the English and the Korean.
    A weak match is probably about something else. channel may be a handle or part of a name. Dates are YYYY-MM-DD."""
    waiting.settle()
    found = api.search(
        query,
        also=also.split("|"),
        mode=mode,
        k=k,
        video=video,
        channel=channel,
        since=since,
        until=until,
        lang=lang,
        liked=liked,
        watched=watched,
    )
    return paged("results", found.hits, cursor, beside={"note": found.note} if found.note else None)


@tool("videos", "reads")
def list_videos(
    status: str = "", since: str = "", channel: str = "", limit: int = 0, only: str = "", cursor: str = ""
) -> Json:
    """Stored videos, newest first. status: discovered, downloaded, transcribed, summarized or stream.
    only: liked, later, watched or kept."""
    start = offset_of(cursor)
    # Always more than fit in a reply, so that `page` can tell whether there are more.
    found = api.list_videos(
        status, since, channel, min(limit - start, _LIST_PAGE) if limit else _LIST_PAGE, start, only
    )
    videos, more = page([brief(api.to_plain(video)) for video in found])
    note = {"note": hint} if not found and (hint := api.channel_hint(channel)) else {}
    return note | {"videos": videos, "next_cursor": more and str(start + len(videos))}


@tool("videos", "reads")
def status() -> object:
    """How many videos the library holds, what is waiting or failed, and whether fetching is paused."""
    return api.status()


@tool("videos", "writes")
def save_summary(video_id: str, summary_md: str, highlights: JsonText = "[]", qa: JsonText = "[]") -> Json:
    """Store a summary. highlights is JSON: [{"quote": exact words, "label": why it matters}]; each quote is checked
    and timed for you, and may have a "translation". qa is JSON: [{"q", "a"}]."""
    waiting.settle()
    saved = api.save_summary(video_id, summary_md, highlights, qa)
    return {"status": "saved", "video_id": saved.video_id, "highlights": saved.highlights[:12]}


@tool("videos", "writes")
def like(video_id: str) -> Json:
    """The user wants more like this video."""
    return {"status": "liked", "video_id": api.like(video_id).video_id}


@tool("videos", "writes")
def dislike(video_id: str) -> Json:
    """The user wants less like this video."""
    return {"status": "disliked", "video_id": api.dislike(video_id).video_id}


@tool("videos", "writes")
def mark(
    video_id: str, state: Literal["watched", "unwatched", "later", "not_later", "kept"], quote: str = "", note: str = ""
) -> Json:
    """Mark a video for the user. kept saves its exact words `quote`, with their note."""
    if state == "kept":
        return {"status": state, "passage": api.keep(video_id, quote, note)}
    watched, later = {"watched": True, "unwatched": False}.get(state), {"later": True, "not_later": False}.get(state)
    return {"status": state, "video_id": api.mark(video_id, watched=watched, later=later).video_id}


@tool("videos", "reads")
def recommend(limit: int = 20, cursor: str = "") -> Json:
    """Unrated videos that the user should like, each with the liked video behind it."""
    return paged("videos", [brief(api.to_plain(each)) for each in api.recommend(limit)], cursor)
