"""What the jobs and sensors of all subjects share. A tick only reads; slow work happens in the run that it asks for."""

import time
from typing import Any

import dagster as dg

from yt_assets.defs.history.processes import UNDERWAY

RUNNING = dg.DefaultSensorStatus.RUNNING
LANE = "yt/lane"  # the run queue lets one run of each lane go at a time
_REST_AFTER_FAILURE_S = 600


def asset_job(name: str, description: str, *assets: str) -> Any:
    selection = dg.AssetSelection.assets(*assets).without_checks()
    return dg.define_asset_job(name, selection, description=description, run_tags={LANE: name})


def is_running(instance: dg.DagsterInstance, job_name: str) -> bool:
    statuses = [dg.DagsterRunStatus.QUEUED, *UNDERWAY]
    return bool(instance.get_run_ids(dg.RunsFilter(job_name=job_name, statuses=statuses), limit=1))


def reason_to_wait(instance: dg.DagsterInstance, job_name: str) -> dg.SkipReason | None:
    """A job that fails outright, as on a full disk, would otherwise be started again on every tick."""
    if is_running(instance, job_name):
        return dg.SkipReason("A run is under way.")
    last = instance.get_run_records(dg.RunsFilter(job_name=job_name), limit=2)
    failed_twice = sum(record.dagster_run.is_failure for record in last) == 2
    if failed_twice and abs(time.time() - last[0].update_timestamp.timestamp()) < _REST_AFTER_FAILURE_S:
        return dg.SkipReason("The last two runs failed. The next comes ten minutes after them.")
    return None
