"""The jobs through which the assets run."""

from typing import Any

import dagster as dg

from yt_assets.defs import history
from yt_assets.defs.resources import Workbench
from yt_assets.records import STAGES

# The run queue lets one run of each lane go at a time.
LANE = "yt/lane"


def _job(name: str, selection: dg.AssetSelection, description: str) -> Any:
    return dg.define_asset_job(name, selection, description=description, run_tags={LANE: name})


def _assets(*names: str) -> dg.AssetSelection:
    return dg.AssetSelection.assets(*names).without_checks()


ingest = _job("ingest", _assets(*(stage.value for stage in STAGES)), "Takes videos through all five stages.")
poll = _job("poll", _assets("subscriptions"), "Looks for new uploads.")
index = _job("index", _assets("search_index"), "Adds the newest chunks to the HNSW index.")
digest = _job("digest", _assets("daily_digest"), "Writes a day's digest.")
summarize = _job("summarize", _assets("summarized"), "Has the writer summarize videos.")
subtitles = _job("subtitles", _assets("subtitle_files"), "Writes videos' subtitle files.")
check = _job("check", dg.AssetSelection.all_asset_checks(), "Runs the asset checks.")


@dg.op
def prune_history(context: dg.OpExecutionContext, bench: dg.ResourceParam[Workbench]) -> None:
    context.log.info("Deleted %d runs.", history.prune(context.instance, bench.settings))


@dg.job(description="Deletes old runs, and keeps their partitions green.", run_tags={LANE: "prune"})
def prune() -> None:
    prune_history()


ALL = [ingest, poll, index, digest, summarize, subtitles, check, prune]
