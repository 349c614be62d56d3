"""Commands that change what the library holds."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from yt_assets import api, text
from yt_assets.cli.output import DAY_HELP, AsJson, End, Start, report, row, say, warn
from yt_assets.cli.progress import watching

commands = typer.Typer()
Channel = Annotated[str | None, typer.Option(help="Only this channel, by name or id.")]


def _announcer(as_json: bool, line: Callable[[api.Outcome], str]) -> Callable[[api.Outcome], None]:
    def announce(outcome: api.Outcome) -> None:
        if outcome.failure:
            warn(f"{outcome.video_id}: failed: {outcome.message}")
        elif outcome.status in ("skipped", "postponed") and not as_json:
            say(f"{outcome.video_id}: {outcome.status}: {outcome.message}")
        elif not as_json:
            say(line(outcome))

    return announce


def _finish(fetched: "api.Fetched", as_json: bool, when_empty: str) -> None:
    report(as_json, fetched.results, [], when_empty)
    if len(fetched.results) > 1:
        counts = Counter("failed" if each.failure else each.status.replace("_", " ") for each in fetched.results)
        warn(f"{len(fetched.results)} videos: {', '.join(f'{count} {status}' for status, count in counts.items())}.")
    raise typer.Exit(fetched.exit_code)


@contextmanager
def _telling_what_is_left() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as stop:
        warn(" ".join(getattr(stop, "__notes__", ["Stopped."])))
        if waiting := api.status().waiting:
            warn(f"Still waiting: {text.counted(waiting, 'video')}. See `yt-ai queue`.")
        raise


@commands.command()
def fetch(
    sources: Annotated[list[str], typer.Argument(help="Video links or ids, playlists, channels, files or folders.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the transcript, once a new one is complete.")] = False,
    captions_only: Annotated[bool, typer.Option("--captions-only", help="Never use Whisper.")] = False,
    whisper: Annotated[bool, typer.Option("--whisper", help="Use Whisper even where there are captions.")] = False,
    limit: Annotated[int | None, typer.Option("--limit", "-n", help="Videos to take from each list.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The subtitle files' encoding, such as cp949.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make videos searchable."""

    def line(outcome: api.Outcome) -> str:
        if outcome.message:
            warn(f"{outcome.video_id}: {outcome.message}")
        return f"stored {outcome.video_id}"

    with _telling_what_is_left(), watching(_announcer(as_json, line)) as watcher:
        fetched = api.fetch(
            sources,
            force=force,
            captions_only=captions_only,
            whisper=whisper,
            limit=limit,
            encoding=encoding,
            watcher=watcher,
        )
    _finish(fetched, as_json, "There are no videos there.")


@commands.command()
def transcript(
    source: Annotated[str, typer.Argument(help="A video's link or id, or a file.")],
    start: Start = None,
    end: End = None,
    as_json: AsJson = False,
) -> None:
    """Fetch a video if need be, and print its transcript with times."""
    with watching() as watcher:
        video_id = api.fetch_one(source, watcher=watcher)
    shown = api.show(video_id, start, end)
    value = {"video_id": video_id, "lang": shown.transcript_lang, "segments": shown.segments}
    report(as_json, value, [f"transcribed {video_id}", *shown.timed_lines()])


@commands.command()
def fetch_pending(
    since: Annotated[str | None, typer.Option(help=f"Only videos published since: {DAY_HELP}")] = None,
    limit: Annotated[int | None, typer.Option("--limit", "-n", help="At most this many.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fetch everything that is waiting."""
    with _telling_what_is_left(), watching(_announcer(as_json, lambda outcome: f"{outcome.video_id}: ok")) as watcher:
        fetched = api.fetch_pending(since, limit, watcher=watcher)
    _finish(fetched, as_json, "Nothing is waiting.")


@commands.command()
def queue(channel: Channel = None, as_json: AsJson = False) -> None:
    """List the videos that are waiting to be fetched, in their order."""
    videos = api.queue(channel)
    lines = (
        row(each.video_id, each.title, each.channel and f"({each.channel})", each.failure and f"[{each.failure.kind}]")
        for each in videos
    )
    report(as_json, videos, lines, "Nothing is waiting.")


@commands.command()
def drop(
    videos: Annotated[list[str] | None, typer.Argument(help="Ids, links or files.")] = None,
    channel: Channel = None,
    every: Annotated[bool, typer.Option("--all", help="Everything that is waiting.")] = False,
    as_json: AsJson = False,
) -> None:
    """Take waiting videos out of the queue. No transcript is removed."""
    if bool(videos) + bool(channel) + every != 1:
        raise api.UsageError("Name videos, or give --channel or --all.")
    dropped = api.drop(*videos or [each.video_id for each in api.queue(channel)])
    report(as_json, {"dropped": dropped}, [f"dropped {text.counted(len(dropped), 'video')}"])


@commands.command()
def delete(videos: Annotated[list[str], typer.Argument(help="Ids, links or files.")], as_json: AsJson = False) -> None:
    """Remove videos from the library and from search. Your own files are never touched."""
    deleted = api.delete(*videos)
    report(as_json, {"deleted": deleted}, (f"deleted {video_id}" for video_id in deleted))


@commands.command()
def reembed(as_json: AsJson = False) -> None:
    """Move the library to the embedding model in the settings. It resumes, and search works meanwhile."""
    with watching() as watcher:
        count = api.reembed(watcher=watcher)
    report(as_json, {"reembedded": count}, [f"reembedded {text.counted(count, 'chunk')}"])


@commands.command()
def summarize(
    videos: Annotated[list[str] | None, typer.Argument(help="Ids or links; all without a summary if none.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Write a newer summary. The earlier one is kept.")] = False,
    as_json: AsJson = False,
) -> None:
    """Have the writer (YT_WRITER) summarize videos."""
    with watching(_announcer(as_json, lambda outcome: f"summarized {outcome.video_id}")) as watcher:
        done = api.summarize(*videos or [], force=force, watcher=watcher)
    _finish(done, as_json, "No video needs a summary.")
