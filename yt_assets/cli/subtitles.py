"""Commands for subtitles."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from yt_assets import api, text
from yt_assets.cli.output import AsJson, report, warn
from yt_assets.cli.progress import watching
from yt_assets.files import decode, read_text

commands = typer.Typer(help="Translate, check and export subtitles.", no_args_is_help=True)
Source = Annotated[str, typer.Argument(help="An id, link or file. It is fetched if need be.", metavar="VIDEO")]
To = Annotated[str, typer.Option("--to", "--lang", help="The translation's language, such as ko.")]
Lang = Annotated[str | None, typer.Option("--lang", "--to", help="A translation's language; else the spoken one.")]
Out = Annotated[Path | None, typer.Option(help="A file or folder; else `subtitles` in the home.")]


def _fetched(source: str) -> str:
    with watching() as watcher:
        return api.fetch_one(source, watcher=watcher)


@commands.command("next")
def next_(
    video: Source,
    to: To,
    batch: Annotated[int | None, typer.Option(help="One of `open_batches`, to work in parallel.")] = None,
    human: Annotated[bool, typer.Option("--human", help="First store the subtitles that people wrote.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the next sentences to translate."""
    found = api.subtitles_next(_fetched(video), to, batch, human=human)
    if found.note:
        warn(found.note.replace("the human option", "--human"))
    lines = (f"{each.id}  {text.timestamp(each.start_s)}  ≤{each.max_chars}  {each.text}" for each in found.sentences)
    report(as_json, found, [f"{found.done} of {found.total} translated", *lines])


@commands.command()
def save(
    video: Source,
    file: Annotated[str, typer.Argument(help='JSON such as {"<id>": "text"}, or - for standard input.')],
    to: To,
    as_json: AsJson = False,
) -> None:
    """Store translations, and any "corrections" of misheard terms and "glossary" entries."""
    saved = api.subtitles_save(
        video, to, decode(sys.stdin.buffer.read(), "The input") if file == "-" else read_text(Path(file))
    )
    report(as_json, saved, [f"saved {saved.saved}; {saved.done} of {saved.total} translated"])
    _warn_of_overlong(list(saved.too_long))


@commands.command()
def translate(video: Source, to: To, as_json: AsJson = False) -> None:
    """Have the writer (YT_WRITER) translate what is missing, and export an SRT file."""
    video_id = _fetched(video)
    with watching() as watcher:
        exported = api.subtitles_translate(video_id, to, watcher=watcher)
    report(as_json, exported, [str(exported.path)])
    _warn_of_overlong(exported.too_long)


@commands.command()
def check(video: Source, to: To, as_json: AsJson = False) -> None:
    """Look for faults in a translation, on this machine."""
    checked = api.subtitles_check(video, to)
    lines = (
        f"{each.id}  {text.timestamp(each.start_s)}  {each.kind}: {each.detail}"
        + "".join(f"\n    {line}" for line in (each.source, each.text) if line)
        for each in checked.issues
    )
    report(as_json, checked, [*lines, f"{text.counted(len(checked.issues), 'issue')} in {checked.total} sentences"])


@commands.command()
def review(video: Source, to: To, as_json: AsJson = False) -> None:
    """Send a translation to TypeSafe's Jev for a second opinion. Needs TYPESAFE_API_KEY."""
    with watching() as watcher:
        flags = api.subtitles_review(video, to, watcher=watcher)
    lines = (
        f"{text.timestamp(f.start_s)}  {f.concern}: {f.verdict} ({f.confidence:.2f})  {' '.join(f.ids)}" for f in flags
    )
    report(as_json, flags, lines, "Nothing was flagged.")


@commands.command()
def export(
    video: Source,
    lang: Lang = None,
    file_format: Annotated[
        Literal["srt", "vtt", "txt"] | None, typer.Option("--format", help="srt, vtt or txt.")
    ] = None,
    bilingual: Annotated[bool, typer.Option("--bilingual", help="Put the source under the translation.")] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Write a subtitle file, and print where."""
    exported = api.subtitles_export(_fetched(video), lang, file_format, bilingual, out)
    report(as_json, exported, [str(exported.path)])
    _warn_of_overlong(exported.too_long)


@commands.command()
def sync(
    video: Source,
    lang: Lang = None,
    file: Annotated[Path | None, typer.Option(help="Measure this subtitle file instead.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure the cues against the speech in the audio. A positive offset means that they come late."""
    video_id = _fetched(video)
    with watching() as watcher:
        found = api.subtitles_sync(video_id, lang, file, watcher=watcher)
    figures = f"offset {found.offset_s:+.2f} s, drift {found.drift:+.2%}, {found.error_at_end_s:+.2f} s at the end"
    if found.verdict == "unclear":
        figures = "no offset or drift within reach fits the speech better than chance"
    report(as_json, found, [f"{found.verdict}: {figures}"])


@commands.command()
def preview(
    video: Source,
    lang: Lang = None,
    at: Annotated[list[str] | None, typer.Option(help="A time such as 1:23; may be repeated.")] = None,
    as_json: AsJson = False,
) -> None:
    """Draw subtitles on frames of the video, and print where the pictures are."""
    previews = api.subtitles_preview(_fetched(video), lang, at or [])
    report(as_json, previews, (str(each.path) for each in previews))


@commands.command()
def embed(
    video: Source,
    lang: Lang = None,
    burn: Annotated[bool, typer.Option("--burn", help="Draw them into the picture, which encodes it anew.")] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Make a copy of the video with the subtitles as a track."""
    video_id = _fetched(video)
    with watching() as watcher:
        path = api.subtitles_embed(video_id, lang, burn, out, watcher=watcher)
    report(as_json, {"path": path}, [str(path)])


def _warn_of_overlong(ids: list[str]) -> None:
    if ids:
        warn(f"Too long to read in their time ({len(ids)}): {' '.join(ids[:20])}{' …' * (len(ids) > 20)}")
