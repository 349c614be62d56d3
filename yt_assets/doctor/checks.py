"""The list of checks, and those of the home, the models and the programs."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from yt_assets.doctor import assistants, youtube
from yt_assets.errors import YtError
from yt_assets.files import write_atomically
from yt_assets.library.status import read_status
from yt_assets.settings import Settings
from yt_assets.sources.youtube.refusals import UPDATE_YT_DLP


@dataclass(frozen=True)
class Finding:
    name: str
    verdict: Literal["ok", "warning", "failed"]
    detail: str
    fix: str | None = None


def run_checks(current: Settings) -> Iterator[Finding]:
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
    state = read_status(current)
    return f"{sum(state.counts.values())} videos, {state.waiting} waiting, {state.failed} failed"


def _embedding(current: Settings) -> str:
    from yt_assets.search.embedder import chosen_model, load_embedder

    model = read_status(current).embedding_model or chosen_model(current)
    embedder = load_embedder(current, model)
    near, far = embedder.documents(["Bake the bread in an oven.", "Jupiter is a planet."]) @ embedder.query("baking")
    if not near > far:
        raise YtError(f"{model} ranks an unrelated text first")
    return model if model == chosen_model(current) else f"{model}; `yt-ai reembed` moves to {chosen_model(current)}"


def _search(current: Settings) -> str:
    from yt_assets.search.moments import find_moments
    from yt_assets.search.query import Filters, Query
    from yt_assets.search.snapshot import with_snapshot

    query, everywhere = Query("the main idea"), Filters(None, None, None, None, None, False)
    hits = with_snapshot(current.home, lambda snapshot: find_moments(current, snapshot, query, "hybrid", 1, everywhere))
    return f"found {hits[0].link}" if hits else "The library is empty. Fetch a video first."


def _whisper(current: Settings) -> str:
    import numpy as np

    from yt_assets.models.whisper import is_ready, load_whisper

    if not is_ready(current):
        return f"{current.whisper_model} will be downloaded for the first video without captions"
    model = load_whisper(current)
    model.encode(np.zeros((model.model.n_mels, 3000), np.float32))
    return f"{current.whisper_model} runs on {model.model.device}"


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
    ("yt-dlp", youtube.check_yt_dlp, False, UPDATE_YT_DLP),
    ("youtube", youtube.check_youtube, False, "Local files work without it."),
    (
        "mcp",
        assistants.check_mcp,
        True,
        "Run `yt-ai-mcp` in a terminal to see its error.",
    ),
    (
        "up",
        assistants.check_shared_server,
        False,
        "Run `yt-ai up` or `yt-ai autostart`. If another program has the port, set YT_MCP_PORT.",
    ),
    ("assistants", assistants.check_assistants, False, "Run `yt-ai install`."),
    (
        "hooks",
        assistants.check_hooks,
        False,
        "Run `yt-ai install --hooks`. Delete a log of failures once its cause is mended.",
    ),
    ("command", _path, False, "Remove yt-mem-ai (`uv tool uninstall yt-mem-ai`); its data stays, for `yt-ai import`."),
    ("ffmpeg", _ffmpeg, False, "Only pictures and video need it."),
    ("fonts", _fonts, False, "Only pictures and video need them."),
    ("writer", _writer, False, "Check the YT_WRITER settings, or unset YT_WRITER."),
]
