"""The one resource that every asset takes."""

from dataclasses import dataclass, field
from typing import Any

import dagster as dg

from yt_assets import processes, settings
from yt_assets.records import Watcher

PROCESS_TAG = "yt/process"


@dataclass
class Workbench:
    settings: settings.Settings
    watcher: Watcher = field(default_factory=Watcher)
    # What an asset made, for a caller in the same process.
    result: Any = None


def process_tag() -> dict[str, str]:
    """Names this process, so that a run can be known to have died with it."""
    return {PROCESS_TAG: processes.name_of()}


@dg.resource(description="The settings, and with them the home, as they stand when the run starts.")
def workbench(context: dg.InitResourceContext) -> Workbench:
    if context.instance and context.run:
        context.instance.add_run_tags(context.run.run_id, process_tag())
    return Workbench(settings.load())
