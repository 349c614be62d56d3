"""Commands that make documents and media."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from yt_assets import api, text
from yt_assets.cli.output import DAY_HELP, AsJson, VideoArgument, report, row, warn
from yt_assets.cli.progress import watching

if TYPE_CHECKING:
    from yt_assets.documents.typesetting.pdf import Rendered

commands = typer.Typer()
Since = Annotated[str | None, typer.Option(help=f"Videos published since: {DAY_HELP}")]
Minutes = Annotated[float, typer.Option(help="The most that the clips may last in all.")]
Query = Annotated[str | None, typer.Option(help="Take the clips from a search of the whole library.")]
Videos = Annotated[list[str] | None, typer.Option("--video", help="Only this video. May be repeated.")]
Channel = Annotated[str | None, typer.Option(help="Only this channel, by id or name.")]
Pdf = Annotated[Path | None, typer.Option("--out", "-o", help="The PDF; by default beside the Markdown.")]
Preview = Annotated[list[int] | None, typer.Option(help="Also draw this page as a PNG. May be repeated.")]


@commands.command("compile")
def compile_highlights(
    since: Since = None,
    max_minutes: Minutes = 20,
    query: Query = None,
    videos: Videos = None,
    channel: Channel = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Write the Markdown to this file.")] = None,
    as_json: AsJson = False,
) -> None:
    """List highlights, each linked to its second, within a time budget. With no other choice, of today's videos."""
    with watching() as watcher:
        found = api.compile_highlights(
            since, max_minutes, query=query, videos=videos or (), channel=channel, out=out, watcher=watcher
        )
    report(as_json, found.clips, [str(found.path or found.markdown.rstrip())] * bool(found.clips), found.note)


@commands.command()
def supercut(
    since: Since = None,
    max_minutes: Minutes = 20,
    query: Query = None,
    videos: Videos = None,
    channel: Channel = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="The MP4; by default in the home.")] = None,
    keep_clips: Annotated[bool, typer.Option("--keep-clips", help="Keep each clip too, in OUT.work.")] = False,
    as_json: AsJson = False,
) -> None:
    """Cut the clips that `compile` lists into one labelled 720p video."""
    with watching() as watcher:
        chosen = videos or ()
        reel = api.supercut(
            since,
            max_minutes,
            query=query,
            videos=chosen,
            channel=channel,
            out=out,
            keep_clips=keep_clips,
            watcher=watcher,
        )
    for each in reel.failed:
        warn(f"skipped {each.clip.video_id} at {text.timestamp(each.clip.start_s)}: {each.cause}")
    report(as_json, reel, [str(path) for path in (reel.out_path, reel.refs_path, reel.clips_path) if path])


@commands.command()
def frame(
    video: VideoArgument,
    at: Annotated[str, typer.Option(help="Seconds, M:SS or H:MM:SS.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="A PNG or JPEG; by default in the home.")] = None,
    as_json: AsJson = False,
) -> None:
    """Save one picture of a video, without downloading the rest."""
    taken = api.frame(video, at, out)
    report(as_json, taken, [str(taken.path)])


@commands.command()
def frames(
    video: VideoArgument,
    limit: Annotated[int, typer.Option("--limit", "-n", help="At most this many: those shown longest.")] = 40,
    as_json: AsJson = False,
) -> None:
    """Save a picture of each distinct slide or scene."""
    with watching() as watcher:
        found = api.frames(video, limit, watcher=watcher)
    report(as_json, found.frames, [*(row(each.ts, each.path) for each in found.frames), row("all  ", found.sheet_path)])


@commands.command()
def slides(
    file: Annotated[Path, typer.Argument(help="Markdown, with --- between slides.")],
    out: Pdf = None,
    preview: Preview = None,
    as_json: AsJson = False,
) -> None:
    """Set Markdown as a PDF deck. Each quote is checked against its transcript, and linked to its second."""
    with watching() as watcher:
        rendered = api.slides(file, out, preview=preview or (), watcher=watcher)
    _report_pdf(as_json, rendered)


@commands.command()
def book(
    files: Annotated[list[Path], typer.Argument(help="Markdown files in order, or their folder.", metavar="FILE")],
    out: Pdf = None,
    title: Annotated[str | None, typer.Option(help="Instead of the first file's `title`.")] = None,
    preview: Preview = None,
    as_json: AsJson = False,
) -> None:
    """Set Markdown as a PDF book, with contents, a glossary and checked quotes."""
    with watching() as watcher:
        rendered = api.book(*files, out=out, title=title, preview=preview or (), watcher=watcher)
    _report_pdf(as_json, rendered)


def _report_pdf(as_json: bool, rendered: "Rendered") -> None:
    for warning in rendered.warnings:
        warn(f"warning: {warning}")
    report(as_json, rendered, map(str, [rendered.path, *rendered.previews]))


@commands.command()
def export(
    folder: Annotated[Path | None, typer.Argument(help="Such as a folder in a vault; else the home's export.")] = None,
    since: Since = None,
    channel: Channel = None,
    as_json: AsJson = False,
) -> None:
    """Write transcripts and summaries as a Markdown folder that Obsidian opens. Notes that you edited are kept."""
    with watching() as watcher:
        vault = api.export(folder, since, channel, watcher=watcher)
    for path in vault.kept:
        warn(f"{path.name} was edited, so its newer text is in a numbered file beside it.")
    report(as_json, vault, [f"{vault.path}: {text.counted(vault.videos, 'video')}, {vault.written} written"])
