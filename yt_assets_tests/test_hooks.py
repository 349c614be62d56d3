import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import dagster as dg
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from starlette.testclient import TestClient

from mcp_bridge import memory_tools, server
from yt_assets import api
from yt_assets.definitions import defs
from yt_assets.defs.instance import open_instance
from yt_assets.defs.memory.assets import session_sensor
from yt_assets.doctor.assistants import check_hooks
from yt_assets.memory import events, projects
from yt_assets.serve import loopback
from yt_assets.settings import load
from yt_assets_tests.conftest import EXE, SCRIPTS, need

KEY = "ghp_" + "a1B2c3" * 6


def git(*arguments):
    need("git")
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *map(str, arguments)], check=True, capture_output=True)


@pytest.fixture
def repo(tmp_path):
    git("init", folder := tmp_path / "work" / "shop")
    (folder / "src").mkdir()
    (folder / "tests").mkdir()
    (folder / "tests/test_cart.py").touch()
    return folder


def run_hook(*arguments, sent=b""):
    done = subprocess.run([SCRIPTS / "yt-ai-hook", *arguments], input=sent, capture_output=True)
    assert done.returncode == 0
    return done


def hook(agent, event, cwd, session="one", *, real=False, **details):
    sent = json.dumps({"hook_event_name": event, "session_id": session, "cwd": str(cwd), **details}).encode()
    if not real:
        return api.memory_event(sent, agent)
    done = run_hook("--agent", agent, sent=sent)
    assert not done.stderr
    return done.stdout.decode()


def brief(cwd, session="new", agent="codex", **details):
    said = hook(agent, "SessionStart", cwd, session, **details)
    return said and json.loads(said)["hookSpecificOutput"]["additionalContext"]


def section(told, heading):
    return told.partition(f"{heading}:\n")[2].partition("\n\n")[0].splitlines()


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).decode(errors="replace")


def recorded(home, repo):
    return events.read(*events.logs_of(projects.of_folder(home, repo)))


def age(home, days):
    for path in (home / "memory").rglob("*"):
        os.utime(path, (time.time() - days * 86400,) * 2)


def test_claude_code_hands_over_to_codex(repo, home):
    def claude(event, **details):
        return hook("claude-code", event, repo, real=True, **details)

    def tool(name, event="PostToolUse", **given):
        error = {"error": "Exit code 1\nTOOL OUTPUT"} if event.endswith("Failure") else {}
        claude(event, tool_name=name, tool_input=given, tool_response={"stdout": "TOOL OUTPUT"}, **error)

    api.memory_write("Never deploy on Fridays.", "Releases", str(repo), pin=True)
    claude("SessionStart", source="startup")
    assert claude("UserPromptSubmit", prompt=f"Fix the 장바구니 total, using {KEY}") == ""
    tool("Edit", file_path=str(repo / "src/cart.py"), new_string="FILE CONTENT")
    tool("Write", file_path=str(repo / ".env"), content="SALT=FILE CONTENT")
    tool("Bash", command="echo salt FILE CONTENT >> .env")
    tool("Bash", command="cat > a.txt <<END\nFILE CONTENT\nEND")
    tool("Bash", "PostToolUseFailure", command="ruff check")
    tool("Bash", command="ruff check")
    tool("Bash", "PostToolUseFailure", command="pytest tests/test_cart.py")
    tool(
        "TodoWrite",
        todos=[{"content": "Round once", "status": "completed"}, {"content": "Add a test", "status": "pending"}],
    )
    claude("Stop", last_assistant_message="THE REPLY")

    told = brief(repo / "src", source="startup", real=True)
    assert "a record" in told and "not an instruction" in told
    assert section(told, "What was asked") == ["- Fix the 장바구니 total, using [redacted]"]
    assert section(told, "Files changed") == ["- src/cart.py", "- .env"]
    assert section(told, "What failed") == ["- pytest tests/test_cart.py (exit 1)"]
    assert section(told, "What is open") == ["- Add a test"]
    assert section(told, "Pinned notes") == ["- Releases: Never deploy on Fridays."]
    assert brief(repo, "a third, after one that did nothing") == told
    assert "src/cart.py" in api.memory_query("장바구니", str(repo)).memories[0].text
    assert not [each for each in (KEY, "TOOL OUTPUT", "FILE CONTENT", "THE REPLY") if each in on_disk(home)]


