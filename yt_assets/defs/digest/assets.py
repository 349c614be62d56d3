"""One digest for each day, the schedule that writes today's, and its delivery."""

from collections.abc import Iterator
from datetime import date

import dagster as dg
from pydantic import Field

from yt_assets import days, settings
from yt_assets.defs.resources import LibraryResource
from yt_assets.defs.scheduling import RUNNING, asset_job, is_running
from yt_assets.documents import delivery
from yt_assets.documents.digest import Written, write_digest
from yt_assets.ingest.event_log import log_event
from yt_assets.ingest.settling import wait_for_uploads

_settings = settings.load()
# The days begin with the home's first digest, so that none from before the install shows as missing.
_first_day = min([str(days.today()), *(file.stem for file in (_settings.home / "digests").glob("20??-??-??.md"))])
digest_days = dg.DailyPartitionsDefinition(_first_day, timezone=_settings.zone.key, end_offset=1)
_SCHEDULED_WAIT_S = 45 * 60


class DigestConfig(dg.Config):
    wait_s: int = Field(default=0, description="The longest wait for the poll, the new videos and their summaries.")


@dg.asset(
    group_name="documents",
    kinds={"markdown"},
    deps=["search_index"],
    partitions_def=digest_days,
    backfill_policy=dg.BackfillPolicy.multi_run(1),
)
def daily_digest(
    context: dg.AssetExecutionContext, config: DigestConfig, library: LibraryResource
) -> dg.MaterializeResult[Written]:
    """The subscription videos that no earlier digest holds: picks, and a card for each by theme."""
    wait_for_uploads(library.settings, config.wait_s, context.log.info)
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


@dg.asset(
    group_name="documents",
    deps=[daily_digest],
    partitions_def=digest_days,
    backfill_policy=dg.BackfillPolicy.multi_run(1),
    output_required=False,
)
def delivered_digest(
    context: dg.AssetExecutionContext, library: LibraryResource
) -> Iterator[dg.MaterializeResult[None]]:
    """The day's digest, sent once to each address in YT_DIGEST_TO."""
    scheduled = "dagster/schedule_name" in context.run.tags
    sendings = delivery.send(library.settings, date.fromisoformat(context.partition_key), scheduled=scheduled)
    for each in sendings:
        event, level = ("digest.unsent", "error") if each.error else ("digest.sent", "info")
        log_event(library.settings, event, each.error or context.partition_key, level, service=each.service)
    if errors := [f"{each.service}: {each.error}" for each in sendings if each.error]:
        raise dg.Failure(" ".join(errors), allow_retries=False)
    if sendings:
        yield dg.MaterializeResult(metadata={"services": ", ".join(each.service for each in sendings)})


digest = asset_job("digest", "Writes a day's digest, and sends it.", "daily_digest", "delivered_digest")
deliver = asset_job("deliver", "Sends a day's digest.", "delivered_digest")


@dg.schedule(
    job=digest,
    cron_schedule=f"{_settings.digest_time.minute} {_settings.digest_time.hour} * * *",
    execution_timezone=digest_days.timezone,
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
def digest_schedule() -> dg.RunRequest:
    """Writes today's digest at YT_DIGEST_TIME. After days of sleep there is one, which holds everything since."""
    return dg.RunRequest(
        partition_key=days.today().isoformat(),
        run_config={"ops": {"daily_digest": {"config": {"wait_s": _SCHEDULED_WAIT_S}}}},
    )


@dg.sensor(job=deliver, minimum_interval_seconds=30, default_status=RUNNING)
def delivery_sensor(context: dg.SensorEvaluationContext, library: LibraryResource) -> dg.RunRequest | dg.SkipReason:
    """Sends a digest again after a failure: in a minute, then ever less often, for three days."""
    day = delivery.day_to_retry(library.settings)
    if not (day and digest_days.has_partition_key(str(day))) or is_running(context.instance, deliver.name):
        return dg.SkipReason("No digest is waiting to be sent.")
    return dg.RunRequest(partition_key=str(day))
