"""The one resource that every asset takes."""

from dataclasses import dataclass, field
from typing import Any

import dagster as dg

from yt_assets import processes, settings
from yt_assets.pipeline.head_start import HeadStart
from yt_assets.records import Watcher

PROCESS_TAG, _RUN_TAG = "yt/process", "yt/run"


@dataclass
class Workbench:
    settings: settings.Settings
    watcher: Watcher = field(default_factory=Watcher)
    head_start: HeadStart | None = None
    # What an asset made, for a caller in the same process.
    result: Any = None


def process_tags(run_id: str) -> dict[str, str]:
    """Names this process, so that a run can be known to have died with it."""
    return {PROCESS_TAG: processes.name_of(), _RUN_TAG: run_id}


def process_of(run: dg.DagsterRun) -> str | None:
    """A run that is started again from the UI begins with the tags of the earlier one."""
    return run.tags.get(PROCESS_TAG) if run.tags.get(_RUN_TAG, run.run_id) == run.run_id else None


@dg.resource(description="The settings, and with them the home, as they stand when the run starts.")
def workbench(context: dg.InitResourceContext) -> Workbench:
    if context.instance and context.run:
        context.instance.add_run_tags(context.run.run_id, process_tags(context.run.run_id))
    return Workbench(settings.load())
