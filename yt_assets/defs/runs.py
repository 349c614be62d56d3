"""Starts runs in this process, with no daemon. They show in the UI like any other."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import dagster as dg

from yt_assets.defs.instance import open_instance
from yt_assets.defs.resources import Workbench, process_tags
from yt_assets.defs.videos import partitions
from yt_assets.errors import YtError
from yt_assets.ingest.discovery import Discovery
from yt_assets.library.subscriptions import Overrides
from yt_assets.pipeline import jobs
from yt_assets.pipeline.graph import defs
from yt_assets.records import Outcome, Watcher
from yt_assets.settings import Settings

if TYPE_CHECKING:
    from yt_assets.documents.digest import Written
    from yt_assets.pipeline.head_start import HeadStart


def ingest(
    settings: Settings, watcher: Watcher, ids: Sequence[str], force: bool, head_start: "HeadStart | None" = None
) -> list[Outcome]:
    bench = Workbench(settings, watcher, head_start)
    return _for_videos(bench, ids, jobs.ingest.name, {"ingest_videos": {"config": {"force": force}}})


def summarize(settings: Settings, watcher: Watcher, ids: Sequence[str], force: bool) -> list[Outcome]:
    bench = Workbench(settings, watcher)
    return _for_videos(bench, ids, jobs.summarize.name, {"summarized": {"config": {"force": force}}})


def _for_videos(bench: Workbench, ids: Sequence[str], job: str, ops: dict[str, Any]) -> list[Outcome]:
    instance = open_instance(bench.settings.home)
    partitions.register(instance, bench.settings.home, ids)
    bench.watcher.planned(list(ids))
    outcomes: dict[str, Outcome] = {}
    remaining = list(ids)
    # Worked out anew for each run, since Dagster refuses a range whose end was deleted meanwhile.
    while stretch := next(partitions.stretches(instance, remaining), None):
        remaining = [video_id for video_id in remaining if video_id not in stretch]
        outcomes |= {each.video_id: each for each in _run(bench, job, ops, partitions.tags_for(stretch))}
    return [outcomes[video_id] for video_id in ids if video_id in outcomes]


def poll(settings: Settings, watcher: Watcher, deep: bool, overrides: Overrides) -> Discovery:
    since = overrides.since and overrides.since.isoformat()
    config = {"deep": deep, "since": since, "min_duration_s": overrides.min_duration_s}
    found: Discovery = _run(Workbench(settings, watcher), jobs.poll.name, {"subscriptions": {"config": config}})
    return found


def index(settings: Settings, watcher: Watcher) -> None:
    _run(Workbench(settings, watcher), jobs.index.name)


def sync_history(settings: Settings) -> None:
    """Tell Dagster what the library holds now, as after an import or a restore."""
    partitions.reconcile(open_instance(settings.home), settings.home)


def digest(settings: Settings, day: date) -> "Written":
    written: Written = _run(Workbench(settings), jobs.digest.name, tags={"dagster/partition": day.isoformat()})
    return written


def _run(bench: Workbench, job: str, ops: dict[str, Any] | None = None, tags: dict[str, str] | None = None) -> Any:
    settings, run_id = bench.settings, str(uuid4())
    run = defs.resolve_job_def(job).execute_in_process(
        run_config={"ops": ops or {}, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
        instance=open_instance(settings.home),
        run_id=run_id,
        tags=process_tags(run_id) | (tags or {}),
        resources={"bench": bench},
        raise_on_error=False,
    )
    for event in run.get_step_failure_events():
        failure = event.step_failure_data
        if failure.user_failure_data or not failure.error:
            continue  # an asset's own Failure: its result says which videos
        cause = failure.error.cause or failure.error
        if cause.cls_name in (dg.DagsterExecutionInterruptedError.__name__, "KeyboardInterrupt"):
            raise KeyboardInterrupt
        raise YtError(settings.redact(f"The {job} run failed: {cause.message.strip()}"))
    if not run.success and not run.get_step_failure_events():  # as when Dagster cannot store an event
        raise YtError(f"The {job} run failed outside its steps. See run {run_id} in Dagster.")
    return bench.result
