"""Tries the MCP server, the assistants' entries for it, and their hooks."""

import json
import os
import socket
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from yt_assets import text
from yt_assets.errors import YtError
from yt_assets.home import find_home
from yt_assets.hosts import hooks, installer, launch, shells, table
from yt_assets.library.status import read_status
from yt_assets.memory import events, hook, projects
from yt_assets.settings import Settings


def _handshake(current: Settings, over_http: bool) -> str:
    import anyio
    import httpx2
    import mcp
    from mcp.client.streamable_http import streamable_http_client

    async def talk() -> str:
        command, *arguments = launch.command_for("yt-ai-mcp")
        headers = {"Authorization": f"Bearer {launch.server_token(current)}"} if over_http else {}
        async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
            local = mcp.StdioServerParameters(command=command, args=arguments, env=dict(os.environ))
            where = launch.server_url(current) if over_http else command
            with anyio.fail_after(60):
                async with mcp.Client(
                    streamable_http_client(where, http_client=http) if over_http else local
                ) as client:
                    return f"{len((await client.list_tools()).tools)} tools from {where}"

    return anyio.run(talk)


def check_shared_server(current: Settings) -> str:
    try:
        socket.create_connection(("127.0.0.1", current.mcp_port), 2).close()
    except OSError:
        if read_status(current).subscriptions:
            raise YtError("not running, so subscriptions are polled only by `yt-ai discover`") from None
        return "not running; assistants start their own server"
    return _handshake(current, over_http=True)


def check_assistants(current: Settings) -> str:
    if not (entries := installer.registered(current)):
        raise YtError("`yt-ai install` has connected none")
    for path, entry in entries.items():
        command = (entry or {}).get("command")
        if entry is None or (command and not Path(command if isinstance(command, str) else command[0]).exists()):
            raise YtError(f"the entry in {path} is gone, or names a program that is")
        named = (entry.get("env") or entry.get("environment") or {}).get("YT_HOME")
        if named and (not Path(named).expanduser().is_dir() or find_home(named) != current.home):
            raise YtError(f"the entry in {path} names another home, {named}")
    return ", ".join(map(str, entries))


def check_hooks(current: Settings) -> str:
    hooked = installer.hooked(current, table.all_hosts())
    if broken := [key for key, is_intact in hooked.items() if not is_intact]:
        raise YtError(f"the hooks of {', '.join(broken)} are gone, changed, or name another program")
    if (log := hook.trouble_log(current.home)).exists() and not events.is_expired(log, days=7):
        lines = log.read_text("utf-8", "replace").splitlines()
        raise YtError(f"{text.counted(len(lines), 'failure')} in {log}; the last: {text.clean(''.join(lines[-1:]))}")
    logs = [log for project in projects.known(current.home) for log in events.logs_of(project)]
    if not (hooked or logs):
        return "not installed, so no session is recorded; `yt-ai install --hooks` sets them up"
    projects.make_private(current.home)
    for folder in {current.home / "memory", *(log.parent for log in logs)}:
        tempfile.TemporaryFile(dir=folder).close()
    for host in hooked:
        _try_hook(current, host)
    heard = Counter(events.session_of(log).rpartition("-")[0] for log in logs)
    days = (f"{agent}: {text.counted(heard[agent], 'session')}" for agent in sorted({*hooked, *heard}))
    return f"{', '.join(days)} in {current.memory_event_days} days"


def _try_hook(current: Settings, host: str) -> None:
    """Start it as the host does, and see that it finds this home and gets Korean text whole."""
    words, prompt = hooks.command_for(current, host), "한글 café"
    command = shells.invocation(host, shells.command_line(host, words)) if host in hooks.THROUGH_A_SHELL else words
    event = json.dumps({"hook_event_name": hook.PROBE, "prompt": prompt}, ensure_ascii=False)
    variables = {name: value for name, value in os.environ.items() if name not in ("YT_HOME", "XDG_DATA_HOME")}
    done = subprocess.run(command, input=event.encode(), capture_output=True, env=variables, timeout=60)
    if json.dumps({"home": str(current.home), "prompt": prompt}).encode() not in done.stdout:
        said = text.clean((done.stderr or done.stdout).decode(errors="replace"))[-200:]
        raise YtError(f"the hook of {host} does not work when started as that host starts it. {said}")


def check_mcp(current: Settings) -> str:
    return _handshake(current, over_http=False)
