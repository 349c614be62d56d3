import json
import plistlib
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import json5
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from yt_assets import api, settings
from yt_assets.hosts import autostart, config_files, hooks, installer
from yt_assets_tests.conftest import cli, cli_json

NODE = shutil.which("node")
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
    for name in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "HERMES_HOME", "KIRO_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("GROK_HOME", "KIMI_CODE_HOME", "APPDATA", "LOCALAPPDATA"):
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
    edited = json.loads((user / ".cursor/mcp.json").read_text("utf-8"))
    edited["mcpServers"]["yt-assets"]["env"]["YT_TOOLSETS"] = "videos"
    edited["mcpServers"]["later"] = {"command": "y"}
    (user / ".cursor/mcp.json").write_text(json.dumps(edited))
    assert api.plan_install(["cursor", "claude-code"]).changes == []
    api.apply_plan(api.plan_uninstall(["cursor", "claude-code"]))
    assert json.loads((user / ".cursor/mcp.json").read_text("utf-8")) == {"mcpServers": {"later": {"command": "y"}}}
    assert (user / ".claude/skills/yt/SKILL.md").read_text("utf-8") == "my own"
    assert (user / ".agents/skills/yt/SKILL.md").exists()


def test_the_shared_server_entry_keeps_its_token_private(user, home):
    cli("install", "--gemini", "--mcp", "--yes")
    shown = cli("install", "--gemini", "--kiro", "--mcp", "--http", "--yes").stdout
    token = (home / "token").read_text("utf-8")
    entry = json5.loads((user / ".gemini/settings.json").read_text("utf-8"))["mcpServers"]["yt-assets"]
    assert entry == {
        "httpUrl": f"http://127.0.0.1:{settings.load().mcp_port}/mcp",
        "headers": {"Authorization": f"Bearer {token}"},
    }
    assert token not in shown and not (user / ".agents").exists()
    assert sys.platform == "win32" or (user / ".gemini/settings.json").stat().st_mode & 0o077 == 0


OWN_HOOKS = {
    ".claude/settings.json": '{"hooks": {\n  "Stop": [\n    {"hooks": [{"command": "mine"}]} // why\n  ]\n}}\n',
    ".kimi-code/config.toml": '# mine\n[[hooks]]\nevent = "Stop"\ncommand = "mine"\n',
    ".kiro/agents/mine.json": '{"name": "mine"}',
}


