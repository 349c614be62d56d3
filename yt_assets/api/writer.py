"""Having the writer summarize, which is a Dagster run."""

from yt_assets import settings
from yt_assets.api.fetching import Fetched
from yt_assets.library import summaries
from yt_assets.library.database import open_library
from yt_assets.models.writer import Writer
from yt_assets.records import Watcher
from yt_assets.serve import runs
from yt_assets.sources.resolver import stored_video


def summarize(*named: str, force: bool = False, watcher: Watcher | None = None) -> Fetched:
    """Have the writer summarize these videos, or all that lack a summary. `force` writes a newer one."""
    current = settings.load()
    Writer(current)  # which says so if none is set
    ids = [stored_video(current.home, each).video_id for each in named]
    with open_library(current.home) as db:
        ids = ids or summaries.wanted(db, limit=None)
    return Fetched(runs.summarize(current, watcher or Watcher(), ids, force))


def summarize_one(video: str, *, watcher: Watcher | None = None) -> Fetched:
    """In the form that a job takes."""
    return summarize(video, force=True, watcher=watcher)
