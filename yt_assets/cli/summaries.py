"""Commands that write about videos."""

from typing import Annotated

import typer

from yt_assets import api
from yt_assets.cli.output import DAY_HELP, AsJson, VideoArgument, report, warn
from yt_assets.cli.progress import watching

commands = typer.Typer()


@commands.command()
def digest(
    date: Annotated[str | None, typer.Option(help=f"The day, today by default: {DAY_HELP}")] = None,
    send: Annotated[bool, typer.Option("--send", help="Send it to YT_DIGEST_TO now, unless it was sent.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write the digest of what the subscriptions brought, and print where it is."""
    with watching() as watcher:
        written = api.digest(date, send=send, watcher=watcher)
    report(as_json, written, [str(written.path), str(written.html_path)])
    for each in written.undelivered:
        warn(f"It was not sent to {each.service}. {each.error}")
    raise typer.Exit(int(bool(written.undelivered)))


# A summary may well begin with a bullet's dash.
@commands.command(context_settings={"ignore_unknown_options": True})
def save_summary(
    video: VideoArgument,
    summary_md: Annotated[str, typer.Argument(help="The summary, in Markdown.")],
    highlights: Annotated[str, typer.Option(help='JSON: [{"quote": …, "label": …}] or with "start_s".')] = "[]",
    qa: Annotated[str, typer.Option(help='JSON: [{"q": …, "a": …}].')] = "[]",
    as_json: AsJson = False,
) -> None:
    """Store a summary. Quotes are checked against the transcript, and timed."""
    saved = api.save_summary(video, summary_md, highlights, qa)
    receipt = {"status": "saved", "video_id": saved.video_id, "highlights": saved.highlights[:12]}
    report(as_json, receipt, [f"saved {saved.video_id}"])
