"""The event log: one JSON object a line, shared by all processes and rotated by size."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from yt_assets import file_sharing
from yt_assets.files import locked, write_atomically
from yt_assets.records import Outcome, now
from yt_assets.settings import Settings

MAX_BYTES = 5_000_000
_OLDER_FILES = 3


def log_event(settings: Settings, event: str, msg: str, level: str = "info", **facts: object) -> None:
    entry = {"ts": now().isoformat(timespec="milliseconds"), "source": "pipeline", "level": level, "event": event}
    line = json.dumps(entry | {"msg": settings.redact(msg)} | facts, ensure_ascii=False, default=str)
    path = settings.in_home(settings.log_file)
    path.parent.mkdir(parents=True, exist_ok=True)
    with locked(settings.home / "locks" / "log"):
        if path.exists() and path.stat().st_size > MAX_BYTES:
            files = _files(settings)
            for newer, older in zip(files[-2::-1], files[:0:-1], strict=True):
                if newer.exists():
                    file_sharing.replace(newer, older)
        with path.open("a", encoding="utf-8") as file:
            file.write(line + "\n")


def log_outcome(settings: Settings, outcome: Outcome) -> None:
    with suppress(OSError):  # as on a full disk, of which the outcome tells
        level, message = "error" if outcome.failure else "info", outcome.message or outcome.title or ""
        log_event(settings, f"fetch.{outcome.status}", message, level, video_id=outcome.video_id)


def erase(settings: Settings, ids: Sequence[str]) -> None:
    """Remove the lines about these videos, here and in the output of Dagster's daemon."""

    def is_about_them(line: bytes) -> bool:
        return any(video_id.encode() in line for video_id in ids)

    with locked(settings.home / "locks" / "log"):
        for file in filter(Path.exists, _files(settings)):
            if any(map(is_about_them, lines := file.read_bytes().splitlines(keepends=True))):
                write_atomically(file, b"".join(line for line in lines if not is_about_them(line)))
    # The daemon keeps its file open, so those lines are blanked where they stand.
    with suppress(FileNotFoundError), (settings.home / "logs" / "daemon.log").open("r+b") as log:
        lines = log.readlines()
        log.seek(0)
        log.writelines(b"\n".rjust(len(line)) if is_about_them(line) else line for line in lines)


def _files(settings: Settings) -> list[Path]:
    path = settings.in_home(settings.log_file)
    return [path, *(path.with_name(f"{path.name}.{age}") for age in range(1, _OLDER_FILES + 1))]
