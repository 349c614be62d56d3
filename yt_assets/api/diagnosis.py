"""Proves that each part works by using it."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from yt_assets import settings, text
from yt_assets.api.searching import search
from yt_assets.api.videos import status
from yt_assets.errors import YtError
from yt_assets.files import write_atomically
from yt_assets.records import now
from yt_assets.settings import Settings
from yt_assets.sources.refusals import UPDATE_YT_DLP

_STALE_YT_DLP_DAYS = 90


@dataclass(frozen=True)
class Finding:
    name: str
    verdict: Literal["ok", "warning", "failed"]
    detail: str
    fix: str | None = None


def doctor() -> Iterator[Finding]:
    """A finding for each part, as it is made. A part that only some features need gives a warning."""
    current = settings.load()
    for name, probe, is_essential, fix in _PROBES:
        try:
            yield Finding(name, "ok", probe(current))
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            detail = current.redact(str(error) or repr(error))
            yield Finding(name, "failed" if is_essential else "warning", detail, fix)


def _home(current: Settings) -> str:
    write_atomically(probe := current.home / "locks" / "probe", "")
    probe.unlink()
    return f"{current.home} ({shutil.disk_usage(current.home).free / 1e9:.0f} GB free)"


def _library(current: Settings) -> str:
    state = status()
    return f"{sum(state.counts.values())} videos, {state.waiting} waiting, {state.failed} failed"


def _embedding(current: Settings) -> str:
    from yt_assets.search.embedder import chosen_model, load_embedder

    model = status().embedding_model or chosen_model(current)
    embedder = load_embedder(current, model)
    near, far = embedder.documents(["Bake the bread in an oven.", "Jupiter is a planet."]) @ embedder.query("baking")
    if not near > far:
        raise YtError(f"{model} ranks an unrelated text first")
    return model if model == chosen_model(current) else f"{model}; `yt-ai reembed` moves to {chosen_model(current)}"


def _search(current: Settings) -> str:
    found = search("the main idea", k=1)
    return found.note or f"found {found.hits[0].link}"


def _whisper(current: Settings) -> str:
    import numpy as np

    from yt_assets.models.whisper import is_ready, load_whisper

    if not is_ready(current):
        return f"{current.whisper_model} will be downloaded for the first video without captions"
    model = load_whisper(current)
    model.encode(np.zeros((model.model.n_mels, 3000), np.float32))
    return f"{current.whisper_model} runs on {model.model.device}"


def _yt_dlp(current: Settings) -> str:
    age = (now().date() - date(*map(int, version("yt-dlp").split(".")[:3]))).days
    if age > _STALE_YT_DLP_DAYS:
        raise YtError(f"it is {age} days old, and YouTube changes often")
    return f"{version('yt-dlp')}, {age} days old"


def _youtube(current: Settings) -> str:
    from yt_assets.sources.connection import Connection
    from yt_assets.sources.pacing import Pacer

    if pause := Pacer(current).pause():
        raise YtError(f"background work is paused. {pause.cause}")
    with Connection(current, Pacer(current)) as youtube, youtube.explaining_errors():
        youtube.read("https://www.youtube.com/")
    return "reachable"


def _handshake(current: Settings, over_http: bool) -> str:
    import anyio
    import httpx2
    import mcp
    from mcp.client.streamable_http import streamable_http_client

    from yt_assets.hosts import launch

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


def _shared_server(current: Settings) -> str:
    try:
        socket.create_connection(("127.0.0.1", current.mcp_port), 2).close()
    except OSError:
        if status().subscriptions:
            raise YtError("not running, so subscriptions are polled only by `yt-ai discover`") from None
        return "not running; assistants start their own server"
    return _handshake(current, over_http=True)


def _assistants(current: Settings) -> str:
    from yt_assets.hosts.installer import registered

    if not (entries := registered(current)):
        raise YtError("`yt-ai install` has connected none")
    for path, entry in entries.items():
        command = (entry or {}).get("command")
        if entry is None or (command and not Path(command if isinstance(command, str) else command[0]).exists()):
            raise YtError(f"the entry in {path} is gone, or names a program that is")
    return ", ".join(map(str, entries))


def _hooks(current: Settings) -> str:
    from yt_assets.hosts import installer, launch, table
    from yt_assets.memory import events, hook, projects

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
    with tempfile.TemporaryDirectory() as scratch:
        event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "probe", "cwd": scratch})
        command = [*launch.command_for("yt-ai-hook"), "--agent", "doctor", "--home", scratch]
        done = subprocess.run(command, input=event, capture_output=True, text=True, timeout=60)
        if not any(Path(scratch).rglob("*.jsonl")):
            raise YtError(f"{command[0]} records nothing. {text.clean(done.stderr)[-200:]}")
    heard = Counter(events.session_of(log).rpartition("-")[0] for log in logs)
    days = (f"{agent}: {text.counted(heard[agent], 'session')}" for agent in sorted({*hooked, *heard}))
    return f"{', '.join(days)} in {current.memory_event_days} days"


def _path(current: Settings) -> str:
    found = shutil.which("yt-ai")
    if found and b"yt_mem_ai" in Path(found).read_bytes():
        raise YtError(f"{found} belongs to yt-mem-ai")
    return found or "not on PATH; assistants are given the full path"


def _ffmpeg(current: Settings) -> str:
    from yt_assets.media.programs import blank_picture, run_ffmpeg

    run_ffmpeg(blank_picture(0.1).output("-", format="null"))
    return str(shutil.which("ffmpeg"))


def _fonts(current: Settings) -> str:
    from yt_assets.media.fonts import family_for

    return family_for("ko")


def _writer(current: Settings) -> str:
    from yt_assets.models.writer import Writer

    if current.writer == "off":
        return "off"
    writer = Writer(current)
    writer.ask_for_object('Reply with this JSON and nothing else: {"ok": true}')
    return f"{writer.name} answers"


_PROBES: list[tuple[str, Callable[[Settings], str], bool, str]] = [
    ("home", _home, True, "Make that folder writable, or set YT_HOME to another."),
    ("library", _library, True, "Do as the message says."),
    ("embedding", _embedding, True, "Check YT_EMBEDDING_MODEL, and that huggingface.co can be reached."),
    ("search", _search, True, "Delete the home's `index` folder, which is then built again."),
    ("whisper", _whisper, True, "Check the YT_WHISPER_ settings."),
    ("yt-dlp", _yt_dlp, False, UPDATE_YT_DLP),
    ("youtube", _youtube, False, "Local files work without it."),
    (
        "mcp",
        lambda current: _handshake(current, over_http=False),
        True,
        "Run `yt-ai-mcp` in a terminal to see its error.",
    ),
    (
        "up",
        _shared_server,
        False,
        "Run `yt-ai up` or `yt-ai autostart`. If another program has the port, set YT_MCP_PORT.",
    ),
    ("assistants", _assistants, False, "Run `yt-ai install`."),
    ("hooks", _hooks, False, "Run `yt-ai install --hooks`. Delete a log of failures once its cause is mended."),
    ("command", _path, False, "Remove yt-mem-ai (`uv tool uninstall yt-mem-ai`); its data stays, for `yt-ai import`."),
    ("ffmpeg", _ffmpeg, False, "Only pictures and video need it."),
    ("fonts", _fonts, False, "Only pictures and video need them."),
    ("writer", _writer, False, "Check the YT_WRITER settings, or unset YT_WRITER."),
]
