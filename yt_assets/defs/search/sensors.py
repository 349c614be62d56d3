"""Keeps the index up, and runs the checks."""

import dagster as dg

from yt_assets.defs.resources import LibraryResource
from yt_assets.defs.scheduling import LANE, RUNNING, is_running, reason_to_wait
from yt_assets.defs.search.assets import index
from yt_assets.defs.videos.assets import ingest
from yt_assets.search import ann
from yt_assets.search.indexing import VideoIndex

check = dg.define_asset_job(
    "check", dg.AssetSelection.all_asset_checks(), description="Runs the asset checks.", run_tags={LANE: "check"}
)


@dg.sensor(jobs=[index, check], minimum_interval_seconds=30, default_status=RUNNING)
def upkeep_sensor(context: dg.SensorEvaluationContext, library: LibraryResource) -> dg.RunRequest | dg.SkipReason:
    """Rebuilds the HNSW index when it is behind, and runs the checks after a change."""
    video_index = VideoIndex(library.settings.home)
    if not (manifest := video_index.manifest()):
        return dg.SkipReason("There is no index yet.")
    if ann.is_behind(manifest) or manifest.is_wasteful:
        return reason_to_wait(context.instance, index.name) or dg.RunRequest(job_name=index.name)
    changed = str(video_index.manifest_file.stat().st_mtime_ns)
    if changed == context.cursor or is_running(context.instance, ingest.name):
        return dg.SkipReason("Nothing needs checking now.")
    context.update_cursor(changed)
    return reason_to_wait(context.instance, check.name) or dg.RunRequest(job_name=check.name)
