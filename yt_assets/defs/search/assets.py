"""The search index, and the check that it keeps up."""

import dagster as dg

from yt_assets.defs.resources import LibraryResource
from yt_assets.defs.scheduling import asset_job
from yt_assets.library import compaction
from yt_assets.records import Stage, Watcher
from yt_assets.search import hnsw, indexing


@dg.asset(group_name="search", kinds={"duckdb"}, deps=[Stage.EMBEDDED.value])
def search_index(library: LibraryResource, watcher: dg.ResourceParam[Watcher]) -> dg.MaterializeResult[None]:
    """The VSS (HNSW) index over all chunks. Those newer than it are scanned exactly, so none waits for it."""
    home, progress = library.settings.home, watcher.overall
    compaction.compact_if_due(home)
    manifest = indexing.update(home, progress)
    if manifest.is_wasteful:
        manifest = indexing.update(home, progress, rebuild=True)
    added = hnsw.unindexed_rows(manifest)
    hnsw.extend(manifest, progress)
    facts = {"videos": len(manifest.videos), "chunks": manifest.live_rows, "added": added}
    return dg.MaterializeResult(metadata={**facts, "model": manifest.model or "none"})


@dg.asset_check(asset=search_index)
def index_is_current(library: LibraryResource) -> dg.AssetCheckResult:
    """Few chunks are newer than the HNSW index."""
    manifest = indexing.update(library.settings.home)
    return dg.AssetCheckResult(
        passed=not hnsw.is_behind(manifest),
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"chunks not in it": hnsw.unindexed_rows(manifest)},
    )


index = asset_job("index", "Adds the newest chunks to the HNSW index.", "search_index")
