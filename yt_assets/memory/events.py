"""The raw record: a file of JSON lines for each day of each session. Appending needs no server and no lock."""

import json
import os
import sys
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Literal, Required, TypedDict

from yt_assets import file_sharing
from yt_assets.memory import commands, identity
from yt_assets.memory.pages import modified
from yt_assets.memory.projects import Project, make_private

LOG_NAMES = "????-??-??-*.jsonl"


class Event(TypedDict, total=False):
    at: Required[float]
    agent: Required[str]
    kind: Required[Literal["start", "prompt", "tool", "stop", "end", "other"]]
    id: str  # from a host that may send the event twice
    prompt: str
    reply: str
    tool: str
    outline: str  # of a command
    checksum: str
    handoff: str  # the file name of the one that a start claimed
    changed: list[str]
    read: list[str]
    failure: str
    plan: dict[str, bool]  # the whole to-do list: whether each step is open
    task: tuple[str, str, bool | None]  # one step: its id, any new text, and whether it is open


def append(project: Project, session: str, event: Event) -> None:
    make_private(project.home)
    project.events.mkdir(parents=True, exist_ok=True)
    log = project.events / f"{time.strftime('%Y-%m-%d')}-{session}.jsonl"
    line = json.dumps(event, ensure_ascii=False).encode() + b"\n"
    with _whole_appends(project), log.open("a+b", buffering=0) as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 20_000, 0))
        tail = file.read()
        if "id" in event and f'"id": "{event["id"]}"'.encode() in tail:
            return
        if tail and not tail.endswith(b"\n"):  # a full disk cut the last line short
            line = b"\n" + line
        if file.write(line) != len(line):
            raise OSError(f"The disk is full, and an event could not be added to {log}.")


def _whole_appends(project: Project) -> AbstractContextManager[None]:
    """Only on Windows can two appends overwrite each other. Elsewhere the lock is not worth its 40 ms of imports."""
    if sys.platform == "win32":
        from yt_assets.files import locked

        return locked(project.home / "locks" / "memory-events")
    return nullcontext()


def read(*logs: Path) -> list[Event]:
    """Each event once, even if its two copies were appended at the same moment."""
    events: dict[object, Event] = {}
    for log in logs:
        with suppress(FileNotFoundError):
            content = log.read_bytes()
            root = identity.root_for(log.parents[3], log.parent.name) if b'"command": ' in content else None
            for line in content.splitlines():
                with suppress(ValueError):
                    event = json.loads(line)
                    if command := event.pop("command", None):  # release 0.2.0 recorded arguments too
                        event |= {"outline": commands.outline(command, root), "checksum": commands.checksum(command)}
                    events.setdefault(event.get("id", len(events)), event)
    return list(events.values())


def logs_of(project: Project) -> list[Path]:
    """The most recently active first."""
    return sorted(project.events.glob(LOG_NAMES), key=lambda log: (modified(log), log), reverse=True)


def session_of(log: Path) -> str:
    return log.stem[len("2026-01-01-") :]


def receipt_file(log: Path) -> Path:
    return log.with_suffix(".paged")


def remove(log: Path) -> None:
    file_sharing.remove(log)
    file_sharing.remove(receipt_file(log))


def is_expired(path: Path, days: int) -> bool:
    return modified(path) < time.time() - days * 86400
