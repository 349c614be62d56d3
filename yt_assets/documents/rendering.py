"""Renders templates in which strangers' text stays text."""

import re
from base64 import b64encode
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from yt_assets import text
from yt_assets.records import link_to

# With Obsidian's tags, comments and highlights.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-]|(?<=\s)#(?=\w|\s*$)|[%=](?=[%=])|(?<=[%=])[%=]")


def escape_markdown(value: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.clean(str(value)))


def _tame(markdown: str) -> str:
    """A summary keeps its formatting, but may have been steered: no HTML, and no image that loads by itself."""
    without_headings = re.sub(r"^ {0,3}#{1,6} +(.*)$", r"**\1**", markdown, flags=re.M)
    without_fences = re.sub(r"^[ >]*(?:```|~~~).*$", "", without_headings, flags=re.M)
    return re.sub(
        r"\\*(<(?=[A-Za-z/!?%])|!(?=\[))", lambda found: "&lt;" if found[1] == "<" else "&#33;", without_fences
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
