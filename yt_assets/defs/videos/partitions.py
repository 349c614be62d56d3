"""One partition for each video, and the routine that keeps Dagster's view of them true to the library."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import dagster as dg

from yt_assets.files import locked, write_atomically
from yt_assets.library import videos
from yt_assets.library.database import open_library
from yt_assets.records import STAGES, Outcome

NAME = "videos"
BATCH_SIZE = 50  # longer runs save next to nothing
video_partitions = dg.DynamicPartitionsDefinition(name=NAME)
_KEYS_PER_STATEMENT = 10_000  # Dagster binds each, and most builds of SQLite take 32,766
_REQUEST = "dagster/reconcile"
_RANGE_START, _RANGE_END = "dagster/asset_partition_range_start", "dagster/asset_partition_range_end"


def register(instance: dg.DagsterInstance, home: Path, ids: Sequence[str]) -> None:
    with locked(home / "locks" / "partitions"):  # Dagster checks and then inserts
        keys = list(dict.fromkeys(ids))
        for start in range(0, len(keys), _KEYS_PER_STATEMENT):
            instance.add_dynamic_partitions(NAME, keys[start : start + _KEYS_PER_STATEMENT])


def unregister(instance: dg.DagsterInstance, ids: Iterable[str]) -> None:
    for video_id in ids:
        instance.delete_dynamic_partition(NAME, video_id)


def stretches(instance: dg.DagsterInstance, ids: Sequence[str]) -> Iterator[list[str]]:
    """A run can take only a range of keys in their stored order, so scattered keys need a run for each stretch."""
    place = {key: index for index, key in enumerate(instance.get_dynamic_partitions(NAME))}
    ordered = sorted((key for key in ids if key in place), key=place.__getitem__)
    runs = [[key for _, key in run] for _, run in groupby(enumerate(ordered), lambda pair: place[pair[1]] - pair[0])]
    asked = {key: index for index, key in enumerate(ids)}
    for run in sorted(runs, key=lambda run: min(map(asked.__getitem__, run))):
        yield from (run[start : start + BATCH_SIZE] for start in range(0, len(run), BATCH_SIZE))


def tags_for(stretch: Sequence[str]) -> dict[str, str]:
    if len(stretch) == 1:
        return {"dagster/partition": stretch[0]}
    return {_RANGE_START: stretch[0], _RANGE_END: stretch[-1]}


def keys_of(instance: dg.DagsterInstance, run: dg.DagsterRun) -> list[str]:
    keys, single = list(instance.get_dynamic_partitions(NAME)), run.tags.get("dagster/partition")
    start, end = run.tags.get(_RANGE_START, single), run.tags.get(_RANGE_END, single)
    return keys[keys.index(start) : keys.index(end) + 1] if start in keys and end in keys else []


def fail_if_any(outcomes: Sequence[Outcome]) -> None:
    """A key is red when its run fails without an event for it, so the others stay green."""
    if failed := [each for each in outcomes if each.failure]:
        raise dg.Failure("\n".join(f"{each.video_id}: {each.message}" for each in failed), allow_retries=False)


def request_reconciling(home: Path) -> None:
    """Dagster takes minutes to learn of a large library, so that is left to the next run of `search_index`."""
    write_atomically(home / _REQUEST, "")


def reconcile_if_requested(instance: dg.DagsterInstance, home: Path) -> None:
    if (home / _REQUEST).exists():
        reconcile(instance, home)
        (home / _REQUEST).unlink(missing_ok=True)


def reconcile(instance: dg.DagsterInstance, home: Path) -> int:
    """After an import, a delete or pruning. Returns how many materializations Dagster lacked."""
    materialized = {stage: instance.get_materialized_partitions(dg.AssetKey(stage.value)) for stage in STAGES}
    with open_library(home) as db:
        held = videos.stages(db)
    register(instance, home, list(held))
    # A key that never ran may be one that someone has just typed into the UI.
    unregister(instance, set(instance.get_dynamic_partitions(NAME)) & materialized[STAGES[0]] - held.keys())
    lacking = [
        (video_id, stage)
        for video_id, reached in held.items()
        for stage in STAGES
        if reached is not STAGES[0] and reached.reached(stage) and video_id not in materialized[stage]
    ]
    with open_library(home) as db:
        described = videos.find(db, list({video_id for video_id, _ in lacking}))
    for video_id, stage in lacking:
        if video := described.get(video_id):
            metadata = {"title": video.name, "link": dg.MetadataValue.url(video.url)}
            event = dg.AssetMaterialization(stage.value, partition=video_id, metadata=metadata)  # type: ignore[arg-type]
            instance.report_runless_asset_event(event)
    return len(lacking)
