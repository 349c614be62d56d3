"""The list of checks, each with what to do when it fails."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from yt_assets.doctor import assistants, library, models, programs, youtube
from yt_assets.settings import Settings
from yt_assets.sources.youtube.updating import update_advice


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


_PROBES: list[tuple[str, Callable[[Settings], str], bool, str]] = [
    ("home", library.check_home, True, "Make that folder writable, or set YT_HOME to another."),
    ("library", library.check_library, True, "Do as the message says."),
    ("embedding", models.check_embedding, True, "Check YT_EMBEDDING_MODEL, and that huggingface.co can be reached."),
    ("search", library.check_search, True, "Delete the home's `index` folder, which is then built again."),
    ("whisper", models.check_whisper, True, "Check the YT_WHISPER_ settings."),
    ("yt-dlp", youtube.check_yt_dlp, False, update_advice()),
    ("youtube", youtube.check_youtube, False, "Local files work without it."),
    ("mcp", assistants.check_mcp, True, "Run `yt-ai-mcp` in a terminal to see its error."),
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
    (
        "command",
        programs.check_command,
        False,
        "Remove yt-mem-ai (`uv tool uninstall yt-mem-ai`); its data stays, for `yt-ai import`.",
    ),
    ("ffmpeg", programs.check_ffmpeg, False, "Only pictures and video need it."),
    ("fonts", programs.check_fonts, False, "Only pictures and video need them."),
    ("writer", models.check_writer, False, "Check the YT_WRITER settings, or unset YT_WRITER."),
]
