"""Looks after the run history while the daemon runs."""

import dagster as dg

from yt_assets.defs.history import reconciling
from yt_assets.defs.resources import LibraryResource
from yt_assets.defs.scheduling import LANE, RUNNING, reason_to_wait
from yt_assets.library.database import FILE_NAME


@dg.op
def prune_history(context: dg.OpExecutionContext, library: LibraryResource) -> None:
    context.log.info("Deleted %d runs.", reconciling.prune(context.instance, library.settings))


@dg.job(description="Deletes old runs, and keeps their partitions green.", run_tags={LANE: "prune"})
def prune() -> None:
    prune_history()


@dg.sensor(job=prune, minimum_interval_seconds=10, default_status=RUNNING)
def history_sensor(context: dg.SensorEvaluationContext, library: LibraryResource) -> dg.RunRequest | dg.SkipReason:
    """Ends killed runs, reports what was stored outside a run, and keeps the last YT_HISTORY_RUNS runs."""
    settings, reported = library.settings, 0
    reconciling.end_dead_runs(context.instance, settings)
    file = settings.home / FILE_NAME
    changed = f"{file.exists() and file.stat().st_mtime_ns} {reconciling.has_backfill(context.instance)}"
    if changed != context.cursor:
        reported = reconciling.reconcile(context.instance, settings.home)
        context.update_cursor(changed)
    if reconciling.has_old_runs(context.instance, settings):
        return reason_to_wait(context.instance, prune.name) or dg.RunRequest()
    return dg.SkipReason(f"Reported {reported} materializations.")
