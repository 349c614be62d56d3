"""Commands for the memory that assistants share."""

import sys
from typing import Annotated

import typer

from yt_assets import api, text
from yt_assets.cli.output import AsJson, report, row, warn
from yt_assets.errors import UsageError
from yt_assets.files import decode

commands = typer.Typer(help="Notes, session pages and handoffs, shared by all your assistants.", no_args_is_help=True)
Project = Annotated[
    str, typer.Option(help="A project's name or folder, or `global`; by default the working folder's.", metavar="NAME")
]
Note = Annotated[str, typer.Argument(help="A note's title, file name or path.")]
Text = Annotated[str, typer.Argument(help="Markdown, or - to read it from stdin.", metavar="TEXT")]
# A note may well start with a dash, as a list does.
_DASHED_TEXT = {"ignore_unknown_options": True}


def _given(typed: str) -> str:
    if typed.startswith("--") and not any(map(str.isspace, typed)):
        raise UsageError(f"There is no option {typed}.")
    return decode(sys.stdin.buffer.read() or b" ", "The input") if typed == "-" else typed


def _report_change(as_json: bool, change: "api.Remembered") -> None:
    if change.secrets_removed:
        warn(f"Left out {text.counted(change.secrets_removed, 'secret')}.")
    if change.status == "replaced":
        warn("`yt-ai memory restore` brings back the earlier text.")
    report(as_json, change, [f"{change.status} {change.path}"])


def _heading(memory: "api.Memory") -> str:
    day = memory.modified and f"{memory.modified.astimezone():%Y-%m-%d %H:%M}"
    return row(day, "pinned" if memory.pinned else memory.kind, memory.title)


def _listed(memories: list["api.Memory"]) -> list[str]:
    return [f"{_heading(each)}\n  {text.shorten(text.clean(each.text), 400)}\n  {each.path}" for each in memories]


@commands.command(context_settings=_DASHED_TEXT)
def write(
    said: Text,
    title: Annotated[str, typer.Option(help="Replaces a note of this title; by default the first line.")] = "",
    project: Project = "",
    append: Annotated[bool, typer.Option("--append", help="Add to the note of this title.")] = False,
    pin: Annotated[bool | None, typer.Option("--pin/--unpin", help="Show it to every new session.")] = None,
    as_json: AsJson = False,
) -> None:
    """Save a note."""
    _report_change(as_json, api.memory_write(_given(said), title, project, append=append, pin=pin))


@commands.command()
def query(
    query: str,
    project: Project = "",
    k: Annotated[int, typer.Option("-k", "--limit", help="How many results.")] = 10,
    videos: Annotated[bool, typer.Option("--videos", help="Video moments and summaries too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find notes and sessions, in the project and among the global notes."""
    found = api.memory_query(query, project, k=k, videos=videos, wait_s=5)
    if found.embedding:
        warn(f"Embedding {text.counted(found.embedding, 'new passage')}. If you stop this, it goes on from there.")
        found = api.memory_query(query, project, k=k, videos=videos)
    if found.note:
        warn(found.note)
    report(as_json, found.memories, _listed(found.memories))


@commands.command()
def read(
    note: Note,
    project: Project = "",
    version: Annotated[int, typer.Option(help="As it was this many changes ago.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Print a note."""
    page = api.memory_read(note, project, version=version)
    report(as_json, page, [f"# {page.title}\n\n{page.text}"])


@commands.command()
def recent(project: Project = "", limit: int = 20, as_json: AsJson = False) -> None:
    """List the notes and sessions that changed last."""
    found = api.memory_recent(project, limit)
    report(as_json, found, _listed(found), "There are no notes here yet.")


@commands.command()
def forget(
    note: Annotated[str, typer.Argument(help="A note's title, file name or path.")] = "",
    project: Project = "",
    purge: Annotated[bool, typer.Option("--purge", help="Erase it and its history for good.")] = False,
    every: Annotated[bool, typer.Option("--all", help="With --purge: the whole project, events included.")] = False,
    as_json: AsJson = False,
) -> None:
    """Remove a note. Unless it is purged, `restore` brings it back."""
    if every == bool(note) or (every and not purge):
        raise UsageError("Name one note, or pass --all --purge to erase the whole project's memory.")
    _report_change(
        as_json, api.memory_purge_project(project) if every else api.memory_forget(note, project, purge=purge)
    )


@commands.command()
def history(note: Note, project: Project = "", as_json: AsJson = False) -> None:
    """List a note's earlier versions."""
    found = api.memory_history(note, project)
    lines = (
        row(number, _heading(each), text.shorten(text.clean(each.text), 80)) for number, each in enumerate(found, 1)
    )
    report(as_json, found, lines, "It has no earlier version.")


@commands.command()
def restore(
    note: Note,
    project: Project = "",
    version: Annotated[int, typer.Option(help="Its number in `history`.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Bring back a forgotten or overwritten note."""
    _report_change(as_json, api.memory_restore(note, project, version=version))


@commands.command(context_settings=_DASHED_TEXT)
def handoff(said: Text, project: Project = "", as_json: AsJson = False) -> None:
    """Leave word for the next session in the project."""
    _report_change(as_json, api.memory_handoff(_given(said), project))


@commands.command()
def accept(project: Project = "", as_json: AsJson = False) -> None:
    """Claim the waiting handoff."""
    page = api.memory_handoff_accept(project)
    report(as_json, page, [page.text] if page else [], "No handoff is waiting.")


@commands.command()
def brief(project: Project = "", as_json: AsJson = False) -> None:
    """Print what a new session would be told."""
    told = api.memory_brief(project)
    report(as_json, told, filter(None, [told]), "There is nothing to tell yet.")


@commands.command()
def consolidate(project: Project = "", limit: int = 10, as_json: AsJson = False) -> None:
    """Have the writer distil the newest session pages into notes. The pages are sent to it."""
    found = api.memory_consolidate(project, limit)
    report(as_json, found, _listed(found), "There was nothing new to keep.")


@commands.command()
def projects(as_json: AsJson = False) -> None:
    """List the projects that have a memory."""
    found = api.memory_projects()
    report(as_json, found, (row(*each) for each in found.items()), "There are none yet.")


@commands.command()
def off(project: Project = "") -> None:
    """Stop recording and briefing this project's sessions."""
    warn(f"Hooks now ignore {api.memory_capture(False, project)}. What they have recorded stays until it is forgotten.")


@commands.command()
def on(project: Project = "") -> None:
    """Undo `off`."""
    warn(f"Hooks record {api.memory_capture(True, project)} again.")
