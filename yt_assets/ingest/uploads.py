"""Copies of the files that were dropped on a page. A browser gives a file's content, but never its path."""

import re
import uuid
from collections.abc import Sequence
from pathlib import Path

from yt_assets import file_sharing, text
from yt_assets.library import videos
from yt_assets.library.database import open_library
from yt_assets.sources.files import path_of


def new_path(home: Path, name: str, joined: str | None = None) -> Path:
    """In a folder of its own, since the name becomes the video's title; or in the one that has its subtitles."""
    stem, _, suffix = name.rpartition(".") if "." in name else (name, "", "bin")
    folder = home / "uploads" / (joined if joined and re.fullmatch("[0-9a-f]{16}", joined) else uuid.uuid4().hex[:16])
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{text.file_name(stem)}.{text.file_name(suffix)[:10]}"


def remove_those_of(home: Path, ids: Sequence[str]) -> None:
    with open_library(home) as db:
        paths = [path_of(video.url) for video in videos.find(db, ids).values()]
    for path in paths:
        if path and path.resolve().parent.parent == (home / "uploads").resolve():
            file_sharing.remove(path.parent)
