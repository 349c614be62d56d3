"""The workers' Dagster instance: runs are stored in PostgreSQL, and launched through Celery and Redis.

The home keeps its own instance, so that everything but Whisper goes on while those servers are down.
"""

import json
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import dagster as dg
import kombu.exceptions
import psycopg2
import redis
import sqlalchemy
from dagster_celery.launcher import CeleryRunLauncher
from dagster_postgres.utils import DagsterPostgresException

from yt_assets.errors import UsageError, YtError
from yt_assets.files import locked, write_atomically
from yt_assets.settings import Settings

Role = Literal["home", "worker"]

# Dagster sends its configuration along with every run, so that names these variables and holds no URL.
_DATABASE, _BROKER = "YT_ASSETS_ENGINE_DATABASE", "YT_ASSETS_ENGINE_BROKER"
_TIMEOUT_S = 10
_CELERY = {
    # A worker that reserved the next video would keep it from an idle one, and take it along when killed.
    "worker_disable_prefetch": True,
    "task_ignore_result": True,
    "broker_connection_max_retries": None,
    # Without `socket_timeout`, a Redis that goes silent is waited for for ever.
    "broker_transport_options": {"max_retries": 1, "socket_connect_timeout": _TIMEOUT_S, "socket_timeout": _TIMEOUT_S},
}
# dagster-celery declares its task anew for every run that it launches.
warnings.filterwarnings("ignore", message="Task name 'execute_job' is already registered")


def open_instance(settings: Settings, role: Role) -> dg.DagsterInstance:
    """Raises `YtError` unless both servers answer."""
    if not (settings.cluster_database and settings.cluster_broker and settings.cluster_folder):
        raise UsageError("Workers need YT_CLUSTER_DATABASE, YT_CLUSTER_BROKER and YT_CLUSTER_FOLDER. Set all three.")
    broker = settings.cluster_broker.get_secret_value()
    # SQLAlchemy 2.1 would take psycopg 3, which dagster-postgres does not bring.
    url = sqlalchemy.make_url(settings.cluster_database.get_secret_value()).set(drivername="postgresql+psycopg2")
    database = url.update_query_dict({"connect_timeout": str(_TIMEOUT_S)}).render_as_string(hide_password=False)
    with explaining_outages(settings):
        # Dagster and Celery would each try again for a long while, and then not say why they failed.
        sqlalchemy.create_engine(database, poolclass=sqlalchemy.NullPool).connect().close()
        with redis.Redis.from_url(broker, socket_timeout=_TIMEOUT_S, retry=None) as client:
            client.ping()
        with locked(settings.home / "locks" / "cluster"):
            return _instance(settings.home / "cluster" / role, role, database, broker)


@lru_cache(maxsize=1)
def _instance(folder: Path, role: Role, database: str, broker: str) -> dg.DagsterInstance:
    os.environ.update({_DATABASE: database, _BROKER: broker})
    config = {
        "telemetry": {"enabled": False},
        "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"},
        # Machines that start together would trip over each other creating the tables.
        "storage": {"postgres": {"postgres_url": {"env": _DATABASE}, "should_autocreate_tables": role == "home"}},
        "run_launcher": {
            "module": CeleryRunLauncher.__module__,
            "class": CeleryRunLauncher.__name__,
            "config": {"broker": {"env": _BROKER}, "backend": "cache+memory://", "config_source": _CELERY},
        },
    }
    write_atomically(folder / "dagster.yaml", json.dumps(config, indent=2))
    instance = dg.DagsterInstance.from_config(str(folder))
    celery_of(instance)  # made on first use, which must not be by two threads
    return instance


def celery_of(instance: dg.DagsterInstance) -> Any:
    assert isinstance(instance.run_launcher, CeleryRunLauncher)
    return instance.run_launcher.celery


def list_workers(instance: dg.DagsterInstance, seconds: float, limit: int | None = None) -> dict[str, bool]:
    """The workers that answer in time, and whether each is busy."""
    app = celery_of(instance)
    with app.connection_for_write() as connection:  # a pooled one would be dead after a restart of Redis
        answers = app.control.inspect(timeout=seconds, limit=limit, connection=connection).active(safe=True) or {}
    return {name: bool(tasks) for name, tasks in sorted(answers.items())}


@contextmanager
def explaining_outages(settings: Settings) -> Iterator[None]:
    try:
        yield
    except (sqlalchemy.exc.DBAPIError, psycopg2.Error, DagsterPostgresException) as error:
        raise _outage(settings, "PostgreSQL", "YT_CLUSTER_DATABASE", error) from None
    except (redis.RedisError, kombu.exceptions.OperationalError) as error:
        raise _outage(settings, "Redis", "YT_CLUSTER_BROKER", error) from None


def _outage(settings: Settings, server: str, key: str, error: BaseException) -> YtError:
    cause = settings.redact(str(error.__cause__ or error)).strip().partition("\n")[0].rstrip(".")
    return YtError(f"The workers' {server} cannot be used ({cause}). Start it, or correct {key}.")
