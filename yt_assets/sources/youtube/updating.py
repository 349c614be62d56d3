"""How to update yt-dlp in this install, and whether it is time to. Does not import yt-dlp, so `status` stays quick."""

import json
import os
import re
import shlex
import sys
import sysconfig
from datetime import date
from importlib.metadata import distribution, version
from pathlib import Path

from yt_assets.days import today
from yt_assets.settings import Settings
from yt_assets.sources.files import path_of
from yt_assets.sources.youtube.pacing import Pacer

_PACKAGE = "yt-assets"
_STALE_AFTER_DAYS = 90


def update_advice() -> str:
    return f"Update yt-dlp with `{update_command()}`, then restart `yt-ai up` and your assistants."


def update_command() -> str:
    prefix, ours = Path(sys.prefix), distribution(_PACKAGE)
    origin = json.loads(ours.read_text("direct_url.json") or "{}")
    checkout = path_of(origin.get("url", ""))
    # With its extras, which bring the JavaScript solver that this release of yt-dlp needs.
    wanted = next(match[0] for each in ours.requires or [] if (match := re.match(r"yt-dlp(\[.*?\])?", each)))
    if (prefix / "uv-receipt.toml").exists():
        return _typed("uv", "tool", "upgrade", _PACKAGE)
    if (prefix / "pipx_metadata.json").exists():
        return _typed("pipx", "runpip", prefix.name, "install", "--upgrade", wanted)
    if prefix.parent.name.startswith("archive-v"):  # uvx's cache
        source = ("git+" if "vcs_info" in origin else "") + origin.get("url", _PACKAGE)
        python = ("--python", sysconfig.get_python_version())  # or it takes the newest, which we may not support
        return _typed("uvx", "--refresh-package", "yt-dlp", *python, "--from", source, "yt-ai", "--version")
    if checkout and prefix == checkout / ".venv" and (checkout / "uv.lock").exists() and not os.getenv("UV_NO_SYNC"):
        # Unless the lock file changes too, the next `uv run` goes back to the old release.
        return _typed("uv", "sync", "--project", str(checkout), "--inexact", "--upgrade-package", "yt-dlp")
    if (ours.read_text("INSTALLER") or "").strip() == "uv":  # its environments have no pip
        return _typed("uv", "pip", "install", "--python", sys.executable, "--upgrade-package", "yt-dlp", wanted)
    return _typed(sys.executable, "-m", "pip", "install", "--upgrade", wanted)


def _typed(*words: str) -> str:
    if os.name != "nt":
        return shlex.join(words)
    line = " ".join(word if re.fullmatch(r"[\w.:\\/+-]+", word) else f'"{word}"' for word in words)
    return f"& {line}" if line.startswith('"') else line  # as PowerShell wants a quoted program


def age_in_days() -> int:
    return (today() - date(*map(int, version("yt-dlp").split(".")[:3]))).days


def reason_to_update(settings: Settings) -> str | None:
    installed = version("yt-dlp")
    if Pacer(settings).failing_version() == installed:
        return f"yt-dlp {installed} failed lately, as it does when YouTube has changed."
    if (age := age_in_days()) > _STALE_AFTER_DAYS:
        return f"yt-dlp {installed} is {age} days old, and YouTube changes often."
    return None


def update_notice(settings: Settings) -> str | None:
    reason = reason_to_update(settings)
    return reason and f"{reason} {update_advice()}"
