"""The JSON calls. `/openapi.json` describes them. No GET changes anything."""

import mimetypes
import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

import anyio
from fastapi import APIRouter, Body, Header, Request
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response

from yt_assets import api
from yt_assets.api import browsing, uploading, watching

router = APIRouter()
_BYTES = "application/octet-stream"
Text = Annotated[str, Body(embed=True)]


class _Given(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Marks(_Given):
    watched: bool | None = None
    later: bool | None = None
    rating: int | None = None
    position_s: float | None = None


class Selection(_Given):
    quote: str
    note: str = ""
    at: float | None = None
    until: float | None = None


class Correction(_Given):
    words: str
    lang: str | None = None
    everywhere: bool = False


class Links(_Given):
    sources: str = Field(description="Links or paths, one on each line.")

    def named(self) -> list[str]:
        if not (lines := [api.absolute(line.strip()) for line in self.sources.splitlines() if line.strip()]):
            raise api.UsageError("Paste a link first.")
        return lines


class Rules(Links):
    min_duration_s: int | None = None
    shorts: bool | None = None
    streams: bool | None = None
    title_filter: str | None = None


@router.patch("/videos/{video_id}")
def mark(video_id: str, marks: Marks) -> api.Video:
    """Change what is given."""
    return api.mark(video_id, **marks.model_dump())


@router.delete("/videos/{video_id}")
def delete(video_id: str) -> list[str]:
    """Remove the video, and all that was made from it."""
    return api.delete(video_id)


@router.get("/videos/{video_id}/media", response_class=FileResponse)
def media(video_id: str, range: Annotated[str, Header()] = "") -> Response:
    """A local recording or a podcast's episode, with ranges. An episode always comes in parts."""
    asked = re.fullmatch(r"bytes=(\d{1,15})-(\d{0,15})", range)
    start, last = (int(asked[1]), int(asked[2] or 10**15)) if asked else (0, 10**15)
    found = watching.media(video_id, start)
    if isinstance(found, Path):
        kind = mimetypes.guess_type(found)[0] or ""
        return FileResponse(found, media_type=kind if kind.startswith(("audio/", "video/")) else _BYTES)
    if not (content := found.content[: max(last + 1 - start, 0)]):
        return Response(None, 416, {"Content-Range": f"bytes */{found.size}"})
    place = {"Content-Range": f"bytes {start}-{start + len(content) - 1}/{found.size}", "Accept-Ranges": "bytes"}
    return Response(content, 206, place, "audio/mpeg")  # browsers tell the real format from the content


@router.get("/videos/{video_id}/thumbnail", response_class=FileResponse)
def thumbnail(video_id: str) -> Response:
    if not (file := browsing.thumbnails([video_id]).get(video_id)):
        raise api.NotFoundError("It has no thumbnail.")
    return FileResponse(file, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})


@router.get("/videos/{video_id}/cues", response_model=list[tuple[float, float, str]])
def cues(video_id: str, lang: str | None = None) -> Response:
    """Each subtitle's start, end and text."""
    return JSONResponse([(each.start_s, each.end_s, "\n".join(each.lines)) for each in watching.cues(video_id, lang)])


@router.get("/videos/{video_id}/subtitles", response_class=PlainTextResponse)
def subtitles(
    video_id: str, lang: str | None = None, format: Literal["srt", "vtt", "txt"] = "srt", bilingual: bool = False
) -> Response:
    """A subtitle file to download."""
    name, content = watching.subtitle_file(video_id, lang, format, bilingual)
    saved_as = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}
    return Response(content, media_type=_BYTES, headers=saved_as)


@router.put("/videos/{video_id}/sentences/{sentence_id}")
def correct(video_id: str, sentence_id: str, correction: Correction) -> dict[str, int]:
    """Retype a sentence, or with `lang` its translation."""
    return {"places": watching.correct(video_id, sentence_id, **correction.model_dump())}


@router.post("/videos/{video_id}/passages")
def keep(video_id: str, selection: Selection) -> api.Passage:
    return api.keep(video_id, **selection.model_dump())


@router.patch("/passages/{passage_id}")
def annotate(passage_id: str, note: Text) -> api.Passage:
    return api.annotate(passage_id, note)


@router.delete("/passages/{passage_id}")
def unkeep(passage_id: str) -> api.Passage:
    return api.unkeep(passage_id)


@router.post("/videos/{video_id}/summary")
def summarize(video_id: str) -> api.Job:
    """Have the writer summarize it."""
    return api.start_job("summarize_one", video=video_id)


@router.post("/videos/{video_id}/translation")
def translate(video_id: str, to: Text) -> api.Job:
    """Have the writer translate what is missing."""
    return api.start_job("subtitles_translate", video=video_id, to=to)


@router.post("/videos/{video_id}/human-translation")
def take_translation(video_id: str, to: Text) -> dict[str, int]:
    """Store the subtitles that people wrote for it as its translation."""
    batch = api.subtitles_next(video_id, to, human=True)
    return {"done": batch.done, "total": batch.total}


@router.post("/videos")
def fetch(links: Links) -> api.Job:
    """Fetch videos, or the first 20 of a channel or playlist."""
    return api.start_job("fetch", sources=links.named(), limit=20)


@router.post("/uploads", openapi_extra={"requestBody": {"content": {_BYTES: {}}}})
async def upload(name: str, request: Request, hold: bool = False, folder: str | None = None) -> uploading.Taken:
    """The body is a recording, subtitles, a watch history or a list of subscriptions.

    Subtitles sent with `hold` wait for their recording, which names the `folder` of that reply.
    """
    with uploading.receiving(name, folder) as path:
        async with await anyio.open_file(path, "wb") as file:
            async for piece in request.stream():
                await file.write(piece)
        return uploading.Taken(folder=path.parent.name) if hold else await run_in_threadpool(uploading.take, path)


@router.post("/subscriptions")
def subscribe(rules: Rules) -> list[str]:
    """Follow channels, playlists or feeds, or change their rules."""
    followed = api.subscribe(rules.named(), **rules.model_dump(exclude={"sources"}))
    if followed.failed:
        raise api.YtError("\n".join(f"{each.video_id}: {each.message}" for each in followed.failed))
    return [each.subscription_id for each in followed]


@router.delete("/subscriptions")
def unsubscribe(links: Links) -> list[str]:
    return [each.subscription_id for each in api.unsubscribe(links.named())]


@router.post("/queue/{video_id}")
def retry(video_id: str) -> api.Job:
    """Try a failed video again now."""
    video = watching.watch(video_id, None, with_lines=False).video
    return api.start_job("fetch", sources=[video.url if video.source == "files" else video_id])


@router.delete("/queue/{video_id}")
def drop(video_id: str) -> list[str]:
    """Stop waiting for a video."""
    return api.drop(video_id)


@router.post("/jobs/{operation}")
def start(operation: Literal["discover", "fetch_pending", "digest"]) -> api.Job:
    return api.start_job(operation)


@router.get("/jobs/{job_id}")
def job(job_id: str) -> api.Job:
    return api.get_job(job_id)


@router.delete("/jobs/{job_id}")
def cancel(job_id: str) -> api.Job:
    return api.cancel_job(job_id, wait_s=1)
