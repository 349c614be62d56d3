"""How each host is made to run `yt-ai-hook`: entries in its configuration, or a small plugin."""

import json
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from yt_assets.hosts import launch, shells
from yt_assets.hosts.table import SERVER_NAME, Entry, Host
from yt_assets.settings import Settings

PROGRAM = "yt-ai-hook"
# The rest run it from a plugin or with a list of arguments.
THROUGH_A_SHELL = "claude-code codex cursor gemini antigravity hermes kimi grok devin command-code kiro".split()  # noqa: SIM905
_OUR_COMMAND = re.compile(rf"""(?i)(?:^|[/ ]|\\){PROGRAM}(?:\.exe)?['"]? --agent """)
_PLUGINS = Path(__file__).with_name("plugins")
_TIMEOUT_S = 10
_USUAL = "SessionStart UserPromptSubmit PostToolUse Stop"
_WITH_FAILURES = f"{_USUAL} PostToolUseFailure SessionEnd"
Address = tuple[Path, tuple[str, ...]]


@dataclass
class Setup:
    items: list[tuple[Address, Entry]] = field(default_factory=list)  # each joins a list that others may use too
    required: dict[Address, Any] = field(default_factory=dict)  # set only if absent
    files: dict[Path, str] = field(default_factory=dict)
    note: str = ""


def is_ours(item: object) -> bool:
    """Whether an item is or holds a command as `install` writes it. A script of the user's may mention the program."""
    if isinstance(item, list):
        return any(map(is_ours, item))
    if not isinstance(item, dict):
        return False
    line = " ".join(map(str, [item.get("command", ""), *(item.get("args") or [])]))
    unquoted = re.sub(r"""\A& |"[^"]*"|'[^']*'""", "", line)
    return bool(_OUR_COMMAND.search(line) and not re.search("[|;<>&]", unquoted)) or is_ours(item.get("hooks"))


def command_for(settings: Settings, host: str) -> list[str]:
    home = ["--home", str(settings.home)] if launch.environment(settings) else []
    return [*launch.command_for(PROGRAM), "--agent", host, *home]


def setup_for(settings: Settings, host: Host) -> Setup | None:
    """None for a host without hooks. Commands stay the same across upgrades, since Codex trusts them by their hash."""
    words = command_for(settings, host.key)
    folder = host.folder or Path()

    def line(*more: str) -> str:
        return shells.command_line(host.key, [*words, *more])

    def nested(timeout: int = _TIMEOUT_S, *more: str) -> Entry:
        return {"hooks": [{"type": "command", "command": line(*more), "timeout": timeout}]}

    def each(file: str, events: str, entry: Entry, keys: tuple[str, ...] = ("hooks",)) -> list[tuple[Address, Entry]]:
        return [((folder / file, (*keys, event)), entry) for event in events.split()]

    def plugin(name: str) -> str:
        common, own = ((_PLUGINS / f"{part}.js").read_text("utf-8") for part in ("common", name))
        return f"{common.replace('COMMAND', json.dumps(words))}\n{own}"

    flat = {"command": line(), "timeout": _TIMEOUT_S}
    match host.key:
        case "claude-code":
            return Setup(each("settings.json", _WITH_FAILURES, nested()))
        case "codex":
            items = each("hooks.json", _USUAL, nested()) + each("hooks.json", "SessionEnd", nested(3))
            return Setup(items, note="Codex runs its hooks once you have trusted them in /hooks.")
        case "cursor":
            events = "sessionStart beforeSubmitPrompt postToolUse postToolUseFailure afterAgentResponse stop sessionEnd"
            return Setup(each("hooks.json", events, flat), {(folder / "hooks.json", ("version",)): 1})
        case "gemini":
            events = "SessionStart BeforeAgent AfterTool AfterAgent SessionEnd"
            return Setup(each("settings.json", events, nested(_TIMEOUT_S * 1000)))
        case "antigravity":  # its payloads do not name their event
            entries = {event: nested(_TIMEOUT_S, "--event", event)["hooks"][0] for event in ("PreInvocation", "Stop")}
            entries["PostToolUse"] = {"matcher": "", **nested(_TIMEOUT_S, "--event", "PostToolUse")}
            return Setup([((folder / "hooks.json", (SERVER_NAME, event)), entry) for event, entry in entries.items()])
        case "hermes":
            events = "on_session_start pre_llm_call post_tool_call on_session_end on_session_finalize"
            return Setup(each("config.yaml", events, flat), note="Hermes will ask you to accept each hook.")
        case "kimi":
            address = folder / "config.toml", ("hooks",)
            return Setup([(address, {"event": event, **flat}) for event in _WITH_FAILURES.split()])
        case "grok":
            return Setup(each(f"hooks/{SERVER_NAME}.json", f"{_USUAL} SessionEnd", nested()))
        case "devin":
            return Setup(each("hooks.v1.json", f"{_USUAL} SessionEnd", nested(), keys=()))
        case "command-code":
            return Setup(each("settings.json", "SessionStart PostToolUse Stop", nested()))
        case "kiro":  # version 3 reads the file under hooks/, and version 2 each agent's own
            action = {"action": {"type": "command", "command": line()}, "timeout": _TIMEOUT_S, "enabled": True}
            hooks = [{"name": f"{SERVER_NAME}-{event}", "trigger": event, **action} for event in _USUAL.split()]
            agents = (f"agents/{file.name}" for file in sorted(folder.glob("agents/*.json")))
            events = "agentSpawn userPromptSubmit postToolUse stop"
            return Setup(
                [item for agent in agents for item in each(agent, events, {"command": line()})],
                files={folder / f"hooks/{SERVER_NAME}.json": _json({"version": "v1", "hooks": hooks})},
            )
        case "zero":
            file, events = folder / "hooks.json", "sessionStart afterTool sessionEnd"
            hooks = [
                {
                    "id": f"{SERVER_NAME}-{event}",
                    "event": event,
                    "command": words[0],
                    "args": [*words[1:], "--event", event],
                    "enabled": True,
                }
                for event in events.split()
            ]
            note = f"Zero takes no brief, and records only if its sandbox lets hooks write to {settings.home}."
            return Setup([((file, ("hooks",)), hook) for hook in hooks], {(file, ("enabled",)): True}, note=note)
        case "opencode":
            content = plugin("opencode" if host.keys == ("mcp",) else "opencode2")
            return Setup(files={folder / f"plugins/{SERVER_NAME}.js": content})
        case "pi" | "oh-my-pi":
            return Setup(files={folder / f"agent/extensions/{SERVER_NAME}.ts": plugin("pi")})
        case "openclaw":
            package = settings.home / "plugins" / "openclaw"
            manifest = {
                "id": SERVER_NAME,
                "activation": {"onCapabilities": ["hook"]},
                "configSchema": {"type": "object"},
            }
            described = {
                "name": SERVER_NAME,
                "version": "1.0.0",
                "type": "module",
                "openclaw": {"extensions": ["./index.js"]},
            }
            files = {
                "index.js": plugin("openclaw"),
                "openclaw.plugin.json": _json(manifest),
                "package.json": _json(described),
            }
            note = f"For OpenClaw, finish with: openclaw plugins install --link {shlex.quote(str(package))}"
            return Setup(files={package / name: content for name, content in files.items()}, note=note)
    return None


def _json(value: Entry) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
