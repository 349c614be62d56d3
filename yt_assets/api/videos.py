"""Reading, listing and deleting videos, and the state of the library."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from yt_assets import settings, text
from yt_assets.api.arguments import Day, absolute, check_count, parse_day, video_id_of
from yt_assets.errors import UsageError
from yt_assets.files import sha256_of
from yt_assets.library import chunks, compaction, copies, digests, queue, subscriptions, summaries, transcripts, videos
from yt_assets.library.database import open_library
from yt_assets.library.summaries import Summary
from yt_assets.records import Cue, Span, Video, Watcher
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.transcripts.sentences import sentences_of

_PARAGRAPH_S = 20


@dataclass(frozen=True)
class VideoDetail:
    video: Video
    transcript_lang: str | None = None
    transcript_source: str | None = None
    summary: Summary | None = None
    cues: list[Cue] = field(default_factory=list)

    @property
    def transcript(self) -> str | None:
        return " ".join(cue.text for cue in self.cues) if self.transcript_source else None

    @property
    def segments(self) -> list[Span]:
        return [Span(cue.start_s, cue.end_s, cue.text) for cue in self.cues]

    def json_fields(self) -> dict[str, object]:
        """The summary's two lists are JSON texts, as `save_summary` takes them."""
        saved = self.summary
        summary = saved and vars(saved) | {name: summaries.as_json(vars(saved)[name]) for name in ("highlights", "qa")}
        own = ("transcript_lang", "transcript_source", "transcript", "segments")
        return vars(self.video) | {"summary": summary} | {name: getattr(self, name) for name in own}

    def paragraphs(self) -> list[Span]:
        """The transcript as whole sentences, about 20 seconds at a time."""
        paragraphs: list[Span] = []
        for sentence in sentences_of(self.cues):
            if paragraphs and sentence.end_s - paragraphs[-1].start_s < _PARAGRAPH_S:
                before = paragraphs.pop()
                sentence = Span(before.start_s, sentence.end_s, f"{before.text} {sentence.text}")
            paragraphs.append(sentence)
        return paragraphs

    def timed_lines(self) -> list[str]:
        return [f"[{text.timestamp(each.start_s)}] {each.text}" for each in self.paragraphs()]


@dataclass(frozen=True)
class Status:
    home: Path
    counts: dict[str, int]
    waiting: int
    failed: int
    subscriptions: int
    embedding_model: str | None
    paused_until: datetime | None
    paused_because: str | None

    def json_fields(self) -> dict[str, object]:
        return {**self.counts, **vars(self)}


def show(video: str) -> VideoDetail:
    """A video with its transcript and summary, by id, link or path."""
    video_id = stored_id(video)
    with open_library(settings.load().home) as db:
        found, transcript = videos.get(db, video_id), transcripts.get(db, video_id)
        summary = summaries.latest(db, video_id)
    if transcript is None:
        return VideoDetail(found, summary=summary)
    return VideoDetail(found, transcript.lang, transcript.source, summary, transcript.cues)


def stored_id(video: str) -> str:
    """The id behind an id, a link, or the path of a file that was fetched."""
    if not (path := Path(absolute(video))).is_absolute():
        return video_id_of(video)
    with open_library(settings.load().home) as db:
        return next((each.video_id for each in videos.where(db, "url = ?", path.as_uri())), video)


def transcribed_id(source: str) -> str | None:
    """The id of a linked video that is searchable already, or of such a file that has neither moved nor changed."""
    path = Path(absolute(source))
    with open_library(settings.load().home) as db:
        ready = videos.searchable_by_fingerprint(db, path.as_uri() if path.is_absolute() else video_id_of(source))
    return ready.get(sha256_of(path)) if ready and path.is_absolute() else next(iter(ready.values()), None)


def list_videos(
    status: str | None = None, since: Day = None, channel: str | None = None, limit: int | None = None, offset: int = 0
) -> list[Video]:
    """The newest first. `channel` is an id or a name."""
    if status and status not in videos.STATUSES:
        raise UsageError(f"status must be one of {', '.join(videos.STATUSES)}, not {status!r}.")
    check_count(limit, "limit")
    day = parse_day(since, "since")
    with open_library(settings.load().home) as db:
        return videos.newest(db, status or None, day, text.clean(channel or "") or None, limit, max(offset, 0))


def status() -> Status:
    """Where the library is, what it holds, and whether background work is paused."""
    current = settings.load()
    with open_library(current.home) as db:
        counts, (waiting, failed) = videos.count_by_status(db), queue.count_waiting_and_failed(db)
        followed, model = len(subscriptions.everything(db)), chunks.active_model(db)
    pause = Pacer(current).pause()
    until, because = (pause.until, pause.cause) if pause else (None, None)
    return Status(current.home, counts, waiting, failed, followed, model, until, because)


def delete(*to_delete: str) -> list[str]:
    """Remove videos, and all that was derived from them. An unknown one stops it before any is removed."""
    current, ids = settings.load(), list(dict.fromkeys(map(stored_id, to_delete)))
    if not ids:
        return []
    with open_library(current.home) as db:
        doomed = [videos.get(db, video_id) for video_id in ids]
        ids = [video.video_id for video in doomed]
        originals = {video.url for video in videos.where(db, "fingerprint IS NOT NULL")}
    from yt_assets.api.digests import digest
    from yt_assets.ingest import deletion
    from yt_assets.serve import jobs
    from yt_assets.serve.upkeep import keep_index_up

    # The files go first: after a kill the video is still there to be deleted again.
    deletion.remove_derived_files(current, ids, originals)
    jobs.erase([*ids, *(video.url for video in doomed)])
    with open_library(current.home) as db:
        for video_id in ids:
            videos.delete(db, video_id)
        compaction.request_compaction(db)
        days = digests.days(db)
    forget(current, ids)
    copies.sweep(current.home)
    compaction.compact_if_due(current.home)
    keep_index_up(current, Watcher())
    for day in days & {file.name[:10] for file in deletion.digests_naming(current.home, ids)}:
        digest(day)
    for file in deletion.digests_naming(current.home, ids):  # those that had no other video
        file.unlink()
    return ids


def forget(current: settings.Settings, ids: list[str]) -> None:
    """Tell the indexes and Dagster of videos that the library no longer holds."""
    from yt_assets.search import indexing

    indexing.update(current.home)
    from yt_assets.defs.instance import open_instance
    from yt_assets.defs.videos import partitions
    from yt_assets.ingest import downloads

    for video_id in ids:
        downloads.discard(current, video_id)
    partitions.unregister(open_instance(current.home), ids)
