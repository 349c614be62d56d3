"""The search index and the embedding model."""

from yt_assets import settings
from yt_assets.records import Watcher
from yt_assets.search import embedding
from yt_assets.serve import runs
from yt_assets.serve.upkeep import keep_index_up


def reembed(*, watcher: Watcher | None = None) -> int:
    """Move the library to the embedding model in the settings. Returns how many chunks that took."""
    current, watcher = settings.load(), watcher or Watcher()
    count = embedding.reembed(current, watcher.overall)
    keep_index_up(current, watcher)
    return count


def update_index(*, watcher: Watcher | None = None) -> None:
    """Add the newest chunks to the HNSW index. Searches find them without it, only more slowly."""
    runs.index(settings.load(), watcher or Watcher())
