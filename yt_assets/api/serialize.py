"""Turns the API's values into JSON, in the one way that every interface uses. Field names are a promise to scripts."""

from dataclasses import is_dataclass
from datetime import date
from enum import Enum
from pathlib import Path
from typing import Any

_PLAIN = (str, int, float, type(None))


def to_plain(value: Any) -> Any:
    """A result as `--json` prints it. Dataclasses and named tuples become dictionaries; dates and paths become text."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Path):
        return str(value)
    if hasattr(value, "json_fields"):  # a result whose JSON is not simply its attributes
        value = value.json_fields()
    elif is_dataclass(value):
        value = vars(value)
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: to_plain(item) for name, item in value.items()}
    return [to_plain(item) for item in value]
