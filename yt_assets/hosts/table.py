"""Every assistant host that we know: where its configuration is, and what an entry looks like."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from yt_assets.processes import find_program

Entry = dict[str, Any]
SERVER_NAME = "yt-assets"


@dataclass(frozen=True)
class Host:
    key: str
    name: str
    folder: Path | None  # its presence means that the host is installed
    program: str | None
    file: Path | None
    keys: tuple[str, ...] = ("mcpServers",)
    stdio: Callable[[Entry], Entry] = dict
    url_key: str | None = "url"
    http_extra: Entry = field(default_factory=dict)
    headers_key: str = "headers"
    # Whether the host's own documentation confirms the stdio entry. If not, it is printed and not written.
    verified: bool = True
    skills: Path | None = None
    commands: Path | None = None

    @property
    def is_installed(self) -> bool:
        return bool((self.folder and self.folder.is_dir()) or (self.program and find_program(self.program)))


def all_hosts() -> list[Host]:
    home = Path.home()

    def folder(variable: str, default: str) -> Path:
        return Path(os.environ.get(variable) or home / default)

    def within(key: str, name: str, base: Path, program: str | None, file: str, **rest: Any) -> Host:
        return Host(key, name, base, program, base / file, **rest)

    claude, config, shared = (
        folder("CLAUDE_CONFIG_DIR", ".claude"),
        folder("XDG_CONFIG_HOME", ".config"),
        home / ".agents/skills",
    )
    hermes, kiro, grok = folder("HERMES_HOME", ".hermes"), folder("KIRO_HOME", ".kiro"), folder("GROK_HOME", ".grok")
    opencode, devin = config / "opencode", config / "devin" if (config / "devin").is_dir() else home / ".devin"
    # Desktop apps ignore XDG_CONFIG_HOME on a Mac, where platformdirs would follow it.
    apps = {"win32": folder("APPDATA", "AppData/Roaming"), "darwin": home / "Library/Application Support"}.get(
        sys.platform, config
    )
    typed_http, servers = {"type": "http"}, ("mcp", "servers")
    return [
        Host(
            *("claude-code", "Claude Code", claude, "claude"),
            file=folder("CLAUDE_CONFIG_DIR", "") / ".claude.json",
            stdio=lambda entry: {"type": "stdio", **entry},
            http_extra=typed_http,
            skills=claude / "skills",
            commands=claude / "commands",
        ),
        within(
            "claude-desktop", "Claude Desktop", _claude_desktop(apps), None, "claude_desktop_config.json", url_key=None
        ),
        within(
            *("codex", "Codex", folder("CODEX_HOME", ".codex"), "codex", "config.toml"),
            keys=("mcp_servers",),
            stdio=lambda entry: {**entry, "startup_timeout_sec": 30, "tool_timeout_sec": 120},
            headers_key="http_headers",
            skills=shared,
        ),
        within("cursor", "Cursor", home / ".cursor", "cursor", "mcp.json", skills=shared),
        within("gemini", "Gemini CLI", home / ".gemini", "gemini", "settings.json", url_key="httpUrl", skills=shared),
        within("antigravity", "Antigravity", home / ".gemini/config", "agy", "mcp_config.json", url_key="serverUrl"),
        within(
            *("opencode", "OpenCode", opencode, "opencode"),
            "opencode.jsonc" if (opencode / "opencode.jsonc").exists() else "opencode.json",
            keys=servers if (is_newer := _is_opencode_2()) else ("mcp",),
            stdio=lambda entry: {
                "type": "local",
                "command": [entry["command"], *entry["args"]],
                "environment": entry.get("env", {}),
                "enabled": True,
            },
            http_extra={"type": "remote"},
            verified=not is_newer,
            skills=opencode / "skills",
        ),
        within(
            *("openclaw", "OpenClaw", home / ".openclaw", "openclaw", "openclaw.json"),
            keys=servers,
            http_extra={"transport": "streamable-http"},
            skills=shared,
        ),
        within("hermes", "Hermes", hermes, "hermes", "config.yaml", keys=("mcp_servers",), skills=hermes / "skills"),
        Host("pi", "Pi", home / ".pi", None, None, verified=False, skills=home / ".pi/agent/skills"),
        within("oh-my-pi", "Oh My Pi", home / ".omp", "omp", "agent/mcp.json", http_extra=typed_http, verified=False),
        within("kiro", "Kiro CLI", kiro, "kiro-cli", "settings/mcp.json", verified=False, skills=kiro / "skills"),
        within(
            "grok",
            "Grok Build",
            grok,
            None,
            "config.toml",
            keys=("mcp_servers",),
            verified=False,
            skills=grok / "skills",
        ),
        within(
            "kimi", "Kimi Code", folder("KIMI_CODE_HOME", ".kimi-code"), None, "mcp.json", verified=False, skills=shared
        ),
        within(
            *("command-code", "Command Code", home / ".commandcode", None, "mcp.json"),
            http_extra={"transport": "http", "enabled": True},
            verified=False,
            skills=home / ".commandcode/skills",
        ),
        within(
            *("devin", "Devin CLI", devin, "devin", "config.json"),
            http_extra={"transport": "http"},
            verified=False,
            skills=config / "devin/skills",
        ),
        within(
            "zero", "Zero", config / "zero", None, "config.json", keys=servers, http_extra=typed_http, verified=False
        ),
        within(
            *("zed", "Zed", apps / "Zed" if sys.platform == "win32" else config / "zed", "zed", "settings.json"),
            keys=("context_servers",),
            verified=False,
            skills=shared,
        ),
        within(
            *("vscode", "VS Code Copilot", apps / "Code/User", "code", "mcp.json"),
            keys=("servers",),
            stdio=lambda entry: {"type": "stdio", **entry},
            http_extra=typed_http,
            verified=False,
            skills=home / ".copilot/skills",
        ),
        Host("swival", "Swival", None, "swival", Path(".swival/mcp.json"), http_extra=typed_http, verified=False),
    ]


def _claude_desktop(apps: Path) -> Path:
    """The Microsoft Store's build keeps its files inside its package."""
    packaged = Path(os.environ.get("LOCALAPPDATA", apps)).glob("Packages/Claude_*/LocalCache/Roaming/Claude")
    return next(packaged, apps / "Claude")


def _is_opencode_2() -> bool:
    if not (program := find_program("opencode")):
        return False
    try:
        version = subprocess.run([program, "--version"], capture_output=True, errors="replace", timeout=20).stdout
    except (OSError, subprocess.TimeoutExpired):
        return True
    return not version.strip().removeprefix("opencode").lstrip(" v").startswith(("0.", "1."))
