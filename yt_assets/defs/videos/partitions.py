"""One partition for each video."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import dagster as dg

from yt_assets.defs.history import event_store
from yt_assets.files import locked
from yt_assets.records import Outcome

NAME = "videos"
BATCH_SIZE = 50  # longer runs save next to nothing
video_partitions = dg.DynamicPartitionsDefinition(name=NAME)
# Marks a run whose keys were read from the library. One that the library then lacks was deleted, and is no new request.
FROM_QUEUE = {"yt/keys": "from the queue"}
_KEYS_PER_STATEMENT = 10_000  # Dagster binds each, and most builds of SQLite take 32,766
_RANGE_START, _RANGE_END = "dagster/asset_partition_range_start", "dagster/asset_partition_range_end"


def register(instance: dg.DagsterInstance, home: Path, ids: Sequence[str]) -> None:
    with locked(home / "locks" / "partitions"):  # Dagster checks and then inserts
        keys = list(dict.fromkeys(ids))
        for start in range(0, len(keys), _KEYS_PER_STATEMENT):
            instance.add_dynamic_partitions(NAME, keys[start : start + _KEYS_PER_STATEMENT])


def unregister(home: Path, ids: Sequence[str]) -> None:
    if ids:
        event_store.delete_partitions(home, NAME, ids)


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


def run_tags(instance: dg.DagsterInstance, home: Path, ids: Sequence[str]) -> Iterator[dict[str, str]]:
    """For the runs that take these videos, which Dagster may not know yet."""
    register(instance, home, ids)
    return map(tags_for, stretches(instance, ids))


def is_backfill(run: dg.DagsterRun) -> bool:
    return "dagster/backfill" in run.tags


def fail_if_any(outcomes: Sequence[Outcome]) -> None:
    """A key is red when its run fails without an event for it, so the others stay green."""
    if failed := [each for each in outcomes if each.failure]:
        raise dg.Failure("\n".join(map(describe, failed)), allow_retries=False)


def describe(outcome: Outcome) -> str:
    return f"{outcome.video_id}{f' ({outcome.title})' if outcome.title else ''}: {outcome.message}"
