"""Runs ffmpeg, and explains its absence and its failures."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import ffmpeg

from yt_assets import text
from yt_assets.errors import YtError

_INSTALL = {"darwin": "brew install ffmpeg", "win32": "winget install Gyan.FFmpeg"}


def require_ffmpeg() -> str:
    if not (program := shutil.which("ffmpeg")):
        raise YtError(f"ffmpeg is not installed. Run `{_INSTALL.get(sys.platform, 'sudo apt install ffmpeg')}`.")
    return program


def run_ffmpeg(output: Any, folder: Path | None = None) -> bytes:
    """Run an ffmpeg-python graph in `folder`, and return what it wrote to standard output."""
    command = ffmpeg.compile(output, [require_ffmpeg(), "-nostdin", "-v", "error", "-y"])
    done = subprocess.run(command, capture_output=True, cwd=folder)
    if done.returncode:
        raise YtError(f"ffmpeg failed: {text.clean(done.stderr.decode(errors='replace'))[-400:]}")
    return done.stdout


def blank_picture(seconds: float) -> Any:
    return ffmpeg.input(f"color=c=0x303030:s=1280x720:r=25:d={seconds}", format="lavfi")
