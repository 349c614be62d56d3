"""The operations on subscriptions that need Dagster, which is slow to import."""

from collections.abc import Sequence
from dataclasses import dataclass

from yt_assets import days, settings
from yt_assets.api.arguments import Day, parse_day
from yt_assets.ingest import discovery
from yt_assets.ingest import subscriptions as following
from yt_assets.library import videos
from yt_assets.library.database import open_library
from yt_assets.library.subscriptions import Overrides, Subscription
from yt_assets.records import Outcome, Video, Watcher, exit_code_of
from yt_assets.serve import runs


@dataclass(frozen=True)
class Discovered:
    polled: int
    videos: list[Video]
    problems: list[Outcome]  # subscriptions that could not be read

    @property
    def exit_code(self) -> int:
        return exit_code_of(self.problems, self.polled)


def discover(
    after: Day = None, deep: bool = False, min_duration_s: int | None = None, *, watcher: Watcher | None = None
) -> Discovered:
    """Poll every subscription now, and queue the new uploads.

    `after` and `min_duration_s` replace the subscriptions' own rules for this poll only.
    `deep` reads past the videos already seen.
    """
    current, start = settings.load(), parse_day(after, "after")
    with open_library(current.home) as db:
        if not discovery.followed(db, current):
            return Discovered(0, [], [])
    overrides = Overrides(days.start_of(start) if start else None, min_duration_s)
    found = runs.poll(current, watcher or Watcher(), deep, overrides)
    with open_library(current.home) as db:
        return Discovered(found.polled, list(videos.find(db, found.new_ids).values()), found.problems)


def unsubscribe(sources: str | Sequence[str]) -> list[Subscription]:
    """Stop following, by id, title, link or @handle. Fetched videos stay; those still waiting are dropped."""
    current = settings.load()
    ended, dropped = following.unsubscribe(current, [sources] if isinstance(sources, str) else sources)
    if dropped:
        runs.remove_partitions(current, dropped)
    return ended
