"""Starts the polls."""

import dagster as dg

from yt_assets.defs.resources import LibraryResource
from yt_assets.defs.scheduling import RUNNING, reason_to_wait
from yt_assets.defs.subscriptions.assets import poll
from yt_assets.ingest import discovery
from yt_assets.sources.registry import Sources


@dg.sensor(job=poll, minimum_interval_seconds=5, default_status=RUNNING)
def subscription_sensor(context: dg.SensorEvaluationContext, library: LibraryResource) -> dg.RunRequest | dg.SkipReason:
    """Polls each subscription every YT_DISCOVER_INTERVAL_S."""
    settings = library.settings
    pauses = Sources(settings).pauses()
    with library.open() as db:
        followed = [each for each in discovery.followed(db, settings) if each.source not in pauses]
    if not any(discovery.is_due(each, settings) for each in followed):
        return dg.SkipReason(" ".join(map(str, pauses.values())) or "No subscription is due.")
    config = {"ops": {"subscriptions": {"config": {"background": True}}}}
    return reason_to_wait(context.instance, poll.name) or dg.RunRequest(run_config=config)
