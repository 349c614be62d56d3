"""Everything that Dagster loads."""

import dagster as dg

from yt_assets.defs.resources import workbench
from yt_assets.defs.videos.assets import ingest_videos
from yt_assets.pipeline import automation, checks, jobs, memory_assets
from yt_assets.pipeline.library_assets import daily_digest, requests, search_index, subscriptions
from yt_assets.pipeline.subtitle_assets import subtitle_files
from yt_assets.pipeline.summary_assets import summarized

_videos = dg.Definitions(
    assets=[requests, subscriptions, ingest_videos, search_index, summarized, subtitle_files, daily_digest],
    asset_checks=checks.ALL,
    jobs=jobs.ALL,
    sensors=automation.SENSORS,
    schedules=[automation.digest_schedule],
    resources={"bench": workbench, "io_manager": dg.mem_io_manager},
    # A process for each step would cost more than the work in it.
    executor=dg.in_process_executor,
)
defs = dg.Definitions.merge(_videos, memory_assets.defs)
