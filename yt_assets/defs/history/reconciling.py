"""DuckDB is the truth, and Dagster's partitions are a view of it. These bring the view up to date."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import dagster as dg
from dagster._core.execution.backfill import BulkActionStatus

from yt_assets.defs.history import event_store, processes
from yt_assets.defs.videos import metadata, partitions
from yt_assets.ingest import downloads
from yt_assets.library import queue, summaries, videos
from yt_assets.library.database import open_library
from yt_assets.library.overviews import overviews
from yt_assets.records import STAGES, Stage, Video, now
from yt_assets.settings import Settings
from yt_assets.sources.files import path_of

_AT_ONCE = 500
_ENDED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]
_SPARE_RUNS = 20  # pruning waits until there is something to gain


def reconcile(instance: dg.DagsterInstance, home: Path) -> int:
    """Report what happened outside a run, as by an import, a restore or an assistant. Returns how many events."""
    known = {stage: event_store.materialized_at(home, stage) for stage in STAGES}
    with open_library(home) as db:
        held = videos.stages(db)
    partitions.register(instance, home, list(held))
    if not has_backfill(instance):
        partitions.unregister(home, [key for key in known[Stage.DISCOVERED].keys() - held.keys() if key])
    lacking = (key for key, stage in held.items() if stage is not Stage.DISCOVERED and key not in known[stage])
    events = list(_documents(home))
    event_store.report(instance, home, events)
    count = len(events)
    while ids := list(islice(lacking, _AT_ONCE)):
        with open_library(home) as db:
            found = overviews(db, ids)
        events = [
            metadata.materialization(stage, overview)
            for key, overview in found.items()
            for stage in STAGES
            if overview.video.stage.reached(stage) and key not in known[stage]
        ]
        event_store.report(instance, home, events)
        count += len(events)
    return count


def has_backfill(instance: dg.DagsterInstance) -> bool:
    return bool(instance.get_backfills(status=BulkActionStatus.REQUESTED, limit=1))


def _documents(home: Path) -> Iterator[dg.AssetMaterialization]:
    for name in ("requests", "subscriptions"):  # they exist from the start, even if empty
        if not event_store.materialized_at(home, name):
            yield dg.AssetMaterialization(name, tags=metadata.UNCHANGING_TAGS)
    written = event_store.materialized_at(home, "daily_digest")
    for file in sorted((home / "digests").glob("????-??-??.md")):
        if file.stem not in written:
            yield dg.AssetMaterialization(
                "daily_digest", partition=file.stem, metadata={"file": dg.MetadataValue.path(file)}
            )
    reported, present = event_store.materialized_at(home, "summarized"), now().timestamp()
    with open_library(home) as db:
        saved = {key: moment.timestamp() for key, moment in summaries.saved_at(db).items()}
    for key, moment in saved.items():
        if key not in reported or reported[key] + 0.01 < moment <= present:
            with open_library(home) as db:
                summary = summaries.latest(db, key)
            yield from [metadata.summary_materialization(summary)] if summary else []


def withdraw_plans(home: Path, run_id: str, is_over: bool) -> None:
    """Only a stage that a failure keeps a video from is red, and not one that was never tried or is up to date."""
    plans = event_store.unfulfilled_plans(home, run_id)
    plans = {key: plan for key, plan in plans.items() if is_over or plan[0] in STAGES}
    if not plans:
        return
    with open_library(home) as db:
        found = videos.find(db, list({video_id for _, video_id in plans.values()}))

    def is_red(stage: str, video: Video | None) -> bool:
        return bool(video and video.failure and stage in STAGES and not video.stage.reached(Stage(stage)))

    untried = [key for key, (stage, video_id) in plans.items() if not is_red(stage, found.get(video_id))]
    event_store.delete_events(home, untried)


def end_dead_runs(instance: dg.DagsterInstance, settings: Settings) -> None:
    for run in processes.dead_runs(instance):
        ids = list({video_id for _, video_id in event_store.unfulfilled_plans(settings.home, run.run_id).values()})
        with open_library(settings.home) as db:
            queue.record_interruption(db, settings, ids, [key for key in ids if downloads.is_begun(settings, key)])
            failed = [video for video in videos.find(db, ids).values() if video.failure]
        withdraw_plans(settings.home, run.run_id, is_over=True)
        for observation in (each for video in failed for each in metadata.failure_observations(video)):
            instance.report_runless_asset_event(observation)
        instance.report_run_failed(run, "Its process was killed. The videos that it left are still waiting.")


def has_old_runs(instance: dg.DagsterInstance, settings: Settings) -> bool:
    return instance.get_runs_count() > settings.history_runs + min(_SPARE_RUNS, settings.history_runs)


def prune(instance: dg.DagsterInstance, settings: Settings) -> int:
    end_dead_runs(instance, settings)
    old = instance.get_run_ids(dg.RunsFilter(statuses=_ENDED))[settings.history_runs :]
    event_store.delete_runs(instance, settings.home, old)
    return len(old)


def erase(instance: dg.DagsterInstance, home: Path, deleted: Sequence[Video]) -> None:
    """Every event that holds a video's title or words also holds its id. A run's config may name its file."""
    partitions.unregister(home, [video.video_id for video in deleted])
    names = [path.name for video in deleted if (path := path_of(video.url))]
    event_store.erase_mentions(instance, home, [*(video.video_id for video in deleted), *names])
