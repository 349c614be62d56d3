"""The one dialect of Markdown, and its rendering as HTML that does nothing by itself."""

import html
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from yt_assets import text
from yt_assets.documents.typesetting.mathematics import mathml
from yt_assets.errors import UsageError

INVISIBLE = "\u200b"
_CJK = f"[{text.HANGUL}{text.UNSPACED}]"
_BESIDE_STARS = re.compile(rf"(?<=[^\w\s*])(?=\*{{1,3}}{_CJK})|(?<={_CJK}\*\*)(?=[^\w\s*])")


def mend_emphasis(markdown: str) -> str:
    """CommonMark leaves `**벡터(vector)**는` unmarked. An invisible letter beside the stars mends that."""
    return _BESIDE_STARS.sub(INVISIBLE, markdown)


def parser(**options: bool) -> MarkdownIt:
    made = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    # So that "$5 and $10" is money.
    return made.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)


def to_html(markdown: str, *, inline: bool = False) -> Markup:
    """For text that anyone may have written: no HTML, no images, and links to the web only. Headings start at h4."""
    render = _inert().renderInline if inline else _inert().render
    return Markup(render(mend_emphasis(markdown)).replace(INVISIBLE, ""))


@cache
def _inert() -> MarkdownIt:
    made = parser(html=False).disable("image")
    made.validateLink = lambda url: url.lower().startswith(("https://", "http://"))  # type: ignore[method-assign]
    for name in ("math_inline", "math_inline_double", "math_block"):
        made.add_render_rule(name, _formula)
    for name in ("heading_open", "heading_close"):
        made.add_render_rule(name, _heading)
    made.add_render_rule("link_open", _link)
    return made


def _formula(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    latex = tokens[index].content.replace(INVISIBLE, "")
    try:
        return mathml(latex, is_block=tokens[index].type != "math_inline")
    except UsageError:
        return f"<code>{html.escape(latex)}</code>"


def _heading(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    level = min(int(tokens[index].tag[1]) + 3, 6)
    return f"<h{level}>" if tokens[index].nesting > 0 else f"</h{level}>\n"


def _link(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    tokens[index].attrSet("rel", "noopener noreferrer")
    return str(renderer.renderToken(tokens, index, *rest))
