"""Search, ratings and recommendations."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, time
from pathlib import Path
from typing import get_args

from yt_assets import settings
from yt_assets.api.arguments import Day, check_count, parse_day
from yt_assets.errors import UsageError
from yt_assets.library import channels, videos
from yt_assets.library.database import open_library
from yt_assets.records import Hit, Mode, Video
from yt_assets.search import indexing
from yt_assets.search.embedder import load_embedder
from yt_assets.search.moments import find_moments
from yt_assets.search.query import Filters, Query
from yt_assets.search.recommend import recommend as best_unrated
from yt_assets.search.snapshot import Snapshot, with_snapshot
from yt_assets.sources.files import existing_file
from yt_assets.sources.resolver import stored_video
from yt_assets.sources.youtube.links import VideoLink, parse_link

MAX_RESULTS, MAX_PHRASINGS = 500, 8
_ALL_WEAK = "Nothing in the library seems to be about that. These weak matches are the nearest."


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    note: str | None = None  # why there are none, or that all are weak


@dataclass(frozen=True)
class Recommendation:
    video: Video
    score: float
    because_id: str | None
    because_title: str | None

    def json_fields(self) -> dict[str, object]:
        because = self.because_id and {"video_id": self.because_id, "title": self.because_title}
        return vars(self.video) | {"score": self.score, "because": because}


def search(
    query: str,
    *,
    also: Sequence[str] = (),
    mode: Mode = "hybrid",
    k: int = 10,
    video: str | None = None,
    channel: str | None = None,
    since: Day = None,
    until: Day = None,
    lang: str | None = None,
    liked: bool = False,
    watched: bool = False,
) -> Found:
    """The `k` moments that best answer the query. Words in double quotes must occur exactly.

    `also` has other phrasings of it, as in another language. `channel` is an id, a handle or part of a name.
    """
    if mode not in get_args(Mode):
        raise UsageError(f"mode must be one of {', '.join(get_args(Mode))}, not {mode!r}.")
    check_count(k, "k", MAX_RESULTS)
    phrasings = list(dict.fromkeys([query, *filter(str.strip, [also] if isinstance(also, str) else also)]))
    check_count(len(phrasings), "The number of phrasings", MAX_PHRASINGS)
    asked, current = [Query(each) for each in phrasings], settings.load()
    wanted = Filters(
        video_id=_id_of(current.home, video) if video else None,
        since=_moment(current, since, "since", time.min),
        until=_moment(current, until, "until", time.max),
        lang=lang or None,
        liked=liked,
        watched=watched,
    )

    def look(snapshot: Snapshot) -> Found:
        filters = replace(wanted, channels=channels.matching(channel, snapshot.channels)) if channel else wanted
        if hits := find_moments(current, snapshot, asked, mode, k, filters):
            return Found(hits, None if any(hit.match == "strong" for hit in hits) else _ALL_WEAK)
        if not len(snapshot.live_rows):
            return Found([], "The library is empty. Fetch a video first.")
        if channel and not filters.channels:
            return Found([], channels.suggestion(channel, snapshot.channels))
        if not any(filters.allows(entry.info) for entry in snapshot.entries):
            return Found([], "No searchable video matches the filters.")
        return Found([], "Nothing matches. Try other words, or leave out the quotes.")

    return with_snapshot(current.home, look)


def _id_of(home: Path, typed: str) -> str:
    """Only a path is looked up, since opening the library may mean waiting for a writer."""
    if isinstance(link := parse_link(typed), VideoLink):
        return link.video_id
    is_id = re.fullmatch(r"[\w-]+", typed.strip()) and not existing_file(typed)
    return typed.strip() if is_id else stored_video(home, typed).video_id


def _moment(current: settings.Settings, typed: Day, name: str, time_of_day: time) -> datetime | None:
    day = parse_day(typed, name)
    return datetime.combine(day, time_of_day, current.zone) if day else None


def warm_up() -> None:
    """Load the indexes and the model ahead of the first search. Any trouble is left for that search to report."""

    def load(snapshot: Snapshot) -> None:
        model = snapshot.manifest.model or ""
        if len(snapshot.live_rows) and model.startswith("local:"):
            snapshot.nearest(snapshot.meaning.target(load_embedder(current, model).query("warm")), 1)

    with suppress(Exception):
        current = settings.load()
        with_snapshot(current.home, load)


def like(video: str) -> Video:
    """Ask for more like this."""
    return _rate(video, 1)


def dislike(video: str) -> Video:
    """Ask for less like this."""
    return _rate(video, -1)


def _rate(video: str, rating: int) -> Video:
    home = settings.load().home
    rated = stored_video(home, video)
    with open_library(home) as db:
        videos.rate(db, rated.video_id, rating)
    indexing.update(home)
    return rated


def recommend(limit: int = 20) -> list[Recommendation]:
    """Unrated videos like the liked ones, each with the liked video behind it. Without ratings, the newest."""
    check_count(limit, "limit")
    home = settings.load().home
    appeals = with_snapshot(home, lambda snapshot: best_unrated(snapshot, limit))
    with open_library(home) as db:
        found = videos.find(db, [appeal.video.video_id for appeal in appeals])
    return [
        Recommendation(
            video, each.score, *((each.because.video_id, each.because.title) if each.because else (None, None))
        )
        for each in appeals
        if (video := found.get(each.video.video_id))
    ]
