"""Starts `yt-ai up` at login, through systemd, launchd or the Windows Startup folder."""

import os
import plistlib
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from yt_assets import file_sharing
from yt_assets.errors import YtError
from yt_assets.files import write_atomically
from yt_assets.hosts import launch
from yt_assets.settings import Settings

_LABEL = "yt-assets"


@dataclass(frozen=True)
class Service:
    path: Path
    content: str
    start: list[list[str]]
    stop: list[list[str]]


def describe(settings: Settings, port: int, platform: str = sys.platform) -> Service:
    command = [*launch.command_for("yt-ai"), "up", "--port", str(port)]
    # The present PATH lets the service find ffmpeg and a writer's CLI.
    environment = {**launch.environment(settings), "PATH": os.environ.get("PATH", "")}
    return {"darwin": _launchd, "win32": _windows}.get(platform, _systemd)(command, environment)


def _systemd(command: list[str], environment: dict[str, str]) -> Service:
    def quoted(word: str) -> str:
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'

    lines = [
        *("[Unit]", "Description=yt-assets: follows subscriptions and serves MCP", "", "[Service]"),
        "ExecStart=" + " ".join(quoted(word).replace("$", "$$") for word in command),
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in environment.items()),
        *("Restart=on-failure", "RestartSec=60", "KillMode=mixed", "", "[Install]", "WantedBy=default.target", ""),
    ]
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
    control = ["systemctl", "--user"]
    start = [[*control, "daemon-reload"], [*control, "enable", _LABEL], [*control, "restart", _LABEL]]
    return Service(folder / f"{_LABEL}.service", "\n".join(lines), start, [[*control, "disable", "--now", _LABEL]])


def _launchd(command: list[str], environment: dict[str, str]) -> Service:
    agent = {
        "Label": _LABEL,
        "ProgramArguments": command,
        "EnvironmentVariables": environment,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": 60,
    }
    path = Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"
    start, stop = (["launchctl", verb, "-w", str(path)] for verb in ("load", "unload"))
    return Service(path, plistlib.dumps(agent).decode(), [start], [stop])


def _windows(command: list[str], environment: dict[str, str]) -> Service:
    lines = [
        *("@echo off", "chcp 65001 >nul"),
        *(f'set "{name}={value}"' for name, value in environment.items() if name != "PATH"),
        f'start "{_LABEL}" /min ' + " ".join(f'"{word}"' for word in command),
    ]
    programs = Path(os.environ.get("APPDATA", Path.home())) / "Microsoft/Windows/Start Menu/Programs"
    path = programs / "Startup" / f"{_LABEL}.cmd"
    return Service(path, "\r\n".join([*lines, ""]).replace("%", "%%"), [["cmd", "/c", str(path)]], [])


def enable(service: Service) -> None:
    disable(service)
    write_atomically(service.path, service.content)
    for command in service.start:
        if not _succeeds(command):
            raise YtError(f"{service.path} is written, but `{' '.join(command)}` failed. Run that to see why.")


def disable(service: Service) -> None:
    if service.path.exists():
        if _form(service.path.read_text("utf-8", "replace")) != _form(service.content):
            raise YtError(f"{service.path} was written or edited by someone else, and is kept. Remove it first.")
        for command in service.stop:
            _succeeds(command)
        file_sharing.remove(service.path)


def _form(content: str) -> list[str]:
    """What all files that we write have in common, whatever the program's place, the port and the home."""
    home = r'(?:Environment=|set )"YT_HOME=.*|<key>YT_HOME</key>'
    return re.sub(rf'{home}|"(?:\\.|[^"\\\n])*"|<string>.*</string>', "", content).split()


def _succeeds(command: list[str]) -> bool:
    try:
        return subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0
    except OSError:
        return False
