"""The pages. A request with the header `X-Part` wants only what changes often, so the slow rest is left out."""

from typing import Annotated, Literal

from fastapi import APIRouter, Header, Query, Request
from starlette.responses import Response

from yt_assets import api, days, settings
from yt_assets.api import browsing, watching
from yt_assets.api.arguments import parse_day, parse_time
from yt_assets.records import Mode
from yt_assets.web.guard import policy
from yt_assets.web.rendering import page_language, reading_language, render

router = APIRouter()
Part = Annotated[bool, Header(alias="X-Part")]
_JOBS_SHOWN_FOR_S = 900
_WITH_YOUTUBE = policy(
    "https://www.youtube.com/iframe_api https://www.youtube.com/s/player/", "https://www.youtube-nocookie.com"
)


def _jobs(*operations: str) -> list[api.Job]:
    return [job for job in api.list_jobs(_JOBS_SHOWN_FOR_S) if job.operation in operations]


@router.get("/")
def today(request: Request, day: str = "") -> Response:
    chosen = parse_day(day, "day") or days.today()
    news = browsing.news(chosen, page_language(request))
    shown = [*(card.video for card in news.digest.cards), *news.digest.ready, *news.unfinished, *news.added]
    return render(
        request,
        "today",
        **vars(news),
        is_today=chosen == days.today(),
        jobs=_jobs("digest")[:1],
        thumbnails=browsing.thumbnails([video.video_id for video in shown]),
    )


@router.get("/watch/{video_id}")
def watch(request: Request, video_id: str, t: str = "", to: str = "", part: Part = False) -> Response:
    reads = to or reading_language(request)
    viewing = watching.watch(video_id, reads, with_lines=not part)
    jobs = [job for job in _jobs("summarize_one", "subtitles_translate") if job.arguments.get("video") == video_id]
    response = render(
        request,
        "watch",
        **vars(viewing),
        start_s=parse_time(t) if t else viewing.video.position_s or 0,
        reads=reads,
        jobs=[job for index, job in enumerate(jobs) if not index or job.state == "running"],
        has_writer=settings.load().writer != "off",
    )
    if viewing.player == "youtube":
        response.headers["Content-Security-Policy"] = _WITH_YOUTUBE
    return response


@router.get("/search")
def search(
    request: Request,
    q: str = "",
    mode: Mode = "hybrid",
    channel: str = "",
    lang: str = "",
    since: str = "",
    until: str = "",
    liked: bool = False,
    watched: bool = False,
    k: int = 10,
    part: Part = False,
) -> Response:
    filters = {"channel": channel, "lang": lang, "since": since, "until": until}
    found = api.Found([])
    try:
        if q.strip('"“” '):
            found = api.search(q, mode=mode, k=k, liked=liked, watched=watched, **filters)
    except api.YtError as error:  # shown under the box, which keeps what was typed
        found = api.Found([], str(error))
    return render(
        request,
        "search",
        **filters,
        q=q,
        mode=mode,
        k=k,
        liked=liked,
        watched=watched,
        found=found,
        marked=browsing.marked,
        facets=None if part else browsing.facets(),
    )


@router.get("/library")
def library(
    request: Request,
    only: Literal["", "later", "liked", "watched", "kept", "recommended"] = "",
    channel: str = "",
    lang: str = "",
    since: str = "",
    until: str = "",
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    because: dict[str, str | None] = {}
    if only == "recommended":
        suggested = api.recommend(24)
        listing = browsing.Listing([each.video for each in suggested], len(suggested), browsing.facets())
        because = {each.video.video_id: each.because_title for each in suggested}
    else:
        listing = browsing.browse(only, channel, lang, since, until, page)
    return render(
        request,
        "library",
        **vars(listing),
        **{"only": only, "channel": channel, "lang": lang, "since": since, "until": until},
        number=page,
        pages=-(-listing.total // browsing.PAGE),
        because=because,
        thumbnails=browsing.thumbnails([video.video_id for video in listing.videos]),
    )


@router.get("/add")
def add(request: Request) -> Response:
    return render(
        request,
        "add",
        jobs=_jobs("fetch", "fetch_pending", "discover", "subscribe", "summarize_one", "subtitles_translate")[:12],
        backlog=browsing.backlog(),
        subscriptions=api.subscriptions(),
        zone=settings.user_zone(),
    )
