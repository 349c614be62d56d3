"""What Dagster shows of a video. Strangers' text goes in as text, or as Markdown inside a code fence."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from yt_assets import addresses, text
from yt_assets.errors import FailureKind
from yt_assets.library.overviews import Overview
from yt_assets.library.summaries import Summary
from yt_assets.records import STAGES, Stage, Video

# A poll or a request adds videos and changes none, so `discovered` is never out of date because of one.
UNCHANGING = dg.DataVersion("INITIAL")
UNCHANGING_TAGS = {"dagster/data_version": UNCHANGING.value}
_PROVENANCE = {"dagster/code_version": "1"} | {
    f"dagster/{tag}/{asset}": value
    for asset in ("requests", "subscriptions")
    for tag, value in (("input_data_version", UNCHANGING.value), ("input_event_pointer", "NULL"))
}


def table(name: str, **columns: str) -> dict[str, Any]:
    schema = dg.TableSchema([dg.TableColumn(column, kind) for column, kind in columns.items()])
    return {"dagster/table_name": name, "dagster/column_schema": schema}


def materialization(stage: Stage, overview: Overview, seconds: float | None = None) -> dg.AssetMaterialization:
    facts: dict[str, Any] = _about(overview.video) | {"seconds": seconds and round(seconds, 2)}
    if stage.reached(Stage.TRANSCRIBED):
        facts |= {"transcript source": overview.kind, "lang": overview.lang, "cues": overview.cues}
    if stage is Stage.TRANSCRIBED and overview.opening:
        facts["preview"] = text.shorten(overview.opening, 600)
    if stage.reached(Stage.CHUNKED):
        facts |= {"chunks": overview.chunks, "model": overview.model if stage is Stage.EMBEDDED else None}
    return dg.AssetMaterialization(
        stage.value,
        partition=overview.video.video_id,
        metadata={name: fact for name, fact in facts.items() if fact is not None},
        tags=_PROVENANCE if stage is Stage.DISCOVERED else None,
    )


def summary_materialization(summary: Summary) -> dg.AssetMaterialization:
    facts: dict[str, Any] = {
        "summary": dg.MetadataValue.md(f"```\n{summary.summary_md.replace('`', '')}\n```"),
        "highlights": len(summary.highlights),
        "written by": summary.model or "an assistant",
    }
    return dg.AssetMaterialization("summarized", partition=summary.video_id, metadata=facts)


def failure_observations(video: Video) -> Iterator[dg.AssetObservation]:
    """Dagster keeps no event for a failed partition, so each red stage gets one with the cause.

    The UI shows it at once only beside a materialization, so `discovered` gets it too.
    """
    assert video.failure
    retry_at, is_permanent = video.failure.retry_at, video.failure.kind is FailureKind.PERMANENT
    facts: dict[str, Any] = {
        "cause": video.failure.message,
        "failure": video.failure.kind.value,
        "next try": dg.MetadataValue.timestamp(retry_at)
        if retry_at
        else f"When you materialize it again{'' if is_permanent else ', sign in or set a proxy'}.",
    } | {name: fact for name, fact in _about(video).items() if fact is not None}
    for stage in (Stage.DISCOVERED, *(each for each in STAGES if not video.stage.reached(each))):
        yield dg.AssetObservation(stage.value, partition=video.video_id, metadata=facts)


def _about(video: Video) -> dict[str, Any]:
    link = dg.MetadataValue.url(video.url)
    watch = dg.MetadataValue.url(addresses.page_link(video.video_id))
    return {
        "title": video.title,
        "channel": video.channel,
        "link": link,
        "watch": watch,
        "duration_s": video.duration_s,
    }
