"""One digest for each day, and the schedule that writes today's."""

from datetime import date

import dagster as dg

from yt_assets import days, settings
from yt_assets.defs.resources import LibraryResource
from yt_assets.defs.scheduling import asset_job
from yt_assets.documents.digest import Written, write_digest
from yt_assets.ingest.event_log import log_event

_settings = settings.load()
# The days begin with the home's first digest, so that none from before the install shows as missing.
_first_day = min([str(days.today()), *(file.stem for file in (_settings.home / "digests").glob("20??-??-??.md"))])
digest_days = dg.DailyPartitionsDefinition(_first_day, timezone=_settings.zone.key, end_offset=1)


@dg.asset(
    group_name="documents",
    kinds={"markdown"},
    deps=["search_index"],
    partitions_def=digest_days,
    backfill_policy=dg.BackfillPolicy.multi_run(1),
)
def daily_digest(context: dg.AssetExecutionContext, library: LibraryResource) -> dg.MaterializeResult[Written]:
    """The subscription videos that no earlier digest holds, by theme, with their key moments."""
    written = write_digest(library.settings, date.fromisoformat(context.partition_key))
    log_event(library.settings, "digest.written", str(written.markdown_path), videos=len(written.page.cards))
    return dg.MaterializeResult(
        value=written,
        metadata={
            "digest": dg.MetadataValue.md(written.markdown_path.read_text("utf-8")),
            "videos": len(written.page.cards),
            "page": dg.MetadataValue.path(written.html_path),
        },
    )


digest = asset_job("digest", "Writes a day's digest.", "daily_digest")


@dg.schedule(
    job=digest,
    cron_schedule=f"{_settings.digest_time.minute} {_settings.digest_time.hour} * * *",
    execution_timezone=digest_days.timezone,
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
def digest_schedule() -> dg.RunRequest:
    """Writes today's digest at YT_DIGEST_TIME. After days of sleep there is one, which holds everything since."""
    return dg.RunRequest(partition_key=days.today().isoformat())
