"""Summaries by the optional writer. They run apart from ingest, so that the writer can hold nothing up."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from yt_assets.defs.resources import Workbench
from yt_assets.defs.videos import partitions
from yt_assets.defs.videos.assets import BY_VIDEO
from yt_assets.errors import FailureKind, YtError
from yt_assets.ingest.event_log import log_event
from yt_assets.library import summaries
from yt_assets.library.database import open_library
from yt_assets.records import Outcome, Stage


class SummaryConfig(dg.Config):
    force: bool = False


@dg.asset(
    group_name="documents",
    kinds={"markdown"},
    deps=[Stage.EMBEDDED.value],
    output_required=False,
    **BY_VIDEO,
)
def summarized(
    context: dg.AssetExecutionContext, config: SummaryConfig, bench: dg.ResourceParam[Workbench]
) -> Iterator[Any]:
    """A video's summary with checked quotes, by the writer in YT_WRITER. One that an assistant saved is kept."""
    from yt_assets.documents.drafting import summarize

    settings = bench.settings
    outcomes: list[Outcome] = []
    bench.result = outcomes
    for video_id in context.partition_keys:
        bench.watcher.progress(video_id, "summarizing", 0, 1)
        with open_library(settings.home) as db:
            summary = None if config.force else summaries.latest(db, video_id)
        try:
            summary = summary or summarize(settings, video_id)
        except YtError as error:
            message = settings.redact(str(error))
            with open_library(settings.home) as db:
                summaries.record_failure(db, video_id, message)
            log_event(settings, "summary.failed", message, "error", video_id=video_id)
            outcomes.append(Outcome.failed(video_id, FailureKind.RETRY, message))
        else:
            metadata = {"summary": dg.MetadataValue.md(f"```\n{summary.summary_md.replace('```', '')}\n```")}
            yield dg.AssetMaterialization(context.asset_key, partition=video_id, metadata=metadata)
            outcomes.append(Outcome(video_id, None, "ok"))
        bench.watcher.finished(outcomes[-1])
    partitions.fail_if_any(outcomes)
