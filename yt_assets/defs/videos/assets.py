"""The five partitioned assets. They are one step, so that a batch pays for one process."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any, TypedDict

import dagster as dg
import psutil

from yt_assets.defs.resources import Workbench
from yt_assets.defs.videos import partitions
from yt_assets.ingest.batch import Batch, Reached
from yt_assets.ingest.stages import Facts
from yt_assets.records import STAGES, Outcome, Stage

_DESCRIPTIONS = {
    Stage.DISCOVERED: "A video that the library knows of, from a request, a subscription or a watch history.",
    Stage.DOWNLOADED: "Its metadata, and the captions in the spoken language or else its audio.",
    Stage.TRANSCRIBED: "Its cues and word times, from the captions or from Whisper.",
    Stage.CHUNKED: "Its sentences, grouped along pauses and chapters.",
    Stage.EMBEDDED: "A vector for each chunk. From here on the video is searchable.",
}
_UPSTREAM = [["requests", "subscriptions"], *([stage.value] for stage in STAGES)]


class _Partitioning(TypedDict):
    partitions_def: dg.DynamicPartitionsDefinition
    backfill_policy: dg.BackfillPolicy


BY_VIDEO = _Partitioning(
    partitions_def=partitions.video_partitions, backfill_policy=dg.BackfillPolicy.multi_run(partitions.BATCH_SIZE)
)


class IngestConfig(dg.Config):
    force: bool = False
    background: bool = False


@dg.multi_asset(
    specs=[
        dg.AssetSpec(stage.value, deps=upstream, description=_DESCRIPTIONS[stage], skippable=True, kinds={"duckdb"})
        for stage, upstream in zip(STAGES, _UPSTREAM, strict=False)
    ],
    group_name="videos",
    can_subset=True,
    **BY_VIDEO,
)
def ingest_videos(
    context: dg.AssetExecutionContext, config: IngestConfig, bench: dg.ResourceParam[Workbench]
) -> Iterator[Any]:
    # This yields no Output, which would turn the whole range green.
    until = max((Stage(key.path[-1]) for key in context.selected_asset_keys), key=STAGES.index)
    if config.background:
        _yield_the_processor()
    batch = Batch(
        bench.settings,
        bench.watcher,
        context.partition_keys,
        force=config.force,
        background=config.background,
        until=until,
        head_start=bench.head_start,
    )
    outcomes: list[Outcome] = []
    bench.result = outcomes
    with closing(batch.run()) as events:
        for event in events:
            if isinstance(event, Reached):
                yield dg.AssetMaterialization(
                    event.stage.value, partition=event.video_id, metadata=_metadata(event.facts)
                )
                continue
            outcomes.append(outcome := event.outcome)
            if outcome.failure:
                context.log.error("%s: %s\n%s", outcome.video_id, outcome.message, event.traceback or "")
                yield from _observations(outcome)
    partitions.unregister(context.instance, (each.video_id for each in outcomes if each.status == "skipped"))
    partitions.fail_if_any(outcomes)


def _metadata(facts: Facts) -> dict[str, Any]:
    known = {
        "transcript source" if name == "source" else name: fact for name, fact in facts.items() if fact is not None
    }
    return known | {"link": dg.MetadataValue.url(str(facts["link"]))}


def _observations(outcome: Outcome) -> Iterator[dg.AssetObservation]:
    """Dagster keeps no event for a failed partition, so the cause is attached to its first and last stage."""
    assert outcome.failure
    facts = {"failure": outcome.failure.kind.value, "cause": outcome.message, "retry at": str(outcome.failure.retry_at)}
    for stage in (Stage.DISCOVERED, Stage.EMBEDDED):
        yield dg.AssetObservation(stage.value, partition=outcome.video_id, metadata=facts)


def _yield_the_processor() -> None:
    process = psutil.Process()
    process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or max(process.nice(), 10))
