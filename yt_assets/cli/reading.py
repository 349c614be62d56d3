"""Commands that look things up."""

import shutil
import sys
import textwrap
from collections.abc import Iterator
from typing import Annotated

import typer

from yt_assets import api, text
from yt_assets.cli.output import DAY_HELP, AsJson, End, Start, VideoArgument, length, report, row, warn

commands = typer.Typer()
Since = Annotated[str | None, typer.Option(help=f"Published on or after: {DAY_HELP}")]
Channel = Annotated[str | None, typer.Option(help="A channel's id or @handle, or part of its name.")]


@commands.command()
def search(
    query: Annotated[list[str], typer.Argument(help='What to look for. "Quoted words" must occur exactly.')],
    also: Annotated[list[str] | None, typer.Option(help="Another phrasing, as in another language.")] = None,
    hybrid: Annotated[bool, typer.Option("--hybrid", help="By meaning and by keyword (the default).")] = False,
    fts: Annotated[bool, typer.Option("--fts", help="By keyword only.")] = False,
    vector: Annotated[bool, typer.Option("--vector", help="By meaning only.")] = False,
    k: Annotated[int, typer.Option("-k", "--limit", help="How many moments.")] = 10,
    video: Annotated[str | None, typer.Option(help="Only in this video.")] = None,
    channel: Channel = None,
    since: Since = None,
    until: Annotated[str | None, typer.Option(help="Published on or before this day.")] = None,
    lang: Annotated[str | None, typer.Option(help="The transcript's language, such as ko.")] = None,
    liked: Annotated[bool, typer.Option("--liked", help="Only in liked videos.")] = False,
    watched: Annotated[bool, typer.Option("--watched", help="Only in watched videos.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find the moments at which something was said."""
    if hybrid + fts + vector > 1:
        raise api.UsageError("--hybrid, --fts and --vector exclude each other. Choose one.")
    found = api.search(
        " ".join(query),
        also=also or (),
        mode="fts" if fts else "vector" if vector else "hybrid",
        k=k,
        video=video,
        channel=channel,
        since=since,
        until=until,
        lang=lang,
        liked=liked,
        watched=watched,
    )
    lines = (
        line
        for hit in found.hits
        for line in (
            row(
                hit.ts, hit.video_id, " · ".join(filter(None, [hit.title, hit.chapter, hit.channel, hit.published_at]))
            ),
            _indented(
                {"summary": "Summary: ", "note": "Your note: "}.get(hit.source, "") + text.shorten(hit.text, 330)
            ),
            *([_indented(f"Spoken: {text.shorten(hit.spoken, 330)}")] if hit.spoken else []),
            f"    {row(hit.link, hit.match, hit.spelling and f'spelled “{hit.spelling}”')}\n",
        )
    )
    if found.note:
        warn(found.note)
    report(as_json, found.hits, lines)


def _indented(passage: str) -> str:
    if not (sys.stdout.isatty() and passage.isascii()):  # textwrap would miscount wide letters
        return f"    {passage}"
    return textwrap.indent(textwrap.fill(passage, min(shutil.get_terminal_size().columns, 120) - 4), "    ")


@commands.command()
def show(video: VideoArgument, start: Start = None, end: End = None, as_json: AsJson = False) -> None:
    """Print a video's details, summary and transcript."""
    shown = api.show(video, start, end)
    report(as_json, shown, _detail_lines(shown))


def _detail_lines(shown: "api.VideoDetail") -> Iterator[str]:
    video = shown.video
    facts = {
        "title": video.title,
        "link": video.url,
        "channel": video.channel,
        "published": video.published_at,
        "length": length(video.duration_s).strip(),
        "status": f"{video.status} ({video.stage})",
        "transcript": shown.transcript_source
        and f"{shown.transcript_source}, {shown.transcript_lang or 'no language'}",
        "viewing": ", ".join(["watched"] * video.watched + ["for later"] * video.later),
        "stopped at": video.position_s and text.timestamp(video.position_s),
        "failure": video.failure and f"{video.failure.kind}: {video.failure.message}",
        "next try": video.failure
        and video.failure.retry_at
        and f"{video.failure.retry_at.astimezone():%Y-%m-%d %H:%M}",
    }
    yield from (f"{name + ':':<12}{fact}" for name, fact in facts.items() if fact)
    if shown.summary:
        yield f"\n{shown.summary.summary_md}"
        yield from (f"- [{text.timestamp(each.start_s)}] {each.label}" for each in shown.summary.highlights)
    for kept in shown.passages:
        yield f"\nkept {kept.passage_id} [{text.timestamp(kept.start_s)}] “{kept.text}” {kept.note}".rstrip()
    if shown.cues:
        yield from ("", *shown.timed_lines())


@commands.command("list")
def list_videos(
    status: Annotated[
        str | None, typer.Option(help="discovered, downloaded, transcribed, summarized or stream.")
    ] = None,
    since: Since = None,
    channel: Channel = None,
    limit: Annotated[int | None, typer.Option("--limit", "-n", help="At most this many.")] = None,
    only: Annotated[str | None, typer.Option(help="liked, later, watched, or kept (with a kept passage).")] = None,
    as_json: AsJson = False,
) -> None:
    """List videos, the newest first."""
    videos = api.list_videos(status, since, channel, limit, only=only)
    lines = (
        row(
            *(video.video_id, f"{video.published_at or '':10}", length(video.duration_s), f"{video.status:11}"),
            *(video.title, video.channel and f"({video.channel})", video.failure and f"[{video.failure.kind}]"),
        )
        for video in videos
    )
    report(as_json, videos, lines, None if videos else api.channel_hint(channel) or "No videos.")


@commands.command()
def status(as_json: AsJson = False) -> None:
    """Count the videos, and say where the library is."""
    state = api.status()
    others = {"waiting": state.waiting, "failed": state.failed, "subscriptions": state.subscriptions}
    lines = [f"{name}: {count}" for name, count in (state.counts | others).items() if count] or [
        "The library is empty."
    ]
    if state.paused_until:
        lines.append(f"paused: until {state.paused_until.astimezone():%H:%M}. {state.paused_because}")
    if state.update:
        lines.append(f"update: {state.update}")
    report(as_json, state, [*lines, f"home: {state.home}"])


@commands.command()
def like(video: VideoArgument, as_json: AsJson = False) -> None:
    """Ask for more like this video."""
    video_id = api.like(video).video_id
    report(as_json, {"status": "liked", "video_id": video_id}, [f"liked {video_id}"])


@commands.command()
def dislike(video: VideoArgument, as_json: AsJson = False) -> None:
    """Ask for less like this video."""
    video_id = api.dislike(video).video_id
    report(as_json, {"status": "disliked", "video_id": video_id}, [f"disliked {video_id}"])


@commands.command()
def recommend(
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many.")] = 20, as_json: AsJson = False
) -> None:
    """Suggest unrated videos, each with the liked video behind it."""
    found = api.recommend(limit)
    lines = (
        row(
            f"{each.score:5.2f}",
            each.video.video_id,
            each.video.title,
            each.because_id and f"(like “{each.because_title}”)",
        )
        for each in found
    )
    report(as_json, found, lines, "There is no unrated video to recommend.")
