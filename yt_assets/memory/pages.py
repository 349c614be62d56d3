"""A page of the wiki: a Markdown file, named by its first heading."""

import re
from pathlib import Path
from typing import NamedTuple

from yt_assets import text
from yt_assets.errors import YtError

PINNED, SESSIONS, HANDOFFS = "pinned", "sessions", "handoffs"
MAX_FILE_MB = 2


class Page(NamedTuple):
    title: str
    text: str

    @property
    def content(self) -> str:
        return f"# {self.title}\n\n{self.text}\n"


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
    if path.stat().st_size > MAX_FILE_MB * 1_000_000:
        raise YtError(f"{path.name} is over the limit of {MAX_FILE_MB} MB. Split it.")
    saved = path.read_bytes()
    try:
        content = saved.decode("utf-8-sig")
    except UnicodeDecodeError:
        from yt_assets.files import decode

        content = decode(saved, path.name)
    content = text.clean_lines(content)
    if heading := re.match(r"# +(\S.*)\n*", content):
        return Page(text.clean(heading[1]), content[heading.end() :])
    front = re.match(r"(?s)---\n(.*?)\n---\n+", content)
    given = front and (
        re.search(r"(?m)^title: *[\"']?(.+?)[\"']?$", front[1]) or re.match(r"# +(.+)", content[front.end() :])
    )
    return Page(text.clean(given[1] if given else name or path.stem), content)
