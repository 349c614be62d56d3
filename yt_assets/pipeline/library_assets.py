"""The assets that concern the whole library: where videos come from, the vector index, and the digest."""

from datetime import date, datetime

import dagster as dg

from yt_assets import settings
from yt_assets.defs.resources import Workbench
from yt_assets.defs.videos import partitions
from yt_assets.ingest import discovery
from yt_assets.ingest.event_log import log_event
from yt_assets.library import compaction
from yt_assets.library.subscriptions import Overrides
from yt_assets.records import FIRST_DIGEST_DAY, Stage
from yt_assets.search import hnsw, indexing

Result = dg.MaterializeResult[None]
# Tomorrow is included, since it is today somewhere.
digest_days = dg.DailyPartitionsDefinition(str(FIRST_DIGEST_DAY), timezone=settings.load().zone.key, end_offset=2)


class RequestsConfig(dg.Config):
    sources: list[str] = []  # noqa: RUF012 - pydantic copies defaults
    limit: int | None = None


class PollConfig(dg.Config):
    background: bool = False
    deep: bool = False
    since: str | None = None
    min_duration_s: int | None = None


@dg.asset(group_name="sources", kinds={"youtube"})
def requests(context: dg.AssetExecutionContext, config: RequestsConfig, bench: dg.ResourceParam[Workbench]) -> Result:
    """Adds a partition for each video that `sources` names: links, ids, playlists, channels or files."""
    ids, unreadable = discovery.take_requests(bench.settings, config.sources, config.limit, "auto", force=False)
    partitions.register(context.instance, bench.settings.home, ids)
    partitions.fail_if_any(unreadable)
    context.log.info("Partitions: %s", " ".join(ids))
    return dg.MaterializeResult(metadata={"partitions": " ".join(ids)})


@dg.asset(group_name="sources", kinds={"youtube"})
def subscriptions(context: dg.AssetExecutionContext, config: PollConfig, bench: dg.ResourceParam[Workbench]) -> Result:
    """Polls the subscriptions, and adds a partition for each new upload that their rules admit."""
    overrides = Overrides(datetime.fromisoformat(config.since) if config.since else None, config.min_duration_s)
    found = bench.result = discovery.poll_subscriptions(
        bench.settings, bench.watcher.overall, background=config.background, deep=config.deep, overrides=overrides
    )
    partitions.register(context.instance, bench.settings.home, found.new_ids)
    for problem in found.problems:
        context.log.warning("%s: %s", problem.title or problem.video_id, problem.message)
    return dg.MaterializeResult(
        metadata={"polled": found.polled, "new videos": len(found.new_ids), "failed": len(found.problems)}
    )


@dg.asset(group_name="search", kinds={"duckdb"}, deps=[Stage.EMBEDDED.value])
def search_index(context: dg.AssetExecutionContext, bench: dg.ResourceParam[Workbench]) -> Result:
    """The VSS (HNSW) index over all chunks. Those newer than it are scanned exactly, so none waits for it."""
    home, progress = bench.settings.home, bench.watcher.overall
    compaction.compact_if_due(home)
    manifest = indexing.update(home, progress)
    if manifest.is_wasteful:
        manifest = indexing.update(home, progress, rebuild=True)
    added = hnsw.unindexed_rows(manifest)
    hnsw.extend(manifest, progress)
    partitions.reconcile_if_requested(context.instance, home)
    facts = {"videos": len(manifest.videos), "chunks": manifest.live_rows, "added": added}
    return dg.MaterializeResult(metadata={**facts, "model": manifest.model or "none"})


@dg.asset(group_name="documents", kinds={"markdown"}, deps=["search_index"], partitions_def=digest_days)
def daily_digest(context: dg.AssetExecutionContext, bench: dg.ResourceParam[Workbench]) -> Result:
    """The subscription videos that no earlier digest holds, by theme, with their key moments."""
    from yt_assets.documents.digest import write_digest

    written = bench.result = write_digest(bench.settings, date.fromisoformat(context.partition_key))
    log_event(bench.settings, "digest.written", str(written.markdown_path), videos=len(written.video_ids))
    return dg.MaterializeResult(
        metadata={
            "digest": dg.MetadataValue.md(written.markdown_path.read_text("utf-8")),
            "videos": len(written.video_ids),
            "page": dg.MetadataValue.path(written.html_path),
        }
    )
