"""Assembles the commands."""

import re
from typing import Annotated

import typer

from yt_assets.cli import (
    assistants,
    cluster,
    config,
    data,
    documents,
    fetching,
    memory,
    reading,
    serving,
    subscriptions,
    subtitles,
    summaries,
    viewing,
)
from yt_assets.sources.youtube.links import is_video_id

app = typer.Typer(
    help="A local YouTube memory: fetch videos, follow channels, and find the moment something was said.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (fetching, reading, viewing, subscriptions, summaries, documents, data, assistants, serving, cluster):
    app.add_typer(module.commands)
app.add_typer(subtitles.commands, name="subtitles")
app.add_typer(memory.commands, name="memory")
app.add_typer(config.commands, name="config")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"yt-ai {version('yt-assets')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None: ...


def with_dashed_ids_protected(arguments: list[str]) -> list[str]:
    """One id in 64 starts with a dash. A leading space keeps it from being read as an option, and is later dropped."""
    return [f" {word}" if _is_dashed_id(word) else word for word in arguments]


def _is_dashed_id(word: str) -> bool:
    return word.startswith("-") and is_video_id(word) and not re.fullmatch(r"--[a-z-]+", word)
