import json
import os
import shutil
import subprocess

import pytest

from yt_assets import api, settings
from yt_assets.doctor.assistants import check_assistants, check_hooks
from yt_assets.hosts import autostart, hooks, shells
from yt_assets.memory import cursor
from yt_assets_tests.test_hooks import hook
from yt_assets_tests.test_install import user  # noqa: F401

PWSH = shutil.which("pwsh")
WORDS = ["C:\\Users\\김 O'Neil\\yt-ai-hook.exe", "--agent", "x"]


def test_each_windows_shell_gets_its_own_quoting():
    lines = {host: shells.command_line(host, WORDS, "win32") for host in ("codex", "gemini", "claude-code", "kimi")}
    assert lines["codex"] == lines["gemini"] == "& 'C:/Users/김 O''Neil/yt-ai-hook.exe' --agent x"
    assert lines["claude-code"] == 'C:/"Users/김 O\'Neil/yt-ai-hook.exe" --agent x'
    assert all(hooks.is_ours({"hooks": [{"command": line}]}) for line in lines.values())
    assert shells.command_line("codex", ["C:\\a\\h.exe", "--agent"], "win32") == "C:/a/h.exe --agent"


@pytest.mark.may_skip
@pytest.mark.skipif(not PWSH or os.name == "nt", reason="needs PowerShell, and a script that is a program")
def test_powershell_runs_the_line(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    (folder := tmp_path / "김 O'Neil $x").mkdir()
    (program := folder / "hook").write_text('#!/bin/sh\necho "$1"; /bin/cat')
    program.chmod(0o755)
    line = shells.command_line("codex", [str(program), str(folder)], "win32")
    done = subprocess.run([PWSH, *shells.invocation("codex", line, "win32")[1:]], input="한글".encode(), stdout=-1)
    assert done.stdout.decode().split("\n")[:2] == [str(folder), "한글"]


def test_doctor_tries_hooks_through_the_host_s_shell(home, monkeypatch):
    api.apply_plan(api.plan_install(["claude-code", "pi"], mcp=False, plugin=False, hooks=True))
    assert check_hooks(settings.load()) == "claude-code: 0 sessions, pi: 0 sessions in 30 days"
    assert not list(home.rglob("*.jsonl"))
    right = shells.command_line
    monkeypatch.setattr(shells, "command_line", lambda host, words: f"& {right(host, words)} (")
    monkeypatch.setattr("yt_assets.hosts.installer.hooked", lambda *_: {"claude-code": True})
    with pytest.raises(api.YtError, match="hook of claude-code does not work"):
        check_hooks(settings.load())


def test_an_entry_that_names_another_home_is_found_and_replaced(user, home):  # noqa: F811
    api.apply_plan(api.plan_install(["cursor"], plugin=False))
    file = user / ".cursor/mcp.json"
    file.write_text(file.read_text("utf-8").replace(home.name, "old"), "utf-8")
    with pytest.raises(api.YtError, match="another home"):
        check_assistants(settings.load())
    api.apply_plan(api.plan_install(["cursor"], plugin=False))
    assert check_assistants(settings.load()) == str(file)


def test_the_user_s_own_commands_are_not_taken_for_ours():
    for line in ("~/bin/log-yt-ai-hook.sh", "tee /tmp/events | /bin/yt-ai-hook --agent codex"):
        assert not hooks.is_ours({"hooks": [{"command": line}]})


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_autostart_replaces_only_its_own_file(platform, monkeypatch):
    monkeypatch.setattr(autostart, "_succeeds", lambda _: True)
    current = settings.load()
    autostart.enable(autostart.describe(current, 3000, platform))
    monkeypatch.delenv("YT_HOME")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    autostart.enable(service := autostart.describe(current, 3001, platform))
    assert "3001" in service.path.read_text("utf-8") and "YT_HOME" not in service.path.read_text("utf-8")
    service.path.write_text(edited := f"{service.content}\nmine")
    with pytest.raises(api.YtError, match="is kept"):
        autostart.disable(service)
    assert service.path.read_text("utf-8").split() == edited.split()


def sent_by_cursor(prompt, turn="g1"):
    sent = {"conversation_id": "c1", "generation_id": turn, "prompt": prompt, "hook_event_name": "beforeSubmitPrompt"}
    return json.dumps(sent, ensure_ascii=False, separators=(",", ":")).encode()


def test_cursor_s_garbled_payload_is_recovered(tmp_path):
    def garbled(body, code_page):
        return body.decode(code_page, "replace").encode("utf-8-sig")

    korean, french = sent_by_cursor("장바구니 합계를 고쳐 줘"), sent_by_cursor("café", "g3")
    (tmp_path / "cursor-hook-payload-1.json").write_bytes(korean)
    (tmp_path / "cursor-hook-payload-2.json").write_bytes(sent_by_cursor("다른 질문", "g2"))
    assert cursor.original(garbled(korean, "cp949"), tmp_path, "cp949") == korean
    assert cursor.original(garbled(french, "cp1252"), tmp_path, "cp1252") == french
    assert cursor.original(french, tmp_path, "cp1252") == french
    with pytest.raises(api.UsageError, match="does not exist"):
        hook("cursor", "beforeSubmitPrompt", tmp_path, workspace_roots=[str(tmp_path / "?쇳븨")], prompt="Private")
