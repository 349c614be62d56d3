"""Looks after the run history: ends runs whose process has died, and prunes old ones."""

import time

import dagster as dg

from yt_assets.defs.resources import process_of
from yt_assets.defs.videos import partitions
from yt_assets.library import queue
from yt_assets.library.database import open_library
from yt_assets.processes import is_alive
from yt_assets.settings import Settings

_Status = dg.DagsterRunStatus
_UNDERWAY = [_Status.NOT_STARTED, _Status.STARTING, _Status.STARTED, _Status.CANCELING]
_ENDED = [_Status.SUCCESS, _Status.FAILURE, _Status.CANCELED]
_START_WITHIN_S = 180


def is_running(instance: dg.DagsterInstance, job_name: str) -> bool:
    return bool(instance.get_run_ids(dg.RunsFilter(job_name=job_name, statuses=[_Status.QUEUED, *_UNDERWAY]), limit=1))


def end_dead_runs(instance: dg.DagsterInstance, settings: Settings) -> None:
    """Dagster's own launcher cannot tell, and such a run would hold its place in the queue for ever."""
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNDERWAY)):
        run = record.dagster_run
        if process := process_of(run):
            dead = not is_alive(process)
        else:
            dead = time.time() - record.update_timestamp.timestamp() > _START_WITHIN_S
        if dead and (latest := instance.get_run_by_id(run.run_id)) and not latest.is_finished:
            instance.report_run_failed(run, "Its process was killed. The videos that it left are still waiting.")
            with open_library(settings.home) as db:
                queue.record_interruption(db, partitions.keys_of(instance, run))


def prune(instance: dg.DagsterInstance, settings: Settings) -> int:
    """Deleting a run deletes its materializations, which the library then gives back."""
    old = instance.get_run_ids(dg.RunsFilter(statuses=_ENDED))[settings.history_runs :]
    for run_id in old:
        instance.delete_run(run_id)
        # Dagster empties the run's own event file, but leaves it behind.
        for file in (settings.home / "dagster" / "history" / "runs").glob(f"{run_id}.db*"):
            file.unlink(missing_ok=True)
    partitions.reconcile(instance, settings.home)
    return len(old)
