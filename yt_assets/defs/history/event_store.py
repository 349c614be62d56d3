"""Edits of Dagster's SQLite event log for which it has no call. They rely on its tables, so its version is capped.

Each run has a file of its own events. Those about assets are also in `index.db`, from which their status is read.
"""

import json
import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import product
from pathlib import Path

import dagster as dg
from dagster._core.events import AssetMaterializationPlannedData, StepMaterializationData

from yt_assets import file_sharing

_AMONG = "(SELECT value FROM json_each(?))"
_MATERIALIZED, _PLANNED = "'ASSET_MATERIALIZATION'", "'ASSET_MATERIALIZATION_PLANNED'"
_MENTIONS = "EXISTS (SELECT 1 FROM json_each(?) WHERE instr({}, value))"


def _folder(home: Path) -> Path:
    return home / "dagster" / "history" / "runs"


@contextmanager
def _editing(file: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(file, timeout=30)) as db, db:
        yield db


@contextmanager
def _editing_index(home: Path) -> Iterator[sqlite3.Connection]:
    with _editing(_folder(home) / "index.db") as db:
        yield db
        if db.total_changes:  # Dagster works out the rest again from the events that are left
            db.execute("DELETE FROM asset_event_tags WHERE event_id NOT IN (SELECT id FROM event_logs)")
            db.execute(
                f"""UPDATE asset_keys SET cached_status_data = NULL, last_materialization = (
                SELECT json_object('__class__', 'EventLogRecord', 'storage_id', id, 'event_log_entry', json(event))
                FROM event_logs WHERE asset_key = asset_keys.asset_key AND dagster_event_type = {_MATERIALIZED}
                ORDER BY id DESC LIMIT 1)"""
            )


def materialized_at(home: Path, asset: str) -> dict[str | None, float]:
    """When each partition was last materialized."""
    with _editing(_folder(home) / "index.db") as db:
        rows = db.execute(
            f"""SELECT partition, (julianday(max(timestamp)) - 2440587.5) * 86400 FROM event_logs
            WHERE asset_key = ? AND dagster_event_type = {_MATERIALIZED} GROUP BY partition""",
            [dg.AssetKey(asset).to_string()],
        )
        return dict(rows.fetchall())


def report(instance: dg.DagsterInstance, home: Path, materializations: Sequence[dg.AssetMaterialization]) -> None:
    """As `report_runless_asset_event` does, in a fiftieth of its time."""
    storage = instance.event_log_storage
    newest = {each.asset_key: each for each in materializations}
    rows = []
    for each in materializations:
        if newest[each.asset_key] is not each:
            event = dg.DagsterEvent("ASSET_MATERIALIZATION", "", event_specific_data=StepMaterializationData(each))
            entry = dg.EventLogEntry(None, "info", "", "", time.time(), None, "", event)  # type: ignore[no-untyped-call]
            rows.append(storage._event_to_row(entry) | {"timestamp": time.time()})  # type: ignore[attr-defined]
    with _editing(_folder(home) / "index.db") as db:
        db.executemany(
            """INSERT INTO event_logs (run_id, event, dagster_event_type, timestamp, asset_key, partition) VALUES (
            :run_id, :event, :dagster_event_type, strftime('%Y-%m-%d %H:%M:%f000', :timestamp, 'unixepoch'),
            :asset_key, :partition)""",
            rows,
        )
    for each in newest.values():
        instance.report_runless_asset_event(each)


def plan(context: dg.AssetExecutionContext, keys: Sequence[str]) -> None:
    """Add partitions to a run that is under way, so that they turn red if it fails without them."""
    for asset, key in product(context.selected_asset_keys, keys):
        planned = AssetMaterializationPlannedData(asset, key)
        event = dg.DagsterEvent("ASSET_MATERIALIZATION_PLANNED", context.run.job_name, event_specific_data=planned)
        context.instance.report_dagster_event(event, context.run.run_id, logging.DEBUG)


def unfulfilled_plans(home: Path, run_id: str) -> dict[int, tuple[str, str]]:
    """The assets and partitions that a run was to materialize and did not. If it fails, Dagster shows them red."""
    with _editing(_folder(home) / "index.db") as db:
        rows = db.execute(
            f"""SELECT min(id), asset_key, partition FROM event_logs
            WHERE run_id = ? AND partition IS NOT NULL AND dagster_event_type IN ({_PLANNED}, {_MATERIALIZED})
            GROUP BY asset_key, partition HAVING max(dagster_event_type = {_MATERIALIZED}) = 0""",
            [run_id],
        )
        return {event_id: (json.loads(asset)[-1], partition) for event_id, asset, partition in rows}


def delete_events(home: Path, event_ids: Sequence[int]) -> None:
    with _editing_index(home) as db:
        db.execute(f"DELETE FROM event_logs WHERE id IN {_AMONG}", [json.dumps(event_ids)])


def delete_partitions(home: Path, name: str, keys: Iterable[str]) -> None:
    """With their status, which Dagster would keep, and show if they were added again."""
    among = json.dumps(list(keys))
    with _editing_index(home) as db:
        db.execute(
            f"DELETE FROM dynamic_partitions WHERE partitions_def_name = ? AND partition IN {_AMONG}", [name, among]
        )
        db.execute(f"DELETE FROM event_logs WHERE partition IN {_AMONG}", [among])


def delete_runs(instance: dg.DagsterInstance, home: Path, run_ids: Sequence[str]) -> None:
    """Each partition's newest materialization stays, as an event without a run."""
    with _editing_index(home) as db:
        db.execute(
            f"""UPDATE event_logs SET event = replace(event, run_id, ''), run_id = ''
            WHERE run_id IN {_AMONG} AND id IN (
            SELECT max(id) FROM event_logs WHERE dagster_event_type IN ({_MATERIALIZED}, 'ASSET_OBSERVATION')
            GROUP BY asset_key, partition, dagster_event_type)""",
            [json.dumps(run_ids)],
        )
        db.execute(f"DELETE FROM event_logs WHERE run_id IN {_AMONG}", [json.dumps(run_ids)])
    for run_id in run_ids:
        instance.run_storage.delete_run(run_id)
        for file in _folder(home).glob(f"{run_id}.db*"):
            file_sharing.remove_if_unused(file)


def erase_mentions(instance: dg.DagsterInstance, home: Path, words: Sequence[str]) -> None:
    """Delete the runs and events that hold any of these words, and overwrite the space that they took."""
    among, runs = json.dumps([json.dumps(word)[1:-1] for word in words]), _folder(home).with_name("runs.db")
    with _editing(runs) as db:
        ended = "status IN ('SUCCESS', 'FAILURE', 'CANCELED')"
        found = db.execute(
            f"SELECT run_id FROM runs WHERE {ended} AND {_MENTIONS.format('run_body')}", [among]
        ).fetchall()
    delete_runs(instance, home, [run_id for (run_id,) in found])
    changed = [runs, _folder(home) / "index.db"]
    with _editing_index(home) as db:
        db.execute(f"DELETE FROM event_logs WHERE {_MENTIONS.format('event')}", [among])
    for file in set(_folder(home).glob("*.db")) - set(changed):
        with _editing(file) as db:
            is_ready = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'event_logs'").fetchall()
            if is_ready and db.execute(f"DELETE FROM event_logs WHERE {_MENTIONS.format('event')}", [among]).rowcount:
                changed.append(file)
    for file in changed:
        with _editing(file) as db:
            db.execute("VACUUM")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
