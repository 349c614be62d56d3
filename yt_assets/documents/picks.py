"""Finds where a day's videos touch what the user liked or noted, and picks the few to start with."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from yt_assets.documents.asides import is_side_chapter
from yt_assets.library.digests import Entry, ReasonKind
from yt_assets.search.indexing import IndexedVideo
from yt_assets.search.snapshot import Snapshot

MAX_PICKS = 3
_CLOSE = 0.45
_LINKED_ID = re.compile(rb"(?:[?&]v=|youtu\.be/)([\w-]{11})")


def cited_in_notes(home: Path) -> set[str]:
    """A session's page is left out: to ask about a video is not to note it."""
    notes = (file for file in (home / "memory").rglob("*.md") if file.parent.name != "sessions" and file.is_file())
    return {found.decode() for file in notes for found in _LINKED_ID.findall(file.read_bytes())}


def with_related(
    snapshot: Snapshot, entries: Iterable[Entry], marked: Mapping[str, ReasonKind]
) -> list[tuple[Entry, float]]:
    """Each with the nearest of the `marked` videos if that is close, and with their likeness."""
    earlier = [each for key in sorted(marked) if (each := _spoken(snapshot, key)) and each.info.rating >= 0]
    if not earlier:
        return [(entry, 0) for entry in entries]
    topics = snapshot.topics(earlier)

    def related(entry: Entry) -> tuple[Entry, float]:
        if entry.video_id in marked or not (video := _spoken(snapshot, entry.video_id)):
            return entry, 0
        likeness = topics @ snapshot.topics([video])[0]
        if likeness[nearest := int(likeness.argmax())] < _CLOSE:
            return entry, 0
        key = earlier[nearest].info.video_id
        speech = {row: each for row, each in snapshot.speech_of(video).items() if not is_side_chapter(each.chapter)}
        start_s = None
        if len(speech) > 20:  # a short video is best watched whole
            closeness = np.convolve(snapshot.vectors_at(np.array(list(speech))) @ topics[nearest], np.ones(4), "valid")
            start_s = list(speech.values())[int(closeness.argmax())].sentences[0].start_s
        return replace(entry, reason=marked[key], related_id=key, related_s=start_s), float(likeness[nearest])

    return [related(entry) for entry in entries]


def like_disliked(snapshot: Snapshot, videos: list[IndexedVideo], to_marked: Mapping[str, float]) -> set[str]:
    """Those that are close to a disliked video, and closer than to any marked one."""
    disliked = [each for each in snapshot.entries if each.info.rating < 0 and each.row_count]
    if not (disliked and videos):
        return set()
    likeness = (snapshot.topics(videos) @ snapshot.topics(disliked).T).max(axis=1).tolist()
    ids = (each.info.video_id for each in videos)
    return {key for key, near in zip(ids, likeness, strict=True) if near > max(to_marked[key], _CLOSE)}


def with_picks(entries: Sequence[Entry], candidates: Iterable[tuple[Entry, str]]) -> list[Entry]:
    """`candidates` come best first, each with the ground for it. No ground serves twice, so the picks differ."""
    picked: dict[str, Entry] = {}
    grounds: set[str] = set()
    for entry, ground in candidates:
        # To pick most of a day's videos would say nothing.
        if len(picked) < min(MAX_PICKS, len(entries) // 2) and ground not in grounds and entry.video_id not in picked:
            picked[entry.video_id] = replace(entry, pick=len(picked) + 1)
            grounds.add(ground)
    return [picked.get(entry.video_id, entry) for entry in entries]


def _spoken(snapshot: Snapshot, video_id: str) -> IndexedVideo | None:
    found = snapshot.by_id.get(video_id)
    return found if found and found.row_count else None