def test_hooks_are_installed_in_every_host_and_taken_back(user, tmp_path, monkeypatch):
    for name, content in OWN_HOOKS.items():
        (user / name).parent.mkdir(parents=True, exist_ok=True)
        (user / name).write_text(content)
    before, flags = files(user), [f"--{host.key}" for host in api.hosts()]
    assert "yt-ai-hook" not in "".join(change.after for change in api.plan_install(["claude-code"]).changes)
    assert "Zed has no hooks" in cli("install", "--hooks", "--mcp", *flags, "--yes").stdout
    now = files(user)
    assert cli_json("install", "--hooks", "--mcp", *flags, "--yes")["changes"] == []
    assert list(installer.hooked(settings.load(), api.hosts()).values()) == [True] * 16
    gemini = json5.loads(now[".gemini/settings.json"])
    assert gemini["mcpServers"] and gemini["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] == 10_000
    assert json.loads(now[".codex/hooks.json"])["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] <= 3
    assert json.loads(now[".cursor/hooks.json"])["version"] == 1
    assert yaml.safe_load(now[".hermes/config.yaml"])["hooks"]["pre_llm_call"] and "&" not in now[".hermes/config.yaml"]
    assert {*tomllib.loads(now[".kimi-code/config.toml"])["hooks"][1]} == {"event", "command", "timeout"}
    mine, ours = json5.loads(now[".claude/settings.json"])["hooks"]["Stop"]
    assert mine == {"hooks": [{"command": "mine"}]}
    sent = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Through a shell", "cwd": str(tmp_path)})
    with monkeypatch.context() as patch:
        patch.setenv("YT_HOME", str(tmp_path / "elsewhere"))
        subprocess.run(ours["hooks"][0]["command"], shell=True, input=sent.encode(), check=True)
        (user / ".codex/hooks.json").write_text("{}")
    assert "Through a shell" in api.memory_brief()
    assert not installer.hooked(settings.load(), api.hosts())["codex"]
    cli("install", "--hooks", "--codex", "--yes")
    cli("uninstall", "--hooks", "--yes")
    assert "yt-ai-hook" not in "".join(files(user).values()) and "yt-ai-mcp" in files(user)[".gemini/settings.json"]
    cli("uninstall", "--yes")
    assert {name: content.rstrip() for name, content in files(user).items()} == {
        k: v.rstrip() for k, v in before.items()
    }


def test_hooks_that_the_user_added_beside_ours_stay(user):
    api.apply_plan(api.plan_install(["codex"], mcp=False, plugin=False, hooks=True))
    edited = json.loads((file := user / ".codex/hooks.json").read_text("utf-8"))
    edited["hooks"]["Stop"][0]["hooks"].append({"command": "mine"})
    file.write_text(json.dumps(edited))
    api.apply_plan(api.plan_uninstall(["codex"], hooks=True))
    assert json.loads(file.read_text("utf-8")) == {"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}


# Each plays its host: a prompt and a failing command. It prints what the model would be told.
PLAYERS = {
    "opencode": """const on = await plugin.YtAssets({directory: cwd}), system = [];
        await on["chat.message"]({sessionID: "s"}, {parts: [{type: "text", text: "Asked"}]});
        await on["experimental.chat.system.transform"]({sessionID: "s"}, {system});
        const state = {status: "completed", input, metadata: {exit: 2}};
        const part = {type: "tool", id: "p", sessionID: "s", tool: "bash", state};
        await on.event({event: {type: "message.part.updated", properties: {part}}});
        console.log(system[0]);""",
    "opencode2": """const system = [];
        await plugin.default.setup({location: {directory: cwd}, session: {hook}, tool: {hook}});
        await on.prompt({sessionID: "s", prompt: {text: "Asked"}});
        await on.context({sessionID: "s", system});
        await on["execute.after"]({sessionID: "s", tool: "shell", input, status: "error"});
        console.log(system[0].text);""",
    "openclaw": """plugin.default.register({on: hook});
        console.log(await on.before_prompt_build({prompt: "Asked"}, {sessionId: "s", workspaceDir: cwd}));
        await on.after_tool_call({toolName: "exec", params: input, error: "no"}, {sessionId: "s"});""",
    "pi": """plugin.default({on: hook});
        const context = {cwd, sessionManager: {getSessionId: () => "s"}};
        console.log(await on.before_agent_start({prompt: "Asked"}, context));
        await on.tool_result({toolName: "bash", input, isError: true}, context);""",
}


@pytest.mark.skipif(not NODE, reason="node is not installed")
@pytest.mark.parametrize("name", PLAYERS)
def test_a_plugin_passes_events_on_and_the_brief_back(name, tmp_path, monkeypatch):
    monkeypatch.setattr("yt_assets.hosts.table._is_opencode_2", lambda: name == "opencode2")
    [host] = [host for host in api.hosts() if host.key == name.removesuffix("2")]
    (tmp_path / "plugin.mjs").write_text(next(iter(hooks.setup_for(settings.load(), host).files.values())), "utf-8")
    api.memory_write("Tabs, always.", pin=True)
    script = f"""import * as plugin from "./plugin.mjs";
        const cwd = process.cwd(), input = {{command: "make"}}, on = {{}}, hook = (name, run) => on[name] = run;
        {{ {PLAYERS[name]} }}"""
    assert "Tabs, always." in subprocess.check_output([NODE, "--input-type=module", "-e", script], encoding="utf-8")
    assert "- Asked" in api.memory_brief() and "What failed:\n- make (" in api.memory_brief()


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
    assert f'Environment="YT_HOME={home}"' in unit.replace("\\\\", "\\") and '"up" "--port" "3000"' in unit
    agent = plistlib.loads(autostart.describe(current, 3000, "darwin").content.encode())
    assert agent["RunAtLoad"] and Path(agent["ProgramArguments"][0]).is_file()
    assert f'set "YT_HOME={home}"' in autostart.describe(current, 3000, "win32").content
