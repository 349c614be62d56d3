"""Names for the files that we write: safe on every system, and never in the way of someone's edits."""

import re
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path

from yt_assets import text

# What Windows forbids in a name, and what would break an Obsidian link to it.
_NOT_IN_NAMES = re.compile(r'[\\/:*?"<>|#^\[\]%]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.I)
_NAME_SIZE = 150


def file_name(words: str) -> str:
    name = text.shorten(text.clean(_NOT_IN_NAMES.sub(" ", words)), _NAME_SIZE).strip(". ") or "Untitled"
    return f"_{name}" if _DEVICE.match(name) else name


def first_free(path: Path, is_ours: Callable[[Path], bool]) -> Path:
    """`path` or its first numbered neighbour that is absent, or that we wrote and nobody changed."""
    candidates = chain([path], (path.with_stem(f"{path.stem}.{number}") for number in count(2)))
    return next(each for each in candidates if not each.exists() or is_ours(each))
