"""Slide decks, books, and the library as a Markdown folder."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from yt_assets import settings
from yt_assets.api.arguments import Day, parse_day
from yt_assets.api.outputs import output_path
from yt_assets.documents.typesetting.pdf import Rendered, typeset
from yt_assets.documents.vault import Vault, write_vault
from yt_assets.errors import UsageError
from yt_assets.library import made_files, videos
from yt_assets.library.database import open_library
from yt_assets.records import Watcher
from yt_assets.settings import Settings
from yt_assets.text import clean, file_name

MAX_CHAPTER_FILES, MAX_PREVIEW_PAGES = 200, 6


def slides(
    file: str | Path, out: str | Path | None = None, *, preview: Sequence[int] = (), watcher: Watcher | None = None
) -> Rendered:
    """Set a Markdown file as a PDF deck, beside it by default. `preview` names pages to draw as pictures too."""
    return _typeset(settings.load(), "slides", [Path(file).expanduser().resolve()], out, None, preview, watcher)


def book(
    *files: str | Path,
    out: str | Path | None = None,
    title: str | None = None,
    preview: Sequence[int] = (),
    watcher: Watcher | None = None,
) -> Rendered:
    """Set Markdown files as one PDF book. A folder stands for the Markdown files in it, in the order of their names."""
    paths = _chapters([Path(each).expanduser().resolve() for each in files])
    return _typeset(settings.load(), "book", paths, out, title, preview, watcher)


def _chapters(named: list[Path]) -> list[Path]:
    paths = [path for each in named for path in (sorted(each.glob("*.md"), key=_natural) if each.is_dir() else [each])]
    if not 1 <= len(paths) <= MAX_CHAPTER_FILES:
        raise UsageError(f"A book takes from 1 to {MAX_CHAPTER_FILES} Markdown files, not {len(paths)}.")
    return paths


def render(
    kind: Literal["slides", "book"],
    name: str,
    markdown: str = "",
    chapter: int = 1,
    *,
    preview: Sequence[int] = (),
    watcher: Watcher | None = None,
) -> Rendered:
    """Save a deck, or one chapter of a book, under the home, and set the whole. Without `markdown`, only set it."""
    if not 1 <= chapter <= MAX_CHAPTER_FILES:
        raise UsageError(f"chapter must be from 1 to {MAX_CHAPTER_FILES}, not {chapter}.")
    current, name = settings.load(), file_name(re.sub(r"\.(?:md|pdf)$", "", name))
    home = current.home
    source = home / "slides" / f"{name}.md" if kind == "slides" else home / "books" / name / f"{chapter:02}.md"
    if markdown:
        if source.exists() and not made_files.is_ours(home, source):
            raise UsageError(f"{source} was edited by hand. Leave out markdown to render it, or use another name.")
        made_files.write_sealed(source, markdown.rstrip() + "\n")
    paths = [source] if kind == "slides" else _chapters([source.parent])
    return _typeset(current, kind, paths, None, None, preview, watcher, name)


def _typeset(
    current: Settings,
    kind: Literal["slides", "book"],
    paths: list[Path],
    out: str | Path | None,
    title: str | None,
    preview: Sequence[int],
    watcher: Watcher | None,
    name: str = "",
) -> Rendered:
    if len(preview) > MAX_PREVIEW_PAGES:
        raise UsageError(f"At most {MAX_PREVIEW_PAGES} pages can be previewed at once.")
    if missing := [path for path in paths if not path.is_file()]:
        raise UsageError(f"There is no file {missing[0]}.")
    name = name or file_name(paths[0].parent.name if paths[1:] else paths[0].stem)
    target = output_path(current.home, out, paths[0].with_name(f"{name}.pdf"), ".pdf")
    return typeset(current, kind, paths, target, title, preview, (watcher or Watcher()).overall)


def _natural(path: Path) -> str:
    """So that chapter 10 follows chapter 9."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name.casefold())


def export(
    out: str | Path | None = None, since: Day = None, channel: str | None = None, *, watcher: Watcher | None = None
) -> Vault:
    """Write transcripts and summaries as Markdown notes, to the home's `export` by default. Edits are kept."""
    home, day = settings.load().home, parse_day(since, "since")
    with open_library(home) as db:
        chosen = videos.newest(db, None, day, clean(channel or "") or None, None, 0)
    folder = Path(out).expanduser().resolve() if out else home / "export"
    return write_vault(home, folder, chosen, (watcher or Watcher()).overall)
