"""Summaries."""

from typing import Any

from yt_assets import settings
from yt_assets.api.arguments import video_id_of
from yt_assets.api.fetching import Fetched
from yt_assets.library import summaries, videos
from yt_assets.library.database import open_library
from yt_assets.library.summaries import Summary
from yt_assets.records import Watcher


def save_summary(
    video: str,
    summary_md: str,
    highlights: str | list[dict[str, Any]] | None = None,
    qa: str | list[dict[str, Any]] | None = None,
    *,
    model: str | None = None,
) -> Summary:
    """Store a summary. A highlight is `{"quote", "label"}`, which is located and timed, or `{"start_s", "label"}`."""
    from yt_assets.documents.summaries import save

    return save(settings.load(), video_id_of(video), summary_md, highlights, qa, model)


def summarize(*named: str, force: bool = False, watcher: Watcher | None = None) -> Fetched:
    """Have the writer summarize these videos, or all that lack a summary. `force` writes a newer one."""
    from yt_assets.defs import runs
    from yt_assets.models.writer import Writer

    current = settings.load()
    Writer(current)
    with open_library(current.home) as db:
        ids = [videos.get(db, video_id_of(each)).video_id for each in named] or summaries.wanted(db, limit=None)
    return Fetched(runs.summarize(current, watcher or Watcher(), ids, force))
