"""Changes one member of a JSON, JSONC or JSON5 text, and leaves every other character as it is."""

import json
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Key = str | int
_TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[{}\[\]:,]|[^\s{}\[\]:,/"']+""", re.S)


@dataclass(frozen=True)
class _Member:
    start: int
    value_start: int
    end: int
    comma_before: int | None
    comma_after: int | None


def _members(content: str, opening: int) -> dict[Key, _Member]:
    """Of the object or list that starts at `opening`. The text is known to parse."""
    members: dict[Key, _Member] = {}
    depth, comma = 0, None
    tokens: list[re.Match[str]] = []
    for token in _TOKEN.finditer(content, opening + 1):
        if token[0].startswith("/"):
            continue
        if depth == 0 and token[0] in (",", "}", "]"):
            after = token.start() if token[0] == "," else None
            if tokens:
                is_list = content[opening] == "["
                members[len(members) if is_list else tokens[0][0].strip("\"'")] = _Member(
                    tokens[0].start(), tokens[0 if is_list else 2].start(), tokens[-1].end(), comma, after
                )
            if after is None:
                break
            tokens, comma = [], after
        else:
            depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
            tokens.append(token)
    return members


def _parent(content: str, keys: Sequence[Key]) -> int:
    opening = next(token.start() for token in _TOKEN.finditer(content) if token[0] == "{")
    for key in keys[:-1]:
        opening = _members(content, opening)[key].value_start
    return opening


def append(content: str, keys: Sequence[Key], value: Any) -> str:
    """To the list at `keys`, and last: Codex remembers which hooks are trusted by their place."""
    opening = _parent(content, [*keys, ""])
    written, margin = _written(content, value, len(keys))
    if members := list(_members(content, opening).values()):
        return f"{content[: members[-1].end]},\n{margin}{written}{content[members[-1].end :]}"
    return f"{content[: opening + 1]}\n{margin}{written}\n{_step(content) * len(keys)}{content[opening + 1 :]}"


def _step(content: str) -> str:
    return indented[1] if (indented := re.search(r"\n([ \t]+)\S", content)) else "  "


def _written(content: str, value: Any, depth: int) -> tuple[str, str]:
    """The value as it is written at that depth, and its margin."""
    margin = _step(content) * (depth + 1)
    return textwrap.indent(json.dumps(value, indent=_step(content), ensure_ascii=False), margin).lstrip(), margin


def put(content: str, keys: Sequence[Key], value: Any) -> str:
    """All keys but the last exist. A new member goes first, where no trailing comment or comma is in the way."""
    opening, depth = _parent(content, keys), len(keys) - 1
    members = _members(content, opening)
    member = members.get(keys[-1])
    written, margin = _written(content, value, depth)
    if member:
        return content[: member.value_start] + written + content[member.end :]
    ending = "," if members else "\n" + _step(content) * depth
    return f"{content[: opening + 1]}\n{margin}{json.dumps(keys[-1])}: {written}{ending}{content[opening + 1 :]}"


def drop(content: str, keys: Sequence[Key]) -> str:
    member = _members(content, _parent(content, keys))[keys[-1]]
    before, after = content[: member.start], content[member.end :]
    if member.comma_after is not None:
        after = content[member.end : member.comma_after] + content[member.comma_after + 1 :]
    elif member.comma_before is not None:
        before = content[: member.comma_before] + content[member.comma_before + 1 : member.start]
    else:
        after = re.sub(r"^\n[ \t]*", "", after)
    if "//" in before.rstrip().rpartition("\n")[2] and not after.startswith("\n"):
        return before + after  # the line break ends a comment
    return before.rstrip() + after
