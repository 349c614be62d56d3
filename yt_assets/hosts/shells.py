"""The shell through which each host runs its hooks, and how a command is written for it."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from yt_assets.processes import find_program

_POWERSHELL_HOSTS = ("codex", "cursor", "gemini")  # on Windows
_PLAIN_WORD = re.compile(r"[\w./:=+~-]+")


def command_line(host: str, words: Sequence[str], platform: str = sys.platform) -> str:
    if platform != "win32":
        return shlex.join(words)
    words = [word.replace("\\", "/") for word in words]  # forward slashes survive every shell
    if all(map(_PLAIN_WORD.fullmatch, words)):
        return " ".join(words)
    if host in _POWERSHELL_HOSTS:  # without the &, a quoted program is only a string
        return "& " + " ".join(_quoted(re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word), "'") for word in words)
    line = " ".join(_quoted(word, '"') for word in words)
    # Claude Code takes Git Bash or, without it, PowerShell. Both run a program whose quotes open after the drive.
    return re.sub(r'^"([A-Za-z]:/)', r'\1"', line) if host == "claude-code" else line


def invocation(host: str, line: str, platform: str = sys.platform) -> list[str] | str:
    """What the host starts in order to run `line`. It is a string for cmd, which has quoting rules of its own."""
    if host == "hermes":  # it uses no shell
        return shlex.split(line)
    if platform != "win32":
        shell = {"codex": os.environ.get("SHELL"), "gemini": find_program("bash")}.get(host)
        return [shell or "/bin/sh", "-c", line]
    if host == "claude-code" and (bash := _git_bash()):
        return [bash, "-c", line]
    if host in (*_POWERSHELL_HOSTS, "claude-code"):
        built_in = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32/WindowsPowerShell/v1.0/powershell.exe")
        return [find_program("pwsh") or str(built_in), "-NoProfile", "-NonInteractive", "-Command", line]
    return f'"{os.environ.get("COMSPEC", "cmd.exe")}" /d /s /c "{line}"'


def _quoted(word: str, mark: str) -> str:
    return word if _PLAIN_WORD.fullmatch(word) else f"{mark}{word}{mark}"


def _git_bash() -> str | None:
    git = find_program("git")
    beside_git = git and find_program("bash", [str(Path(git).parent.parent / "bin")])
    return os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or beside_git
