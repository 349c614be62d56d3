"""Runs a Celery worker that takes Dagster runs, one at a time."""

import logging
import os
import warnings
from collections.abc import Callable

from celery import signals
from dagster_celery.tasks import create_execute_job_task

from yt_assets.models.whisper import choose_device
from yt_assets.settings import Settings
from yt_assets.speech.cluster import job
from yt_assets.speech.cluster.servers import celery_of, open_instance
from yt_assets.speech.cluster.shared_files import check_shared_folder


class _Output(logging.Handler):
    def __init__(self, settings: Settings, say: Callable[[str], None]) -> None:
        super().__init__()
        self._settings, self._say = settings, say

    def emit(self, record: logging.LogRecord) -> None:
        self._say(self._settings.redact(record.getMessage().strip()))


def work(settings: Settings, name: str, say: Callable[[str], None]) -> None:
    instance, device = open_instance(settings, "worker"), choose_device(settings)
    check_shared_folder(settings)
    os.environ.update(YT_HOME=str(settings.home), DAGSTER_HOME=instance.root_directory)
    os.chdir(instance.root_directory)  # Dagster reads ./.env, which may be a stranger's
    logging.basicConfig(handlers=[_Output(settings, say)], force=True)
    # Said whenever Redis goes away, and about late acknowledgement, which is not in use.
    warnings.filterwarnings("ignore", message=r"\s*In Celery 5.1 we introduced")
    job.log.setLevel(logging.INFO)
    job.WorkerState.name = name
    signals.setup_logging.connect(lambda **_: None, weak=False)  # or Celery would replace it
    signals.worker_ready.connect(
        lambda **_: say(f"{name} is ready, on its {device}. Press Ctrl-C to stop."), weak=False
    )
    signals.worker_shutting_down.connect(lambda **_: job.WorkerState.ending.set(), weak=False)
    app = celery_of(instance)
    create_execute_job_task(app)
    # A thread keeps the model loaded between videos, and leaves the main one free to answer the home.
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    app.Worker(hostname=name, pool="threads", concurrency=1, quiet=True, redirect_stdouts=False, **alone).start()
