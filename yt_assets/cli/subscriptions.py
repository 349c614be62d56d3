"""Commands for subscriptions."""

from pathlib import Path
from typing import Annotated

import typer

from yt_assets import api, days, text
from yt_assets.cli.output import DAY_HELP, AsJson, length, report, row, warn
from yt_assets.cli.progress import watching
from yt_assets.records import exit_code_of

commands = typer.Typer()


@commands.command()
def subscribe(
    sources: Annotated[list[str], typer.Argument(help="Channels, @handles, playlists, feeds, or exports.")],
    min_duration: Annotated[int | None, typer.Option(help="The shortest video, in seconds (120 at first).")] = None,
    shorts: Annotated[bool | None, typer.Option(help="Take Shorts (not at first).")] = None,
    streams: Annotated[bool | None, typer.Option(help="Take past live streams (not at first).")] = None,
    title_filter: Annotated[
        str | None, typer.Option("--title-filter", "--title", help="Text that a title must hold; a|b for either.")
    ] = None,
    since: Annotated[str | None, typer.Option(help=f"How far back to start (7d at first): {DAY_HELP}")] = None,
    as_json: AsJson = False,
) -> None:
    """Follow channels, playlists or podcasts. Subscribe again to change the rules."""
    with watching() as watcher:
        followed = api.subscribe(
            sources,
            min_duration_s=min_duration,
            shorts=shorts,
            streams=streams,
            title_filter=title_filter,
            since=since,
            watcher=watcher,
        )
    report(as_json, followed, (row("subscribed", each.subscription_id, each.title) for each in followed))
    for problem in followed.failed:
        warn(f"{problem.video_id}{f' ({problem.title})' if problem.title else ''}: failed: {problem.message}")
    raise typer.Exit(exit_code_of(followed.failed, len(followed) + len(followed.failed)))


@commands.command()
def unsubscribe(
    sources: Annotated[list[str], typer.Argument(help="Ids, titles, links or @handles.")], as_json: AsJson = False
) -> None:
    """Stop following. Videos that were fetched stay."""
    ended = api.unsubscribe(sources)
    report(as_json, ended, (row("unsubscribed", each.subscription_id, each.title) for each in ended))


@commands.command()
def subscriptions(as_json: AsJson = False) -> None:
    """List the subscriptions and their rules."""
    followed = api.subscriptions()
    lines = (
        row(
            *(each.subscription_id, each.title, f"since {days.day_of(each.since)}", f"{each.min_duration_s} s or more"),
            *(
                each.shorts and "Shorts",
                each.streams and "streams",
                each.title_filter and f"title: {each.title_filter}",
            ),
            each.error and f"\n    last poll failed: {each.error}",
        )
        for each in followed
    )
    report(as_json, followed, lines, "No subscriptions. Add one with `yt-ai subscribe @handle`.")


@commands.command()
def discover(
    after: Annotated[str | None, typer.Option(help=f"For this poll, published on or after: {DAY_HELP}")] = None,
    deep: Annotated[bool, typer.Option("--deep", help="Read each channel back to its start.")] = False,
    min_duration: Annotated[int | None, typer.Option(help="For this poll, the shortest video in seconds.")] = None,
    as_json: AsJson = False,
) -> None:
    """Poll the subscriptions now, and queue the new uploads for `fetch-pending`."""
    with watching() as watcher:
        found = api.discover(after, deep, min_duration, watcher=watcher)
    nothing = "Nothing new." if found.polled else "No subscriptions. Add one with `yt-ai subscribe @handle`."
    lines = (row(video.video_id, video.published_at, video.title, f"({video.channel})") for video in found.videos)
    report(as_json, found.videos, lines, None if found.problems else nothing)
    for problem in found.problems:
        warn(f"{problem.title or problem.video_id}: failed: {problem.message}")
    raise typer.Exit(found.exit_code)


@commands.command()
def channel_list(
    url: Annotated[str, typer.Argument(help="A channel, an @handle, a playlist or a feed.")],
    limit: Annotated[int, typer.Option("--limit", "-n", help="At most this many.")] = 20,
    after: Annotated[str | None, typer.Option("--from", help=f"Published on or after: {DAY_HELP}")] = None,
    before: Annotated[str | None, typer.Option("--to", help="Published on or before this day.")] = None,
    as_json: AsJson = False,
) -> None:
    """List a channel's videos without storing them. Beyond the newest 15, dates are approximate."""
    videos = api.channel_list(url, limit, after, before)
    lines = (
        row(each.video_id, f"{each.published_at or '':10}", length(each.duration_s), each.title) for each in videos
    )
    report(as_json, videos, lines, "No videos.")


@commands.command("import")
def import_(
    path: Annotated[Path, typer.Argument(help="Takeout's watch-history.json or .html, or a yt-mem-ai store.")],
    limit: Annotated[int | None, typer.Option("--limit", "-n", help="Only the most recently watched.")] = None,
    as_json: AsJson = False,
) -> None:
    """Queue the videos of a watch history, or copy what yt-mem-ai stored."""
    with watching() as watcher:
        imported = api.import_from(path, limit, watcher=watcher)
    copied = {name: getattr(imported, name) for name in ("transcripts", "summaries", "ratings", "channels")}
    lines = [f"{name}: {count}" for name, count in copied.items() if count]
    report(as_json, imported, [*lines, f"queued {imported.queued} of {text.counted(imported.found, 'video')}"])
    for outcome in imported.failed:
        warn(f"{outcome.video_id}: failed: {outcome.message}")
    raise typer.Exit(bool(imported.failed))
