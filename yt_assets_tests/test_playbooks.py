import json
import re

import pytest

from scripts import generate
from yt_assets import skills
from yt_assets_tests.conftest import assistant

pytestmark = pytest.mark.anyio
EVERYTHING = "\n".join(skills.skill_files().values())


def test_every_command_and_flag_in_a_playbook_runs():
    from typer.testing import CliRunner

    from yt_assets.cli.app import app

    known = dict(generate.commands())
    mentioned = set(re.findall(r"`yt-ai ((?:[a-z][a-z-]* ?)+?)((?: [A-Z-][^`]*)?)`", EVERYTHING))
    assert len(mentioned) > 20
    for name, rest in mentioned:
        assert name in known
        shown = CliRunner().invoke(app, [*name.split(), "--help"])
        assert shown.exit_code == 0
        assert all(flag in shown.output for flag in re.findall(r"--[a-z-]+", rest)), (name, rest)


async def test_every_tool_and_argument_in_a_playbook_is_offered():
    async with assistant() as client:
        listed = (await client.list_tools()).tools
        prompts = {prompt.name for prompt in (await client.list_prompts()).prompts}
        filled = await client.get_prompt("yt_summarize", {"video": "https://youtu.be/manualsubs1"})
        without_argument = await client.get_prompt("yt_digest")
    tools = {tool.name: tool.input_schema["properties"] for tool in listed}
    mentioned = re.findall(r"`(\w+)\(([\w, ]*)\)`", EVERYTHING)
    assert len(mentioned) > 20
    for name, arguments in mentioned:
        assert set(arguments.replace(",", " ").split()) <= tools[name].keys(), name
    assert prompts >= {f"yt_{name}" for name in ("summarize", "highlights", "qa", "digest", "review", "group")}
    assert filled.messages[0].content.text.startswith(skills.PLAYBOOKS[0].steps)
    assert "youtu.be/manualsubs1" in filled.messages[0].content.text
    assert "fetch_pending" in without_argument.messages[0].content.text
    compact = json.dumps([tool.model_dump(exclude_none=True, by_alias=True) for tool in listed], separators=(",", ":"))
    assert len(tools) <= 40 and len(compact) < 7000 * 3.5


async def test_fewer_tools_can_be_offered():
    async with assistant(YT_TOOLSETS="Settings") as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
    assert names == {"job", "reembed", "config_list", "config_get", "config_set", "config_unset"}


def test_generated_files_are_up_to_date():
    stale = [path for path, content in generate.generated().items() if path.read_text("utf-8") != content]
    assert not stale, "run `python -m scripts.generate`"
