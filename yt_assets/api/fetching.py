"""Fetching videos, which is always a Dagster run."""

from collections.abc import Sequence
from dataclasses import dataclass

from yt_assets import settings
from yt_assets.api.arguments import Day, check_count, parse_day
from yt_assets.api.videos import transcribed_id
from yt_assets.errors import NotFoundError, SourceError, UsageError
from yt_assets.library import queue
from yt_assets.library.database import open_library
from yt_assets.records import Method, Outcome, Watcher, exit_code_of
from yt_assets.serve.upkeep import keep_index_up


@dataclass(frozen=True)
class Fetched:
    results: list[Outcome]

    @property
    def failed(self) -> list[Outcome]:
        return [each for each in self.results if each.failure]

    @property
    def exit_code(self) -> int:
        return exit_code_of(self.failed, len(self.results))


def fetch(
    sources: str | Sequence[str],
    *,
    force: bool = False,
    captions_only: bool = False,
    whisper: bool = False,
    limit: int | None = None,
    watcher: Watcher | None = None,
) -> Fetched:
    """Make videos searchable: links, ids, playlists, channels (`limit` videos of each), or media and subtitle files.

    A video that fails is reported in the result and does not stop the others.
    """
    from yt_assets.ingest import discovery

    method = choose_method(captions_only, whisper)
    check_count(limit, "limit")
    current, watcher = settings.load(), watcher or Watcher()
    named = [sources] if isinstance(sources, str) else [str(source) for source in sources]
    ids, unreadable = discovery.take_requests(current, named, limit, method, force)
    for outcome in unreadable:
        watcher.finished(outcome)
    return Fetched(unreadable + ingest(current, watcher, ids, force))


def fetch_one(source: str, *, watcher: Watcher | None = None) -> str:
    """The id of a video that is ready, after fetching it if it was not. Raises `SourceError` if that fails."""
    if video_id := transcribed_id(source):
        return video_id
    for outcome in fetch(source, limit=1, watcher=watcher).results:
        if outcome.failure:
            raise SourceError(outcome.failure.kind, f"{outcome.video_id}: {outcome.message}")
        return outcome.video_id
    raise NotFoundError("There are no videos there.")


def fetch_pending(since: Day = None, limit: int | None = None, *, watcher: Watcher | None = None) -> Fetched:
    """Fetch everything that is waiting, including failures that are worth another try."""
    check_count(limit, "limit")
    current = settings.load()
    with open_library(current.home) as db:
        ids = queue.waiting(db, due_only=False, since=parse_day(since, "since"), limit=limit)
    return Fetched(ingest(current, watcher or Watcher(), ids, force=False))


def choose_method(captions_only: bool, whisper: bool) -> Method:
    if captions_only and whisper:
        raise UsageError("--captions-only and --whisper exclude each other. Choose one.")
    return "captions" if captions_only else "whisper" if whisper else "auto"


def ingest(current: settings.Settings, watcher: Watcher, ids: list[str], force: bool) -> list[Outcome]:
    if not ids:
        return []
    from yt_assets.pipeline import head_start

    started = head_start.begin(current, ids)
    from yt_assets.defs import runs

    outcomes = runs.ingest(current, watcher, ids, force, started)
    keep_index_up(current, watcher)
    return outcomes
