"""Ties each run to its process. Dagster's launcher cannot tell a killed run, which would hold its lane for ever."""

import time
from collections.abc import Iterator

import dagster as dg

from yt_assets import processes

_Status = dg.DagsterRunStatus
UNDERWAY = [_Status.NOT_STARTED, _Status.STARTING, _Status.STARTED, _Status.CANCELING]
_PROCESS_TAG, _RUN_TAG = "yt/process", "yt/run"
_START_WITHIN_S = 180


def tags_for(run_id: str) -> dict[str, str]:
    return {_PROCESS_TAG: processes.name_of(), _RUN_TAG: run_id}


def dead_runs(instance: dg.DagsterInstance) -> Iterator[dg.DagsterRun]:
    for record in instance.get_run_records(dg.RunsFilter(statuses=UNDERWAY)):
        run = record.dagster_run
        # A run that is started again from the UI begins with the tags of the earlier one.
        if _PROCESS_TAG in run.tags and run.tags.get(_RUN_TAG, run.run_id) == run.run_id:
            is_dead = not processes.is_alive(run.tags[_PROCESS_TAG])
        else:
            is_dead = abs(time.time() - record.update_timestamp.timestamp()) > _START_WITHIN_S
        if is_dead and (latest := instance.get_run_by_id(run.run_id)) and not latest.is_finished:
            yield run