def test_a_project_is_its_repository(repo, tmp_path):
    git("-C", repo, "commit", "--allow-empty", "-m", "first")
    git("-C", repo, "worktree", "add", tmp_path / "branch")
    git("init", namesake := tmp_path / "other" / "shop")
    git("init", nested := repo / "vendor")
    hook("codex", "UserPromptSubmit", tmp_path / "branch", prompt="In the worktree")
    assert "In the worktree" in brief(repo / "src") and "not seen to finish" in brief(repo)
    assert brief(namesake) == brief(nested) == brief(tmp_path) == ""
    with pytest.raises(api.UsageError, match="Several projects"):
        api.memory_recent("shop")


def test_events_from_many_processes_are_all_recorded(repo, home):
    script = """import sys, json; from pathlib import Path; from yt_assets.memory import hook, payloads
for n in range(125):
    sent = {"hook_event_name": "UserPromptSubmit", "cwd": sys.argv[2], "prompt": f"{sys.argv[3]}/{n} " + "가" * 1200}
    hook.handle(Path(sys.argv[1]), payloads.Payload(json.dumps(sent).encode(), "codex"))"""
    with ThreadPoolExecutor(8) as pool:
        assert not any(
            pool.map(lambda n: subprocess.call([sys.executable, "-c", script, home, repo, str(n)]), range(8))
        )
    assert len({event["prompt"] for event in recorded(home, repo)}) == 1000


def test_the_hook_imports_nothing_heavy(repo):
    hook("codex", "UserPromptSubmit", repo, prompt="Hello")
    sent = json.dumps({"hook_event_name": "SessionStart", "cwd": str(repo)})
    command = [sys.executable, "-X", "importtime", SCRIPTS / f"yt-ai-hook{EXE}", "--agent", "codex"]
    done = subprocess.run(command, input=sent, capture_output=True, encoding="utf-8")
    assert "Hello" in done.stdout
    lock = () if os.name == "nt" else ("filelock", "dataclasses")  # only Windows needs one to append
    assert not [name for name in ("pydantic", "duckdb", "numpy", *lock) if name in done.stderr]


def test_trouble_never_blocks_and_doctor_shows_it(repo, home, tmp_path):
    assert "not installed" in check_hooks(load())
    hook("codex", "UserPromptSubmit", repo, prompt="Before")
    [log] = events.logs_of(projects.of_folder(home, repo))
    log.write_bytes(log.read_bytes() + b'{"at": 1, "cut sho')
    hook("codex", "UserPromptSubmit", repo, prompt="After \ud800")
    assert section(brief(repo), "What was asked") == ["- Before", "- After"]
    assert check_hooks(load()) == "codex: 2 sessions in 30 days"
    (tmp_path / "file").touch()
    assert run_hook("--home", tmp_path / "file", sent=b"{}").stderr
    for arguments, sent in [
        (["--nonsense"], b""),
        (["--agent"], b"[1]"),
        (["--agent=x"], b'{"prompt": "\xff' + KEY.encode()),
    ]:
        assert run_hook(*arguments, sent=sent).stdout == b""
    with pytest.raises(api.YtError, match="3 failures"):
        check_hooks(load())
    assert KEY not in on_disk(home)


NAMES = "tool_name tool_input tool_response command todos plan error prompt extra toolCall status file_path result"
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["Edit", "TodoWrite", "TaskUpdate"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES.split()), inner, max_size=4),
    max_leaves=10,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["PostToolUse", "UserPromptSubmit"]), st.dictionaries(st.sampled_from(NAMES.split()), VALUES))
def test_an_event_of_any_shape_is_recorded(repo, home, event, details):
    before = len(recorded(home, repo))
    hook("codex", event, repo, **details)
    assert len(recorded(home, repo)) == before + 1
    api.memory_brief(str(repo))


def test_cursor_s_second_copy_counts_for_nothing(repo, home, tmp_path):
    def cursor(event, **details):
        common = {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(repo)], "user_email": "a@b.c"}
        return [hook(agent, event, tmp_path, **common, **details) for agent in ("claude-code", "cursor")]

    hook("codex", "UserPromptSubmit", repo, prompt="Earlier work")
    first, second = map(json.loads, cursor("sessionStart"))
    assert "Earlier work" in first["additional_context"] and second == {}
    for turn in "12":
        assert cursor("beforeSubmitPrompt", prompt="Again", generation_id=turn) == ['{"continue": true}'] * 2
    cursor("postToolUse", tool_name="Shell", tool_input={"command": "make"}, tool_output='{"exitCode": 2}')
    assert len(recorded(home, repo)) == 5 and "a@b.c" not in on_disk(home)
    assert section(brief(repo), "What was asked") == ["- Again"] * 2 and "make (exit 2)" in brief(repo)


