"""Renders a page in the reader's language. Everything is escaped; Markdown goes through the documents' renderer."""

import tomllib
import zlib
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from yt_assets import settings, text
from yt_assets.api import browsing
from yt_assets.documents.markup import to_html
from yt_assets.documents.wording import wording_for
from yt_assets.records import link_to

_LANGUAGE_NAMES = {"en": "English", "ko": "한국어", "ja": "日本語", "zh": "中文", "de": "Deutsch", "es": "Español"}


def reading_language(request: Request) -> str:
    """The setting, else the pages' own switch, else the browser's language."""
    asked = request.headers.get("accept-language", "").split(",")[0].split(";")[0]
    return settings.load().language or request.cookies.get("yt-language") or text.base_language(asked) or "en"


def page_language(request: Request) -> str:
    return wording_for(request.cookies.get("yt-language") or reading_language(request)).language


def render(request: Request, page: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    def here(**changes: object) -> str:
        """This address, with some of its parameters changed."""
        given = {name: each for name, each in (dict(request.query_params) | changes).items() if each}
        return quote(request.url.path) + f"?{urlencode(given)}" * bool(given)

    common = {
        "page": page,
        "here": here,
        "theme": request.cookies.get("yt-theme", ""),
        "dagster": browsing.dagster_link(),
    }
    template = _templates(page_language(request)).get_template(f"{page}.html")
    return HTMLResponse(template.render(common | values), status)


@cache
def korean() -> dict[str, str]:
    """By the English wording."""
    return tomllib.loads(files("yt_assets.web").joinpath("korean.toml").read_text("utf-8"))


@cache
def _templates(lang: str) -> Environment:
    wording = korean() if lang == "ko" else {}

    def say(english: str, **values: object) -> str:
        words = wording.get(english, english)
        return words.format(**values) if values else words

    templates = Environment(
        loader=PackageLoader("yt_assets.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals |= {"_": say, "ui_lang": lang, "digest_wording": wording_for(lang)}
    templates.filters |= {
        "markdown": to_html,
        "timestamp": text.timestamp,
        "shorten": text.shorten,
        "counted": text.counted,
        "at": link_to,
        "language": lambda code: _LANGUAGE_NAMES.get(code, code),
        "hue": lambda name: zlib.crc32(name.encode()) % 6,
        "number": "{:,}".format,
    }
    return templates
