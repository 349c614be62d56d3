"""The search index, and the check that it keeps up."""

import dagster as dg

from yt_assets.defs.resources import LibraryResource
from yt_assets.defs.scheduling import asset_job
from yt_assets.library import compaction
from yt_assets.records import Stage, Watcher
from yt_assets.search import ann
from yt_assets.search.indexing import VideoIndex


@dg.asset(group_name="search", kinds={"duckdb"}, deps=[Stage.EMBEDDED.value])
def search_index(library: LibraryResource, watcher: dg.ResourceParam[Watcher]) -> dg.MaterializeResult[None]:
    """Keywords, vectors and the VSS (HNSW) index of all chunks. A new chunk is searchable without waiting for this."""
    home = library.settings.home
    compaction.compact_if_due(home)
    video_index = VideoIndex(home)
    added = ann.unindexed_rows(video_index.update(watcher.overall, compact=True))
    manifest = video_index.build_ann()
    return dg.MaterializeResult(
        metadata={
            "videos": len(manifest.entries),
            "chunks": manifest.live_rows,
            "added": added,
            "model": manifest.model or "none",
            "dimensions": manifest.dimensions,
            "size in MB": round(manifest.size_bytes / 1e6, 1),
            "folder": dg.MetadataValue.path(manifest.folder),
        }
    )


@dg.asset_check(asset=search_index)
def index_is_current(library: LibraryResource) -> dg.AssetCheckResult:
    """Few chunks are newer than the HNSW index."""
    manifest = VideoIndex(library.settings.home).update()
    return dg.AssetCheckResult(
        passed=not ann.is_behind(manifest),
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"chunks not in it": ann.unindexed_rows(manifest)},
    )


index = asset_job("index", "Adds the newest chunks to the HNSW index.", "search_index")
