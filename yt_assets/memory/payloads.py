"""Reads each host's hook payload, and keeps the little that a handoff needs."""

import hashlib
import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from yt_assets import text
from yt_assets.memory import commands
from yt_assets.memory.events import Event
from yt_assets.memory.identity import checkout_of
from yt_assets.memory.projects import file_name
from yt_assets.memory.redaction import redact

_PROMPT_SIZE, _LINE_SIZE, _MAX_ITEMS = 4000, 300, 50
# Our own brief, and the contents of files that are open or mentioned.
_ADDED_BY_HOSTS = (
    r"(?s)<(hook_context|yt-memory|system-reminder|ide_selection|ide_opened_file)[ >].*?(?:</\1>|\Z)"
    r"|--- Content from referenced files ---.*"
)
_KINDS = {
    "start": "sessionstart onsessionstart agentspawn preinvocation",
    "prompt": "userpromptsubmit beforesubmitprompt beforeagent prellmcall",
    "tool": "posttooluse posttoolusefailure aftertool posttoolcall",
    "stop": "stop afteragent afteragentresponse onsessionend postllmcall",  # Hermes ends a "session" at every turn
    "end": "sessionend onsessionfinalize",
}


class _Fields:
    """An object's members, under whichever spelling a host gives them."""

    def __init__(self, value: object) -> None:
        if isinstance(value, str) and value.startswith("{"):  # Cursor's tool output
            with suppress(ValueError):
                value = json.loads(value)
        self._members = {_bare(name): item for name, item in value.items()} if isinstance(value, dict) else {}

    def get(self, names: str) -> Any:
        return next((item for name in names.split() if (item := self._members.get(name)) not in (None, "", [])), None)

    def text(self, names: str) -> str:
        """Text may also come as a list of words, or of parts that have a `text`."""
        value = self.get(names)
        if isinstance(value, list):
            return " ".join(part if isinstance(part, str) else _Fields(part).text("text") for part in value)
        return str(value) if isinstance(value, str | int) else ""

    def within(self, names: str) -> "_Fields":
        return _Fields(self.get(names))


