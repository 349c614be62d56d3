"""Reads a Markdown file into a tree of plain values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from yt_assets import text
from yt_assets.documents import markup
from yt_assets.errors import UsageError
from yt_assets.files import read_text

# Each has a `kind`, its `line`, and `children`; a leaf has `text`.
Node = dict[str, Any]
MAX_MARKDOWN_MB = 3
_MAX_DEPTH = 19  # the parser silently drops what lies deeper

_FRONT_MATTER = re.compile(r"\s*--- *\n(?=[\w-]+:)(.*?)\n--- *(?:\n|$)", re.S)
_COMMENT = re.compile(r"<!--.*?(?:-->|$)|<style\b.*?(?:</style>|$)", re.S | re.I)


@dataclass(frozen=True)
class Document:
    path: Path
    front: dict[str, str]
    blocks: list[Node]


def read(path: Path) -> Document:
    if path.stat().st_size > MAX_MARKDOWN_MB * 1_000_000:
        raise UsageError(f"{path.name} is over the limit of {MAX_MARKDOWN_MB} MB. Split it.")
    return parse(read_text(path), path)


def parse(source: str, path: Path) -> Document:
    # Cleaning drops blank lines at the start, and lines must keep their numbers.
    source, front = text.clean_lines(f".{source}")[1:], {}
    source = source.replace("\xa0", " ")  # text copied from a page has these, even after a heading's #
    if head := _FRONT_MATTER.match(source):
        front = _front_matter(head[1], path)
        source = "\n" * head[0].count("\n") + source[head.end() :]
    tokens = _parser().parse(markup.mend_emphasis(source))
    for token in tokens:
        if token.level + max(accumulate(each.nesting for each in token.children or []), default=0) >= _MAX_DEPTH:
            line = token.map[0] + 1 if token.map else 1
            raise UsageError(f"{path.name}:{line}: Lists, quotes or emphasis are nested too deeply. Flatten them.")
    tree = SyntaxTreeNode(tokens)
    notes = {
        note.meta["id"]: note for block in tree.children if block.type == "footnote_block" for note in block.children
    }
    return Document(path, front, _Reader(notes).children(tree))


def walk(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(node["children"])


def plain(nodes: list[Node]) -> str:
    return "".join(each.get("text", "") for each in walk(nodes))


def node(kind: str, line: int, children: list[Node] | None = None, **fields: Any) -> Node:
    return {"kind": kind, "line": line, "children": children or [], **fields}


def _front_matter(source: str, path: Path) -> dict[str, str]:
    try:
        values = YAML(typ="base").load(source)
    except (YAMLError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise UsageError(f"{path.name}:1: The front matter is not YAML. Put quotes around a value that has a colon.")
    return {str(name).lower(): text.clean(value) for name, value in values.items() if isinstance(value, str)}


@cache
def _parser() -> MarkdownIt:
    return markup.parser(typographer=True).enable("smartquotes").use(deflist_plugin).use(footnote_plugin)


class _Reader:
    def __init__(self, footnotes: dict[int, SyntaxTreeNode]) -> None:
        self._footnotes, self._line = footnotes, 1

    def children(self, parent: SyntaxTreeNode) -> list[Node]:
        return [made for child in parent.children for made in self._nodes(child)]

    def _nodes(self, source: SyntaxTreeNode) -> list[Node]:
        self._line = line = source.map[0] + 1 if source.map else self._line
        words = source.content.replace(markup.INVISIBLE, "") if source.token else ""
        match source.type:
            case "inline" | "thead" | "tbody":
                return self.children(source)
            case "softbreak" | "hardbreak":
                self._line += 1
                return [node(source.type, line, text=" ")]
            case "text" | "code_inline":
                return [node(source.type, line, text=words)] if words else []
            case "html_inline" | "html_block":
                return _html(words, line, source.type == "html_block")
            case "fence" | "code_block":
                return [_fenced(words.rstrip("\n"), source.info.strip().lower().partition(" ")[0], line)]
            case "math_inline" | "math_inline_double" | "math_block":
                return [node("math", line, text=words, is_block=source.type != "math_inline")]
            case "link" | "image":
                target = str(source.attrs.get("href") or source.attrs.get("src") or "")
                return [node(source.type, line, self.children(source), target=target)]
            case "heading":
                return [node("heading", line, self.children(source), level=int(source.tag[1]), markup=source.markup)]
            case "footnote_ref":
                # Taken out while it is read, since a footnote may cite itself.
                note = self._footnotes.pop(source.meta["id"], None)
                said, self._line = self.children(note) if note else [], line
                return (
                    [node("footnote", line, said)] if note else [node("text", line, text=f"[{source.meta['id'] + 1}]")]
                )
            case "footnote_block" | "footnote_anchor":
                return []
        align = str(source.attrs.get("style", "")).partition(":")[2]
        return [node(source.type, line, self.children(source), start=int(source.attrs.get("start", 1)), align=align)]


def _html(words: str, line: int, is_block: bool) -> list[Node]:
    """Comments, where Marp keeps its notes, are dropped. Other HTML is shown as it was written."""
    if re.fullmatch(r"<br */?>\s*", words, re.I):
        return [] if is_block else [node("hardbreak", line, text=" ")]
    shown = [node("text", line, text=left)] if (left := text.clean(_COMMENT.sub("", words))) else []
    return [node("paragraph", line, shown)] if is_block and shown else shown


def _fenced(words: str, lang: str, line: int) -> Node:
    if lang == "math":
        return node("math", line, text=words, is_block=True)
    if lang == "svg":
        return node("paragraph", line, [node("image", line, target="", drawing=words)])
    return node("code", line, text=words, lang=lang)
