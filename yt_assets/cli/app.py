"""Assembles the commands."""

import re
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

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

_SECTIONS = {
    "Fetch videos": "fetch transcript import fetch-pending queue drop delete",
    "Find and read": "open search show list recommend like dislike mark keep unkeep",
    "Follow channels": "subscribe unsubscribe subscriptions discover channel-list digest",
    "Make documents": "summarize save-summary subtitles compile supercut frame frames slides book export",
    "Work with assistants": "install uninstall memory",
    "Run unattended": "up autostart worker workers",
    "Look after the library": "status doctor config backup restore reembed sql",
}


class _Sectioned(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        left = {name: command for name, command in self.commands.items() if not command.hidden}
        width = max(map(len, left))
        for heading, names in (_SECTIONS | {"Other": " ".join(left)}).items():
            if listed := [(name, left.pop(name)) for name in names.split() if name in left]:
                room = formatter.width - 6 - width
                with formatter.section(heading):
                    formatter.write_dl([(name.ljust(width), each.get_short_help_str(room)) for name, each in listed])


app = typer.Typer(
    cls=_Sectioned,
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
