"""The event log: one JSON object a line, shared by all processes and rotated by size."""

import json

from yt_assets.files import locked
from yt_assets.records import now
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
            files = [path, *(path.with_name(f"{path.name}.{age}") for age in range(1, _OLDER_FILES + 1))]
            for newer, older in zip(files[-2::-1], files[:0:-1], strict=True):
                if newer.exists():
                    newer.replace(older)
        with path.open("a", encoding="utf-8") as file:
            file.write(line + "\n")
