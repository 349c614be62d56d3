"""Runs Dagster's daemon and UI for a home. `dagster dev` would too, but its UI checks neither Host nor Origin."""

import logging
import os
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

import psutil
import uvicorn
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import ModuleTarget
from dagster_webserver.app import create_app_from_workspace_process_context
from starlette.types import ASGIApp

from yt_assets import addresses, processes
from yt_assets.defs import backfill_preview
from yt_assets.defs.history import reconciling
from yt_assets.defs.instance import dagster_home, open_instance
from yt_assets.errors import YtError
from yt_assets.hosts import launch
from yt_assets.serve import loopback, process_tree
from yt_assets.settings import Settings

_MODULE = "yt_assets.definitions"
_GRACE_S = 8


def serve(settings: Settings, port: int, on_ready: Callable[[str, str | None], None], mcp_app: ASGIApp | None) -> None:
    folder = dagster_home(settings.home)
    os.environ.update(YT_HOME=str(settings.home), DAGSTER_HOME=str(folder))
    os.chdir(folder)  # Dagster reads ./.env and imports from the working folder, which may be a stranger's
    logging.getLogger("dagster").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", ".*Compute log capture")  # on Windows; we capture none
    instance = open_instance(settings.home)
    reconciling.end_dead_runs(instance, settings)
    backfill_preview.take_no_names_as_all()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    target = ModuleTarget(module_name=_MODULE, attribute=None, working_directory=str(folder), location_name=None)
    with (
        suppress(KeyboardInterrupt),
        loopback.listen(port) as listener,
        addresses.announced(settings.home, "dagster", port),
        _serving_mcp(settings, mcp_app) if mcp_app else nullcontext() as mcp_url,
        _daemon(settings) as daemon,
        WorkspaceProcessContext(instance, target, code_server_log_level="ERROR") as workspace,
    ):
        app = loopback.local_only(create_app_from_workspace_process_context(workspace), port)
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))

        def stop_with_daemon() -> None:
            daemon.wait()
            server.should_exit = True

        threading.Thread(target=stop_with_daemon, daemon=True).start()
        on_ready(f"http://127.0.0.1:{port}", mcp_url)
        server.run([listener])
        raise YtError(f"Dagster's daemon stopped. See {settings.home / 'logs' / 'daemon.log'}.")
    reconciling.end_dead_runs(instance, settings)


@contextmanager
def _serving_mcp(settings: Settings, app: ASGIApp) -> Iterator[str]:
    """On a thread and a loop of its own, so that a slow page of the UI does not delay an assistant."""
    guarded = loopback.local_only(app, settings.mcp_port, launch.server_token(settings))
    server = uvicorn.Server(uvicorn.Config(guarded, log_level="error", timeout_graceful_shutdown=1))
    with loopback.listen(settings.mcp_port) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield launch.server_url(settings)
        finally:
            server.should_exit = True
            thread.join(_GRACE_S)


@contextmanager
def _daemon(settings: Settings) -> Iterator[subprocess.Popen[bytes]]:
    log = settings.home / "logs" / "daemon.log"
    log.parent.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "yt_assets.serve.daemon", processes.name_of(), "run", "-m", _MODULE]
    command += ["--log-level", "error", "--code-server-log-level", "error"]
    env = {"MALLOC_ARENA_MAX": "1", **os.environ}  # `malloc_tuning.use_one_heap`, for the runs that it starts
    with log.open("wb") as output:
        daemon = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env)
    try:
        yield daemon
    finally:
        # Runs are stopped too. Each stage is atomic, so they go on from there next time.
        family = process_tree.descendants()
        for process in family:
            with suppress(psutil.Error):
                process.terminate()
        for process in psutil.wait_procs(family, _GRACE_S)[1]:
            with suppress(psutil.Error):
                process.kill()
