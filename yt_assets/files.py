"""File access that stays correct with several processes at work."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import lock_descriptor, unlock_descriptor

from yt_assets.errors import FailureKind, SourceError

MAX_TEXT_FILE_MB = 100


class BusyError(Exception):
    """Someone else holds a lock that the caller would not wait for."""


@contextmanager
def locked(path: Path, *, wait: bool = True, poll_s: float = 0.01) -> Iterator[None]:
    """Exclude other threads and processes. The system frees the lock if its holder dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if not lock_descriptor(descriptor, blocking=wait, poll_interval=poll_s):
            raise BusyError(path)
        try:
            yield
        finally:
            unlock_descriptor(descriptor)
    finally:
        os.close(descriptor)


def write_atomically(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    """Readers see the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        draft.touch(mode)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_text_size(path: Path) -> None:
    if path.stat().st_size > MAX_TEXT_FILE_MB * 1_000_000:
        raise SourceError(FailureKind.PERMANENT, f"{path.name} is over the limit of {MAX_TEXT_FILE_MB} MB. Split it.")


def read_text(path: Path) -> str:
    check_text_size(path)
    return decode(path.read_bytes(), path.name)


def decode(content: bytes, name: str) -> str:
    """A user's text, in whatever encoding it was saved."""
    import chardet

    encoding = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise SourceError(FailureKind.PERMANENT, f"{name} is not text. Save it as UTF-8 text.")
    return content.decode(encoding)
