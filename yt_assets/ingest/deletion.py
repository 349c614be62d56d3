"""Removes videos, and all that was derived from them. What a user has edited is theirs, and stays."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from glob import escape
from pathlib import Path

from yt_assets.documents.digest import write_digest
from yt_assets.documents.rendering import is_untouched
from yt_assets.files import sha256_of
from yt_assets.ingest import downloads, event_log
from yt_assets.library import compaction, copies, digests, videos
from yt_assets.library.database import get_state, open_library
from yt_assets.settings import Settings

_PATTERNS = ("frames/{}_*", "cache/thumbnails/{}.*", "cache/moments/{}.*", "subtitles/{}.*.mp4")


def delete(settings: Settings, ids: Sequence[str]) -> None:
    home = settings.home
    with open_library(home) as db:
        originals = {video.url for video in videos.where(db, "fingerprint IS NOT NULL")}
    # The files go first: after a kill the video is still there to be deleted again.
    remove_derived_files(settings, ids, originals)
    event_log.erase(settings, ids)
    with open_library(home) as db:
        for video_id in ids:
            videos.delete(db, video_id)
        compaction.request_compaction(db)
        days = digests.days(db)
    copies.sweep(home)
    compaction.compact_if_due(home)
    for day in days & {file.name[:10] for file in digests_naming(home, ids)}:
        write_digest(settings, date.fromisoformat(day))
    for file in digests_naming(home, ids):  # those that had no other video
        file.unlink()


def remove_derived_files(settings: Settings, ids: Sequence[str], originals: set[str]) -> None:
    """`originals` are the addresses of the user's own files, which may lie anywhere."""
    for video_id in ids:
        downloads.discard(settings, video_id)
        made = [file for pattern in _PATTERNS for file in settings.home.glob(pattern.format(escape(video_id)))]
        for file in (*made, *_subtitle_files(settings.home, video_id), *_notes(settings.home, video_id)):
            if file.as_uri() not in originals:
                file.unlink(missing_ok=True)


def _subtitle_files(home: Path, video_id: str) -> Iterator[Path]:
    for file in list((home / "subtitles").glob(f"{escape(video_id)}.*")):
        with open_library(home) as db:
            written = get_state(db, f"subtitles/{file.name}")
        if written and written == sha256_of(file):
            yield file


def _notes(home: Path, video_id: str) -> Iterator[Path]:
    name = re.compile(rf" \({re.escape(video_id)}\)(?:\.\d+)?\.md$")
    found = (home / "export").rglob(f"* ({escape(video_id)})*.md")
    return (file for file in found if name.search(file.name) and is_untouched(file))


def digests_naming(home: Path, ids: Sequence[str]) -> list[Path]:
    pages = (file for file in (home / "digests").glob("????-??-??.*") if file.suffix in (".md", ".html"))
    named = re.compile("|".join(f"v={re.escape(video_id)}" for video_id in ids).encode())
    return [file for file in pages if named.search(file.read_bytes()) and is_untouched(file)]
