"""Writes the files that are made from the code: the reference pages, the asset graph and the Claude plugin.

Run `uv run python -m scripts.generate`. A test fails when they are out of date.
"""

import asyncio
import inspect
import json
import re
from collections.abc import Iterator
from importlib.metadata import metadata
from pathlib import Path
from typing import Any

import typer.main

from mcp_bridge import registry, server
from scripts.graph_picture import graph_picture
from yt_assets import api, settings, skills
from yt_assets.cli.app import app

ROOT = Path(__file__).parents[1]
_NOTICE = "<!-- Made by `python -m scripts.generate`. -->"


def commands(group: Any = None, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield f"{prefix}{name}", command


def _cell(words: str | None) -> str:
    return " ".join((words or "").split()).replace("|", "\\|")


def _command_page() -> Iterator[str]:
    yield "# Commands\n\nEvery command that reports takes `--json`."
    yield "Results go to stdout; progress and errors to stderr."
    yield "Exit codes: 0 done, 1 failed, 2 usage, 3 blocked by YouTube, 4 sign-in needed. A batch exits with 1 if"
    yield "any video failed, or with 3 or 4 if that is true of all of them."
    for name, command in commands():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        usage = "".join(f" {each.metavar or each.name.upper()}{'...' * (each.nargs < 0)}" for each in arguments)
        yield f"\n### `yt-ai {name}{usage}`\n\n{' '.join(filter(None, [_cell(command.help), command.epilog]))}"
        described = [each for each in command.params if each.help and "--json" not in each.opts]
        yield from ["\n| | |\n| --- | --- |"] * bool(described)
        for each in described:
            names = [each.metavar or each.name.upper()] if each in arguments else [*each.opts, *each.secondary_opts]
            default = f" Default: {each.default}." if each.default not in (None, False, "[]") else ""
            yield f"| `{'`, `'.join(names)}` | {_cell(each.help)}{default} |"


def _tool_page() -> Iterator[str]:
    yield "# MCP tools and prompts\n\n`YT_TOOLSETS` takes the names in the second column."
    yield "Optional arguments end in `?`.\n"
    yield "| Tool | Set | |\n| --- | --- | --- |"
    sets = {tool.function.__name__: tool.toolset for tool in registry.TOOLS}
    for tool in asyncio.run(server.build().list_tools()):
        required = tool.input_schema.get("required", [])
        arguments = ", ".join(name + "?" * (name not in required) for name in tool.input_schema["properties"])
        yield f"| `{tool.name}({arguments})` | {sets[tool.name]} | {_cell(tool.description)} |"
    yield "\n| Prompt | Slash command | |\n| --- | --- | --- |"
    for book in skills.PLAYBOOKS:
        prompt = f"`yt_{book.name}({book.argument}{'?' * book.is_optional})`" if book.is_prompt else ""
        yield f"| {prompt} | `/yt-{book.name}` | {book.description} |"


def _setting_page() -> Iterator[str]:
    yield "# Settings\n\nThe environment wins over `./.env`, which wins over `config.env` in the home, where"
    yield "`yt-ai config set KEY VALUE` writes. Only the CLI reads `./.env`. That file and an assistant's tools may"
    yield "change only the settings marked *any*, which name no program, path, address, secret or cloud service."
    yield "`yt-ai up` reads the digest's time and zone when it starts, and the rest at each run.\n"
    yield "| Setting | Default | Set by | |\n| --- | --- | --- | --- |"
    for key, (_, info) in settings.FIELDS.items():
        default = {"YT_HOME": "see the README", "YT_MODEL_CACHE": "the user's cache folder"}.get(key)
        default = default or ("" if info.default in (None, "") else f"`{str(info.default).lower()}`")
        choices = "".join(f" `{choice}`" for choice in api.config_get(key).choices or [])
        yield f"| `{key}` | {default} | {'any' if settings.is_harmless(key) else 'you'} | {info.description}{choices} |"


def _api_page() -> Iterator[str]:
    yield "# Python API\n\n```python\nfrom yt_assets import api\n"
    yield 'api.fetch("https://www.youtube.com/watch?v=aircAruvnKk")'
    yield 'for hit in api.search("what is a neuron?", k=3).hits:\n    print(hit.link, hit.text)\n```\n'
    yield "The CLI and the MCP tools call these functions. Each returns dataclasses, and raises `YtError`"
    yield "(`UsageError`, `NotFoundError`, `SourceError`) with a message for the user. Settings are read on each call."
    yield "Subclass `Watcher` to follow long work. A `Day` is a date or its text."
    for name in api.__all__:
        if inspect.isfunction(function := getattr(api, name)):
            signature = str(inspect.signature(function)).replace("datetime.date | str | None", "Day")
            signature = re.sub(r"Optional\[(\w+\[.*?\])\]", r"\1 | None", signature)  # as Python 3.14 writes it
            signature = re.sub(
                r"(?:[a-z_]+[.])+(?=[A-Z])", "", re.sub(r"<[\w. <>-]+?(?: at 0x\w+)?>(?=[,)])", "…", signature)
            )
            yield f"\n### `{name}`\n\n`{signature}`\n\n{inspect.getdoc(function)}"


def _plugin() -> dict[str, str]:
    about = metadata("yt-assets")
    basics = {"name": "yt-assets", "description": about["Summary"]}
    authors = {"name": "The yt-assets authors"}
    manifests = {
        ".claude-plugin/marketplace.json": basics | {"owner": authors, "plugins": [basics | {"source": "./plugin"}]},
        "plugin/.claude-plugin/plugin.json": basics
        | {"version": about["Version"], "author": authors, "license": "MIT"}
        | {"mcpServers": {"yt-assets": {"command": "yt-ai-mcp"}}},
    }
    return {
        **{path: json.dumps(manifest, indent=2) + "\n" for path, manifest in manifests.items()},
        **{f"plugin/skills/{path}": content for path, content in skills.skill_files().items()},
        **{f"plugin/commands/{path}": content for path, content in skills.command_files().items()},
    }


def generated() -> dict[Path, str]:
    pages = {"commands": _command_page, "tools": _tool_page, "settings": _setting_page, "python": _api_page}
    files = {f"docs/reference/{name}.md": "\n".join([_NOTICE, *page(), ""]) for name, page in pages.items()}
    files["docs/asset-graph.svg"] = graph_picture()
    return {ROOT / path: content for path, content in (files | _plugin()).items()}


if __name__ == "__main__":
    for path, content in generated().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, "utf-8", newline="\n")
