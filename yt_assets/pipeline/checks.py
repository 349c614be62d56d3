"""Asset checks. Each looks at the whole library, since Dagster cannot record one for each key of a range."""

import dagster as dg

from yt_assets.defs.resources import Workbench
from yt_assets.library import transcripts
from yt_assets.library.database import open_library
from yt_assets.records import Stage
from yt_assets.search import hnsw, indexing


@dg.asset_check(asset=Stage.TRANSCRIBED.value)
def no_empty_transcripts(bench: dg.ResourceParam[Workbench]) -> dg.AssetCheckResult:
    """Every transcript has text. Music and silence rightly have none."""
    with open_library(bench.settings.home) as db:
        return _none_of(transcripts.empty(db))


@dg.asset_check(asset=Stage.TRANSCRIBED.value)
def no_truncated_transcripts(bench: dg.ResourceParam[Workbench]) -> dg.AssetCheckResult:
    """No transcript stops long before its video does. `yt-ai fetch --whisper ID` makes a new one."""
    with open_library(bench.settings.home) as db:
        return _none_of(transcripts.truncated(db))


@dg.asset_check(asset="search_index")
def index_is_current(bench: dg.ResourceParam[Workbench]) -> dg.AssetCheckResult:
    """Few chunks are newer than the HNSW index."""
    manifest = indexing.update(bench.settings.home)
    return dg.AssetCheckResult(
        passed=not hnsw.is_behind(manifest),
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"chunks not in it": hnsw.unindexed_rows(manifest)},
    )


def _none_of(ids: list[str]) -> dg.AssetCheckResult:
    metadata = {"count": len(ids), "newest": " ".join(ids[:50])}
    return dg.AssetCheckResult(passed=not ids, severity=dg.AssetCheckSeverity.WARN, metadata=metadata)  # type: ignore[arg-type]


ALL = [no_empty_transcripts, no_truncated_transcripts, index_is_current]
