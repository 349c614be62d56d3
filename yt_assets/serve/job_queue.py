"""Finds or starts the home's worker, and hands it jobs.

Its queue is the file `jobs/KEY.queue`: the worker's process on the first line, then a line for each job, with the
caller's settings. Secrets are never written, so the worker has them from the environment that it was started in.
`KEY` stands for all that is fixed in this way. A caller for whom that differs, as after an upgrade, gets a new worker.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
import sysconfig
import threading
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yt_assets import processes, settings
from yt_assets.files import locked

WORKER_MODULE = "yt_assets.api.job_worker"
# Addresses, which may hold a password, and what libraries read for themselves or only once.
_FIXED = re.compile(r".*_(URL|PROXY|CA_BUNDLE)|SSL_CERT_.*|HF_.*|CUDA_VISIBLE_DEVICES|TZ|YT_TIMEZONE", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    job_id: str
    settings: dict[str, str]
    path: str


@dataclass(frozen=True)
class Queue:
    """Read and written only under `lock()`."""

    file: Path
    process: str
    requests: list[Request]

    def add(self, job_id: str) -> None:
        given = {key: value for key, value in settings.environment().items() if not _is_fixed(key)}
        with self.file.open("a", encoding="utf-8") as lines:
            print(json.dumps(vars(Request(job_id, given, os.environ.get("PATH", "")))), file=lines)


def folder() -> Path:
    return settings.find_home() / "jobs"


def lock() -> AbstractContextManager[None]:
    return locked(settings.find_home() / "locks" / "jobs")


def read(file: Path) -> Queue | None:
    with suppress(FileNotFoundError, ValueError, TypeError):
        process, *lines = file.read_text("utf-8").splitlines()
        if processes.is_alive(process):
            return Queue(file, process, [Request(**json.loads(line)) for line in lines])
    return None


def of_running_worker() -> Queue:
    file = folder() / f"{key()}.queue"
    if queue := read(file):
        return queue
    folder().mkdir(parents=True, exist_ok=True)
    worker = _spawn(file)
    queue = Queue(file, processes.name_of(worker.pid), [])
    threading.Thread(target=worker.wait, daemon=True).start()  # or it would stay as a zombie
    file.write_text(f"{queue.process}\n", "utf-8")
    return queue


def key() -> str:
    fixed = sorted((name, value) for name, value in os.environ.items() if value and _is_fixed(name))
    # Slow to compute, so that the file's name is of little use for guessing a password.
    return hashlib.pbkdf2_hmac("sha256", ascii(fixed).encode(), installation().encode(), 5000, 8).hex()


def installation() -> str:
    """Changes when our code does, and when any package is installed or upgraded."""
    package = Path(__file__).parents[1]
    watched = [Path(sysconfig.get_path("purelib")), *package.rglob("*.py")]
    with suppress(FileNotFoundError):  # in the middle of an upgrade
        return ascii((sys.prefix, package, sum(each.stat().st_mtime_ns for each in watched)))
    return ""


def _is_fixed(name: str) -> bool:
    return settings.is_secret(name) or bool(_FIXED.fullmatch(name))


def _spawn(queue: Path) -> subprocess.Popen[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in settings.FIELDS or _is_fixed(name)}
    environment["YT_HOME"] = str(settings.find_home())

    def spawn(**detached: Any) -> subprocess.Popen[bytes]:
        # -P, and another working folder: the caller's may be a stranger's repository.
        command = [sys.executable, "-P", "-m", WORKER_MODULE, str(queue)]
        quiet = subprocess.DEVNULL
        return subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, cwd=folder(), env=environment, **detached
        )

    if sys.platform != "win32":
        return spawn(start_new_session=True)
    flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        return spawn(creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
    except PermissionError:  # the host forbids leaving its job object
        return spawn(creationflags=flags)
