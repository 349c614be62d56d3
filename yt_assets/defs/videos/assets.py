"""The five stages. They are one step, since a process for each would cost far more than the work in it."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import dagster as dg
import psutil
from pydantic import Field

from yt_assets.defs.history import reconciling
from yt_assets.defs.resources import EmbedderResource, LibraryResource, SourcesResource, SpeechResource
from yt_assets.defs.scheduling import asset_job
from yt_assets.defs.videos import metadata, partitions, typed_keys
from yt_assets.defs.videos.metadata import table
from yt_assets.ingest.batch import Batch, Finished, Reached
from yt_assets.library import videos
from yt_assets.records import STAGES, Outcome, Stage, Watcher

_FEW = 5  # nobody is waiting for each video of a larger batch
_SPAN = "STRUCT(start_s, end_s, text)[]"
_SPECS = {
    Stage.DISCOVERED: (
        "A video that the library knows of. To add one, add a partition with its link, its id or its file's path.",
        table("videos", video_id="VARCHAR", url="VARCHAR", source="VARCHAR", origin="VARCHAR", stage="VARCHAR"),
    ),
    Stage.DOWNLOADED: (
        "Its metadata, and the captions in the spoken language or else its audio.",
        table("videos", video_id="VARCHAR", title="VARCHAR", channel="VARCHAR", published="TIMESTAMP", chapters="JSON"),
    ),
    Stage.TRANSCRIBED: (
        "Its cues and word times, from the captions or from speech recognition.",
        table("cue_pages", video_id="VARCHAR", page="INTEGER", cues="STRUCT(start_s, end_s, text, words)[]"),
    ),
    Stage.CHUNKED: (
        "Its sentences, grouped along pauses and chapters.",
        table("chunks", chunk_id="BIGINT", video_id="VARCHAR", kind="VARCHAR", chapter="VARCHAR", sentences=_SPAN),
    ),
    Stage.EMBEDDED: (
        "A vector for each chunk. From here on the video is searchable.",
        table("embeddings", chunk_id="BIGINT", video_id="VARCHAR", model="VARCHAR", vector="FLOAT[]"),
    ),
}
_UPSTREAM = [["requests", "subscriptions"], *([stage.value] for stage in STAGES)]


class IngestConfig(dg.Config):
    force: bool = Field(default=False, description="Download the video again, and replace its transcript.")
    background: bool = Field(default=False, description="Give way to others, and stop while YouTube blocks us.")


@dg.multi_asset(
    specs=[
        dg.AssetSpec(stage.value, deps=upstream, description=what, metadata=schema, skippable=True, kinds={"duckdb"})
        for (stage, (what, schema)), upstream in zip(_SPECS.items(), _UPSTREAM, strict=False)
    ],
    group_name="videos",
    can_subset=True,
    partitions_def=partitions.video_partitions,
    backfill_policy=dg.BackfillPolicy.multi_run(partitions.BATCH_SIZE),
)
def ingest_videos(
    context: dg.AssetExecutionContext,
    config: IngestConfig,
    library: LibraryResource,
    sources: SourcesResource,
    speech: SpeechResource,
    embedder: EmbedderResource,
    watcher: dg.ResourceParam[Watcher],
) -> Iterator[Any]:
    # Each video gets events of its own, since an Output would turn the whole range green.
    settings = library.settings
    background = config.background and not context.run.parent_run_id  # a person who re-executes a run is waiting
    if background:
        _lower_priority()
    embedder.preload()
    named, outcomes = typed_keys.resolve_keys(context, library, sources)
    ids = typed_keys.ids_of(named)
    bulk = background or len(ids) > _FEW
    batch = Batch(
        settings,
        sources.connect(bulk=bulk, background=background),
        speech.transcriber(background=bulk),
        embedder.make_searchable,
        watcher,
        selected=[Stage(key.path[-1]) for key in context.selected_asset_keys],
        force=config.force,
    )
    try:
        with closing(batch.run(ids)) as events:
            for event in events:
                if isinstance(event, Finished):
                    outcomes.append(event.outcome)
                    yield from _report_outcome(context, library, event)
                else:
                    yield from _report_stage(context, event)
    finally:
        reconciling.withdraw_plans(settings.home, context.run.run_id, any(each.failure for each in outcomes))
        partitions.unregister(settings.home, [each.video_id for each in outcomes if each.status == "skipped"])
    yield from typed_keys.report_to_backfill(context, named, outcomes)
    partitions.fail_if_any(outcomes)
    yield from _start_later_steps(context, ids)


def _report_stage(context: dg.AssetExecutionContext, event: Reached) -> Iterator[dg.AssetMaterialization]:
    """A stage that was up to date keeps the event of the run that did the work."""
    made = metadata.materialization(event.stage, event.overview, event.seconds)
    earlier = _latest(context, made.asset_key, event.overview.video.video_id) if event.seconds is None else None
    if not earlier or partitions.is_backfill(context.run):  # which counts only the events of its own runs
        yield earlier or made


def _start_later_steps(context: dg.AssetExecutionContext, ids: list[str]) -> Iterator[Any]:
    """Dagster skips the run's other assets without an Output. The real events follow it, to stay the newest."""
    graph, others = context.job_def.asset_layer, context.run.asset_selection or set()
    stages = [dg.AssetKey(stage.value) for stage in STAGES]
    awaited = [asset for asset in stages if (graph.get(asset).child_keys - {*stages}) & others and asset in others]
    if awaited:
        real = [_latest(context, asset, video_id) for asset in stages[stages.index(awaited[0]) :] for video_id in ids]
        yield from (dg.MaterializeResult(asset_key=asset) for asset in awaited)
        yield from filter(None, real)


def _latest(context: dg.AssetExecutionContext, asset: dg.AssetKey, video_id: str) -> dg.AssetMaterialization | None:
    found = context.instance.fetch_materializations(dg.AssetRecordsFilter(asset, asset_partitions=[video_id]), limit=1)
    return next((record.asset_materialization for record in found.records), None)


def _report_outcome(
    context: dg.AssetExecutionContext, library: LibraryResource, event: Finished
) -> Iterator[dg.AssetObservation]:
    outcome = event.outcome
    if outcome.failure:
        context.log.error("%s\n%s", partitions.describe(outcome), event.traceback or "")
        with library.open() as db:
            found = videos.find(db, [outcome.video_id]).values()
        yield from (each for video in found if video.failure for each in metadata.failure_observations(video))
    elif outcome.status == "already_stored":
        advice = "It is up to date. To download it again, set `force` in the run's config."
        context.log.info("%s", partitions.describe(Outcome(outcome.video_id, outcome.title, outcome.status, advice)))
    elif outcome.message:
        context.log.warning("%s", partitions.describe(outcome))


def _lower_priority() -> None:
    process = psutil.Process()
    process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or max(process.nice(), 10))


ingest = asset_job("ingest", "Takes videos through all five stages.", *(stage.value for stage in STAGES))
