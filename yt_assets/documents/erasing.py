"""Removes the files in the home that were made from videos. What a user has edited is theirs, and stays."""

import re
from collections.abc import Sequence
from glob import escape
from pathlib import Path

from yt_assets import file_sharing
from yt_assets.documents import vault
from yt_assets.library import made_files

_CACHED = ("frames/{}_*", "cache/thumbnails/{}.*", "cache/moments/{}.*")


def remove_files(home: Path, ids: Sequence[str]) -> None:
    """Frames, thumbnails, key moments, subtitle files and exported notes. Call it while the library holds `ids`."""
    for video_id in ids:
        cached = [file for pattern in _CACHED for file in home.glob(pattern.format(escape(video_id)))]
        # Release 0.2.0 kept no record of the subtitled copies that it made.
        copy = re.compile(rf"{re.escape(video_id)}\.[a-z]{{2,3}}(?:-\w+)*(?:\.burnt)?\.mp4")
        subtitled = list((home / "subtitles").glob(f"{escape(video_id)}.*"))
        cached += [file for file in subtitled if copy.fullmatch(file.name) and not made_files.is_recorded(home, file)]
        for file in {*cached, *subtitled}:
            if not made_files.is_fetched(home, file) if file in cached else made_files.is_ours(home, file):
                file_sharing.remove(file)
    vault.remove_notes(home / "export", ids)


def digests_naming(home: Path, ids: Sequence[str]) -> list[Path]:
    pages = (file for file in (home / "digests").glob("????-??-??.*") if file.suffix in (".md", ".html"))
    named = re.compile("|".join(f"v={re.escape(video_id)}" for video_id in ids).encode())
    return [file for file in pages if named.search(file.read_bytes()) and made_files.has_intact_seal(file)]
