"""Runs `yt-ai` in a process that may be killed.

The process is forked with the slow imports done, so that kills land in our own work and not in `import dagster`.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_HANG_S = 300
multiprocessing.set_forkserver_preload(
    [
        "dagster",
        "dagster._core.storage.event_log",
        "dagster._core.storage.runs",
        "yt_dlp",
        "openai",
        "yt_assets.cli.app",
    ]
)


@dataclass(frozen=True)
class Ended:
    code: int
    output: str
    errors: str
    seconds: float

    @property
    def was_killed(self):
        return self.code == -signal.SIGKILL


def run(*arguments, kill_after_s=None, prepare=None, **env):
    """`prepare` is called in the new process first."""
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("output", "errors")]
        for file in streams:
            file.touch()
        forks = multiprocessing.get_context("forkserver")  # which Windows lacks
        process = forks.Process(target=_main, args=([*map(str, arguments)], os.environ | env, streams, prepare))
        process.start()
        started = time.monotonic()
        process.join(_HANG_S if kill_after_s is None else kill_after_s)
        if process.is_alive():
            kill_family(process.pid)
            process.join()
        return Ended(process.exitcode, *(file.read_text("utf-8") for file in streams), time.monotonic() - started)


def succeed(*arguments, **options):
    ended = run(*arguments, **options)
    assert ended.code == 0 and "Traceback" not in ended.errors, f"{arguments}: {ended}"
    return ended


def kill_family(pid):
    with suppress(psutil.NoSuchProcess):
        psutil.Process(pid).suspend()  # so that it starts no child which would be missed
        for member in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()


def _main(arguments, env, streams, prepare):
    import certifi

    from yt_assets.cli import main

    os.environ.clear()
    os.environ.update(env)
    os.chdir(streams[0].parent)
    certifi.where = lambda: env.get("SSL_CERT_FILE", "")
    for descriptor, file in enumerate(streams, 1):
        os.dup2(os.open(file, os.O_WRONLY), descriptor)
    if prepare:
        prepare()
    sys.argv = ["yt-ai", *arguments]
    main()
