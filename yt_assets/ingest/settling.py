"""Waits for the night's uploads, so that a laptop which wakes after the digest's time does not report none."""

import time
from collections.abc import Callable
from datetime import datetime, timedelta

from yt_assets.ingest import discovery
from yt_assets.library import digests, queue, summaries
from yt_assets.library.database import open_library
from yt_assets.records import now
from yt_assets.settings import Settings
from yt_assets.sources.registry import Sources

_LOOK_EVERY_S = 5


def wait_for_uploads(settings: Settings, longest_s: float, report: Callable[[str], None]) -> None:
    """Counts its own pauses and not the clock, so that a lid closed meanwhile does not use up the wait."""
    since, reported = now(), None
    for _ in range(int(longest_s / _LOOK_EVERY_S)):
        if not (awaited := outstanding(settings, since)):
            return
        if awaited != reported:
            report(f"Waiting for {(reported := awaited)}.")
        before = now()
        time.sleep(_LOOK_EVERY_S)
        if now() - before > timedelta(minutes=5):  # the machine slept, so the last poll is old again
            since = now()


def outstanding(settings: Settings, since: datetime) -> str | None:
    """What the sensors are about to do for the subscriptions. Nothing is expected of a source that is paused."""
    paused = Sources(settings).pauses()
    fresh_from = since - timedelta(seconds=settings.discover_interval_s)
    with open_library(settings.home) as db:
        followed = [each for each in discovery.followed(db, settings) if each.source not in paused]
        if any(not each.polled_at or each.polled_at < fresh_from for each in followed):
            return "the poll"
        if followed and all(each.error for each in followed):  # the network is often not up yet
            return "a poll that succeeds"
        unfinished = queue.unfinished_from_subscriptions(db, since.date())
        coming = {video.video_id for video in unfinished if video.source not in paused}
        if coming.intersection(queue.waiting(db, settings, due_only=True)):
            return "the new videos"
        ready = {video.video_id for video in digests.unclaimed(db)}
        if settings.writer != "off" and ready.intersection(summaries.wanted(db, None)):
            return "their summaries"
    return None
