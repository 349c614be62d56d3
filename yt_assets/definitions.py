"""Dagster's entry point: everything that it loads."""

import dagster as dg

from yt_assets.defs.digest.assets import (
    daily_digest,
    deliver,
    delivered_digest,
    delivery_sensor,
    digest,
    digest_schedule,
)
from yt_assets.defs.history.sensors import history_sensor, prune
from yt_assets.defs.memory.assets import remember, session_pages, session_sensor
from yt_assets.defs.resources import EmbedderResource, LibraryResource, SourcesResource, SpeechResource
from yt_assets.defs.search.assets import index, index_is_current, search_index
from yt_assets.defs.search.sensors import check, upkeep_sensor
from yt_assets.defs.subscriptions.assets import poll, requests, subscriptions
from yt_assets.defs.subscriptions.sensors import subscription_sensor
from yt_assets.defs.subtitles.assets import subtitle_files, subtitles, translation_sensor
from yt_assets.defs.summaries.assets import summarize, summarized, writer_sensor
from yt_assets.defs.videos.assets import ingest, ingest_videos
from yt_assets.defs.videos.checks import no_empty_transcripts, no_truncated_transcripts
from yt_assets.defs.videos.sensors import waiting_sensor
from yt_assets.records import Watcher

defs = dg.Definitions(
    assets=[
        requests,
        subscriptions,
        ingest_videos,
        search_index,
        summarized,
        subtitle_files,
        daily_digest,
        delivered_digest,
        session_pages,
    ],
    asset_checks=[no_empty_transcripts, no_truncated_transcripts, index_is_current],
    jobs=[ingest, poll, index, digest, deliver, summarize, subtitles, remember, check, prune],
    sensors=[
        subscription_sensor,
        waiting_sensor,
        writer_sensor,
        translation_sensor,
        delivery_sensor,
        upkeep_sensor,
        session_sensor,
        history_sensor,
    ],
    schedules=[digest_schedule],
    resources={
        "library": LibraryResource(),
        "sources": SourcesResource(),
        "speech": SpeechResource(),
        "embedder": EmbedderResource(),
        "watcher": dg.ResourceDefinition.hardcoded_resource(
            Watcher(), "Hears the progress of a run that `yt-ai` starts."
        ),
        "io_manager": dg.mem_io_manager,
    },
    # A process for each step would cost more than the work in it.
    executor=dg.in_process_executor,
)