def _bare(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


class Payload:
    def __init__(self, body: bytes, agent: str, event_name: str = "") -> None:
        sent = json.loads(body.decode("utf-8-sig", errors="replace"), strict=False)
        if not isinstance(sent, dict):
            raise ValueError("The payload is not a JSON object.")
        extra = sent.get("extra")  # Hermes
        self._fields = fields = _Fields(extra | sent if isinstance(extra, dict) else sent)
        # Cursor also runs Claude Code's hooks.
        self.agent = "cursor" if fields.get("cursorversion") else file_name(agent or "unknown")[:30]
        self.name = _bare(fields.text("hookeventname event") or event_name)
        self.kind: Any = next((kind for kind, names in _KINDS.items() if self.name in names.split()), "other")
        self.prompt = fields.text("prompt usermessage")
        if self.kind == "prompt" and self.prompt.startswith("<task-notification>"):
            self.kind = "other"  # Claude Code passes a background task's output off as a prompt
        self.source = fields.text("source")
        given = fields.text("conversationid sessionid")
        self.has_session = bool(given)
        self.session = f"{self.agent}-{hashlib.sha256(given.encode(errors='replace')).hexdigest()[:10]}"

    def folder(self, default: str) -> Path:
        """Where the session works. Cursor's and Antigravity's hooks run elsewhere, and name the workspace."""
        roots = self._fields.get("workspaceroots workspacepaths")
        given = str(roots[0]) if isinstance(roots, list) else self._fields.text("cwd workspaceroot")
        if not (given or default):
            raise ValueError("The payload has no cwd.")
        folder = Path(re.sub(r"^/(?=[A-Za-z]:)", "", given or default)).resolve()
        if self.agent == "cursor" and not folder.is_dir():  # garbled, so its project may be one that is not recorded
            raise ValueError("The payload from Cursor names a workspace that does not exist.")
        return folder

    def event(self, folder: Path, with_replies: bool) -> Event:
        fields = self._fields
        event = Event(at=round(time.time(), 3), agent=self.agent, kind=self.kind)
        if self.kind == "prompt":
            event["prompt"] = _kept(re.sub(_ADDED_BY_HOSTS, "", self.prompt), _PROMPT_SIZE)
        elif self.kind == "tool":
            self._add_tool(event, folder, with_replies)
        elif self.kind == "stop" and with_replies:
            event["reply"] = _kept(fields.text("lastassistantmessage promptresponse assistantresponse text"), 2000)
        if self.agent == "cursor":
            marks = [fields.text("generationid"), fields.text("tooluseid"), {**event, "at": 0}]
            event["id"] = hashlib.sha256(json.dumps(marks).encode()).hexdigest()[:16]
        return event

    def _add_tool(self, event: Event, folder: Path, with_errors: bool) -> None:
        """Names, paths and commands' outlines: never what was written to a file, nor what a tool answered."""
        call = self._fields.within("toolcall")  # Antigravity
        name = self._fields.text("toolname tool") or call.text("name")
        given = _Fields(self._fields.get("toolinput args input") or call.get("args"))
        event["tool"] = _kept(name, 80)
        words = given.get("command cmd commandline")
        command = given.text("command cmd commandline")
        if isinstance(words, list):  # so that a word with spaces in it stays one word
            import shlex

            command = shlex.join(map(str, words))
        patch = f"{command}\n{given.text('patch patchtext input')}"
        patched = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", patch)
        path = given.text("filepath path targetfile notebookpath absolutepath")
        failure = self._failure(with_errors)
        paths = [_relative(each, folder) for each in patched[:_MAX_ITEMS] or filter(None, [path])]
        if failure:
            event["failure"] = failure
        if paths and (patched or re.search("(?i)write|edit|replace|patch|create|delete|move", name)):
            event["changed"] = paths
        elif paths and re.search("(?i)read|view", name):
            event["read"] = paths
        elif command:
            within = folder / (given.text("workdir dirpath workingdirectory cwd") or self._fields.text("cwd"))
            event["outline"], event["checksum"] = commands.outline(command, within), commands.checksum(command)
        elif not failure:
            self._add_plan(event, _bare(name), given)

    def _add_plan(self, event: Event, tool: str, given: _Fields) -> None:
        steps = given.get("todos plan")
        if re.search("todo|updateplan", tool) and isinstance(steps, list | None):
            event["plan"] = {
                _kept(step.text("content step description title"), _LINE_SIZE): _is_open(step.text("status"))
                for step in map(_Fields, (steps or [])[:_MAX_ITEMS])
            }
        elif tool in ("taskcreate", "taskupdate"):
            task_id = given.text("taskid") or self._fields.within("toolresponse").within("task").text("id")
            is_open = _is_open(given.text("status")) if given.get("status") or tool == "taskcreate" else None
            event["task"] = _kept(task_id, 40), _kept(given.text("subject"), _LINE_SIZE), is_open

    def _failure(self, with_errors: bool) -> str:
        fields, names = self._fields, "toolresponse tooloutput toolresult result"
        reply = fields.within(names)
        error = fields.text("error errormessage") or reply.text("error") or reply.within("error").text("message")
        codes = [part.get("exitcode returncode exit") for part in (fields, reply, reply.within("metadata"))]
        stated = (
            re.match(r"Exit code:? (-?\d+)", error or fields.text(names))
            or re.search(r"(?m)^Process exited with code (-?\d+)$", fields.text(names)[:200])
            or re.search(r"(?m)^Exit Code: (-?\d+)$", reply.text("llmcontent")[-300:])
        )
        code = next((each for each in codes if isinstance(each, int)), int(stated[1]) if stated else None)
        if code is None and self.agent == "codex":
            code = _codex_exit_code(fields.text("transcriptpath"), fields.text("tooluseid"))
        flagged = fields.get("iserror") or reply.get("iserror") or reply.get("success") is False
        if not (code or error or flagged or self.name.endswith("failure") or fields.text("status") == "error"):
            return ""
        outcome = f"exit {code}" if code else "interrupted" if fields.get("isinterrupt") else "failed"
        said = with_errors and _kept(error or reply.text("stderr"), _PROMPT_SIZE).rpartition("\n")[2]
        return f"{outcome}: {text.shorten(said, _LINE_SIZE)}" if said else outcome


def _codex_exit_code(transcript: str, call_id: str) -> int | None:
    """Codex tells a hook what a command printed, but only its transcript whether it worked."""
    with suppress(OSError, ValueError), Path(transcript).open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 3_000_000, 0))
        tail = file.read()
        if call_id and (start := tail.rfind(f'"type":"CommandExecution","id":"{call_id}"'.encode())) >= 0:
            stated = re.search(rb'"exit_code":(-?\d+)', tail[start:].partition(b"\n")[0])
            return int(stated[1]) if stated else None
    return None


def _is_open(status: str) -> bool:
    return status.lower() not in ("completed", "done", "cancelled", "deleted")


def _kept(said: str, max_size: int) -> str:
    """Secrets go before the text is cut, since half of one would not be recognized."""
    return text.shorten(redact(text.clean_lines(said.strip()[: max_size + 2000])), max_size)


def _relative(path: str, folder: Path) -> str:
    """From the top of the checkout, so that it means the same in another worktree."""
    whole, top = Path(os.path.realpath(folder / text.clean(path))), checkout_of(folder) or folder
    return _kept(whole.relative_to(top).as_posix() if whole.is_relative_to(top) else str(whole), _LINE_SIZE)
