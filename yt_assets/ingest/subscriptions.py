"""Starts, changes and ends subscriptions."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from yt_assets import text
from yt_assets.errors import FailureKind, NotFoundError, SourceError, UsageError
from yt_assets.library import subscriptions
from yt_assets.library.database import open_library
from yt_assets.library.subscriptions import TOO_OLD, Overrides, Subscription
from yt_assets.records import Outcome, Progress
from yt_assets.settings import Settings
from yt_assets.sources import address_book, addresses
from yt_assets.sources.files import existing_file
from yt_assets.sources.registry import Sources
from yt_assets.sources.youtube.exports import read_subscriptions

_AT_ONCE = 8


class Subscribed(list[Subscription]):
    """What is now followed. `failed` has the channels, feeds and lines of a list that could not be used."""

    def __init__(self, followed: Iterable[Subscription], failed: list[Outcome]) -> None:
        super().__init__(followed)
        self.failed = failed


def subscribe(settings: Settings, named: Sequence[str], rules: Mapping[str, Any], progress: Progress) -> Subscribed:
    baselines: dict[str, list[str]] = {}
    known = _by_id(settings)
    with closing(Sources(settings)) as sources:
        found, failed = _look_up(sources, [typed for typed in named if typed not in known], progress)
        found = {typed: known[typed] for typed in named if typed in known} | found
        for key, new in found.items():
            if new.kind == "playlist" and key not in known:
                with suppress(SourceError):  # then its first poll takes note of what it holds
                    entries = sources.polling(new).poll(new, caught_up=lambda: False).entries
                    baselines[key] = [entry.video.video_id for entry in entries]
                    found[key] = replace(new, has_baseline=True, has_gap=True)
    with open_library(settings.home) as db:
        known = {each.subscription_id: each for each in subscriptions.everything(db)}
        result = [_changed(known[key], rules) if key in known else replace(new, **rules) for key, new in found.items()]
        subscriptions.save(db, [each for each in result if each != known.get(each.subscription_id)])
        for key in baselines.keys() - known.keys():  # the first poll judges these by their dates
            subscriptions.record_sightings(db, key, [], dict.fromkeys(baselines[key], TOO_OLD), Overrides())
    return Subscribed(result, failed)


def _look_up(
    sources: Sources, named: Sequence[str], progress: Progress
) -> tuple[dict[str, Subscription], list[Outcome]]:
    """One that is dead does not stop the rest. If it is all that was named, its error is raised."""
    look_ups: list[tuple[str, str | None, bool]] = []  # each address and title, and whether it is from a list
    failed: list[Outcome] = []
    for typed in named:
        if file := existing_file(typed):
            export = read_subscriptions(file)
            look_ups += [(address, title, True) for address, title in export.entries]
            name = text.clean(file.name)
            failed += [Outcome.failed(name, FailureKind.PERMANENT, _unusable(line)) for line in export.unusable]
        else:
            look_ups.append((typed, None, False))

    def look_up(address: str, title: str | None, is_listed: bool) -> Sequence[Subscription]:
        return [sources.subscription_exported_as(address, title)] if is_listed else sources.subscriptions_in(address)

    found: dict[str, Subscription] = {}
    pool = ThreadPoolExecutor(_AT_ONCE, "subscribe")
    try:
        answers = [pool.submit(look_up, *each) for each in look_ups]
        for index, ((address, title, is_listed), answer) in enumerate(zip(look_ups, answers, strict=True)):
            progress("looking up", index, len(look_ups))
            try:
                found |= {each.subscription_id: each for each in answer.result()}
            except (SourceError, UsageError) as error:
                if not is_listed and (len(look_ups) == 1 or isinstance(error, UsageError)):
                    raise
                kind = error.kind if isinstance(error, SourceError) else FailureKind.PERMANENT
                failed.append(Outcome.failed(text.clean(addresses.shown(address)), kind, str(error), title))
    finally:
        pool.shutdown(cancel_futures=True)
    return found, failed


def _unusable(line: str) -> str:
    return f"No channel, playlist or feed is on {addresses.hosts_only(line)}"


def _changed(subscription: Subscription, rules: Mapping[str, Any]) -> Subscription:
    changed = replace(subscription, **rules)
    # The next poll comes at once, and looks again at what the old rules left out.
    return changed if changed == subscription else replace(changed, polled_at=None, has_gap=True)


def unsubscribe(settings: Settings, named: Sequence[str]) -> tuple[list[Subscription], list[str]]:
    """Returns the subscriptions that ended, and the waiting videos that left the library with them."""
    known = _by_id(settings)
    with closing(Sources(settings)) as sources:
        ended = [_matching(sources, known, typed) for typed in named]
        implied = {each.subscription_id for each in sources.implied_subscriptions()}
    if any(each.subscription_id in implied for each in ended):
        raise UsageError("The account's feed is followed while cookies are set. Unset them, or tighten its rules.")
    with open_library(settings.home) as db:
        dropped = [video_id for each in ended for video_id in subscriptions.remove(db, each.subscription_id)]
    forget_addresses(settings, {each.subscription_id for each in ended})
    return ended, dropped


def forget_addresses(settings: Settings, ids: set[str]) -> None:
    """Of these feeds and videos, unless a subscription or a video still needs them."""
    with open_library(settings.home) as db:
        address_book.forget(settings.home, ids - subscriptions.ids_in_use(db))


def _by_id(settings: Settings) -> dict[str, Subscription]:
    with open_library(settings.home) as db:
        return {each.subscription_id: each for each in subscriptions.everything(db)}


def _matching(sources: Sources, known: dict[str, Subscription], typed: str) -> Subscription:
    name = text.clean(addresses.shown(typed))
    found = [each for key, each in known.items() if name == key or name.casefold() == (each.title or "").casefold()]
    if not found and (linked := sources.subscription_id(typed)) and linked in known:
        found = [known[linked]]
    if len(found) > 1:
        raise UsageError(f"Several subscriptions are called {name}. Give the id from `yt-ai subscriptions`.")
    if not found:
        raise NotFoundError(f"not subscribed: {name}. See `yt-ai subscriptions`.")
    return found[0]
