"""Slide decks, books, and the library as a Markdown folder."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from yt_assets import settings
from yt_assets.api.arguments import Day
from yt_assets.api.outputs import output_path
from yt_assets.api.videos import VideoDetail, list_videos
from yt_assets.errors import UsageError
from yt_assets.library import summaries, transcripts
from yt_assets.library.database import open_library
from yt_assets.records import Stage, Watcher
from yt_assets.text import file_name

if TYPE_CHECKING:
    from yt_assets.documents.typesetting.pdf import Rendered
    from yt_assets.documents.vault import Vault

MAX_CHAPTER_FILES, MAX_PREVIEW_PAGES = 200, 6
_VIDEOS_PER_READ = 10


def slides(
    file: str | Path, out: str | Path | None = None, *, preview: Sequence[int] = (), watcher: Watcher | None = None
) -> "Rendered":
    """Set a Markdown file as a PDF deck, beside it by default. `preview` names pages to draw as pictures too."""
    return _typeset("slides", [Path(file).expanduser().resolve()], out, None, preview, watcher)


def book(
    *files: str | Path,
    out: str | Path | None = None,
    title: str | None = None,
    preview: Sequence[int] = (),
    watcher: Watcher | None = None,
) -> "Rendered":
    """Set Markdown files as one PDF book. A folder stands for the Markdown files in it, in the order of their names."""
    named = [Path(each).expanduser().resolve() for each in files]
    paths = [path for each in named for path in (sorted(each.glob("*.md"), key=_natural) if each.is_dir() else [each])]
    if not 1 <= len(paths) <= MAX_CHAPTER_FILES:
        raise UsageError(f"A book takes from 1 to {MAX_CHAPTER_FILES} Markdown files, not {len(paths)}.")
    return _typeset("book", paths, out, title, preview, watcher)


def render(
    kind: Literal["slides", "book"],
    name: str,
    markdown: str = "",
    chapter: int = 1,
    *,
    preview: Sequence[int] = (),
    watcher: Watcher | None = None,
) -> "Rendered":
    """Save a deck, or one chapter of a book, under the home, and set the whole. Without `markdown`, only set it."""
    from yt_assets.documents.rendering import is_untouched, write_unless_edited

    if not 1 <= chapter <= MAX_CHAPTER_FILES:
        raise UsageError(f"chapter must be from 1 to {MAX_CHAPTER_FILES}, not {chapter}.")
    home, name = settings.load().home, file_name(re.sub(r"\.(?:md|pdf)$", "", name))
    source = home / "slides" / f"{name}.md" if kind == "slides" else home / "books" / name / f"{chapter:02}.md"
    if markdown:
        if source.exists() and not is_untouched(source):
            raise UsageError(f"{source} was edited by hand. Leave out markdown to render it, or use another name.")
        write_unless_edited(source, markdown.rstrip() + "\n")
    if kind == "slides":
        return slides(source, preview=preview, watcher=watcher)
    return book(source.parent, out=source.with_name(f"{name}.pdf"), preview=preview, watcher=watcher)


def _typeset(
    kind: Literal["slides", "book"],
    paths: list[Path],
    out: str | Path | None,
    title: str | None,
    preview: Sequence[int],
    watcher: Watcher | None,
) -> "Rendered":
    from yt_assets.documents.typesetting.pdf import typeset

    if len(preview) > MAX_PREVIEW_PAGES:
        raise UsageError(f"At most {MAX_PREVIEW_PAGES} pages can be previewed at once.")
    if missing := [path for path in paths if not path.is_file()]:
        raise UsageError(f"There is no file {missing[0]}.")
    target = output_path(out or paths[0].parent, paths[0].parent.name if paths[1:] else paths[0].stem, ".pdf", None)
    return typeset(settings.load(), kind, paths, target, title, preview, (watcher or Watcher()).overall)


def _natural(path: Path) -> str:
    """So that chapter 10 follows chapter 9."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name.casefold())


def export(
    out: str | Path | None = None, since: Day = None, channel: str | None = None, *, watcher: Watcher | None = None
) -> "Vault":
    """Write transcripts and summaries as Markdown notes, to the home's `export` by default. Edits are kept."""
    from yt_assets.documents.vault import Note, write_vault

    home = settings.load().home
    chosen = [video for video in list_videos(None, since, channel) if video.stage.reached(Stage.TRANSCRIBED)]

    def notes() -> Iterator[Note]:
        for start in range(0, len(chosen), _VIDEOS_PER_READ):
            (watcher or Watcher()).overall("exporting", start, len(chosen))
            with open_library(home) as db:
                read = [
                    (video, transcripts.get(db, video.video_id), summaries.latest(db, video.video_id))
                    for video in chosen[start : start + _VIDEOS_PER_READ]
                ]
            for video, transcript, summary in read:
                if transcript:
                    yield Note(video, transcript.lang, summary, VideoDetail(video, cues=transcript.cues).paragraphs())

    return write_vault(Path(out).expanduser().resolve() if out else home / "export", notes())
