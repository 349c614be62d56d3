"""Sensors and schedules. A tick only reads the library; everything slow happens in the run that it asks for."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime

import dagster as dg

from yt_assets import settings
from yt_assets.defs import history
from yt_assets.defs.videos import partitions
from yt_assets.ingest import discovery
from yt_assets.library import queue, summaries, translations
from yt_assets.library.database import open_library
from yt_assets.pipeline import jobs
from yt_assets.pipeline.library_assets import digest_days
from yt_assets.search import hnsw
from yt_assets.search.manifest import manifest_file, read_manifest
from yt_assets.sources.youtube.pacing import Pacer

_RUNNING = dg.DefaultSensorStatus.RUNNING
_BACKGROUND = {"config": {"background": True}}
_SPARE_RUNS = 20  # pruning is itself a run, so it waits until there is something to gain
_REST_AFTER_FAILURE_S = 600
_SUMMARIES_PER_RUN = 5
_digest_time = settings.load().digest_time


@dg.sensor(job=jobs.poll, minimum_interval_seconds=5, default_status=_RUNNING)
def subscription_sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Polls each subscription every YT_DISCOVER_INTERVAL_S."""
    current = settings.load()
    if reason := _reason_to_wait(context, current, jobs.poll.name) or _resting(context, jobs.poll.name):
        return reason
    with open_library(current.home) as db:
        due = any(discovery.is_due(each, current) for each in discovery.followed(db, current))
    if not due:
        return dg.SkipReason("No subscription is due.")
    return dg.RunRequest(run_config={"ops": {"subscriptions": _BACKGROUND}})


@dg.sensor(job=jobs.ingest, minimum_interval_seconds=5, default_status=_RUNNING)
def waiting_sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Ingests waiting videos, one batch at a time, so that the most urgent always come next."""
    current = settings.load()
    history.end_dead_runs(context.instance, current)
    if reason := _reason_to_wait(context, current, jobs.ingest.name):
        return reason
    with open_library(current.home) as db:
        ids = queue.waiting(db, due_only=True, limit=partitions.BATCH_SIZE)
    if not ids:
        return dg.SkipReason("No video is waiting.")
    return dg.RunRequest(tags=next(_ranges(context, current, ids)), run_config={"ops": {"ingest_videos": _BACKGROUND}})


@dg.sensor(job=jobs.summarize, minimum_interval_seconds=15, default_status=_RUNNING)
def writer_sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Has the writer, if one is set, summarize the videos that have no summary."""
    current = settings.load()
    if current.writer == "off" or history.is_running(context.instance, jobs.summarize.name):
        return dg.SkipReason("No writer is set." if current.writer == "off" else "A run is under way.")
    with open_library(current.home) as db:
        ids = summaries.wanted(db, limit=_SUMMARIES_PER_RUN)
    if not ids:
        return dg.SkipReason("No video needs a summary.")
    return _resting(context, jobs.summarize.name) or dg.RunRequest(tags=next(_ranges(context, current, ids)))


@dg.sensor(job=jobs.subtitles, minimum_interval_seconds=60, default_status=_RUNNING)
def translation_sensor(context: dg.SensorEvaluationContext) -> list[dg.RunRequest]:
    """Writes a video's subtitle files again when its translation or its transcript has changed."""
    current = settings.load()
    with open_library(current.home) as db:
        changed = translations.changed_since(db, context.cursor or "")
    if not changed:
        return []
    context.update_cursor(changed[-1][1])
    return [dg.RunRequest(tags=tags) for tags in _ranges(context, current, [video_id for video_id, _ in changed])]


@dg.sensor(jobs=[jobs.index, jobs.check, jobs.prune], minimum_interval_seconds=30, default_status=_RUNNING)
def upkeep_sensor(context: dg.SensorEvaluationContext) -> list[dg.RunRequest]:
    """Extends the HNSW index when it is behind, runs the checks after a change, and prunes old runs."""
    current, due = settings.load(), []
    if manifest := read_manifest(current.home):
        changed = str(manifest_file(current.home).stat().st_mtime_ns)
        if hnsw.is_behind(manifest) or manifest.is_wasteful:
            due.append(jobs.index.name)
        elif changed != context.cursor and not history.is_running(context.instance, jobs.ingest.name):
            due.append(jobs.check.name)
            context.update_cursor(changed)
    if context.instance.get_runs_count() > current.history_runs + _SPARE_RUNS:
        due.append(jobs.prune.name)
    idle = (name for name in due if not history.is_running(context.instance, name) and not _resting(context, name))
    return [dg.RunRequest(job_name=name) for name in idle]


@dg.schedule(
    job=jobs.digest,
    cron_schedule=f"{_digest_time.minute} {_digest_time.hour} * * *",
    execution_timezone=digest_days.timezone,
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
def digest_schedule() -> dg.RunRequest:
    """Writes today's digest at YT_DIGEST_TIME. After days of sleep there is one, which holds everything since."""
    return dg.RunRequest(partition_key=datetime.now(UTC).astimezone(settings.load().zone).date().isoformat())


def _ranges(
    context: dg.SensorEvaluationContext, current: settings.Settings, ids: list[str]
) -> Iterator[dict[str, str]]:
    """The tags of the runs that take these videos. After an import or a restore, Dagster may not know them yet."""
    partitions.register(context.instance, current.home, ids)
    return map(partitions.tags_for, partitions.stretches(context.instance, ids))


def _reason_to_wait(context: dg.SensorEvaluationContext, current: settings.Settings, job: str) -> dg.SkipReason | None:
    if pause := Pacer(current).pause():
        return dg.SkipReason(f"Paused until {pause.until:%H:%M} UTC. {pause.cause}")
    return dg.SkipReason("A run is under way.") if history.is_running(context.instance, job) else None


def _resting(context: dg.SensorEvaluationContext, job: str) -> dg.SkipReason | None:
    """A job that fails outright, as on a full disk, would otherwise be started again on every tick."""
    last = context.instance.get_run_records(dg.RunsFilter(job_name=job), limit=2)
    failed_twice = sum(record.dagster_run.is_failure for record in last) == 2
    if failed_twice and time.time() - last[0].update_timestamp.timestamp() < _REST_AFTER_FAILURE_S:
        return dg.SkipReason("The last two runs failed. The next comes ten minutes after them.")
    return None


SENSORS = [subscription_sensor, waiting_sensor, writer_sensor, translation_sensor, upkeep_sensor]
