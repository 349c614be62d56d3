"""Queues the videos that someone names, and takes them out of the queue again."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from yt_assets import text
from yt_assets.errors import SourceError
from yt_assets.ingest import downloads, local_files
from yt_assets.library import queue, videos
from yt_assets.library.database import open_library
from yt_assets.records import Metadata, Method, Outcome, Stage
from yt_assets.settings import Settings
from yt_assets.sources import addresses, files
from yt_assets.sources.registry import Sources


@dataclass(frozen=True)
class Requested:
    ids: list[str]
    unreadable: list[Outcome]  # what was named and could not be read
    before: dict[str, queue.Order]  # of the videos that the library knew already


def request(
    settings: Settings,
    sources: Sources,
    named: Sequence[str],
    limit: int | None = None,
    method: Method = "auto",
    force: bool = False,
    encoding: str | None = None,
) -> Requested:
    """No subscription's rule applies to these any more, and a resumed run keeps the choice of `method`."""
    found: list[Metadata] = []
    unreadable: list[Outcome] = []
    named = local_files.with_folders_opened(settings.home, named, limit)
    with closing(sources):
        for typed, listed in [(each, _stored(settings, each) or sources.accepting(each).list(each)) for each in named]:
            try:
                found += islice(listed, limit)
            except SourceError as error:
                unreadable.append(Outcome.failed(addresses.shown(typed), error.kind, str(error)))
    found = [files.identify(settings.home, each, force) if each.fingerprint else each for each in found]
    ids = list(dict.fromkeys(each.video_id for each in found))
    with open_library(settings.home) as db:
        before = queue.orders(db, ids)
        videos.add(db, found, "request")
        orders = queue.orders(db, ids)
        wanted = {key: order._replace(origin="request", method=method) for key, order in orders.items()}
        queue.set_orders(db, {key: order for key, order in wanted.items() if order != orders[key]})
    skipped = local_files.choose_subtitles(settings.home, named, found, encoding, force) if method != "whisper" else []
    ids = [key for key in ids if all(key != each.video_id for each in skipped)]
    return Requested(ids, unreadable + skipped, before)


def _stored(settings: Settings, typed: str) -> list[Metadata]:
    """Outside YouTube, only the library knows what an id stands for, or that a link is an episode's."""
    if not (address := addresses.outside_youtube(typed)) and not re.fullmatch(r"[a-z]+-[\w-]+", typed):
        return []
    with open_library(settings.home) as db:
        condition = "source != 'youtube' AND (video_id = ? OR (url = ? AND source = 'podcasts'))"
        found = videos.where(db, condition, text.clean(typed), address and address.partition("#")[0])
    return [Metadata(each.video_id, each.url, source=each.source) for each in found if len(found) == 1]


def withdraw(settings: Settings, requested: Requested) -> list[str]:
    """Undo a request that was interrupted, as far as it was not begun. Returns the videos that left the library."""
    with open_library(settings.home) as db:
        found = videos.find(db, requested.ids)
        untried = {key for key, video in found.items() if video.stage is Stage.DISCOVERED and not video.failure}
        restored = {key for key, video in found.items() if video.stage is Stage.EMBEDDED} | untried
        queue.set_orders(db, {key: order for key, order in requested.before.items() if key in restored})
    return drop(settings, list(untried - requested.before.keys()))


def drop(settings: Settings, ids: Sequence[str]) -> list[str]:
    """Returns the videos that left the library, since it had no transcript of them."""
    with open_library(settings.home) as db:
        gone = queue.drop(db, ids)
    for video_id in ids:
        downloads.discard(settings, video_id)
    return gone
