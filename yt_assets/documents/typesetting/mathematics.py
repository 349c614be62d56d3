"""Reads LaTeX mathematics into the tree that `theme/math.typ` sets, which also makes MathML."""

import html
import re
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from yt_assets import text
from yt_assets.errors import UsageError

MAX_FORMULA_LENGTH = 5000
_MAX_DEPTH = 34  # Typst reads JSON to a depth of 128
# Spellings that the converter misreads, and those that it reads rightly.
_RESPELLED = {
    r"(\\(?:begin|end))\{(?:aligned|align|alignat\*?|eqnarray\*?)\}": r"\1{align*}",
    r"(\\(?:begin|end))\{(?:gathered|gather\*?)\}": r"\1{matrix}",
    r"\\(?:begin|end)\{equation\*?\}|\\(?:nonumber|notag)\b|\\label\{[^{}]*\}": "",
    r"\\mathrm\{(\w+)\}": r"\\text{\1}",
    r"\\not *=": r"\\neq ",
    r"\\not *\\in\b": r"\\notin ",
    r"\\arg *\\(min|max)(?![a-z])": r"\\operatorname{arg\1}",
    r"\\operatorname\*": r"\\operatorname",
}
_DEFINITION = re.compile(r"\\(?:[egx]?def|let|(?:re)?new(?:command|environment)|providecommand|DeclareMathOperator)\b")
# Links, styles and classes are left out.
_LAYOUT = re.compile(
    r"mathvariant|stretchy|fence|form|accent(?:under)?|linethickness|columnalign|displaystyle|notation"
)


def formula(latex: str) -> dict[str, Any]:
    shown = text.shorten(text.clean(latex), 80)
    if len(latex) > MAX_FORMULA_LENGTH:
        raise UsageError(f"The formula {shown} is over the limit of {MAX_FORMULA_LENGTH:,} characters.")
    if _DEFINITION.search(latex):  # a macro can expand without end
        raise UsageError(f"The formula {shown} defines a macro. Write it out instead.")
    for misread, right in _RESPELLED.items():
        latex = re.sub(misread, right, latex)
    try:
        mathml = convert_to_element(latex, display="block")
    except Exception:  # it has a dozen exceptions with no common base, and no messages
        raise UsageError(f"The formula {shown} is not valid LaTeX. Check its braces and arguments.") from None
    return _node(mathml)


def mathml(latex: str, is_block: bool) -> str:
    return f'<math display="{"block" if is_block else "inline"}">{_tagged(formula(latex))}</math>'


def _tagged(node: dict[str, Any]) -> str:
    tag = "mrow" if node["tag"] == "math" else node["tag"]
    layout = "".join(f' {name}="{html.escape(value)}"' for name, value in node.items() if _LAYOUT.fullmatch(name))
    width = f' width="{min(node["em"], 4)}em"' if node["em"] > 0 else ""
    return f"<{tag}{layout}{width}>{html.escape(node['text'])}{''.join(map(_tagged, node['children']))}</{tag}>"


def _node(element: Element, depth: int = 0) -> dict[str, Any]:
    if depth > _MAX_DEPTH:
        raise UsageError("The formula is nested too deeply. Split it.")
    words = html.unescape(element.text or "")
    if element.tag == "mtext":
        words = re.sub(r"\\([&%$#_{}])", r"\1", words)
    elif re.match(r"\\[A-Za-z]", words):
        raise UsageError(f"The LaTeX command {words} is not known.")
    children = [_node(child, depth + 1) for child in element]
    if element.tag in ("math", "mrow") and len(children) == 1:
        return children[0]
    width = re.fullmatch(r"(-?[\d.]+)em", element.get("width", ""))
    return element.attrib | {
        "tag": element.tag,
        "text": words,
        "children": children,
        "em": float(width[1] if width else 0),
    }
