"""A PostgreSQL, a Redis and workers on loopback, for tests and benchmarks."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import pytest

from yt_assets_tests.conftest import SCRIPTS, eventually, free_port

PASSWORD = "hunter2/open@sesame"
# Debian keeps these off the PATH.
INITDB = Path(max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb") or "initdb"))


@contextmanager
def running(command, log, ready, stop=signal.SIGINT, **options):
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:
        try:
            eventually(lambda: ready in log.read_text("utf-8") or process.poll() is not None)
            assert process.poll() is None, log.read_text("utf-8")
            yield process
        finally:
            process.send_signal(stop)


@contextmanager
def postgres():
    """Yields its URL."""
    if os.name == "nt":
        pytest.skip("these servers are stopped by signals, which Windows lacks")
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()  # it will not run as root
    with tempfile.TemporaryDirectory() as scratch:
        if user:
            shutil.chown(scratch, user)
        Path(scratch, "password").write_text(PASSWORD)
        create = [INITDB, "data", "-U", "yt", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale"]
        subprocess.run([*create, "--no-sync"], cwd=scratch, user=user, check=True, stdout=subprocess.DEVNULL)
        command = [INITDB.with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with running(command, Path(scratch, "log"), "ready to accept", cwd=scratch, user=user):
            yield f"postgresql://yt:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/postgres"


@contextmanager
def redis(port):
    """Yields its URL. It keeps nothing on disk."""
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--requirepass", PASSWORD]
    with tempfile.TemporaryDirectory() as scratch, running(command, Path(scratch, "log"), "Ready to", cwd=scratch):
        yield f"redis://:{quote(PASSWORD, safe='')}@127.0.0.1:{port}"


def worker(home, env):
    """Yields its process. Its output goes to `worker.log` in its home."""
    home.mkdir(parents=True, exist_ok=True)
    options = {"env": {**env, "YT_HOME": str(home)}, "stop": signal.SIGKILL}
    return running([SCRIPTS / "yt-ai", "worker"], home / "worker.log", "is ready", **options)
