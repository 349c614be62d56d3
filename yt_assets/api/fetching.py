"""Fetching videos, which is always a Dagster run."""

from collections.abc import Sequence
from dataclasses import dataclass

from yt_assets import settings, text
from yt_assets.api.arguments import Day, check_count, parse_day
from yt_assets.errors import CancelledError, UsageError
from yt_assets.ingest import requests
from yt_assets.library import queue
from yt_assets.library.database import open_library
from yt_assets.records import Method, Outcome, Watcher, exit_code_of
from yt_assets.serve import runs
from yt_assets.serve.upkeep import keep_index_up
from yt_assets.sources.registry import Sources


@dataclass(frozen=True)
class Fetched:
    results: list[Outcome]

    @property
    def failed(self) -> list[Outcome]:
        return [each for each in self.results if each.failure]

    @property
    def exit_code(self) -> int:
        return exit_code_of(self.failed, sum(each.status != "postponed" for each in self.results))


def fetch(
    sources: str | Sequence[str],
    *,
    force: bool = False,
    captions_only: bool = False,
    whisper: bool = False,
    limit: int | None = None,
    encoding: str | None = None,
    watcher: Watcher | None = None,
) -> Fetched:
    """Make videos searchable: links, ids, playlists, channels or folders (`limit` videos of each), or files.

    `encoding` is that of the subtitle files, for those whose own bytes do not tell.
    A video that fails is reported in the result and does not stop the others. If the fetch is interrupted or
    cancelled, the videos that it had not begun leave the queue again.
    """
    if captions_only and whisper:
        raise UsageError("The captions-only and whisper options exclude each other. Choose one.")
    check_count(limit, "limit")
    encoding = _checked_encoding(encoding) if encoding else None
    method: Method = "captions" if captions_only else "whisper" if whisper else "auto"
    current, watcher = settings.load(), watcher or Watcher()
    named = [sources] if isinstance(sources, str) else [str(source) for source in sources]
    requested = requests.request(current, Sources(current), named, limit, method, force, encoding)
    for outcome in requested.unreadable:
        watcher.finished(outcome)
    try:
        outcomes = runs.ingest(current, watcher, requested.ids, force)
    except (KeyboardInterrupt, CancelledError) as stop:
        dropped = requests.withdraw(current, requested)
        runs.remove_partitions(current, dropped)
        stop.add_note(f"Stopped, and dropped {text.counted(len(dropped), 'video')} not yet begun.")
        raise
    keep_index_up(current, watcher)
    return Fetched(requested.unreadable + outcomes)


def _checked_encoding(typed: str) -> str:
    try:
        "a".encode(typed)
    except (LookupError, ValueError):
        raise UsageError(f"{typed!r} is not an encoding. Name one such as cp949, cp1252 or shift_jis.") from None
    return typed.lower()


def fetch_pending(since: Day = None, limit: int | None = None, *, watcher: Watcher | None = None) -> Fetched:
    """Fetch everything that is waiting, including failures that are worth another try."""
    check_count(limit, "limit")
    current, watcher = settings.load(), watcher or Watcher()
    with open_library(current.home) as db:
        ids = queue.waiting(db, current, due_only=False, since=parse_day(since, "since"), limit=limit)
    outcomes = runs.ingest(current, watcher, ids)
    keep_index_up(current, watcher)
    return Fetched(outcomes)
