"""The Dagster instance in the home, which holds the run history."""

import glob
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import dagster as dg
import sqlalchemy
from dagster._core.instance import config as instance_config
from dagster._core.storage.event_log.sqlite import sqlite_event_log
from dagster._core.storage.runs.sqlite import sqlite_run_storage
from dagster._core.storage.schedules.sqlite import sqlite_schedule_storage
from dagster._core.storage.sqlite_storage import DagsterSqliteStorage
from dagster_shared.yaml_utils import load_yaml_from_globs

from yt_assets import file_sharing
from yt_assets.errors import YtError
from yt_assets.files import locked, write_atomically
from yt_assets.home import find_home


@lru_cache(maxsize=16)
def _engine_for(url: str) -> sqlalchemy.Engine:
    path = sqlalchemy.URL.create("sqlite", database=url.removeprefix("sqlite:///"))
    return sqlalchemy.create_engine(path, poolclass=sqlalchemy.NullPool, connect_args={"timeout": 30})


# Dagster puts a path into a URL unquoted, which a ? or % breaks, and spends most of an event's time on a new engine.
for _module in (sqlite_event_log, sqlite_run_storage, sqlite_schedule_storage):
    _module.create_engine = lambda url, **options: _engine_for(url)  # type: ignore[attr-defined]
# It also takes the path of dagster.yaml for a pattern, so in a home with [ ] in its path it would turn telemetry on.
instance_config.load_yaml_from_globs = lambda path: load_yaml_from_globs(glob.escape(path))  # type: ignore[attr-defined,assignment,misc]


class HomeStorage(DagsterSqliteStorage):
    """Dagster's SQLite storage, in the home's `dagster` folder."""

    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {"home": dg.Field(str, is_required=False)}

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        home = find_home(config_value.get("home"))
        with locked(home / "locks" / "dagster"):  # two processes would trip over each other creating its tables
            return cls.from_local(str(home / "dagster"), inst_data)


def dagster_home(home: Path) -> Path:
    file, config = home / "dagster" / "dagster.yaml", Path(__file__).with_name("dagster.yaml").read_bytes()
    if (present := file_sharing.read_bytes(file) if file.is_file() else None) != config:
        if present is not None and b"yt/lane" not in present:
            raise YtError(f"{file.parent} is another Dagster instance. Move it, or set YT_HOME to another folder.")
        write_atomically(file, config)
    return file.parent


@lru_cache(maxsize=4)
def open_instance(home: Path) -> dg.DagsterInstance:
    storage = {"custom": {"module": __name__, "class": HomeStorage.__name__, "config": {"home": str(home)}}}
    instance = dg.DagsterInstance.local_temp(str(dagster_home(home)), overrides={"storage": storage})
    # We configure none, yet each run would reset Python's logging, which deadlocks with a run in another thread.
    instance.get_yaml_python_handlers = list  # type: ignore[method-assign]
    return instance
