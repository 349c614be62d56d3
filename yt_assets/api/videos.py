"""Reading and listing videos, and the state of the library."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from yt_assets import settings, text
from yt_assets.api.arguments import Day, check_count, parse_day, parse_time
from yt_assets.errors import UsageError
from yt_assets.library import channels, summaries, transcripts, videos, viewing
from yt_assets.library.database import open_library
from yt_assets.library.queue import waiting
from yt_assets.library.status import read_status
from yt_assets.library.summaries import Summary
from yt_assets.library.viewing import Passage
from yt_assets.records import Cue, Span, Video, with_speakers
from yt_assets.sources.resolver import stored_video
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.sources.youtube.updating import update_notice
from yt_assets.transcripts.sentences import paragraphs_of


@dataclass(frozen=True)
class VideoDetail:
    video: Video
    transcript_lang: str | None = None
    transcript_source: str | None = None
    summary: Summary | None = None
    cues: list[Cue] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)  # that the user kept

    @property
    def transcript(self) -> str | None:
        return with_speakers(self.segments) if self.transcript_source else None

    @property
    def segments(self) -> list[Span]:
        return [Span(cue.start_s, cue.end_s, cue.text, cue.speaker) for cue in self.cues]

    def json_fields(self) -> dict[str, object]:
        """The summary's two lists are JSON texts, as `save_summary` takes them."""
        saved = self.summary
        summary = saved and vars(saved) | {name: summaries.as_json(vars(saved)[name]) for name in ("highlights", "qa")}
        own = ("transcript_lang", "transcript_source", "transcript", "segments", "passages")
        return vars(self.video) | {"summary": summary} | {name: getattr(self, name) for name in own}

    def paragraphs(self) -> list[Span]:
        """The transcript as whole sentences, about 20 seconds at a time."""
        return paragraphs_of(self.cues)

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
    update: str | None = None  # why and how to update yt-dlp, if it is time to

    def json_fields(self) -> dict[str, object]:
        return {**self.counts, **vars(self)}


def show(video: str, start: str | float | None = None, end: str | float | None = None) -> VideoDetail:
    """A video with its transcript and summary, by id, link or path. `start` and `end`, such as `"1:02:06"`, keep only
    what was said in that time."""
    home = settings.load().home
    found = stored_video(home, video)
    with open_library(home) as db:
        transcript, summary = transcripts.get(db, found.video_id), summaries.latest(db, found.video_id)
        passages = viewing.passages(db, found.video_id)
    if transcript is None:
        return VideoDetail(found, summary=summary)
    cues = _between(transcript.cues, start, end)
    return VideoDetail(found, transcript.lang, transcript.source, summary, cues, passages)


def _between(cues: list[Cue], start: str | float | None, end: str | float | None) -> list[Cue]:
    start_s, end_s = parse_time(start or 0), float("inf") if end in (None, "") else parse_time(end or 0)
    if end_s < start_s:
        raise UsageError("end must not be before start.")
    if cues and start_s > (last_s := max(cue.end_s for cue in cues)):
        raise UsageError(f"start is after the transcript's end, which is at {text.timestamp(last_s)}.")
    return [cue for cue in cues if cue.end_s >= start_s and cue.start_s <= end_s]


def list_videos(
    status: str | None = None,
    since: Day = None,
    channel: str | None = None,
    limit: int | None = None,
    offset: int = 0,
    only: str | None = None,
) -> list[Video]:
    """The newest first. `channel` is an id, a handle or part of a name. `only` is liked, later, watched or kept."""
    if only and only not in videos.LISTS:
        raise UsageError(f"only must be one of {', '.join(videos.LISTS)}, not {only!r}.")
    if status and status not in videos.STATUSES:
        raise UsageError(f"status must be one of {', '.join(videos.STATUSES)}, not {status!r}.")
    check_count(limit, "limit")
    day = parse_day(since, "since")
    with open_library(settings.load().home) as db:
        return videos.newest(db, status or None, day, text.clean(channel or "") or None, limit, max(offset, 0), only)


def channel_hint(channel: str | None) -> str | None:
    """If no channel in the library matches, a sentence that says so and suggests names."""
    if not channel:
        return None
    with open_library(settings.load().home) as db:
        return channels.suggestion(channel, channels.stored(db))


def queue(channel: str | None = None) -> list[Video]:
    """The videos that are waiting to be fetched, in their order. `channel` is an id or a name."""
    current = settings.load()
    with open_library(current.home) as db:
        found = videos.find(db, ids := waiting(db, current, due_only=False))
    name = text.clean(channel or "").casefold()
    return [found[key] for key in ids if not name or name in _channel_names(found[key])]


def _channel_names(video: Video) -> list[str]:
    return [name.casefold() for name in (video.channel, video.channel_id) if name]


def status() -> Status:
    """Where the library is, what it holds, and whether background work is paused."""
    current = settings.load()
    pause = Pacer(current).pause()
    return Status(
        current.home,
        **vars(read_status(current)),
        paused_until=pause.until if pause else None,
        paused_because=pause.cause if pause else None,
        update=update_notice(current),
    )
