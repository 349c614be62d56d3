"""Polls the subscriptions, and queues their new uploads."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import timedelta

from yt_assets.files import locked
from yt_assets.ingest.event_log import log_event
from yt_assets.ingest.polling import Poll
from yt_assets.library import subscriptions
from yt_assets.library.database import Connection, open_library
from yt_assets.library.subscriptions import Overrides, Subscription
from yt_assets.records import Outcome, Progress, now
from yt_assets.settings import Settings
from yt_assets.sources.registry import Sources

_POLLS_AT_ONCE = 8
_RETRY_FAILED_POLL = timedelta(minutes=10)


@dataclass
class Discovery:
    polled: int = 0
    new_ids: list[str] = field(default_factory=list)
    problems: list[Outcome] = field(default_factory=list)


def followed(db: Connection, settings: Settings) -> list[Subscription]:
    """While signed in, an account's own feed counts as one more subscription."""
    stored = {each.subscription_id: each for each in subscriptions.everything(db)}
    implied = {each.subscription_id: each for each in Sources(settings).implied_subscriptions()}
    subscriptions.save(db, new := [each for key, each in implied.items() if key not in stored])
    return [each for key, each in stored.items() if each.kind != "account" or key in implied] + new


def is_due(subscription: Subscription, settings: Settings) -> bool:
    interval = timedelta(seconds=settings.discover_interval_s)
    if subscription.error:
        interval = min(interval, _RETRY_FAILED_POLL)
    return subscription.polled_at is None or not timedelta(0) <= now() - subscription.polled_at < interval


def poll_subscriptions(
    settings: Settings, progress: Progress, *, background: bool, deep: bool, overrides: Overrides
) -> Discovery:
    """In the background only those that are due."""
    with locked(settings.home / "locks" / "polling"):
        with open_library(settings.home) as db:
            due = [each for each in followed(db, settings) if is_due(each, settings) or not background]
            seen, versions = subscriptions.seen(db), subscriptions.listing_versions(db)
        polls = []
        for stored in due:
            key, subscription = stored.subscription_id, overrides.applied_to(_with_possible_start(stored))
            has_other_rules = subscription != stored or overrides != Overrides()
            is_deep = deep or has_other_rules or stored.has_gap
            polls.append(Poll(subscription, seen.get(key, {}), is_deep, has_other_rules, versions.get(key)))
        with (
            closing(Sources(settings, bulk=background, background=background)) as sources,
            ThreadPoolExecutor(_POLLS_AT_ONCE, "poll") as pool,
        ):
            for done, _ in enumerate(pool.map(lambda poll: poll.read(sources.polling(poll.subscription)), polls), 1):
                progress("polling", done, len(polls))
        with open_library(settings.home) as db:
            discovery = _record(db, list(zip(due, polls, strict=True)), overrides)
    for problem in discovery.problems:
        log_event(settings, "discover.failed", problem.message or "", "error", subscription_id=problem.video_id)
    log_event(settings, "discover.done", f"{len(discovery.new_ids)} new", polled=discovery.polled)
    return discovery


def _with_possible_start(subscription: Subscription) -> Subscription:
    """Nobody can choose a start after tomorrow, so a later one was set by a clock that was ahead."""
    is_possible = subscription.since < now() + timedelta(days=2)
    return subscription if is_possible else replace(subscription, since=subscriptions.default_start())


def _record(db: Connection, polls: list[tuple[Subscription, Poll]], overrides: Overrides) -> Discovery:
    """What one-off rules passed over is not recorded, and the next poll looks again, so that they lose nothing."""
    is_one_off = overrides != Overrides()
    discovery = Discovery(polled=len(polls))
    current = {each.subscription_id: each for each in subscriptions.everything(db)}
    versions = subscriptions.listing_versions(db)
    alike: defaultdict[tuple[str | None, bool], list[str]] = defaultdict(list)
    for before, poll in polls:
        key, error = before.subscription_id, poll.error
        if current.get(key) != before:  # it was ended, or has new rules and is due again
            continue
        if poll.wanted or poll.skipped:
            oldest_first = list(poll.wanted.values())[::-1]
            skipped = {} if is_one_off else poll.skipped
            discovery.new_ids += subscriptions.record_sightings(db, key, oldest_first, skipped, overrides)
        if poll.title and poll.title != before.title:
            subscriptions.name(db, key, poll.title)
        if poll.version != versions.get(key):  # with the sightings, so that a killed poll skips nothing
            subscriptions.set_listing_version(db, key, poll.version)
        if error:
            discovery.problems.append(Outcome.failed(key, error.kind, str(error), before.title))
        elif poll.subscription.since != before.since and not is_one_off:
            subscriptions.set_start(db, key, poll.subscription.since)
        alike[str(error) if error else None, poll.has_gap or is_one_off].append(key)
    for (message, has_gap), ids in alike.items():
        subscriptions.record_polls(db, ids, message, has_gap)
    return discovery
