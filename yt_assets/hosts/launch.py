"""How other programs reach ours: absolute commands, and the shared server's address and token."""

import json
import os
import secrets
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

from yt_assets.files import locked
from yt_assets.processes import find_program
from yt_assets.settings import Settings


def command_for(script: str) -> list[str]:
    """Absolute, since hosts with a window have a short PATH."""
    origin = json.loads(distribution("yt-assets").read_text("direct_url.json") or "{}")
    # uvx runs us from its cache, which may be cleaned at any time.
    if Path(sys.prefix).parent.name.startswith("archive-v") and "url" in origin and (uvx := find_program("uvx")):
        source = f"git+{origin['url']}" if "vcs_info" in origin else origin["url"]
        return [uvx, "--python", sysconfig.get_python_version(), "--from", source, script]  # it ignores our ceiling
    folders = [str(Path(sys.executable).parent), sysconfig.get_path("scripts"), *os.get_exec_path()]
    return [find_program(script, folders) or script]


def environment(settings: Settings) -> dict[str, str]:
    """What a process that lacks this shell's variables needs in order to find the same home."""
    return {"YT_HOME": str(settings.home)} if os.environ.get("YT_HOME") or os.environ.get("XDG_DATA_HOME") else {}


def server_url(settings: Settings) -> str:
    return f"http://127.0.0.1:{settings.mcp_port}/mcp"


def server_token(settings: Settings) -> str:
    file = settings.home / "token"
    with locked(settings.home / "locks" / "config"):
        file.touch(0o600)
        if not file.read_text().strip():
            file.write_text(secrets.token_urlsafe(32))
        return file.read_text().strip()
