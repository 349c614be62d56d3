import json
import plistlib
import sys
import tomllib
from pathlib import Path

import json5
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from yt_assets import api, settings
from yt_assets.hosts import autostart, config_files
from yt_assets_tests.conftest import cli, cli_json

OWN = {
    ".claude.json": '{\n  "numStartups": 3,\n  "mcpServers": {\n    "other": {"command": "x"}\n  }\n}\n',
    ".codex/config.toml": '# mine\nmodel = "m"  # why\n\n[mcp_servers.other]\ncommand = "x"\n',
    ".gemini/settings.json": '{\n\t// 내 설정\n\t"theme": "dark" // last\n}\n',
    ".config/opencode/opencode.jsonc": '{"mcp": {/* none yet */},}',
    ".openclaw/openclaw.json": "{\n  agent: {name: 'a,}'}, // json5\n}\n",
    ".hermes/config.yaml": "# mine\nmodel: 'm'  # why\n",
}


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    folder = tmp_path / "user"
    for name, content in OWN.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")
    for name in (".claude", ".cursor", ".kiro"):
        (folder / name).mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "HERMES_HOME", "KIRO_HOME", "APPDATA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", "")
    return folder


def files(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*") if path.is_file()
    }


def test_install_twice_and_uninstall(user, home):
    assert "--yes" in cli("install", "--all", code=1, stdin="").stderr
    assert files(user) == OWN
    assert "Kiro CLI's format is unverified" in cli("install", "--all", stdin="y\n").stdout
    now = files(user)
    entries = [
        json.loads(now[".claude.json"])["mcpServers"],
        json.loads(now[".cursor/mcp.json"])["mcpServers"],
        tomllib.loads(now[".codex/config.toml"])["mcp_servers"],
        json5.loads(now[".gemini/settings.json"])["mcpServers"],
        json5.loads(now[".openclaw/openclaw.json"])["mcp"]["servers"],
        yaml.safe_load(now[".hermes/config.yaml"])["mcp_servers"],
    ]
    for servers in entries:
        command = Path(servers["yt-assets"]["command"])
        assert command.is_absolute() and command.is_file() and servers["yt-assets"]["env"] == {"YT_HOME": str(home)}
    assert json5.loads(now[".config/opencode/opencode.jsonc"])["mcp"]["yt-assets"]["command"] == [str(command)]
    assert {".claude/skills/yt/SKILL.md", ".agents/skills/yt-agent/SKILL.md", ".claude/commands/yt-qa.md"} < now.keys()
    assert set(files(home / "backups").values()) == set(OWN.values())
    assert cli_json("install", "--all", "--yes")["changes"] == [] and files(user) == now
    cli("uninstall", "--yes")
    assert {name: content.rstrip() for name, content in files(user).items()} == {k: v.rstrip() for k, v in OWN.items()}


def test_an_unparsable_file_stops_everything(user):
    (user / ".gemini/settings.json").write_text('{"theme": ')
    before = files(user)
    assert "settings.json cannot be parsed" in cli("install", "--codex", "--gemini", "--yes", code=1).stderr
    assert "Unknown host" in cli("install", "--emacs", code=2).stderr
    assert files(user) == before


def test_what_the_user_changed_or_still_uses_is_kept(user):
    api.apply_plan(api.plan_install(["codex", "cursor", "claude-code"]))
    (user / ".claude/skills/yt/SKILL.md").write_text("my own")
    edited = json.loads((user / ".cursor/mcp.json").read_text())
    edited["mcpServers"]["yt-assets"]["env"]["YT_TOOLSETS"] = "videos"
    edited["mcpServers"]["later"] = {"command": "y"}
    (user / ".cursor/mcp.json").write_text(json.dumps(edited))
    assert api.plan_install(["cursor", "claude-code"]).changes == []
    api.apply_plan(api.plan_uninstall(["cursor", "claude-code"]))
    assert json.loads((user / ".cursor/mcp.json").read_text()) == {"mcpServers": {"later": {"command": "y"}}}
    assert (user / ".claude/skills/yt/SKILL.md").read_text() == "my own"
    assert (user / ".agents/skills/yt/SKILL.md").exists()


def test_the_shared_server_entry_keeps_its_token_private(user, home):
    cli("install", "--gemini", "--mcp", "--yes")
    shown = cli("install", "--gemini", "--kiro", "--mcp", "--http", "--yes").stdout
    token = (home / "token").read_text()
    entry = json5.loads((user / ".gemini/settings.json").read_text("utf-8"))["mcpServers"]["yt-assets"]
    assert entry == {
        "httpUrl": f"http://127.0.0.1:{settings.load().mcp_port}/mcp",
        "headers": {"Authorization": f"Bearer {token}"},
    }
    assert token not in shown and not (user / ".agents").exists()
    assert sys.platform == "win32" or (user / ".gemini/settings.json").stat().st_mode & 0o077 == 0


VALUES = st.recursive(
    st.none() | st.integers() | st.text('{}[],:"/*\\ a'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "mcp", "//"]), inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from("abc"), VALUES), st.sampled_from([None, 2, "\t"]), st.booleans())
def test_json_edits_can_be_undone_exactly(data, indent, commented):
    path, keys = Path("a.json"), ("mcp", "servers", "ours")
    content = json.dumps(data, indent=indent).replace("\n", " // }, note\n" if commented else "\n")
    edited = config_files.put(path, content, keys, {"command": "c"})
    assert json5.loads(edited) == data | {"mcp": {"servers": {"ours": {"command": "c"}}}}
    assert config_files.drop(path, edited, keys[:1]) == content


def test_autostart_files(home):
    current = settings.load()
    unit = autostart.describe(current, 3000, "linux").content
    assert f'Environment="YT_HOME={home}"' in unit and '"up" "--port" "3000"' in unit
    agent = plistlib.loads(autostart.describe(current, 3000, "darwin").content.encode())
    assert agent["RunAtLoad"] and Path(agent["ProgramArguments"][0]).is_file()
    assert f'set "YT_HOME={home}"' in autostart.describe(current, 3000, "win32").content
