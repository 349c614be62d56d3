"""Knows which files we made and nobody has changed since. Only those are ever overwritten or deleted.

A note or a digest ends in a seal with its own hash, which travels with it when it is moved. For any other file the
library keeps the hash under the file's path.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path

from yt_assets import file_sharing
from yt_assets.files import drafting, sha256_of, write_atomically
from yt_assets.library.database import get_state, open_library, set_state, value

_SEAL = re.compile(r"\n<!-- yt-assets (\w{16}): once edited, this file is left alone -->\n$")


def is_ours(home: Path, path: Path) -> bool:
    """A file that was fetched is the user's original, whoever made it."""
    if path.is_symlink() or not path.is_file():
        return False
    if path.suffix in (".md", ".html") and has_intact_seal(path):
        return True
    with open_library(home) as db:
        digests = get_state(db, _key(home, path))
    return digests is not None and sha256_of(path) in digests.split() and not is_fetched(home, path)


def is_fetched(home: Path, path: Path) -> bool:
    with open_library(home) as db:
        return bool(value(db, "SELECT EXISTS (FROM videos WHERE url = ?)", path.as_uri()))


def is_recorded(home: Path, path: Path) -> bool:
    with open_library(home) as db:
        return get_state(db, _key(home, path)) is not None


def may_replace(home: Path, path: Path) -> bool:
    """An empty file, as from `mktemp`, has nothing to lose."""
    return not os.path.lexists(path) or (path.is_file() and not path.stat().st_size) or is_ours(home, path)


def write(home: Path, path: Path, content: str | bytes | Path) -> Path:
    """Write to `path`, or beside it if that is someone else's. A `Path` is moved there. Returns where it went."""
    content = content.encode() if isinstance(content, str) else content
    digest = sha256_of(content) if isinstance(content, Path) else hashlib.sha256(content).hexdigest()
    target = _first_free(path, lambda each: may_replace(home, each) or (each.is_file() and sha256_of(each) == digest))
    earlier = sha256_of(target) if target.is_file() else ""
    with open_library(home) as db:  # both, so that whichever a kill leaves is known
        set_state(db, _key(home, target), f"{digest} {earlier}")
    if isinstance(content, Path):
        with drafting(target) as draft:
            file_sharing.retrying(lambda: shutil.move(content, draft))
    else:
        write_atomically(target, content)
    return target


def write_sealed(path: Path, content: str) -> Path:
    """Like `write`, for Markdown or HTML that is to carry a seal."""
    write_atomically(target := _first_free(path, has_intact_seal), content + _seal(content))
    return target


def has_intact_seal(path: Path) -> bool:
    content = _text_of(path)
    seal = _SEAL.search(content)
    return seal is not None and seal[0] == _seal(content[: seal.start()])


def began_as(path: Path, content: str) -> bool:
    """Whether the file was sealed with this very content, whatever was done to it since."""
    return _seal(content).strip() in _text_of(path)


def _text_of(path: Path) -> str:
    return file_sharing.retrying(lambda: path.read_text("utf-8", "replace")) if path.is_file() else ""


def _seal(content: str) -> str:
    digest = hashlib.sha256(content.encode()).hexdigest()[:16]
    return f"\n<!-- yt-assets {digest}: once edited, this file is left alone -->\n"


def _key(home: Path, path: Path) -> str:
    """Relative, so that it holds in a moved or restored home. A name may hold a title, so only ours are spelt out."""
    if path.parent == home / "subtitles":
        return f"subtitles/{path.name}"
    place = path.relative_to(home) if path.is_relative_to(home) else path
    return f"made/{hashlib.sha256(os.fsencode(place.as_posix())).hexdigest()[:32]}"


def _first_free(path: Path, is_replaceable: Callable[[Path], bool]) -> Path:
    candidates = chain([path], (path.with_stem(f"{path.stem}.{number}") for number in count(2)))
    return next(each for each in candidates if not os.path.lexists(each) or is_replaceable(each))
