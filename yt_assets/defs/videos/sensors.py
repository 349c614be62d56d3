"""Starts the runs that work off the queue."""

import dagster as dg

from yt_assets.defs.resources import LibraryResource
from yt_assets.defs.scheduling import RUNNING, is_running
from yt_assets.defs.videos import partitions
from yt_assets.defs.videos.assets import ingest, ingest_videos
from yt_assets.library import queue, videos
from yt_assets.sources.registry import Sources


@dg.sensor(job=ingest, minimum_interval_seconds=5, default_status=RUNNING)
def waiting_sensor(context: dg.SensorEvaluationContext, library: LibraryResource) -> dg.RunRequest | dg.SkipReason:
    """Ingests waiting videos, one batch at a time, so that the most urgent always come next."""
    settings = library.settings
    if is_running(context.instance, ingest.name):
        return dg.SkipReason("A run is under way.")
    pauses = Sources(settings).pauses()
    with library.open() as db:
        ids = queue.waiting(db, settings, due_only=True, limit=None if pauses else partitions.BATCH_SIZE)
        if pauses:
            others = {key for key, video in videos.find(db, ids).items() if video.source not in pauses}
            ids = [key for key in ids if key in others]
    if not ids:
        return dg.SkipReason(" ".join(map(str, pauses.values())) or "No video is waiting.")
    tags = next(partitions.run_tags(context.instance, settings.home, ids))
    config = {"ops": {ingest_videos.op.name: {"config": {"background": True}}}}
    return dg.RunRequest(tags=tags | partitions.FROM_QUEUE, run_config=config)