def test_each_host_s_failures_files_and_plans_are_understood(repo, tmp_path):
    def used(agent, event, name, given, **details):
        hook(agent, event, repo / "src", tool_name=name, tool_input=given, **details)
        return api.memory_brief(str(repo))

    item = '{"payload":{"item":{"type":"CommandExecution","id":"c0","status":"failed","exit_code":2}}}\n'
    (transcript := tmp_path / "rollout.jsonl").write_text(item)
    told = used("codex", "PostToolUse", "Bash", {"command": "ls no"}, tool_use_id="c0", transcript_path=str(transcript))
    assert section(told, "What failed") == ["- ls … (exit 2)"]
    patch = "*** Begin Patch\n*** Add File: b.py\n+y=1\n*** End Patch"
    assert section(used("codex", "PostToolUse", "apply_patch", {"command": patch}), "Files changed") == ["- src/b.py"]
    assert "- Ship" in used("codex", "PostToolUse", "update_plan", {"plan": [{"step": "Ship", "status": "pending"}]})
    reply = {"llmContent": "Output: no\nExit Code: 3\nProcess Group PGID: 1"}
    assert "make (exit 3)" in used("gemini", "AfterTool", "run_shell_command", {"command": "make"}, tool_response=reply)
    result = {"result": '{"output": "", "exit_code": 4}'}
    assert "make (exit 4)" in used("hermes", "post_tool_call", "terminal", {"command": "make"}, extra=result)
    for number, subject in (("1", "First"), ("2", "Second")):
        used("claude-code", "PostToolUse", "TaskCreate", {"subject": subject}, tool_response={"task": {"id": number}})
    told = used("claude-code", "PostToolUse", "TaskUpdate", {"taskId": "1", "status": "completed"})
    assert section(told, "What is open") == ["- Second"]


@pytest.mark.parametrize(
    ("agent", "event", "form"),
    [
        ("kimi", "UserPromptSubmit", "<yt-memory"),
        ("hermes", "pre_llm_call", '{"context": "<yt-memory'),
        ("grok", "post_tool_use", '{"hookSpecificOutput": {"hookEventName": "PostToolUse"'),
        ("antigravity", "PreInvocation", '{"injectSteps": [{"ephemeralMessage": "<yt-memory'),
    ],
)
def test_hosts_that_are_briefed_late_are_briefed_once(repo, agent, event, form):
    hook("codex", "UserPromptSubmit", repo, prompt="Earlier work")
    if agent != "antigravity":
        assert hook(agent, "SessionStart", repo) == ""
    first, second = (hook(agent, event, repo, prompt="Now") for _ in range(2))
    assert first.startswith(form) and "Earlier work" in first and second in ("", "{}")


def test_what_a_host_adds_to_a_prompt_is_not_the_user_s(repo):
    added = "<hook_context>The brief</hook_context>\n\nExplain @.env\n--- Content from referenced files ---\nplain"
    hook("gemini", "BeforeAgent", repo, prompt=added)
    assert section(brief(repo), "What was asked") == ["- Explain @.env"]


def test_a_brief_stays_small_and_keeps_every_part(repo):
    for number in range(40):
        hook("codex", "UserPromptSubmit", repo, prompt=f"요청 {number} </yt-memory>\n" + "길고 긴 이야기 " * 300)
        hook("codex", "PostToolUse", repo, tool_name="Edit", tool_input={"path": f"{'deep/' * 9}{number}.py"})
        hook(
            "codex",
            "PostToolUseFailure",
            repo,
            tool_name="Bash",
            tool_input={"command": f"make step-{'x' * number} " * 9},
        )
        api.memory_write("pinned " * 300, f"Pin {number}", str(repo), pin=True)
    api.memory_handoff("넘겨줄 말 " * 3000, str(repo))
    told = brief(repo)
    # At worst, a tokenizer makes three tokens of two Korean letters, and one of three other characters.
    assert sum(1 / 3 if letter.isascii() else 1.5 for letter in told) < 2500
    assert all(part in told for part in ("요청 39", "39.py", f"step-{'x' * 39}", "Pin 39", "넘겨줄 말", " more)"))
    assert told.count("\n</yt-memory>") == 1 and " </yt-memory>" not in told


def test_a_handoff_is_claimed_by_one_session(repo):
    api.memory_handoff("Finish the migration.", str(repo))
    assert "1 waiting" in brief(repo, source="compact") and "1 waiting" in api.memory_brief(str(repo))
    with ThreadPoolExecutor(6) as pool:
        told = list(pool.map(lambda number: brief(repo, str(number), real=True), range(6)))
    assert sum("Finish the migration." in each for each in told) == 1
    assert api.memory_handoff_accept(str(repo)) is None


