"""The `yt-ai-hook` program: records one event from a host, and briefs a session that starts."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from yt_assets.home import find_home
from yt_assets.memory import events, handoffs, projects
from yt_assets.memory.identity import checkout_of
from yt_assets.memory.payloads import Payload
from yt_assets.memory.projects import Project

_USAGE = "usage: yt-ai-hook --agent NAME [--event NAME] [--home FOLDER], with the host's JSON on stdin"
# These hosts ignore what a start hook prints, or have none. They are briefed at the first event of another kind.
_BRIEFED_AT = {"kimi": "prompt", "hermes": "prompt", "grok": "tool", "zero": "never"}
# Cursor does not wait for its start hook, and at times drops the answer. It is shown a handoff, and must accept it.
_MAY_DROP_BRIEF = ("cursor",)
PROBE = "doctorprobe"  # an event that is answered with the home and its own prompt, and is not recorded
_MAX_TROUBLE_BYTES = 200_000


def main() -> int:
    """Always 0: hosts take 2 as an order to block the user's action, and show any other as an error."""
    words = [part for word in sys.argv[1:] for part in (word.split("=", 1) if word.startswith("--") else [word])]
    options = dict(zip(words, words[1:], strict=False))  # noqa: RUF007 - argparse would exit with 2
    agent, home = options.get("--agent", ""), None
    try:
        home = find_home(options.get("--home"))
        if sys.stdin.isatty() or {"-h", "--help"} & set(words):
            print(_USAGE)
            return 0
        payload = Payload(_read_stdin(), agent, options.get("--event", ""))
        if payload.name == PROBE:
            print(json.dumps({"home": str(home), "prompt": payload.prompt}))
            return 0
        answer = handle(home, payload, os.environ.get(f"{payload.agent.partition('-')[0].upper()}_PROJECT_DIR", "."))
        os.write(sys.stdout.fileno(), answer.encode())
        if payload.kind in ("start", "end"):
            _expire(home)
    except BaseException as error:
        with suppress(Exception):
            _report(home, agent, error)
    return 0


def _read_stdin() -> bytes:
    body = sys.stdin.buffer.read()
    if sys.platform == "win32" and b'"cursor_version"' in body and not body.removeprefix(b"\xef\xbb\xbf").isascii():
        from yt_assets.memory import cursor

        return cursor.original(body, Path(os.environ.get("TEMP") or os.environ.get("TMP", "")), "mbcs")
    return body


def handle(home: Path, payload: Payload, started_in: str = "") -> str:
    """Record the event, and return what its host expects on stdout."""
    folder = payload.folder(started_in)
    if projects.has_opt_out_file(folder):
        return _answer(payload, "")
    # Outside a repository, only the host knows that an assistant has moved into a subfolder.
    has_moved = os.path.isabs(started_in) and folder.is_relative_to(started_in) and not checkout_of(folder)  # noqa: PTH117
    project = projects.of_folder(home, Path(started_in) if has_moved else folder)
    if project.off_switch.exists():
        return _answer(payload, "")
    with_replies = _setting(home, "YT_MEMORY_CAPTURE_REPLIES").lower() in ("1", "true", "t", "yes", "y", "on")
    event = payload.event(folder, with_replies)
    if payload.kind == "end":
        _release_unread(project, payload.session)
    if not _wants_brief(project, payload):
        events.append(project, payload.session, event)
        return _answer(payload, "")
    return _answer(payload, _brief(project, payload, event))


def _brief(project: Project, payload: Payload, event: events.Event) -> str:
    """Records the event too. Only a new session whose host is known to pass the brief on claims a handoff."""
    from yt_assets.memory import brief

    is_new = payload.kind != "start" or payload.source in ("", "startup", "clear", "new")
    claimed = handoffs.claim(project) if is_new and payload.agent not in _MAY_DROP_BRIEF else None
    if claimed:
        event["handoff"] = claimed.name
    try:
        try:
            shown = claimed or next(iter(handoffs.waiting(project) if payload.agent in _MAY_DROP_BRIEF else []), None)
            return brief.compose(project, payload.session, payload.source, shown)
        finally:
            events.append(project, payload.session, event)
    except BaseException:
        if claimed:
            handoffs.release(project, claimed.name)
        raise


def _release_unread(project: Project, session: str) -> None:
    """A session that ends before its first prompt never showed its handoff to a model."""
    logs = sorted(project.events.glob(f"*-{session}.jsonl"))
    if logs and logs[-1].stat().st_size < 2000:
        seen = events.read(*logs)
        if all(event["kind"] == "start" for event in seen):
            for name in {event["handoff"] for event in seen if "handoff" in event}:
                handoffs.release(project, name)


def _wants_brief(project: Project, payload: Payload) -> bool:
    if payload.kind != _BRIEFED_AT.get(payload.agent, "start"):
        return False
    comes_again = payload.agent in (*_BRIEFED_AT, "cursor", "antigravity")
    if comes_again and payload.has_session:
        projects.make_private(project.home)
        project.events.mkdir(parents=True, exist_ok=True)
        try:
            (project.events / f"{payload.session}.briefed").touch(exist_ok=False)
        except FileExistsError:
            return False
    return True


def _answer(payload: Payload, brief: str) -> str:
    if payload.agent in ("kimi", "kiro"):  # they add whatever is printed
        return brief
    if not brief:
        allowing = {("cursor", "prompt"): '{"continue": true}'}
        return allowing.get((payload.agent, payload.kind), "{}" if payload.agent in ("cursor", "antigravity") else "")
    event = "PostToolUse" if payload.kind == "tool" else "SessionStart"
    forms = {
        "cursor": {"additional_context": brief},
        "hermes": {"context": brief},
        "antigravity": {"injectSteps": [{"ephemeralMessage": brief}]},
    }
    return json.dumps(
        forms.get(payload.agent, {"hookSpecificOutput": {"hookEventName": event, "additionalContext": brief}})
    )


def _setting(home: Path, name: str) -> str:
    """As `settings` would read it, without the time that takes."""
    config = home / "config.env"
    if os.environ.get(name) or not config.is_file() or name.encode() not in config.read_bytes():
        return os.environ.get(name, "")
    from dotenv import dotenv_values

    with config.open(encoding="utf-8-sig", errors="replace") as stream:
        return dotenv_values(stream=stream, interpolate=False).get(name) or ""


def _expire(home: Path) -> None:
    """Events must expire even where nothing but the hook ever runs."""
    days = max(int(_setting(home, "YT_MEMORY_EVENT_DAYS") or 30), 1)
    if any(events.is_expired(log, days) for log in (home / "memory" / "events").glob(f"*/{events.LOG_NAMES}")):
        from yt_assets.memory import upkeep

        upkeep.expire(home, days, limit=5)


def trouble_log(home: Path) -> Path:
    return home / "logs" / "hook-trouble.log"


def _report(home: Path | None, agent: str, error: BaseException) -> None:
    """For `doctor`. Only the system's and the JSON parser's messages are sure not to quote the payload."""
    is_safe = isinstance(error, OSError | json.JSONDecodeError) or str(error).startswith("The payload")
    line = f"{time.strftime('%Y-%m-%d %H:%M')} {agent[:30]!r}: {type(error).__name__} {error if is_safe else ''}"
    print(f"yt-ai-hook: {line}", file=sys.stderr)
    if home:
        log = trouble_log(home)
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open(
            "w" if log.exists() and log.stat().st_size > _MAX_TROUBLE_BYTES else "a", encoding="utf-8"
        ) as file:
            print(line, file=file)
