"""Tells what in a home is ours. `YT_HOME` may name a folder that holds the user's own files too."""

import re
from contextlib import suppress
from pathlib import Path

# What the user asked for, under names of their choosing.
DOCUMENT_FOLDERS = ("slides", "books", "reviews", "groups", "supercuts")

_ID = r"(?:[\w-]{11}|(?:file|pod|web)-[\w-]+)"
_TIME = r"\d{4}-?\d\d-?\d\d-\d{6}-\d{6}"
# For each folder, the names that we give to its files and folders.
_NAMES = {
    ".": r"library\.(?:duckdb|draft|compact|restoring)(?:\.wal|\.tmp)?|config\.env|token|(?:installed|pacing)\.json",
    "backups": _TIME,
    "cache": "copies|exports|memory|moments|thumbnails|yt-dlp",
    "cluster": "home|worker",
    "digests": r"\d{4}-\d\d-\d\d(?:\.\d+)?\.(?:md|html)",
    "downloads": rf"{_ID}|tmp\w{{8}}",
    "feeds": r"feed-\w+\.json",
    "frames": rf"{_ID}_.+\.(?:png|jpg)",
    "index": r"(?:yt-assets-)?manifest\.jsonl|[0-9a-f]{12}",
    "jobs": r"[0-9a-f]{12,16}\..+",
    "locks": r"[a-z-]+",
    "logs": r"common\.jsonl(?:\.\d+)?|(?:daemon|hook-trouble|worker)\.log",
    "memory": "events|history|off|places|wiki",
    "plugins": "openclaw",
    "private": r"(?:feed|web)-\w+\.json",
    "replaced": _TIME,
    "uploads": "[0-9a-f]{16}",
    "subtitles": rf"{_ID}\.[\w+.-]+\.(?:srt|vtt|txt|mp4)",
}
# Folders that are ours as a whole if they hold this.
_SIGNS = {"dagster": "dagster.yaml", "export": "Videos.md"}


def split(home: Path) -> tuple[list[Path], list[Path]]:
    """Our files and folders, and the rest. A folder that holds only ours is given as one."""
    ours: list[Path] = []
    others: list[Path] = []
    for entry in _entries(home):
        if re.fullmatch(_NAMES["."], entry.name) or (entry.name in _SIGNS and (entry / _SIGNS[entry.name]).exists()):
            ours.append(entry)
        elif entry.name in _NAMES and entry.is_dir():
            inside = _entries(entry)
            foreign = {each for each in inside if not re.fullmatch(_NAMES[entry.name], each.name)}
            ours += [each for each in inside if each not in foreign] if foreign else [entry]
            others += foreign
        else:
            others.append(entry)
    return ours, others


def make_private(home: Path, is_default: bool) -> None:
    """Close the home to other accounts or, if the user chose a folder with files of their own, only what is ours."""
    with suppress(OSError):
        ours, others = split(home)
        is_shared = any(not ours or each.name not in DOCUMENT_FOLDERS for each in others)
        for path in ours if is_shared and not is_default else [home]:
            with suppress(OSError):
                if not path.is_symlink() and (mode := path.stat().st_mode) & 0o077:
                    path.chmod(mode & ~0o077)


def _entries(folder: Path) -> list[Path]:
    """Without Finder's file, and the drafts of `files.write_atomically`."""
    return [each for each in folder.iterdir() if not re.fullmatch(r"\.DS_Store|\..+\.[0-9a-f]{8}", each.name)]
