"""Arranges documents as a deck of slides, or as a book."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from yt_assets.documents.typesetting.markdown import Document, Node, node, plain, walk
from yt_assets.errors import UsageError
from yt_assets.search.terms import fold

MAX_SLIDES = 500
_HEADINGS = {
    "en": ("Glossary", "Videos"),
    "ko": ("용어 풀이", "영상 목록"),
    "ru": ("Глоссарий", "Видео"),
    "ja": ("用語集", "動画"),
    "zh": ("术语表", "视频"),
    "de": ("Glossar", "Videos"),
    "es": ("Glosario", "Vídeos"),
    "fr": ("Glossaire", "Vidéos"),
}
_NUMBERED = re.compile(r"(?:(?:chapter|part|глава|kapitel|capítulo|chapitre) +\d|[제第]? ?\d+ ?[.:)장章])", re.I)


def deck(document: Document) -> dict[str, Any]:
    slides = [_slide(blocks) for blocks in _split(document.blocks) if blocks]
    if not 1 <= len(slides) <= MAX_SLIDES:
        raise UsageError(f"{document.path.name} has {len(slides)} slides. A deck has from 1 to {MAX_SLIDES}.")
    title = document.front.get("title") or plain(slides[0]["heading"]) or document.path.stem
    return {"title": title, "slides": slides}


def _split(blocks: list[Node]) -> Iterator[list[Node]]:
    slide: list[Node] = []
    for block in blocks:
        # Markdown makes a heading of text that has --- right below it.
        is_underlined = block.get("markup") == "-"
        if block["kind"] != "hr":
            slide.append(block | {"kind": "paragraph"} if is_underlined else block)
        if block["kind"] == "hr" or is_underlined:
            yield slide
            slide = []
    yield slide


def _slide(blocks: list[Node]) -> dict[str, Any]:
    heading = blocks[0] if blocks[0]["kind"] == "heading" else None
    body, pictures = [], []
    for block in blocks[bool(heading) :]:
        if block["kind"] == "paragraph" and (shown := [each for each in block["children"] if each["kind"] == "image"]):
            pictures += shown
            block = block | {"children": [each for each in block["children"] if each["kind"] != "image"]}
            if not plain(block["children"]).strip():
                continue
        body.append(block)
    is_cover = bool(heading and heading["level"] == 1) and all(
        each["kind"] in ("paragraph", "heading") for each in body
    )
    return {
        "line": blocks[0]["line"],
        "heading": heading["children"] if heading else [],
        "is_cover": is_cover and len(plain(body)) < 500,
        "body": body,
        "pictures": pictures,
    }


def book(documents: Sequence[Document], title: str | None, lang: str) -> dict[str, Any]:
    """Each first-level heading starts a chapter. Definitions are gathered into a glossary."""
    chapters = [chapter for document in documents for chapter in _chapters(document)]
    glossary_name, videos_name = _HEADINGS.get(lang, _HEADINGS["en"])
    terms: dict[str, dict[str, Any]] = {}
    for chapter in list(chapters):
        is_glossary = len(chapter) > 1 and all(block["kind"] == "dl" for block in chapter[1:])
        _gather(chapter, terms, is_glossary)
        if is_glossary:
            chapters.remove(chapter)
            glossary_name = plain(chapter[:1])
    if not chapters:
        raise UsageError("The book has no text.")
    front, first = documents[0].front, documents[0].path
    return {
        "title": title or front.get("title") or (first.parent.name if documents[1:] else first.stem),
        "subtitle": front.get("subtitle", ""),
        "blocks": [block for chapter in chapters for block in chapter],
        "is_numbered": not any(_NUMBERED.match(plain(chapter[:1])) for chapter in chapters),
        "glossary": {"name": glossary_name, "terms": [terms[key] for key in sorted(terms)]},
        "videos_name": videos_name,
    }


def _chapters(document: Document) -> Iterator[list[Node]]:
    chapter: list[Node] = []
    for block in document.blocks:
        if block["kind"] == "heading" and block["level"] == 1:
            yield from [chapter] * bool(chapter)
            chapter = []
        elif not chapter:
            name = node("text", 1, text=document.front.get("title") or document.path.stem)
            chapter = [node("heading", 1, [name], level=1)]
        chapter.append(block)
    yield from [chapter] * bool(chapter)


def _gather(chapter: list[Node], terms: dict[str, dict[str, Any]], is_glossary: bool) -> None:
    """A term that the text defines gets an anchor, by which the glossary gives its page."""
    for definitions in (each for each in walk(chapter) if each["kind"] == "dl"):
        entry: dict[str, Any] = {}
        for part in definitions["children"]:
            if part["kind"] == "dt":
                fresh: dict[str, Any] = {"term": part["children"], "meanings": [], "anchor": None}
                entry = terms.setdefault(fold(plain([part])), fresh)
                if not is_glossary and not entry["anchor"]:
                    entry["anchor"] = part["anchor"] = f"term-{sum(bool(each['anchor']) for each in terms.values())}"
            elif plain([part]) not in map(plain, entry["meanings"]):
                entry["meanings"].append(part["children"])
