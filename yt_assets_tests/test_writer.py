import json
import sys
from types import SimpleNamespace

import pytest

from yt_assets import api
from yt_assets.defs.instance import open_instance
from yt_assets_tests.conftest import cli, json_service, not_on_windows
from yt_assets_tests.talks import TALKS
from yt_assets_tests.test_dagster import green, tick

DRAFT = {
    "summary_md": "About bread.",
    "highlights": [{"quote": "bake the loaf in a hot oven", "label": "Baking"}, {"quote": "Bread is made of gold."}, 7],
    "qa": [{"q": "How long?", "a": "Forty minutes."}, {"q": "No answer"}],
}


@pytest.fixture
def writer(monkeypatch):
    state = SimpleNamespace(reply=f"Sure!\n```json\n{json.dumps(DRAFT)}\n```", asked=[])

    def answer(body, headers):
        state.asked.append(body)
        return 200, {"choices": [{"message": {"role": "assistant", "content": state.reply}}]}

    with json_service(answer) as url:
        for name, value in {"YT_WRITER": "openai", "YT_WRITER_URL": url, "YT_WRITER_MODEL": "m"}.items():
            monkeypatch.setenv(name, value)
        yield state


def test_it_is_off_by_default(youtube, home):
    api.fetch("autosubs001")
    assert tick("writer_sensor", open_instance(home)).skip_message == "No writer is set."
    assert "YT_WRITER" in cli("summarize", code=2).stderr


def test_summaries_pass_the_same_quote_check(youtube, writer, home):
    api.fetch("autosubs001")
    [request] = tick("writer_sensor", open_instance(home)).run_requests
    assert request.tags["dagster/partition"] == "autosubs001" and not writer.asked
    assert cli("summarize").stdout == "summarized autosubs001\n"
    summary = api.show("autosubs001").summary
    assert [(each.quote, int(each.start_s)) for each in summary.highlights] == [("bake the loaf in a hot oven", 6)]
    assert (summary.model, len(summary.qa), green(open_instance(home), "summarized")) == (
        "openai:m",
        1,
        {"autosubs001"},
    )
    assert "tools" not in writer.asked[0]
    api.summarize("autosubs001")
    assert len(writer.asked) == 1


def test_a_long_video_is_read_whole_in_parts(youtube, writer, monkeypatch):
    youtube.publish(youtube.talk("cooking0001", TALKS["cooking0001"]))
    api.fetch("cooking0001")
    monkeypatch.setenv("YT_WRITER_INPUT_BYTES", "200")
    assert api.summarize().exit_code == 0
    prompts = [each["messages"][0]["content"] for each in writer.asked]
    assert all(any(line in prompt for prompt in prompts) for line in TALKS["cooking0001"])
    assert "notes on each part" in prompts[-1]


def test_its_failure_holds_nothing_up_and_backs_off(youtube, writer, home):
    writer.reply = "I would rather not."
    api.fetch("autosubs001")
    assert "JSON" in api.summarize().results[0].message
    assert api.show("autosubs001").video.failure is None and api.search("oven").hits
    assert not tick("writer_sensor", open_instance(home)).run_requests


@not_on_windows("a script cannot be a program there")
@pytest.mark.parametrize(
    ("name", "switch"), [("claude", ["--tools", ""]), ("codex", ["-c", "features.shell_tool=false"])]
)
def test_a_cli_is_run_without_tools_in_an_empty_folder(youtube, tmp_path, monkeypatch, name, switch):
    (program := tmp_path / name).write_text(
        f"#!{sys.executable}\nimport json, os, sys\n"
        "print(json.dumps({'summary_md': json.dumps([sys.argv[1:], os.listdir(), 'oven' in sys.stdin.read()])}))"
    )
    program.chmod(0o755)
    api.fetch("autosubs001")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("YT_WRITER", name)
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    api.summarize()
    arguments, folder, got_transcript = json.loads(api.show("autosubs001").summary.summary_md)
    assert any(arguments[at : at + 2] == switch for at in range(len(arguments))) and folder == [] and got_transcript


def test_it_writes_in_the_readers_language_and_translates_quotes(youtube, writer, monkeypatch):
    monkeypatch.setenv("YT_LANGUAGE", "ko")
    highlight = {"quote": "bake the loaf in a hot oven", "label": "굽기", "translation": "뜨거운 오븐에 빵을 굽습니다"}
    writer.reply = json.dumps({"summary_md": "빵 이야기입니다.", "highlights": [highlight]})
    api.fetch("autosubs001")
    api.summarize("autosubs001")
    assert all(each in json.dumps(writer.asked) for each in ("Write in Korean.", "the quote in Korean"))
    assert api.show("autosubs001").summary.highlights[0].translation == highlight["translation"]
