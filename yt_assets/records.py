"""The values that pass between stages. Times are seconds from the start of the video; dates are UTC."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from enum import StrEnum
from itertools import groupby
from typing import Literal, NamedTuple, Self

from yt_assets.errors import FailureKind, SourceError

MAX_DURATION_S = 24 * 3600
FIRST_DIGEST_DAY = date(2026, 1, 1)
_TIME_PARAMETERS = {
    "youtube.com/watch?": "t={}s",
    "twitch.tv/": "t={}s",
    "bilibili.com/": "t={}",
    "dailymotion.com/": "start={}",
}

ChunkKind = Literal["speech", "summary", "translation", "note"]
Mode = Literal["hybrid", "vector", "fts"]
Method = Literal["auto", "captions", "whisper"]
TranscriptSource = Literal["human captions", "automatic captions", "subtitle file", "whisper", "imported"]
# What is being worked on, how much of it is done, and how much there is.
Progress = Callable[[str, float, float], None]


def no_progress(task: str, done: float, total: float) -> None:
    """For callers that show none."""


def now() -> datetime:
    return datetime.now(UTC)


def check_duration(seconds: float | None) -> None:
    if seconds and seconds > MAX_DURATION_S:
        raise SourceError(
            FailureKind.PERMANENT, f"It lasts {seconds / 3600:.1f} hours, over the limit of 24. Fetch it in parts."
        )


def link_to(url: str, seconds: float) -> str:
    """The address of a moment. Browsers and players take a media fragment; some sites have a parameter of their own."""
    whole = int(seconds)
    parameter = next((each for start, each in _TIME_PARAMETERS.items() if url.startswith(f"https://www.{start}")), None)
    return f"{url}{'&' if '?' in url else '?'}{parameter.format(whole)}" if parameter else f"{url}#t={whole}"


class Stage(StrEnum):
    DISCOVERED = "discovered"
    DOWNLOADED = "downloaded"
    TRANSCRIBED = "transcribed"
    CHUNKED = "chunked"
    EMBEDDED = "embedded"

    def reached(self, other: "Stage") -> bool:
        return STAGES.index(self) >= STAGES.index(other)


STAGES = list(Stage)


class Span(NamedTuple):
    """A word or a sentence."""

    start_s: float
    end_s: float
    text: str
    speaker: str | None = None


def with_speakers(spans: Iterable[Span]) -> str:
    """Their text in one line, with each speaker's name where that speaker begins."""
    return " ".join(
        (f"{speaker}: " if speaker else "") + " ".join(span.text for span in turn)
        for speaker, turn in groupby(spans, lambda span: span.speaker)
    )


class Cue(NamedTuple):
    """One caption, with its words where the source timed them."""

    start_s: float
    end_s: float
    text: str
    words: tuple[Span, ...] = ()
    speaker: str | None = None


class Chapter(NamedTuple):
    start_s: float
    title: str


@dataclass(frozen=True)
class Transcript:
    cues: list[Cue]
    lang: str | None
    source: TranscriptSource


@dataclass(frozen=True)
class Chunk:
    """The unit of search: consecutive sentences of the speech or its translation, or a passage of a saved summary."""

    sentences: list[Span]
    chapter: str | None = None
    kind: ChunkKind = "speech"


@dataclass(frozen=True)
class Metadata:
    """What a source says about a video. A listing knows only part of it."""

    video_id: str
    url: str
    title: str | None = None
    channel_id: str | None = None
    channel: str | None = None
    published: datetime | None = None
    duration_s: int | None = None
    live_status: str | None = None
    is_short: bool | None = None
    description: str | None = None
    tags: str | None = None
    chapters: list[Chapter] | None = None
    fingerprint: str | None = None  # of a local file's content
    source: str = "youtube"  # the name of the `Source`
    channel_handle: str | None = None
    subtitle_langs: str | None = None  # of the tracks that people wrote, with spaces between


@dataclass(frozen=True)
class Failure:
    kind: FailureKind
    message: str
    retry_at: datetime | None


@dataclass(frozen=True)
class Video:
    video_id: str
    title: str | None
    url: str
    status: str
    live_status: str | None
    channel_id: str | None
    channel: str | None
    published_at: str | None
    duration_s: int | None
    tags: str | None
    description: str | None
    stage: Stage
    failure: Failure | None
    chapters: list[Chapter] = field(default_factory=list)
    source: str = "youtube"
    rating: int = 0
    watched: bool = False
    later: bool = False
    position_s: float | None = None  # where playing stopped

    @property
    def name(self) -> str:
        return self.title or self.video_id


@dataclass(frozen=True)
class Hit:
    """A moment that search found. `link` opens it at `start_s`, and `text` runs from there to `end_s`."""

    id: str
    video_id: str
    title: str | None
    channel: str | None
    published_at: str | None
    chapter: str | None
    source: ChunkKind
    start_s: float
    end_s: float
    ts: str
    text: str
    link: str
    score: float
    match: Literal["strong", "weak"] = "strong"  # weak: the nearest that there is, and probably about something else
    spelling: str | None = None  # how the passage spells a word of the query, if in another script
    spoken: str | None = None  # what was said, if `text` is a translation


OutcomeStatus = Literal["ok", "already_stored", "skipped", "postponed", "no_captions", "failed"]


@dataclass(frozen=True)
class Outcome:
    """How fetching one video ended. `video_id` is the source as given when it never got as far as an id."""

    video_id: str
    title: str | None
    status: OutcomeStatus
    message: str | None = None
    failure: Failure | None = None

    @classmethod
    def failed(cls, video_id: str, kind: FailureKind, message: str, title: str | None = None) -> Self:
        """For a failure that the library's queue does not try again."""
        return cls(video_id, title, "failed", message, Failure(kind, message, None))


def exit_code_of(failed: list[Outcome], tried: int) -> int:
    """3 or 4 when that is true of everything tried, else 1 for any failure."""
    codes = {each.failure.kind.exit_code for each in failed if each.failure}
    return codes.pop() if len(codes) == 1 and len(failed) == tried else int(bool(failed))


class Watcher:
    """Hears how long work is going, from any thread. Override what you need.

    To stop the work, raise `CancelledError` from `progress`.
    """

    def planned(self, video_ids: list[str]) -> None:
        """These videos are about to be fetched."""

    def progress(self, subject: str, task: str, done: float, total: float) -> None:
        """`subject` is a video's id, or empty for work on the whole library."""

    def reached(self, video_id: str, stage: Stage) -> None:
        """The library now holds this stage of the video."""

    def finished(self, outcome: Outcome) -> None:
        """Nothing more will happen to this video."""

    def overall(self, task: str, done: float, total: float) -> None:
        self.progress("", task, done, total)
