"""Reads and edits hosts' configuration in JSON, TOML and YAML, keeping other entries and comments."""

import io
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import json5
import tomlkit
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from tomlkit.exceptions import TOMLKitError

from yt_assets.errors import YtError
from yt_assets.hosts import json_edit


def read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig") if path.exists() else ""
    except UnicodeDecodeError as error:
        raise _unreadable(path, error) from None


def parse(path: Path, content: str) -> Any:
    try:
        if path.suffix == ".toml":
            data: Any = tomlkit.parse(content)
        elif path.suffix == ".yaml":
            data = _yaml().load(content) or {}
        else:
            data = _parse_json(content if content.strip() else "{}")
    except (ValueError, YAMLError, TOMLKitError) as error:
        raise _unreadable(path, error) from None
    if not isinstance(data, dict):
        raise _unreadable(path, "it is not a table of settings")
    return data


def _parse_json(content: str) -> Any:
    try:
        return json.loads(content)  # json5 takes minutes over Claude Code's megabytes
    except ValueError:
        return json5.loads(content)


def lookup(path: Path, content: str, keys: Sequence[str]) -> Any:
    found = parse(path, content)
    for key in keys:
        if found is not None and not isinstance(found, dict):
            raise _unreadable(path, f"{'.'.join(keys[:-1])} is not a table")
        found = (found or {}).get(key)
    return found


def put(path: Path, content: str, keys: Sequence[str], value: Any) -> str:
    def change(table: Any) -> None:
        for key in keys[:-1]:
            if table.get(key) is None:
                table[key] = tomlkit.table(is_super_table=True) if path.suffix == ".toml" else {}
            table = table[key]
        table[keys[-1]] = value

    def change_json() -> str:
        present = next(
            (depth for depth in range(1, len(keys)) if lookup(path, content, keys[:depth]) is None), len(keys)
        )
        nested = value
        for key in reversed(keys[present:]):
            nested = {key: nested}
        return json_edit.put(content if content.strip() else "{}\n", keys[:present], nested)

    return _edited(path, content, change, change_json)


def items(path: Path, content: str, keys: Sequence[str]) -> list[Any]:
    found = lookup(path, content, keys)
    if not isinstance(found, list | None):
        raise _unreadable(path, f"{'.'.join(keys)} is not a list")
    return found or []


def append(path: Path, content: str, keys: Sequence[str], value: Any) -> str:
    def change(table: Any) -> None:
        for key in keys:
            table = table[key]
        table.append(value)

    if not items(path, content, keys) and (path.suffix != ".json" or lookup(path, content, keys) is None):
        return put(path, content, keys, [value])
    return _edited(path, content, change, lambda: json_edit.append(content, keys, value))


def drop(path: Path, content: str, keys: Sequence[json_edit.Key]) -> str:
    def change(table: Any) -> None:
        for key in keys[:-1]:
            table = table[key]
        del table[keys[-1]]

    return _edited(path, content, change, lambda: json_edit.drop(content, keys))


def _edited(path: Path, content: str, change: Callable[[Any], None], change_json: Callable[[], str]) -> str:
    data = parse(path, content)
    only_comments = not data and path.suffix == ".yaml" and "{" not in content
    change(data)
    if path.suffix == ".toml":
        edited = tomlkit.dumps(data)
    elif path.suffix == ".yaml":
        _yaml().dump(data, stream := io.StringIO())
        edited = (f"{content.rstrip()}\n".lstrip() if only_comments else "") + stream.getvalue()
    else:
        edited = change_json()
    if _without_empty(parse(path, edited)) != _without_empty(data):
        raise _unreadable(path, "it cannot be edited without disturbing other settings")
    return edited


def _without_empty(value: Any) -> Any:
    """TOML does not write a table, or a list of tables, that has become empty."""
    if not isinstance(value, dict):
        return value
    return {key: kept for key, item in value.items() if (kept := _without_empty(item)) not in ({}, [])}


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    return yaml


def _unreadable(path: Path, cause: object) -> YtError:
    where = str(cause).strip().partition("\n")[0]
    return YtError(f"{path} cannot be parsed ({where}). Nothing was changed. Repair it, or leave that host out.")