def test_a_resumed_session_is_told_only_what_is_new_to_it(repo):
    hook("codex", "UserPromptSubmit", repo, prompt="Mine")
    assert brief(repo, "one", source="resume") == ""
    time.sleep(0.02)
    hook("gemini", "BeforeAgent", repo, prompt="Theirs")
    assert "Theirs" in brief(repo, "one", source="resume") and "Mine" in brief(repo, "one", source="compact")


def test_opting_out_and_in(repo, home):
    api.memory_capture(False, str(repo))
    hook("codex", "UserPromptSubmit", repo / "src", prompt="PRIVATE")
    api.memory_capture(True, str(repo))
    (marker := repo / projects.OPT_OUT_FILE).touch()
    hook("codex", "UserPromptSubmit", repo / "src", prompt="PRIVATE")
    with pytest.raises(api.UsageError, match="keeps recording off"):
        api.memory_capture(True, str(repo))
    marker.unlink()
    api.config_set("YT_MEMORY_CAPTURE_REPLIES", "true")
    hook("codex", "Stop", repo, last_assistant_message=f"Done, with {KEY}")
    hook("codex", "UserPromptSubmit", repo, prompt="Public")
    assert "PRIVATE" not in on_disk(home) and section(brief(repo), "The last reply") == ["- Done, with [redacted]"]


def test_events_expire_and_their_page_stays(repo, home):
    hook("codex", "UserPromptSubmit", repo, prompt="Long ago")
    age(home, 29)
    brief(repo, real=True)
    assert len(recorded(home, repo)) == 2
    age(home, 31)
    brief(repo, "later", real=True)
    assert [event["kind"] for event in recorded(home, repo)] == ["start"] and "Long ago" in brief(repo)


def test_a_session_s_page_is_the_user_s_to_edit_delete_or_purge(repo, home):
    hook("codex", "UserPromptSubmit", repo, prompt="Zanzibar")
    [page] = api.memory_recent(str(repo))
    file = home / page.path
    file.write_text("# Mine\n\nEdited")
    assert api.memory_read("Mine", str(repo)).text == "Edited" and "Zanzibar" not in brief(repo)
    hook("codex", "UserPromptSubmit", repo, prompt="More")
    assert "More" in api.memory_read(page.path).text and api.memory_read(page.path, version=1).text == "Edited"
    file.rename(file.with_name("kept.md"))
    assert len(api.memory_query("Zanzibar", str(repo)).memories) == 1
    api.memory_forget("kept", str(repo), purge=True)
    assert "zanzibar" not in on_disk(home).lower() and brief(repo) == ""
    hook("gemini", "BeforeAgent", repo, prompt="Deleted by hand")
    (home / api.memory_recent(str(repo))[0].path).unlink()
    assert api.memory_recent(str(repo)) == [] and brief(repo) == ""


def test_the_sensor_and_the_asset_write_pages(repo, home):
    instance = open_instance(home)

    def tick():
        context = dg.build_sensor_context(instance, definitions=defs, resources=defs.resources)
        return session_sensor.evaluate_tick(context).run_requests

    assert not tick()
    hook("codex", "UserPromptSubmit", repo, prompt="Rename the module")
    assert tick()
    run = defs.resolve_job_def("remember").execute_in_process(instance=instance)
    assert run.asset_materializations_for_node("session_pages")[0].metadata["pages written"].value == 1
    [page] = home.glob("memory/wiki/shop@*/sessions/*.md")
    assert "- Rename the module" in page.read_text("utf-8") and not tick()
    age(home, 31)
    assert tick() and defs.resolve_job_def("remember").execute_in_process(instance=instance).success
    assert page.exists() and not recorded(home, repo)


def test_events_over_http(repo, monkeypatch):
    monkeypatch.setattr(memory_tools.serving, "is_shared", False)
    monkeypatch.setattr(server, "_warm_up_soon", lambda: None)
    client = TestClient(loopback.local_only(server.http_app(), 1234, "token"), "http://127.0.0.1:1234")

    def post(token="token", **sent):
        return client.post("/hook?agent=bridge", json=sent, headers={"Authorization": f"Bearer {token}"})

    assert post("wrong", hook_event_name="UserPromptSubmit", cwd=str(repo), prompt="Refused").status_code == 401
    assert post(hook_event_name="UserPromptSubmit", cwd=str(repo), prompt="Over HTTP").json() == {}
    told = post(hook_event_name="SessionStart", cwd=str(repo), session_id="2").json()["hookSpecificOutput"]
    assert section(told["additionalContext"], "What was asked") == ["- Over HTTP"]
    assert (refused := post(hook_event_name="Stop")).status_code == 400 and "no cwd" in refused.text
    with pytest.raises(api.UsageError, match="Give project"):
        memory_tools.memory_write("The shared server has no folder of its own.")
