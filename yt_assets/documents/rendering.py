"""Renders templates in which strangers' text stays text, and writes files without overwriting anyone's edits."""

import hashlib
import re
from base64 import b64encode
from functools import cache
from itertools import count
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from yt_assets import text
from yt_assets.files import write_atomically
from yt_assets.records import link_to

_SEAL = re.compile(r"\n<!-- yt-assets (\w{16}): once edited, this file is left alone -->\n$")


def escape_markdown(value: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-]|(?<=\s)#(?=\w|\s*$)", r"\\\g<0>", text.clean(str(value)))


def _tame(markdown: str) -> str:
    """A summary keeps its formatting, but may have been steered: no HTML, and no image that loads by itself."""
    without_headings = re.sub(r"^ {0,3}#{1,6} +(.*)$", r"**\1**", markdown, flags=re.M)
    without_fences = re.sub(r"^[ >]*(?:```|~~~).*$", "", without_headings, flags=re.M)
    return re.sub(
        r"\\*(<(?=[A-Za-z/!?])|!(?=\[))", lambda found: "&lt;" if found[1] == "<" else "&#33;", without_fences
    )


def _length(seconds: float | None) -> str:
    hours, minutes = divmod(max(round((seconds or 0) / 60), 1), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("yt_assets.documents"),
        autoescape=lambda name: bool(name and ".html" in name),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    commonmark = MarkdownIt("commonmark", {"html": False}).disable("image")
    templates.filters |= {
        "md": escape_markdown,
        "tame": _tame,
        "as_html": lambda markdown: Markup(commonmark.render(_tame(markdown))),
        "timestamp": text.timestamp,
        "length": _length,
        "counted": text.counted,
        "at": link_to,
        "base64": lambda content: b64encode(content).decode(),
    }
    return templates


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values).rstrip() + "\n"


def write_unless_edited(path: Path, content: str) -> Path:
    """Write to `path`, or beside it if someone else wrote or changed that file. Returns where it went."""
    for number in count(1):
        target = path if number == 1 else path.with_stem(f"{path.stem}.{number}")
        if not target.exists() or _is_untouched(target.read_text("utf-8", "replace")):
            break
    write_atomically(
        target, f"{content}\n<!-- yt-assets {_seal_of(content)}: once edited, this file is left alone -->\n"
    )
    return target


def _is_untouched(content: str) -> bool:
    seal = _SEAL.search(content)
    return seal is not None and seal[1] == _seal_of(content[: seal.start()])


def _seal_of(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()[:16]
