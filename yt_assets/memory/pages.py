"""A page of the wiki: a Markdown file, named by its first heading."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from yt_assets import file_sharing, text
from yt_assets.errors import YtError
from yt_assets.memory import commands, identity

PINNED, SESSIONS, HANDOFFS = "pinned", "sessions", "handoffs"
MAX_FILE_MB = 2
_TITLE_FIELD = re.compile(r"(?m)^title: *(\S.*?) *$")


class Page(NamedTuple):
    title: str
    text: str

    @property
    def content(self) -> str:
        """Front matter counts only at the very top, so the title goes into it or below it."""
        if not (front := front_matter(self.text)):
            return f"# {self.title}\n\n{self.text}\n"
        if parse(self.text, "").title == self.title:
            return f"{self.text}\n"
        if _TITLE_FIELD.search(front):
            field = f"title: {json.dumps(self.title, ensure_ascii=False)}"
            return _TITLE_FIELD.sub(lambda _: field, self.text, count=1) + "\n"
        return f"{front}\n\n# {self.title}{self.text[len(front) :]}\n"


def front_matter(content: str) -> str:
    found = re.match(r"(?s)---\n(?:[^\n]*\n)*?---(?=\n|\Z)", content)
    # Two rules with prose between them are not front matter.
    return found[0] if found and re.search(r"(?m)^[\w -]+:(?: |$)|\A---\n---", found[0]) else ""


def is_page(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown")) and not name.startswith(".")


def in_folder(folder: Path) -> list[Path]:
    """The pages directly in it, the newest first."""
    found = [path for path in folder.glob("*") if is_page(path.name)]
    return sorted(found, key=lambda path: (modified(path), path), reverse=True)


def modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:  # another process has just taken it
        return 0


def read(path: Path, name: str = "") -> Page:
    """Without a title of its own, it is called `name`, or after its file."""
    content = text.clean_lines(read_text(path))
    if path.parent.name == SESSIONS:
        content = _with_outlines(content, path)
    return parse(content, name or path.stem)


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_MB * 1_000_000:
        raise YtError(f"{path.name} is over the limit of {MAX_FILE_MB} MB. Split it.")
    saved = file_sharing.read_bytes(path)
    try:
        return saved.decode("utf-8-sig")
    except UnicodeDecodeError:
        from yt_assets.files import decode

        return decode(saved, path.name)


def parse(content: str, name: str) -> Page:
    if heading := re.match(r"# +(\S.*)\n*", content):
        return Page(text.clean(heading[1]), content[heading.end() :])
    front = front_matter(content)
    if field := _TITLE_FIELD.search(front):
        with suppress(ValueError):
            name = field[1].strip("\"'")
            name = json.loads(field[1]) if field[1].startswith('"') else name
    elif front and (heading := re.match(r"\n+# +(.+)", content[len(front) :])):
        name = heading[1]
    return Page(text.clean(name), content)


def _with_outlines(content: str, path: Path) -> str:
    """Under these headings, which are no longer used, release 0.2.0 listed commands with their arguments."""

    def outlined(section: re.Match[str]) -> str:
        root = identity.root_for(path.parents[4], path.parents[1].name)
        item = r"(?m)^- (?:``? ?(.+?) ?``?|(.+?)( \((?:exit -?\d+|failed|interrupted)(?:: .*)?\)))$"
        return re.sub(item, lambda m: f"- {commands.outline(m[1] or m[2], root)}{m[3] or ''}", section[0])

    return re.sub(r"(?m)^## (?:Commands|Failed|Failed, then worked)$(?:\n(?!## ).*)*", outlined, content)
