"""Starts Dagster runs in this process, with no daemon. They show in the UI like any other."""

from collections.abc import Sequence
from datetime import date
from typing import Any
from uuid import uuid4

import dagster as dg

from yt_assets.definitions import defs
from yt_assets.defs.digest.assets import digest_days
from yt_assets.defs.history import processes, reconciling
from yt_assets.defs.instance import open_instance
from yt_assets.defs.videos import partitions
from yt_assets.documents.digest import Written, write_digest
from yt_assets.errors import CancelledError, YtError
from yt_assets.ingest.discovery import Discovery
from yt_assets.library.subscriptions import Overrides
from yt_assets.records import Outcome, Stage, Video, Watcher
from yt_assets.settings import Settings


def ingest(settings: Settings, watcher: Watcher, ids: Sequence[str], force: bool = False) -> list[Outcome]:
    return _for_videos(settings, watcher, ids, "ingest", {"ingest_videos": {"config": {"force": force}}})


def summarize(settings: Settings, watcher: Watcher, ids: Sequence[str], force: bool) -> list[Outcome]:
    return _for_videos(settings, watcher, ids, "summarize", {"summarized": {"config": {"force": force}}})


def poll(settings: Settings, watcher: Watcher, deep: bool, overrides: Overrides) -> Discovery:
    since = overrides.since and overrides.since.isoformat()
    config = {"deep": deep, "since": since, "min_duration_s": overrides.min_duration_s}
    run = _run(settings, watcher, "poll", {"subscriptions": {"config": config}})
    found: Discovery = run.output_for_node("subscriptions")
    return found


def index(settings: Settings, watcher: Watcher) -> None:
    _run(settings, watcher, "index")


def digest(settings: Settings, watcher: Watcher, day: date) -> Written:
    if not digest_days.has_partition_key(day.isoformat()):  # a run cannot take a day before the first, or tomorrow
        return write_digest(settings, day)
    run = _run(settings, watcher, "digest", tags={"dagster/partition": day.isoformat()})
    written: Written = run.output_for_node("daily_digest")
    return written


def sync_history(settings: Settings) -> None:
    """Tell Dagster what the library holds now, as after an import or a restore."""
    reconciling.reconcile(open_instance(settings.home), settings.home)


def remove_partitions(settings: Settings, ids: Sequence[str]) -> None:
    open_instance(settings.home)
    partitions.unregister(settings.home, ids)


def erase_history(settings: Settings, deleted: Sequence[Video]) -> None:
    reconciling.erase(open_instance(settings.home), settings.home, deleted)


class _Recorder(Watcher):
    """Keeps the outcomes, and passes everything on."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self.outcomes: dict[str, Outcome] = {}

    def progress(self, subject: str, task: str, done: float, total: float) -> None:
        self._watcher.progress(subject, task, done, total)

    def reached(self, video_id: str, stage: Stage) -> None:
        self._watcher.reached(video_id, stage)

    def finished(self, outcome: Outcome) -> None:
        self.outcomes[outcome.video_id] = outcome
        self._watcher.finished(outcome)


def _for_videos(
    settings: Settings, watcher: Watcher, ids: Sequence[str], job: str, ops: dict[str, Any]
) -> list[Outcome]:
    if not ids:
        return []
    instance, recorder, remaining = open_instance(settings.home), _Recorder(watcher), list(ids)
    partitions.register(instance, settings.home, ids)
    watcher.planned(list(ids))
    # Worked out anew for each run, since Dagster refuses a range whose end was deleted meanwhile.
    while stretch := next(partitions.stretches(instance, remaining), None):
        remaining = [video_id for video_id in remaining if video_id not in stretch]
        _run(settings, recorder, job, ops, partitions.tags_for(stretch) | partitions.FROM_QUEUE)
    return [recorder.outcomes[video_id] for video_id in ids if video_id in recorder.outcomes]


def _run(
    settings: Settings,
    watcher: Watcher,
    job: str,
    ops: dict[str, Any] | None = None,
    tags: dict[str, str] | None = None,
) -> dg.ExecuteInProcessResult:
    instance, run_id = open_instance(settings.home), str(uuid4())
    run = defs.resolve_job_def(job).execute_in_process(
        run_config={"ops": ops or {}, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
        instance=instance,
        run_id=run_id,
        tags=processes.tags_for(run_id) | (tags or {}),
        resources={"watcher": watcher},
        raise_on_error=False,
    )
    for event in run.get_step_failure_events():
        failure = event.step_failure_data
        if failure.user_failure_data or not failure.error:
            continue  # an asset's own Failure: the outcomes say which videos
        cause = failure.error.cause or failure.error
        if cause.cls_name in (dg.DagsterExecutionInterruptedError.__name__, "KeyboardInterrupt"):
            raise KeyboardInterrupt
        if cause.cls_name == CancelledError.__name__:
            raise CancelledError("It was cancelled.")
        raise YtError(settings.redact(f"The {job} run failed: {cause.message.strip()} See run {run_id} in Dagster."))
    if not run.success and not run.get_step_failure_events():  # as when Dagster cannot store an event
        raise YtError(f"The {job} run failed outside its steps. See run {run_id} in Dagster.")
    if reconciling.has_old_runs(instance, settings):
        reconciling.prune(instance, settings)
    return run
