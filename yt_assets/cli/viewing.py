"""Commands for what the user has watched and wants to keep."""

from typing import Annotated

import typer

from yt_assets import api, text
from yt_assets.cli.output import AsJson, VideoArgument, report, row

commands = typer.Typer()


@commands.command()
def mark(
    video: VideoArgument,
    watched: Annotated[bool | None, typer.Option("--watched/--unwatched", help="Whether you have seen it.")] = None,
    later: Annotated[bool | None, typer.Option("--later/--not-later", help="Whether it is for later.")] = None,
    as_json: AsJson = False,
) -> None:
    """Mark a video as watched, or for later."""
    if watched is None and later is None:
        raise api.UsageError("Give --watched, --unwatched, --later or --not-later.")
    marked = api.mark(video, watched=watched, later=later)
    report(
        as_json, marked, [row(marked.video_id, "watched" if marked.watched else "unwatched", marked.later and "later")]
    )


@commands.command()
def keep(
    video: VideoArgument,
    quote: Annotated[str, typer.Argument(help="Words from the transcript.")],
    note: Annotated[str, typer.Option(help="Your note, which search finds too.")] = "",
    at: Annotated[str | None, typer.Option(help="About when, if the words are said more than once.")] = None,
    as_json: AsJson = False,
) -> None:
    """Keep a passage of a video, with a note."""
    kept = api.keep(video, quote, note, at)
    report(as_json, kept, [f"kept {kept.passage_id} [{text.timestamp(kept.start_s)}] “{kept.text}”"])


@commands.command()
def unkeep(
    passage: Annotated[str, typer.Argument(help="Its id, as `yt-ai show` prints it.")], as_json: AsJson = False
) -> None:
    """Remove a kept passage and its note."""
    removed = api.unkeep(passage)
    report(as_json, removed, [f"removed {removed.passage_id}"])
