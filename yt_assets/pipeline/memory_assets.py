"""Turns assistants' events into session pages. Only counts reach Dagster, whose log a purge could not erase."""

import time

import dagster as dg

from yt_assets import settings
from yt_assets.defs import history
from yt_assets.defs.resources import Workbench
from yt_assets.memory import events, projects, sessions, upkeep
from yt_assets.pipeline.jobs import LANE

# An assistant at work sends events all the time, and no query or brief waits for a run.
_REST_S = 600


@dg.asset(group_name="memory", kinds={"markdown"})
def session_pages(bench: dg.ResourceParam[Workbench]) -> dg.MaterializeResult[None]:
    """A page for each day of each assistant's session, by rule. Events older than YT_MEMORY_EVENT_DAYS are deleted."""
    home = bench.settings.home
    written = [upkeep.publish(project) for project in projects.known(home)]
    expired = upkeep.expire(home, bench.settings.memory_event_days)
    return dg.MaterializeResult(metadata={"projects": len(written), "pages written": sum(written), "expired": expired})


remember = dg.define_asset_job(
    "remember", [session_pages], description="Writes session pages.", run_tags={LANE: "remember"}
)


@dg.sensor(job=remember, minimum_interval_seconds=15, default_status=dg.DefaultSensorStatus.RUNNING)
def session_sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Writes session pages when hooks have recorded new events, at most every ten minutes."""
    current = settings.load()
    logs = (log for project in projects.known(current.home) for log in events.logs_of(project))
    if not any(sessions.is_behind(log) or events.is_expired(log, current.memory_event_days) for log in logs):
        return dg.SkipReason("There are no new events.")
    if time.time() - float(context.cursor or 0) < _REST_S or history.is_running(context.instance, remember.name):
        return dg.SkipReason("Pages were written a moment ago.")
    context.update_cursor(str(time.time()))
    return dg.RunRequest()


defs = dg.Definitions(assets=[session_pages], jobs=[remember], sensors=[session_sensor])
