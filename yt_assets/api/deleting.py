"""Removing videos from the library, or only from the queue."""

from yt_assets import settings
from yt_assets.errors import UsageError
from yt_assets.ingest import deletion, requests
from yt_assets.library import compaction
from yt_assets.library.database import open_library
from yt_assets.library.queue import waiting
from yt_assets.records import Watcher
from yt_assets.serve import jobs, runs
from yt_assets.serve.upkeep import keep_index_up
from yt_assets.sources.resolver import stored_video


def delete(*to_delete: str) -> list[str]:
    """Remove videos, and all that was derived from them. An unknown one stops it before any is removed."""
    current = settings.load()
    doomed = {video.video_id: video for video in (stored_video(current.home, each) for each in to_delete)}
    if not doomed:
        return []
    # The library goes last: after a kill the video is still there to be deleted again.
    jobs.erase([*doomed, *(video.url for video in doomed.values())])
    runs.erase_history(current, list(doomed.values()))
    deletion.delete(current, list(doomed))
    keep_index_up(current, Watcher())
    runs.sync_history(current)
    compaction.erase_deleted(current.home)
    return list(doomed)


def drop(*to_drop: str) -> list[str]:
    """Take waiting videos out of the queue. A transcript that one has already stays."""
    current = settings.load()
    with open_library(current.home) as db:
        queued = set(waiting(db, current, due_only=False))
    ids = [each if each in queued else stored_video(current.home, each).video_id for each in to_drop]
    if others := [video_id for video_id in ids if video_id not in queued]:
        raise UsageError(f"{others[0]} is not waiting, so nothing was dropped. See `yt-ai queue`.")
    runs.remove_partitions(current, requests.drop(current, ids))
    return list(dict.fromkeys(ids))
