"""Subtitle files, and the sensor that keeps them up with their translations."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from yt_assets.defs.resources import LibraryResource
from yt_assets.defs.scheduling import RUNNING, asset_job
from yt_assets.defs.videos import partitions
from yt_assets.errors import FailureKind, YtError
from yt_assets.library import translations
from yt_assets.records import Outcome, Stage, now
from yt_assets.subtitles import exporting, script

_PER_RUN = 20  # unlike the stages' number, so a backfill gives these runs of their own


@dg.asset(
    group_name="documents",
    kinds={"file"},
    deps=[Stage.TRANSCRIBED.value],
    output_required=False,
    partitions_def=partitions.video_partitions,
    backfill_policy=dg.BackfillPolicy.multi_run(_PER_RUN),
)
def subtitle_files(context: dg.AssetExecutionContext, library: LibraryResource) -> Iterator[Any]:
    """A video's SRT and VTT files, in the spoken language and in each language whose translation is complete."""
    failed = []
    for video_id in context.partition_keys:
        try:
            with library.open() as db:
                scripts = [script.load(db, video_id, lang) for lang in (None, *translations.languages(db, video_id))]
        except YtError as error:
            failed.append(Outcome.failed(video_id, FailureKind.PERMANENT, str(error)))
            yield dg.AssetObservation(context.asset_key, partition=video_id, metadata={"cause": str(error)})
            continue
        metadata: dict[str, Any] = {each.lang: f"{len(each.missing)} sentences missing" for each in scripts}
        for each in scripts:
            if not each.missing:
                metadata[each.lang] = dg.MetadataValue.path(exporting.export_srt_and_vtt(library.settings, each))
        yield dg.AssetMaterialization(context.asset_key, partition=video_id, metadata=metadata)
    partitions.fail_if_any(failed)


subtitles = asset_job("subtitles", "Writes videos' subtitle files.", "subtitle_files")


@dg.sensor(job=subtitles, minimum_interval_seconds=60, default_status=RUNNING)
def translation_sensor(context: dg.SensorEvaluationContext, library: LibraryResource) -> list[dg.RunRequest]:
    """Writes a video's subtitle files again when its translation or its transcript has changed."""
    with library.open() as db:
        present = f"{now():%Y-%m-%d %H:%M:%S.%f}"
        changed = translations.changed_between(db, context.cursor or "", present)
    context.update_cursor(present)
    return [dg.RunRequest(tags=tags) for tags in partitions.run_tags(context.instance, library.settings.home, changed)]
