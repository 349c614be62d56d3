"""The two assets that add partitions."""

from datetime import datetime

import dagster as dg
from pydantic import Field

from yt_assets.defs.resources import LibraryResource, SourcesResource
from yt_assets.defs.scheduling import asset_job
from yt_assets.defs.videos import partitions
from yt_assets.defs.videos.metadata import UNCHANGING, table
from yt_assets.errors import UsageError
from yt_assets.ingest.discovery import Discovery, poll_subscriptions
from yt_assets.ingest.requests import request
from yt_assets.library.subscriptions import Overrides
from yt_assets.records import Watcher

_HOW_TO_REQUEST = (
    "Nothing was requested. Shift-click Materialize to open the Launchpad, and give this config:\n"
    'ops: {requests: {config: {sources: ["https://youtu.be/aircAruvnKk"]}}}'
)


class RequestsConfig(dg.Config):
    sources: list[str] = Field(default=[], description="Links, ids, lists or files. No private feed: this is stored.")
    limit: int | None = Field(default=None, description="How many videos to take from each list.")


class PollConfig(dg.Config):
    background: bool = Field(default=False, description="Poll only the subscriptions that are due.")
    deep: bool = Field(default=False, description="Read past the videos that were seen before.")
    since: str | None = Field(default=None, description="For this poll, the earliest date.")
    min_duration_s: int | None = Field(default=None, description="For this poll, the shortest video.")


@dg.asset(group_name="sources", kinds={"youtube"})
def requests(
    context: dg.AssetExecutionContext, config: RequestsConfig, library: LibraryResource, sources: SourcesResource
) -> dg.MaterializeResult[None]:
    """Adds a partition for each video that `sources` in the run's config names."""
    # Beside other assets, as in "Materialize all", having no request is no fault, and must not stop the rest.
    is_alone = len(context.job_def.nodes) == 1 and not partitions.is_backfill(context.run)
    if is_alone and not config.sources:
        raise dg.Failure(_HOW_TO_REQUEST, allow_retries=False)
    try:
        requested = request(library.settings, sources.connect(), config.sources, config.limit)
    except UsageError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
    partitions.register(context.instance, library.settings.home, requested.ids)
    partitions.fail_if_any(requested.unreadable)
    context.log.info("%s", f"Partitions: {' '.join(requested.ids)}" if config.sources else _HOW_TO_REQUEST)
    facts: dict[str, int | str] = {"videos": len(requested.ids), "partitions": " ".join(requested.ids)}
    return dg.MaterializeResult(metadata=facts, data_version=UNCHANGING)


@dg.asset(
    group_name="sources",
    kinds={"youtube"},
    metadata=table("subscriptions", subscription_id="VARCHAR", title="VARCHAR", polled_at="TIMESTAMP", error="VARCHAR"),
)
def subscriptions(
    context: dg.AssetExecutionContext, config: PollConfig, library: LibraryResource, watcher: dg.ResourceParam[Watcher]
) -> dg.MaterializeResult[Discovery]:
    """Polls the subscriptions, and adds a partition for each new upload that their rules admit."""
    overrides = Overrides(datetime.fromisoformat(config.since) if config.since else None, config.min_duration_s)
    background = config.background and not context.run.parent_run_id  # a person who re-executes a run is waiting
    found = poll_subscriptions(
        library.settings, watcher.overall, background=background, deep=config.deep, overrides=overrides
    )
    partitions.register(context.instance, library.settings.home, found.new_ids)
    for problem in found.problems:
        context.log.warning("%s", partitions.describe(problem))
    facts = {"polled": found.polled, "new videos": len(found.new_ids), "failed": len(found.problems)}
    return dg.MaterializeResult(value=found, metadata=facts, data_version=UNCHANGING)


poll = asset_job("poll", "Looks for new uploads.", "subscriptions")
