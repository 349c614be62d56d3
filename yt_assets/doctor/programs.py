"""Tries the `yt-ai` command, ffmpeg and the fonts."""

from pathlib import Path

from yt_assets.errors import YtError
from yt_assets.media import ass, fonts
from yt_assets.media.captioning import draw
from yt_assets.media.programs import require_ffmpeg
from yt_assets.processes import find_program
from yt_assets.settings import Settings


def check_command(current: Settings) -> str:
    found = find_program("yt-ai")
    if found and b"yt_mem_ai" in Path(found).read_bytes():
        raise YtError(f"{found} belongs to yt-mem-ai")
    return found or "not on PATH; assistants are given the full path"


def check_ffmpeg(current: Settings) -> str:
    written, blank = (draw(None, ass.script("Arial", [(0, 1, ass.SUBTITLE, [words])])) for words in ("Text", ""))
    if written == blank:
        raise YtError(f"{require_ffmpeg()} finds no font, and draws no text")
    return f"{require_ffmpeg()} draws text"


def check_fonts(current: Settings) -> str:
    return fonts.family_for("ko")
