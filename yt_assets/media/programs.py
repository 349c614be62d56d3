"""Runs ffmpeg, and explains its absence and its failures."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import ffmpeg

from yt_assets import text
from yt_assets.errors import YtError
from yt_assets.processes import find_program

_INSTALL = {"darwin": "brew install ffmpeg-full", "win32": "winget install Gyan.FFmpeg"}.get(
    sys.platform, "sudo apt install ffmpeg"
)
# Homebrew's plain ffmpeg cannot draw text, and its full one is not put on PATH.
_PREFERRED_FOLDERS = ["/opt/homebrew/opt/ffmpeg-full/bin", "/usr/local/opt/ffmpeg-full/bin"]


def require_ffmpeg() -> str:
    if not (program := find_program("ffmpeg", [*_PREFERRED_FOLDERS, *os.get_exec_path()])):
        raise YtError(f"ffmpeg is not installed. Run `{_INSTALL}`.")
    return program


def run_ffmpeg(output: Any, folder: Path | None = None) -> bytes:
    """Run an ffmpeg-python graph in `folder`, and return what it wrote to standard output."""
    program = require_ffmpeg()
    command = ffmpeg.compile(output, [program, "-nostdin", "-v", "error", "-y"])
    done = subprocess.run(command, capture_output=True, cwd=folder)
    if not done.returncode:
        return done.stdout
    if any("]ass=" in word for word in command) and not _has_libass(program):
        raise YtError(f"{program} cannot draw text, since it was built without libass. Run `{_INSTALL}`.")
    raise YtError(f"ffmpeg failed: {text.clean(done.stderr.decode(errors='replace'))[-400:]}")


def _has_libass(program: str) -> bool:
    return b" ass " in subprocess.run([program, "-nostdin", "-filters"], capture_output=True).stdout


def blank_picture(seconds: float) -> Any:
    return ffmpeg.input(f"color=c=0x303030:s=1280x720:r=25:d={seconds}", format="lavfi")
