"""Turns assistants' events into session pages. Only counts reach Dagster, whose log a purge could not erase."""

import time

import dagster as dg

from yt_assets.defs.resources import LibraryResource
from yt_assets.defs.scheduling import RUNNING, asset_job, is_running
from yt_assets.memory import events, projects, sessions, upkeep

# An assistant at work sends events all the time, and no query or brief waits for a run.
_REST_S = 600


@dg.asset(group_name="memory", kinds={"markdown"})
def session_pages(library: LibraryResource) -> dg.MaterializeResult[None]:
    """A page for each day of each assistant's session, by rule. Events older than YT_MEMORY_EVENT_DAYS are deleted."""
    settings = library.settings
    written = [upkeep.publish(project) for project in projects.known(settings.home)]
    expired = upkeep.expire(settings.home, settings.memory_event_days)
    return dg.MaterializeResult(metadata={"projects": len(written), "pages written": sum(written), "expired": expired})


remember = asset_job("remember", "Writes session pages.", "session_pages")


@dg.sensor(job=remember, minimum_interval_seconds=15, default_status=RUNNING)
def session_sensor(context: dg.SensorEvaluationContext, library: LibraryResource) -> dg.RunRequest | dg.SkipReason:
    """Writes session pages when hooks have recorded new events, at most every ten minutes."""
    settings = library.settings
    logs = (log for project in projects.known(settings.home) for log in events.logs_of(project))
    if not any(sessions.is_behind(log) or events.is_expired(log, settings.memory_event_days) for log in logs):
        return dg.SkipReason("There are no new events.")
    if abs(time.time() - float(context.cursor or 0)) < _REST_S or is_running(context.instance, remember.name):
        return dg.SkipReason("Pages were written a moment ago.")
    context.update_cursor(str(time.time()))
    return dg.RunRequest()
