"""File access that stays correct with several processes at work."""

import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import lock_descriptor, unlock_descriptor

from yt_assets import file_sharing
from yt_assets.errors import FailureKind, NotFoundError, SourceError, UsageError, YtError

MAX_TEXT_FILE_MB = 100
_NEARLY_FULL_BYTES = 10_000_000
_ASCII_LINE = re.compile(rb"(?<![^\r\n])[^\r\n\x80-\xff]*(?:[\r\n]|\Z)")
_AS_LIKELY = 0.8


class EncodingError(SourceError):
    """Text whose encoding cannot be told, or is not the one that was named."""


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


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A file to fill, which then takes the place of `path`. Readers see the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:50]}.{uuid.uuid4().hex[:8]}")
    try:
        yield draft
        file_sharing.replace(draft, path)
    finally:
        file_sharing.remove_if_unused(draft)


def write_atomically(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    with drafting(path) as draft:
        draft.touch(mode)
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file


def flush(path: Path) -> None:
    """Have a copied file reach the disk."""
    with suppress(PermissionError), path.open("ab") as file:  # the copy of a read-only file is read-only
        os.fsync(file.fileno())


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def explain(error: Exception, home: Path) -> str | None:
    """What to tell the user, or None for a fault of ours. Each library has errors of its own for a bad disk."""
    said = str(error) if isinstance(error, YtError | OSError) else None
    if isinstance(error, UsageError | NotFoundError):
        return said
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Close other programs, or give less at a time."
    folder = next(each for each in (home, *home.parents) if os.access(each, os.F_OK))
    if not os.access(folder, os.W_OK):
        cause = f"{folder} is read-only. Make it writable, or choose another folder."
    elif shutil.disk_usage(folder).free < _NEARLY_FULL_BYTES:
        cause = f"The disk that holds {home} is full. Free some space, and try again."
    else:
        return said
    return f"{cause} ({said or type(error).__name__})"


def check_text_size(path: Path) -> None:
    if path.stat().st_size > MAX_TEXT_FILE_MB * 1_000_000:
        raise SourceError(FailureKind.PERMANENT, f"{path.name} is over the limit of {MAX_TEXT_FILE_MB} MB. Split it.")


def read_text(path: Path, encoding: str | None = None) -> str:
    check_text_size(path)
    return decode(path.read_bytes(), path.name, encoding)


def decode(content: bytes, name: str, encoding: str | None = None) -> str:
    """A user's text, in whatever encoding it was saved."""
    readings: dict[str, str] = {}
    for each in [encoding] if encoding else _likeliest_encodings(content, name):
        with suppress(UnicodeError, LookupError):
            readings.setdefault(content.decode(each), each.lower())
    if len(readings) == 1:
        return next(iter(readings))
    if readings:
        problem = f"could be {' or '.join(readings.values())}"
    else:
        problem = f"is not {encoding}" if encoding else "is cut short or mixes encodings"
    raise EncodingError(FailureKind.PERMANENT, f"{name} {problem}. Save it as UTF-8.")


def _likeliest_encodings(content: bytes, name: str) -> list[str]:
    import chardet

    # Plain lines read alike in every encoding and would outweigh the few that tell, so only some of their words stay.
    sample = _ASCII_LINE.sub(b"", content) + b" ".join(re.findall(rb"[a-z]{2,}", content[:5000]))[:45]
    found = chardet.detect_all(
        content if b"\0" in content or b"\x1b$" in content else sample,  # UTF-16 and ISO-2022 only look plain
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["shift_jis_2004"],  # it would tie with Windows' own cp932
        max_bytes=len(content) + 50,
        prefer_superset=True,
    )
    if found[0]["encoding"] is None:
        raise SourceError(FailureKind.PERMANENT, f"{name} is not text. Save it as UTF-8 text.")
    return [str(each["encoding"]) for each in found if each["confidence"] >= _AS_LIKELY * found[0]["confidence"]]
