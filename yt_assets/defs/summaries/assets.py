"""Summaries by the optional writer. They run apart from ingest, so that the writer can hold nothing up."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
from pydantic import Field

from yt_assets.defs.resources import LibraryResource
from yt_assets.defs.scheduling import RUNNING, asset_job, reason_to_wait
from yt_assets.defs.videos import metadata, partitions
from yt_assets.documents import drafting
from yt_assets.errors import FailureKind, YtError
from yt_assets.ingest.event_log import log_event
from yt_assets.library import summaries
from yt_assets.records import Outcome, Stage, Watcher

_PER_RUN = 5


class SummaryConfig(dg.Config):
    force: bool = Field(default=False, description="Write a newer summary. The earlier one is kept.")


@dg.asset(
    group_name="documents",
    kinds={"markdown"},
    deps=[Stage.EMBEDDED.value],
    output_required=False,
    metadata=metadata.table("summaries", video_id="VARCHAR", summary_md="VARCHAR", highlights="JSON", qa="JSON"),
    partitions_def=partitions.video_partitions,
    backfill_policy=dg.BackfillPolicy.multi_run(_PER_RUN),
)
def summarized(
    context: dg.AssetExecutionContext,
    config: SummaryConfig,
    library: LibraryResource,
    watcher: dg.ResourceParam[Watcher],
) -> Iterator[Any]:
    """A video's summary with checked quotes, by an assistant or else by the writer in YT_WRITER."""
    settings, outcomes = library.settings, []
    for video_id in context.partition_keys:
        watcher.progress(video_id, "summarizing", 0, 1)
        with library.open() as db:
            summary = None if config.force else summaries.latest(db, video_id)
        if not summary and settings.writer == "off" and partitions.is_backfill(context.run):
            context.log.warning("%s has no summary, and no writer is set. See YT_WRITER.", video_id)
            continue
        try:
            yield metadata.summary_materialization(summary or drafting.summarize(settings, video_id))
            outcomes.append(Outcome(video_id, None, "ok"))
        except YtError as error:
            message = settings.redact(str(error))
            with library.open() as db:
                summaries.record_failure(db, video_id, message)
            log_event(settings, "summary.failed", message, "error", video_id=video_id)
            yield dg.AssetObservation(context.asset_key, partition=video_id, metadata={"cause": message})
            outcomes.append(Outcome.failed(video_id, FailureKind.RETRY, message))
        watcher.finished(outcomes[-1])
    partitions.fail_if_any(outcomes)


summarize = asset_job("summarize", "Has the writer summarize videos.", "summarized")


@dg.sensor(job=summarize, minimum_interval_seconds=15, default_status=RUNNING)
def writer_sensor(context: dg.SensorEvaluationContext, library: LibraryResource) -> dg.RunRequest | dg.SkipReason:
    """Has the writer, if one is set, summarize the videos that have no summary."""
    if library.settings.writer == "off":
        return dg.SkipReason("No writer is set.")
    with library.open() as db:
        ids = summaries.wanted(db, limit=_PER_RUN)
    if not ids:
        return dg.SkipReason("No video needs a summary.")
    tags = next(partitions.run_tags(context.instance, library.settings.home, ids))
    return reason_to_wait(context.instance, summarize.name) or dg.RunRequest(tags=tags)
