"""Polls the subscriptions, and queues their new uploads."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import timedelta
from queue import SimpleQueue

from yt_assets.errors import FailureKind, SourceError
from yt_assets.files import locked
from yt_assets.ingest.event_log import log_event
from yt_assets.library import subscriptions
from yt_assets.library.database import Connection, open_library
from yt_assets.library.subscriptions import ACCOUNT, DEFAULT_LOOK_BACK, Overrides, Subscription
from yt_assets.records import Outcome, Progress, now
from yt_assets.settings import Settings
from yt_assets.sources.youtube import connection, polling
from yt_assets.sources.youtube.pacing import Pacer

_POLLS_AT_ONCE = 8
_RETRY_FAILED_POLL = timedelta(minutes=10)


@dataclass
class Discovery:
    polled: int = 0
    new_ids: list[str] = field(default_factory=list)
    problems: list[Outcome] = field(default_factory=list)


def followed(db: Connection, settings: Settings) -> list[Subscription]:
    """With cookies, the account's own feed counts as one more subscription."""
    stored = subscriptions.everything(db)
    if settings.signs_in and not any(each.kind == "account" for each in stored):
        stored.append(Subscription(ACCOUNT, "account", "Your YouTube subscriptions", now() - DEFAULT_LOOK_BACK))
        subscriptions.save(db, stored[-1:])
    return [each for each in stored if each.kind != "account" or settings.signs_in]


def is_due(subscription: Subscription, settings: Settings) -> bool:
    interval = timedelta(seconds=settings.discover_interval_s)
    if subscription.error:
        interval = min(interval, _RETRY_FAILED_POLL)
    return subscription.polled_at is None or not timedelta(0) <= now() - subscription.polled_at < interval


def poll_subscriptions(
    settings: Settings, progress: Progress, *, background: bool, deep: bool, overrides: Overrides
) -> Discovery:
    """In the background only those that are due."""
    is_one_off = overrides != Overrides()
    with locked(settings.home / "locks" / "polling"):
        with open_library(settings.home) as db:
            due = [each for each in followed(db, settings) if is_due(each, settings) or not background]
            seen = subscriptions.seen(db, including_skipped=not is_one_off)
        pacer = Pacer(settings, background)
        idle: SimpleQueue[connection.Connection] = SimpleQueue()  # a yt-dlp session serves one thread at a time
        for _ in due[:_POLLS_AT_ONCE]:
            idle.put(connection.Connection(settings, pacer))

        def poll(subscription: Subscription) -> polling.Poll:
            if background and (pause := pacer.pause()):
                return polling.Poll(subscription, error=SourceError(FailureKind.BLOCKED, pause.cause))
            youtube = idle.get()
            try:
                familiar = seen.get(subscription.subscription_id, set())
                return polling.poll(youtube, overrides.applied_to(subscription), familiar, deep or is_one_off)
            finally:
                idle.put(youtube)

        polls = []
        with ThreadPoolExecutor(_POLLS_AT_ONCE, "poll") as pool:
            for each in pool.map(poll, due):
                polls.append(each)
                progress("polling", len(polls), len(due))
        while not idle.empty():
            idle.get().close()
        with open_library(settings.home) as db:
            discovery = _record(db, polls, overrides)
    for problem in discovery.problems:
        log_event(settings, "discover.failed", problem.message or "", "error", subscription_id=problem.video_id)
    log_event(settings, "discover.done", f"{len(discovery.new_ids)} new", polled=discovery.polled)
    return discovery


def _record(db: Connection, polls: list[polling.Poll], overrides: Overrides) -> Discovery:
    """What one-off rules passed over is not recorded, and the next poll looks again, so that they lose nothing."""
    is_one_off = overrides != Overrides()
    discovery = Discovery(polled=len(polls))
    still_followed = {each.subscription_id for each in subscriptions.everything(db)}
    alike: defaultdict[tuple[str | None, bool], list[str]] = defaultdict(list)
    for poll in polls:
        subscription_id, title = poll.subscription.subscription_id, poll.subscription.title
        if subscription_id not in still_followed:
            continue
        if poll.wanted or poll.skipped:
            oldest_first = list(poll.wanted.values())[::-1]
            skipped = {} if is_one_off else poll.skipped
            discovery.new_ids += subscriptions.record_sightings(db, subscription_id, oldest_first, skipped, overrides)
        if poll.title and poll.title != title:
            subscriptions.name(db, subscription_id, poll.title)
        if error := poll.error:
            discovery.problems.append(Outcome.failed(subscription_id, error.kind, str(error), title))
        alike[str(error) if error else None, poll.has_gap or is_one_off].append(subscription_id)
    for (message, has_gap), ids in alike.items():
        subscriptions.record_polls(db, ids, message, has_gap)
    return discovery
