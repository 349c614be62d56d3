"""Commands that change what the library holds."""

from collections.abc import Callable
from typing import Annotated

import typer

from yt_assets import api, text
from yt_assets.cli.output import DAY_HELP, AsJson, report, say, warn
from yt_assets.cli.progress import watching

commands = typer.Typer()


def _announcer(as_json: bool, line: Callable[[api.Outcome], str]) -> Callable[[api.Outcome], None]:
    def announce(outcome: api.Outcome) -> None:
        if outcome.failure:
            warn(f"{outcome.video_id}: failed: {outcome.message}")
        elif not as_json:
            say(line(outcome))

    return announce


def _finish(fetched: "api.Fetched", as_json: bool, when_empty: str) -> None:
    report(as_json, fetched.results, [], when_empty)
    if len(fetched.results) > 1 and fetched.failed:
        warn(f"{len(fetched.failed)} of {len(fetched.results)} failed.")
    raise typer.Exit(fetched.exit_code)


@commands.command()
def fetch(
    sources: Annotated[list[str], typer.Argument(help="Video links or ids, playlists, channels, or files.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the transcript, once a new one is complete.")] = False,
    captions_only: Annotated[bool, typer.Option("--captions-only", help="Never use Whisper.")] = False,
    whisper: Annotated[bool, typer.Option("--whisper", help="Use Whisper even where there are captions.")] = False,
    limit: Annotated[int | None, typer.Option("--limit", "-n", help="Videos to take from each list.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make videos searchable."""

    def line(outcome: api.Outcome) -> str:
        if outcome.message:
            warn(f"{outcome.video_id}: {outcome.message}")
        return f"stored {outcome.video_id}"

    with watching(_announcer(as_json, line)) as watcher:
        fetched = api.fetch(
            sources, force=force, captions_only=captions_only, whisper=whisper, limit=limit, watcher=watcher
        )
    _finish(fetched, as_json, "There are no videos there.")


@commands.command()
def transcript(
    source: Annotated[str, typer.Argument(help="A video's link or id, or a file.")], as_json: AsJson = False
) -> None:
    """Fetch a video if need be, and print its transcript with times."""
    with watching() as watcher:
        video_id = api.fetch_one(source, watcher=watcher)
    shown = api.show(video_id)
    value = {"video_id": video_id, "lang": shown.transcript_lang, "segments": shown.segments}
    report(as_json, value, [f"transcribed {video_id}", *shown.timed_lines()])


@commands.command()
def fetch_pending(
    since: Annotated[str | None, typer.Option(help=f"Only videos published since: {DAY_HELP}")] = None,
    limit: Annotated[int | None, typer.Option("--limit", "-n", help="At most this many.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fetch everything that is waiting."""

    def line(outcome: api.Outcome) -> str:
        verdict = f"{outcome.status}: {outcome.message}" if outcome.status in ("skipped", "postponed") else "ok"
        return f"{outcome.video_id}: {verdict}"

    with watching(_announcer(as_json, line)) as watcher:
        fetched = api.fetch_pending(since, limit, watcher=watcher)
    _finish(fetched, as_json, "Nothing is waiting.")


@commands.command()
def delete(videos: Annotated[list[str], typer.Argument(help="Ids or links.")], as_json: AsJson = False) -> None:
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
