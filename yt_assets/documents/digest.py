"""Makes the daily digest: chooses what to say of each video, stores that, and writes it as Markdown and a page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from yt_assets import days
from yt_assets.documents import descriptions, digest_page, picks
from yt_assets.documents.digest_page import DigestPage
from yt_assets.documents.key_moments import Gist, gist_of
from yt_assets.documents.rendering import render_digest
from yt_assets.documents.themes import themes_of
from yt_assets.files import locked
from yt_assets.library import digests
from yt_assets.library.database import open_library
from yt_assets.library.digests import Entry, ReasonKind
from yt_assets.library.made_files import write_sealed
from yt_assets.records import Video
from yt_assets.search import indexing, recommend
from yt_assets.search.snapshot import Snapshot, with_snapshot
from yt_assets.settings import Settings
from yt_assets.sources.registry import Sources
from yt_assets.sources.youtube.thumbnails import thumbnails


@dataclass(frozen=True)
class Written:
    markdown_path: Path
    html_path: Path
    page: DigestPage


def write_digest(settings: Settings, day: date, *, take_new: bool = True) -> Written:
    """Only a day that is open or has new videos is thought through again, so an old one keeps its picks and themes."""
    with locked(settings.home / "locks" / "digest"):
        with open_library(settings.home) as db:
            if take_new:
                digests.claim(db, day)
            held, before = digests.videos_of(db, day), digests.entries_of(db, day)
        if len(before) < len(held) or (held and take_new and day >= days.today()):
            indexing.update(settings.home)
            entries = with_snapshot(settings.home, lambda snapshot: _entries(settings, snapshot, day, held, before))
            with open_library(settings.home) as db:
                digests.save(db, entries)
        pictures = thumbnails(settings, [video.video_id for video in held])
        pauses = list(Sources(settings).pauses().values()) if day >= days.today() else []
        with open_library(settings.home) as db:
            page = digest_page.read(db, day, settings.language)
        markdown, html = (
            write_sealed(
                settings.home / "digests" / f"{day}.{kind}",
                render_digest(kind, page, thumbnails=pictures, pauses=pauses, zone=settings.zone),
            )
            for kind in ("md", "html")
        )
    return Written(markdown, html, page)


def _entries(settings: Settings, snapshot: Snapshot, day: date, held: list[Video], before: list[Entry]) -> list[Entry]:
    """The most appealing first."""
    with open_library(settings.home) as db:
        repeated = {
            key: descriptions.boilerplate_of(all_) for key, all_ in digests.channel_descriptions(db, day).items()
        }
        kept, watched, favourites = (
            digests.with_kept_passages(db),
            digests.watched(db, day),
            digests.favourite_channels(db),
        )
    by_id = {video.video_id: video for video in held}
    spoken = [indexed for key in sorted(by_id) if (indexed := snapshot.by_id.get(key)) and indexed.row_count]
    appeal = {each.video.video_id: each.score for each in recommend.appeal_of(snapshot, spoken)}
    gists = {key: gist_of(settings, snapshot, key) for key in by_id}
    themes = _themes(snapshot, spoken, by_id, gists, before)
    theme_of = {key: name for name, members in themes.items() for key in members}

    def entry_of(video: Video) -> Entry:
        about = descriptions.about(video, repeated.get(video.channel or "", set()))
        # A quote is the last resort: the maker's own account says more.
        gist, room = gists[video.video_id], 0 if len(descriptions.telling_chapters(video)) > 2 else 1 if about else 2
        quotes = sorted(gist.quotes[:room], key=lambda each: each.start_s)
        return Entry(video.video_id, theme_of.get(video.video_id), about, gist.moments, quotes)

    marks: list[tuple[ReasonKind, list[str]]] = [
        ("noted", list(picks.cited_in_notes(settings.home))),
        ("kept", kept),
        ("liked", [each.info.video_id for each in snapshot.entries if each.info.rating > 0]),
    ]
    # Sorting is stable, so without ratings the newest stay first.
    ordered = map(entry_of, sorted(held, key=lambda video: -appeal.get(video.video_id, 0)))
    related = picks.with_related(snapshot, ordered, {key: kind for kind, ids in marks for key in ids})
    known = watched | {key for _, ids in marks for key in ids} | {e.info.video_id for e in spoken if e.info.rating}
    known |= picks.like_disliked(snapshot, spoken, {entry.video_id: likeness for entry, likeness in related})
    fresh = {entry.video_id: entry for entry, _ in related if entry.video_id not in known}

    def candidates() -> Iterator[tuple[Entry, str]]:
        for entry, _ in sorted(related, key=lambda pair: -pair[1]):
            if entry.related_id and entry.video_id in fresh:
                yield entry, entry.related_id
        plain = {key: entry for key, entry in fresh.items() if not entry.reason}
        for channel in favourites:
            yield from (
                (replace(e, reason="channel"), channel) for k, e in plain.items() if by_id[k].channel == channel
            )
        for name, members in themes.items():
            if members[0] in plain and len(members) > 2:
                yield replace(plain[members[0]], reason="theme"), name

    return picks.with_picks([entry for entry, _ in related], candidates())


def _themes(
    snapshot: Snapshot,
    spoken: list[indexing.IndexedVideo],
    by_id: dict[str, Video],
    gists: dict[str, Gist],
    before: list[Entry],
) -> dict[str, list[str]]:
    """A video keeps the theme that it was given, so that no name changes under its reader."""
    themes: dict[str, list[str]] = {}
    for entry in sorted(before, key=lambda each: each.reason != "theme"):
        if entry.theme:
            themes.setdefault(entry.theme, []).append(entry.video_id)
    placed = {key for members in themes.values() for key in members}
    if spoken and len(before) < len(by_id):
        videos = [by_id[each.info.video_id] for each in spoken]
        keywords = [set(gists[video.video_id].keywords) for video in videos]
        for name, members in themes_of(videos, snapshot.topics(spoken), keywords).items():
            joining = [key for index in members if (key := videos[index].video_id) not in placed]
            if name in themes or len(joining) > 1:
                themes.setdefault(name, []).extend(joining)
    return themes
