"""Subtitle files as an asset."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from yt_assets.defs.resources import Workbench
from yt_assets.defs.videos import partitions
from yt_assets.defs.videos.assets import BY_VIDEO
from yt_assets.errors import FailureKind, YtError
from yt_assets.library import translations
from yt_assets.library.database import open_library
from yt_assets.records import Outcome, Stage


@dg.asset(
    group_name="documents",
    kinds={"file"},
    deps=[Stage.TRANSCRIBED.value],
    output_required=False,
    **BY_VIDEO,
)
def subtitle_files(context: dg.AssetExecutionContext, bench: dg.ResourceParam[Workbench]) -> Iterator[Any]:
    """A video's SRT and VTT files, in the spoken language and in each language whose translation is complete."""
    from yt_assets.subtitles import exporting, script

    failed = []
    for video_id in context.partition_keys:
        try:
            with open_library(bench.settings.home) as db:
                scripts = [script.load(db, video_id, lang) for lang in (None, *translations.languages(db, video_id))]
        except YtError as error:
            failed.append(Outcome.failed(video_id, FailureKind.PERMANENT, str(error)))
            continue
        metadata: dict[str, Any] = {each.lang: f"{len(each.missing)} sentences missing" for each in scripts}
        for each in scripts:
            if not each.missing:
                metadata[each.lang] = dg.MetadataValue.path(exporting.export_srt_and_vtt(bench.settings, each))
        yield dg.AssetMaterialization(context.asset_key, partition=video_id, metadata=metadata)
    partitions.fail_if_any(failed)
