"""Transcribing on several machines."""

import os
import socket
from collections.abc import Callable
from dataclasses import dataclass

from yt_assets import settings
from yt_assets.speech.cluster import servers, worker

_ANSWER_WITHIN_S = 3


@dataclass(frozen=True)
class Worker:
    name: str
    busy: bool


def work(say: Callable[[str], None] = print) -> None:
    """Transcribe the recordings that the home hands out, until interrupted. This never opens a library."""
    settings.read_project_file(None)
    worker.work(settings.load(), f"{os.getpid()}@{socket.gethostname()}", say)


def workers() -> list[Worker]:
    """The workers that answer. Raises `YtError` if PostgreSQL or Redis does not."""
    current = settings.load()
    with servers.explaining_outages(current):
        answers = servers.list_workers(servers.open_instance(current, "worker"), _ANSWER_WITHIN_S)
    return [Worker(name, busy) for name, busy in answers.items()]
