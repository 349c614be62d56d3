"""Brings the search indexes up to date after a change to the library."""

from yt_assets import settings
from yt_assets.records import Watcher
from yt_assets.serve import jobs, runs

# Up to here the HNSW index is extended in a few seconds; a larger one is left to a job.
_QUICK_INDEX_ROWS = 10_000


def keep_index_up(current: settings.Settings, watcher: Watcher) -> None:
    from yt_assets.search import hnsw, indexing

    manifest = indexing.update(current.home, watcher.overall)
    if not (hnsw.is_behind(manifest) or manifest.is_wasteful):
        return
    if manifest.rows <= _QUICK_INDEX_ROWS:
        runs.index(current, watcher)
    elif not jobs.is_running("update_index"):
        jobs.start_job("update_index")
