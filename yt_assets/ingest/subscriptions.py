"""Starts, changes and ends subscriptions."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from yt_assets import text
from yt_assets.errors import NotFoundError, SourceError, UsageError
from yt_assets.library import subscriptions
from yt_assets.library.database import open_library
from yt_assets.library.subscriptions import TOO_OLD, Overrides, Subscription
from yt_assets.records import Progress
from yt_assets.settings import Settings
from yt_assets.sources.registry import Sources


def subscribe(
    settings: Settings, named: Sequence[str], rules: Mapping[str, Any], progress: Progress
) -> list[Subscription]:
    found: dict[str, Subscription] = {}
    baselines: dict[str, list[str]] = {}
    known = _by_id(settings)
    with closing(Sources(settings)) as sources:
        for index, typed in enumerate(named):
            progress("looking up", index, len(named))
            found |= {each.subscription_id: each for each in sources.subscriptions_in(typed)}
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
    return result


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
        return ended, [video_id for each in ended for video_id in subscriptions.remove(db, each.subscription_id)]


def _by_id(settings: Settings) -> dict[str, Subscription]:
    with open_library(settings.home) as db:
        return {each.subscription_id: each for each in subscriptions.everything(db)}


def _matching(sources: Sources, known: dict[str, Subscription], typed: str) -> Subscription:
    name = text.clean(typed)
    found = [each for key, each in known.items() if name == key or name.casefold() == (each.title or "").casefold()]
    if not found and (linked := sources.subscription_id(typed)) and linked in known:
        found = [known[linked]]
    if len(found) > 1:
        raise UsageError(f"Several subscriptions are called {name}. Give the id from `yt-ai subscriptions`.")
    if not found:
        raise NotFoundError(f"not subscribed: {name}. See `yt-ai subscriptions`.")
    return found[0]
