"""Sets a deck or a book with Typst."""

import json
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import typst

from yt_assets import text
from yt_assets.documents.typesetting import markdown, outlines
from yt_assets.documents.typesetting.references import Resolver
from yt_assets.errors import UsageError, YtError
from yt_assets.library import made_files
from yt_assets.media import fonts
from yt_assets.records import Progress
from yt_assets.settings import Settings

Kind = Literal["slides", "book"]
# The first that is installed sets Latin and Cyrillic. Typst brings the serif, the code and the mathematics fonts.
_SANS = ("Inter", "Noto Sans", "Helvetica Neue", "Segoe UI", "Liberation Sans", "Arial", "DejaVu Sans")
_PREVIEW_PPI = {"slides": 80, "book": 100}


@dataclass(frozen=True)
class Rendered:
    path: Path
    pages: int
    quotes: int  # each was found in its transcript
    warnings: list[str]
    previews: list[Path]


def typeset(
    settings: Settings,
    kind: Kind,
    paths: Sequence[Path],
    out: Path,
    title: str | None,
    preview_pages: Sequence[int],
    progress: Progress,
) -> Rendered:
    documents = [markdown.read(path) for path in paths]
    with tempfile.TemporaryDirectory() as scratch:
        resolver = Resolver(settings, folder := Path(scratch))
        resolver.resolve(documents, progress)
        progress("typesetting", 0, 1)
        prose = " ".join(markdown.plain(document.blocks) for document in documents)
        lang = _language(documents[0], prose)
        data = outlines.deck(documents[0]) if kind == "slides" else outlines.book(documents, title, lang)
        data |= {"lang": lang, "author": documents[0].front.get("author", "")}
        data["videos"] = [
            {
                "title": video.name,
                "link": video.url,
                "facts": _facts(video.channel, video.published_at, video.duration_s),
            }
            for video in resolver.cited.values()
        ]
        everything = json.dumps(data, ensure_ascii=False)
        compiler = _compiler(kind, data | {"sans": [*_SANS], "cjk": fonts.families_for(everything)}, folder)
        try:
            out = made_files.write(settings.home, out, compiler.compile(format="pdf"))  # type: ignore[arg-type]
        except typst.TypstError as error:
            raise _explained(error, compiler, resolver.pictures) from None
        notes = json.loads(compiler.query("<report>", field="value"))
        previews = _previews(settings.home, compiler, kind, out, preview_pages)
    warnings = [
        f"{paths[0].name}:{note['line']}: Slide {note['slide']} is {note['percent']}% too long, and goes on over "
        "another page. Shorten or split it."
        for note in notes[:-1]
    ]
    if lacking := fonts.without_font(everything):
        warnings.append(
            f"No font has {' '.join(lacking)}. Run `sudo apt install fonts-noto-core fonts-noto-color-emoji`."
        )
    return Rendered(out, notes[-1]["pages"], resolver.quotes, warnings, previews)


def _language(document: markdown.Document, prose: str) -> str:
    lang = text.base_language(document.front.get("lang") or fonts.language_of(prose))
    if not re.fullmatch("[a-z]{2,3}", lang):
        raise UsageError(f"{document.path.name}: lang must be a code such as en or ko, not {lang!r}.")
    return lang


def _facts(channel: str | None, published_at: str | None, duration_s: int | None) -> str:
    return " · ".join(filter(None, [channel, published_at, text.timestamp(duration_s) if duration_s else None]))


def _compiler(kind: Kind, data: dict[str, Any], folder: Path) -> typst.Compiler:
    shutil.copytree(Path(__file__).with_name("theme"), folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (folder / "document.json").write_text(json.dumps(data))
    return typst.Compiler(str(folder / f"{kind}.typ"), root=str(folder))


def _explained(error: typst.TypstError, compiler: typst.Compiler, pictures: dict[str, str]) -> YtError:
    """Typst knows only the theme's lines, so each picture is tried alone to find a broken one."""
    for name, place in pictures.items():
        try:
            compiler.compile(f'#image("/{name}")'.encode(), format="pdf")
        except typst.TypstError as cause:
            return UsageError(f"{place}: The picture cannot be used: {text.clean(cause.message)}")
    return YtError(f"The document cannot be typeset: {text.clean(error.message)}")


def _previews(home: Path, compiler: typst.Compiler, kind: Kind, out: Path, numbers: Sequence[int]) -> list[Path]:
    if not numbers:
        return []
    drawn: Any = compiler.compile(format="png", ppi=_PREVIEW_PPI[kind])
    pages = drawn if isinstance(drawn, list) else [drawn]
    paths = {number: out.with_suffix(f".page-{number}.png") for number in numbers if 1 <= number <= len(pages)}
    return [made_files.write(home, path, pages[number - 1]) for number, path in paths.items()]
