"""Windows' rules for a file that another process is using. Other systems have none, and there nothing waits.

- An open file cannot be replaced, renamed or deleted, nor can its folder be renamed. Virus scanners open new files too.
- A file that is being replaced or deleted cannot be opened.
- A mapped file cannot be replaced, deleted or shortened until it is unmapped, which may be hours later.
- DuckDB cannot open a file for writing while anyone else has it open.
- A read-only file cannot be deleted.

So a small file is read in one go with `read_bytes`, and `replace` and `remove` wait for such readers. A file that
readers keep open or mapped is never replaced: its successor gets a new name, and it goes with `remove_if_unused`.
Until then, `blank` can take its words out.
"""

import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

PATIENCE_S = 10.0 if sys.platform == "win32" else 0.0
# How tantivy, its threads and DuckDB say it. They have no class for it, and Windows' own words are translated.
_IN_USE = r'\(os error (5|32)\)|Os \{ code: (5|32),|io::Error most likely|^IO Error: Cannot open file "'


def retrying[T](action: Callable[[], T]) -> T:
    """Windows reports a file in use as a `PermissionError`, like one that is forbidden for good."""
    deadline, pause_s = None, 0.001
    while True:
        try:
            return action()
        except Exception as error:
            deadline = deadline or time.monotonic() + PATIENCE_S
            is_in_use = isinstance(error, PermissionError) or re.search(_IN_USE, str(error))
            if not is_in_use or time.monotonic() >= deadline:
                raise
        time.sleep(pause_s)
        pause_s = min(pause_s * 1.5, 0.05)


def read_bytes(path: Path) -> bytes:
    return retrying(path.read_bytes)


def replace(source: Path, target: Path) -> None:
    """Rename a file over another, or a folder to a free name."""
    retrying(lambda: source.replace(target))


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there. Of a link, only the link goes."""
    retrying(lambda: _remove(path))


def remove_if_unused(path: Path) -> bool:
    """Like `remove`, without waiting. Returns whether it is gone; if not, the caller's next clean-up tries again."""
    with suppress(OSError):
        _remove(path)
    return not os.path.lexists(path)


def blank(path: Path) -> None:
    """Overwrite a file that could not be removed, which Windows allows even while it is mapped."""
    with suppress(OSError), path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))


def _remove(path: Path) -> None:
    with suppress(FileNotFoundError):
        if path.is_dir() and not path.is_symlink():
            import shutil  # the hook has no time for it

            shutil.rmtree(path, onerror=lambda _, name, error: _remove_read_only(Path(name), error[1]))
        else:
            try:
                path.unlink()
            except PermissionError as error:
                _remove_read_only(path, error)


def _remove_read_only(path: Path, refusal: BaseException) -> None:
    """Such as git's objects, in a folder of notes."""
    if sys.platform != "win32" or not path.is_file() or os.access(path, os.W_OK):
        raise refusal
    path.chmod(0o600)
    path.unlink()
