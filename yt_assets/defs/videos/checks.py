"""Asset checks. Each looks at the whole library, since Dagster cannot record one for each key of a range."""

import dagster as dg

from yt_assets.defs.resources import LibraryResource
from yt_assets.library import transcripts
from yt_assets.records import Stage


@dg.asset_check(asset=Stage.TRANSCRIBED.value)
def no_empty_transcripts(library: LibraryResource) -> dg.AssetCheckResult:
    """Every transcript has text. Music and silence rightly have none."""
    with library.open() as db:
        return _none_of(transcripts.empty(db))


@dg.asset_check(asset=Stage.TRANSCRIBED.value)
def no_truncated_transcripts(library: LibraryResource) -> dg.AssetCheckResult:
    """No transcript stops long before its video does. Fetching it with Whisper makes a new one."""
    with library.open() as db:
        return _none_of(transcripts.truncated(db))


def _none_of(ids: list[str]) -> dg.AssetCheckResult:
    metadata = {"count": len(ids), "newest": " ".join(ids[:50])}
    return dg.AssetCheckResult(passed=not ids, severity=dg.AssetCheckSeverity.WARN, metadata=metadata)  # type: ignore[arg-type]
