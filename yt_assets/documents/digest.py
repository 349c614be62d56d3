"""The daily digest: what the subscriptions brought, by theme, with the moments worth jumping to."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path

import numpy as np

from yt_assets import file_sharing
from yt_assets.documents import themes
from yt_assets.documents.key_moments import key_moments
from yt_assets.documents.rendering import render
from yt_assets.files import write_atomically
from yt_assets.library import digests, queue, subscriptions, summaries
from yt_assets.library.database import open_library
from yt_assets.library.made_files import write_sealed
from yt_assets.library.summaries import Highlight, Summary
from yt_assets.records import Video
from yt_assets.search import indexing, recommend
from yt_assets.search.embedder import load_embedder
from yt_assets.search.snapshot import Snapshot, with_snapshot
from yt_assets.settings import Settings
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.sources.youtube.thumbnails import thumbnails

_OTHERS = "On other subjects"
_FAILURES_SHOWN_FOR = timedelta(days=7)
_CLOSE_TO_LIKED = 0.3


@dataclass(frozen=True)
class Entry:
    video: Video
    summary: Summary | None
    moments: list[Highlight]
    appeal: float
    because: str | None  # the title of a liked video that it resembles


@dataclass(frozen=True)
class Theme:
    name: str
    entries: list[Entry]


@dataclass(frozen=True)
class Written:
    markdown_path: Path
    html_path: Path
    themes: list[Theme]
    unfinished: list[Video]

    @property
    def video_ids(self) -> list[str]:
        return [entry.video.video_id for theme in self.themes for entry in theme.entries]


def write_digest(settings: Settings, day: date) -> Written:
    with open_library(settings.home) as db:
        claimed = digests.claim(db, day, datetime.combine(day + timedelta(days=1), time(), settings.zone))
        saved = {video.video_id: summaries.latest(db, video.video_id) for video in claimed}
        unfinished = queue.unfinished_from_subscriptions(db, digests.previous_day(db, day) or day - _FAILURES_SHOWN_FOR)
        unreadable = [each for each in subscriptions.everything(db) if each.error]
    indexing.update(settings.home)
    grouped = with_snapshot(settings.home, lambda snapshot: _themes(settings, snapshot, claimed, saved))
    page = {
        "day": day,
        "zone": settings.zone,
        "themes": grouped,
        "videos": claimed,
        "waiting": [video for video in unfinished if not video.failure],
        "failed": [video for video in unfinished if video.failure],
        "unreadable": unreadable,
        "pause": Pacer(settings).pause(),
        "thumbnails": thumbnails(settings, [video.video_id for video in claimed]),
    }
    markdown, html = (
        write_sealed(settings.home / "digests" / f"{day}.{kind}", render(f"digest.{kind}.jinja", **page))
        for kind in ("md", "html")
    )
    return Written(markdown, html, grouped, unfinished)


def moments_of(settings: Settings, snapshot: Snapshot, video_id: str) -> list[Highlight]:
    """Kept until the video changes, since choosing them takes a model and a third of a second."""
    if (entry := snapshot.by_id.get(video_id)) is None:
        return []
    cached = settings.home / "cache" / "moments" / f"{video_id}.json"
    with suppress(OSError, ValueError, KeyError):
        return [Highlight(**each) for each in json.loads(file_sharing.read_bytes(cached))[entry.info.revision]]
    if not (speech := snapshot.speech_of(entry)):
        return []
    embedder = load_embedder(settings, snapshot.manifest.model or "")
    vectors = snapshot.vectors_at(np.array(list(speech)))
    found = key_moments(entry.info.title or video_id, list(speech.values()), vectors, snapshot.centre, embedder)
    moments = [Highlight(each.start_s, each.text, each.text, each.end_s) for each in found]
    write_atomically(cached, json.dumps({entry.info.revision: list(map(vars, moments))}))
    return moments


def _themes(
    settings: Settings, snapshot: Snapshot, claimed: list[Video], saved: dict[str, Summary | None]
) -> list[Theme]:
    spoken = [indexed for video in claimed if (indexed := snapshot.by_id.get(video.video_id)) and indexed.row_count]
    appeals = {each.video.video_id: each for each in recommend.appeal_of(snapshot, spoken)}

    def entry(video: Video) -> Entry:
        summary, appeal = saved[video.video_id], appeals.get(video.video_id)
        moments = (summary and summary.highlights) or moments_of(settings, snapshot, video.video_id)
        liked = appeal.because if appeal and appeal.score > _CLOSE_TO_LIKED else None
        because = liked.title if liked and liked.video_id != video.video_id else None
        return Entry(video, summary, moments, appeal.score if appeal else 0, because)

    # Sorting is stable, so without ratings the newest stay first.
    entries = sorted(map(entry, claimed), key=lambda each: -each.appeal)
    found: list[Theme] = []
    topics = snapshot.topics(spoken) if spoken else np.empty((0, 0), np.float32)
    for members in themes.group(topics):
        if len(members) > 1:
            texts = [
                " ".join(s.text for c in snapshot.speech_of(spoken[index]).values() for s in c.sentences)
                for index in members
            ]
            ids = {spoken[index].info.video_id for index in members}
            embedder = load_embedder(settings, snapshot.manifest.model or "")
            name = (
                themes.name(texts, topics[members].mean(axis=0), embedder) or spoken[members[0]].info.channel or _OTHERS
            )
            found.append(Theme(name, [each for each in entries if each.video.video_id in ids]))
    placed_in_theme = {each.video.video_id for theme in found for each in theme.entries}
    if others := [each for each in entries if each.video.video_id not in placed_in_theme]:
        found.append(Theme(_OTHERS if found else "New videos", others))
    return sorted(found, key=lambda theme: (-theme.entries[0].appeal, theme.name == _OTHERS, -len(theme.entries)))
