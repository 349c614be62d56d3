"""The Dagster instance in the home, which holds the run history."""

from functools import lru_cache
from pathlib import Path

import dagster as dg

from yt_assets.files import locked, write_atomically


def dagster_home(home: Path) -> Path:
    folder, config = home / "dagster", Path(__file__).with_name("dagster.yaml").read_bytes()
    if not (folder / "dagster.yaml").is_file() or (folder / "dagster.yaml").read_bytes() != config:
        write_atomically(folder / "dagster.yaml", config)
    return folder


@lru_cache(maxsize=4)
def open_instance(home: Path) -> dg.DagsterInstance:
    with locked(home / "locks" / "dagster"):  # two processes would trip over each other creating its tables
        return dg.DagsterInstance.from_config(str(dagster_home(home)))
