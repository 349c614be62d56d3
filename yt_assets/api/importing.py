"""Bringing in a watch history, or what yt-mem-ai stored."""

from pathlib import Path

from yt_assets import settings
from yt_assets.api.arguments import check_count
from yt_assets.errors import UsageError
from yt_assets.ingest.peer_import import Imported, copy_store
from yt_assets.library import videos, viewing
from yt_assets.library.database import open_library
from yt_assets.records import Watcher
from yt_assets.serve import runs
from yt_assets.serve.upkeep import keep_index_up
from yt_assets.sources.peer_store import read_store
from yt_assets.sources.youtube import exports


def import_from(path: str | Path, limit: int | None = None, *, watcher: Watcher | None = None) -> Imported:
    """Queue a Takeout watch history (its `limit` most recent videos), or copy a yt-mem-ai store.

    What the library has already is kept, so importing again is harmless.
    """
    check_count(limit, "limit")
    current, source, watcher = settings.load(), Path(path).expanduser(), watcher or Watcher()
    if source.is_dir():
        imported, to_embed = copy_store(current, read_store(source))
        imported.failed = [each for each in runs.ingest(current, watcher, to_embed) if each.failure]
        keep_index_up(current, watcher)
        runs.sync_history(current)
        return imported
    if not source.is_file():
        raise UsageError(f"{path} does not exist. Give Takeout's watch-history file, or a yt-mem-ai store.")
    watched = exports.read_watch_history(source)[:limit]
    with open_library(current.home) as db:
        added = videos.add(db, watched, "history")
        viewing.set_watched(db, [video.video_id for video in watched], True)
    return Imported(len(watched), len(added))
