"""What a session's events add up to, by rule."""

import hashlib
import json
import re
import time
from pathlib import Path
from typing import TypedDict

from yt_assets import text
from yt_assets.memory.events import Event, receipt_file
from yt_assets.memory.pages import SESSIONS, Page
from yt_assets.memory.projects import Project

Call = tuple[str, str]  # a tool's call or a command's outline, and the command's checksum


class Session:
    """Each list is in the order of its items' last occurrence."""

    def __init__(self, events: list[Event]) -> None:
        self.agent = events[0]["agent"] if events else ""
        self.began = min((event["at"] for event in events), default=0.0)
        self.ended = max((event["at"] for event in events), default=0.0)
        self.asked = [event["prompt"] for event in events if event.get("prompt")]
        self.replies = [event["reply"] for event in events if event.get("reply")]
        self.changed = _distinct([path for e in events if "failure" not in e for path in e.get("changed", [])])
        read = {path: None for event in events if "failure" not in event for path in event.get("read", [])}
        self.read = [path for path in read if path not in self.changed]
        self.commands = _distinct([event["outline"] for event in events if "outline" in event])
        self.standing, fixed, self.worked = _failures(events)
        self.failed, self.fixed = _distinct(list(self.standing.values())), _distinct(fixed)
        self.steps = _steps(events)
        self.open = [step for step, is_open in self.steps.items() if is_open]
        self.handoff = next((event["handoff"] for event in events if "handoff" in event), None)
        turns = [event["kind"] for event in events if event["kind"] in ("prompt", "stop")]
        if turns[-1:] == ["prompt"] and (self.agent != "opencode" or "stop" in turns):  # OpenCode 2 ends no turn
            self.open.append("The last request was not seen to finish.")

    @property
    def is_empty(self) -> bool:
        return not (self.asked or self.changed or self.read or self.commands or self.failed or self.open)

    @property
    def did_work(self) -> bool:
        """As against asking and looking."""
        return bool(self.changed or self.steps)

    def page(self) -> Page:
        sections = {
            "Asked": self.asked,
            "Files changed": self.changed,
            "What failed": self.failed,
            "What failed, then worked": self.fixed,
            "Open": self.open,
            "Replies": self.replies,
            "Files read": self.read,
            "Commands run": [f"`` {command} ``" if "`" in command else f"`{command}`" for command in self.commands],
        }
        parts = (
            f"## {heading}\n\n" + "\n".join("- " + as_text(item).replace("\n", "\n  ") for item in items)
            for heading, items in sections.items()
            if items
        )
        topic = f": {as_text(text.shorten(text.clean(self.asked[0]), 80))}" if self.asked else ""
        return Page(f"{self.agent}, {when(self.began)}{topic}", "\n\n".join(parts))


def when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def as_text(said: str) -> str:
    """Pasted markup must not load a picture in a Markdown viewer, or close the brief's own tag."""
    return re.sub(r"(?<!\\)<(?=[A-Za-z/!])|(?<=!)\[", r"\\\g<0>", said)


def _distinct(items: list[str]) -> list[str]:
    return list(dict.fromkeys(reversed(items)))[::-1]


def _failures(events: list[Event]) -> tuple[dict[Call, str], list[str], set[Call]]:
    """Those that still stand, those that worked at a later try, and every call that worked."""
    standing: dict[Call, str] = {}
    fixed: dict[Call, str] = {}
    worked: set[Call] = set()
    for event in events:
        if event["kind"] == "tool":
            what = event.get("outline") or " ".join([event["tool"], *event.get("changed", event.get("read", []))])
            call = what, event.get("checksum", "")
            if "failure" in event:
                fixed.pop(call, None)
                standing[call] = f"{what} ({event['failure']})"
            else:
                worked.add(call)
                if call in standing:
                    fixed[call] = standing.pop(call)
    return standing, list(fixed.values()), worked


def _steps(events: list[Event]) -> dict[str, bool]:
    """Of the to-do list, and whether each is open."""
    plan: dict[str, bool] = {}
    tasks: dict[str, tuple[str, bool]] = {}
    for event in events:
        plan = event.get("plan", plan)
        if "task" in event:
            task_id, subject, is_open = event["task"]
            before = tasks.get(task_id, ("", True))
            tasks[task_id or subject] = subject or before[0], before[1] if is_open is None else is_open
    return {step: is_open for step, is_open in (*plan.items(), *tasks.values()) if step}


class Receipt(TypedDict):
    """What a page was last made from, and what it then held."""

    log_size: int
    digest: str


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def page_of(project: Project, log: Path) -> Path:
    return project.wiki / SESSIONS / f"{log.stem}.md"


def receipt_of(log: Path) -> Receipt:
    try:
        receipt: Receipt = json.loads(receipt_file(log).read_bytes())
    except (FileNotFoundError, ValueError):
        return Receipt(log_size=0, digest="")
    return receipt


def is_behind(log: Path) -> bool:
    """Whether the log has events that its page lacks."""
    try:
        return log.stat().st_size != receipt_of(log)["log_size"]
    except FileNotFoundError:
        return False
