"""Brings the search index up to date after a change to the library."""

from yt_assets.records import Watcher
from yt_assets.search import ann
from yt_assets.search.indexing import VideoIndex
from yt_assets.serve import runs
from yt_assets.settings import Settings


def keep_index_up(settings: Settings, watcher: Watcher) -> None:
    """When this returns, no file of the index holds anything of a deleted video."""
    if ann.is_behind(VideoIndex(settings.home).update(watcher.overall, compact=True)):
        runs.index(settings, watcher)
