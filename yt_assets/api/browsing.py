"""What the library's pages list. None of it starts a run."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from pathlib import Path

from yt_assets import addresses, settings, text
from yt_assets.api.arguments import Day, parse_day
from yt_assets.documents import digest_page
from yt_assets.documents.digest_page import DigestPage
from yt_assets.library import browsing, digests, queue, videos
from yt_assets.library.browsing import Facets
from yt_assets.library.database import is_empty, open_library
from yt_assets.records import Video
from yt_assets.search.query import Query
from yt_assets.search.terms import fold, terms_of
from yt_assets.sources.base import Pause
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.sources.youtube.thumbnails import thumbnail_file

PAGE = 48
_PAIRED = f"[{text.HANGUL}{text.UNSPACED}]"


@dataclass(frozen=True)
class Listing:
    videos: list[Video]
    total: int
    facets: Facets


@dataclass(frozen=True)
class News:
    digest: DigestPage
    earlier: date | None  # the nearest days that have a digest
    later: date | None
    unfinished: list[Video]  # that the user stopped in
    added: list[Video]  # lately, by hand
    is_empty: bool  # the whole library


@dataclass(frozen=True)
class Backlog:
    waiting: list[Video]  # the first of them
    waiting_count: int
    failed: list[Video]  # the latest of them
    failed_count: int
    pause: Pause | None


def browse(only: str, channel: str, lang: str, since: Day, until: Day, page: int) -> Listing:
    dates = parse_day(since, "since"), parse_day(until, "until")
    with open_library(settings.load().home) as db:
        found = browsing.matching(db, only, text.clean(channel), text.clean(lang), *dates, PAGE, (page - 1) * PAGE)
        return Listing(*found, browsing.facets(db))


def facets() -> Facets:
    with open_library(settings.load().home) as db:
        return browsing.facets(db)


def news(day: date, language: str) -> News:
    with open_library(settings.load().home) as db:
        written = list(map(date.fromisoformat, digests.days(db)))
        return News(
            digest_page.read(db, day, language),
            max((each for each in written if each < day), default=None),
            min((each for each in written if each > day), default=None),
            browsing.latest(db, "position_s > 0 AND NOT watched", "played_at", 4),
            browsing.latest(db, "revision IS NOT NULL AND origin = 'request'", "embedded_at", 8),
            is_empty(db),
        )


def backlog() -> Backlog:
    current = settings.load()
    with open_library(current.home) as db:
        ids = queue.waiting(db, current, due_only=False, limit=20)
        found, failed = videos.find(db, ids), browsing.latest(db, "failure_kind IS NOT NULL", "added_at", 30)
        waiting_count, failed_count = queue.count_waiting_and_failed(db, current)
    waiting = [found[video_id] for video_id in ids if not found[video_id].failure]
    return Backlog(waiting, waiting_count, failed, failed_count, Pacer(current).pause())


def thumbnails(ids: list[str]) -> dict[str, Path]:
    """Those that a digest has downloaded. A page never asks YouTube for one."""
    current = settings.load()
    return {
        each: file
        for each in ids
        if re.fullmatch(r"[\w-]+", each) and (file := thumbnail_file(current, each)).is_file()
    }


def dagster_link() -> str | None:
    port = addresses.port_of(settings.find_home(), "dagster")
    return f"http://localhost:{port}" if port else None


def marked(passage: str, query: str) -> list[tuple[str, bool]]:
    """The passage in pieces, each with whether it matches a word of the query."""
    terms, typed = set(Query(query).terms), fold(query).split()
    is_match = [False] * len(passage)
    for word in re.finditer(rf"(?:(?!{_PAIRED})\w)+(?:['’][a-z]+|\+\+)?", passage):
        if terms.intersection(terms_of(word[0])):
            is_match[word.start() : word.end()] = [True] * len(word[0])
    for pair in re.finditer(f"(?=({_PAIRED}{{1,2}}))", passage):
        start, opens_word = pair.start(), not passage[pair.start() - 1 : pair.start()].isalnum()
        length = 2 if pair[1][1:] and pair[1] in terms else int(opens_word and pair[1][0] in typed)
        is_match[start : start + length] = [True] * length
    cuts = [at for at in range(len(passage) + 1) if at in (0, len(passage)) or is_match[at] != is_match[at - 1]]
    return [(passage[start:end], is_match[start]) for start, end in pairwise(cuts)]
