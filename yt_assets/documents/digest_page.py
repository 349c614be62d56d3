"""A day's digest as it is shown, read from the library alone. The files, the mail and the web app all start here."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from yt_assets import days
from yt_assets.documents import descriptions
from yt_assets.documents.wording import Wording, wording_for
from yt_assets.library import digests, queue, subscriptions, summaries, videos
from yt_assets.library.database import Connection
from yt_assets.library.digests import Entry, ReasonKind
from yt_assets.library.subscriptions import Subscription
from yt_assets.library.summaries import Highlight, Summary
from yt_assets.records import Chapter, Video

_FAILURES_SHOWN_FOR = timedelta(days=7)
_MAIN_CHAPTERS = 6


@dataclass(frozen=True)
class Reason:
    kind: ReasonKind
    text: str  # a sentence in the reader's language
    related: Video | None  # what the user liked or noted
    start_s: float | None  # where the new video comes closest to it


@dataclass(frozen=True)
class Card:
    """Shows `summary` if there is one, or else `about`; then `quotes`, and `chapters` unless a summary has quotes."""

    video: Video
    summary: Summary | None
    about: str | None  # plain text from the description
    chapters: list[Chapter]
    quotes: list[Highlight]  # the summary's highlights, or the few quotes that stand alone
    moments: list[Highlight]  # the summary's highlights, or three to five passages to jump to
    reason: Reason | None

    @property
    def main_chapters(self) -> list[Chapter]:
        """A few, spread over the video."""
        count = len(self.chapters)
        if count <= _MAIN_CHAPTERS + 2:
            return self.chapters
        return [self.chapters[(2 * index + 1) * count // (2 * _MAIN_CHAPTERS)] for index in range(_MAIN_CHAPTERS)]


@dataclass(frozen=True)
class Theme:
    name: str  # a subject, or else a channel
    cards: list[Card]


@dataclass(frozen=True)
class DigestPage:
    day: date
    language: str  # of its own words
    picks: list[Card]  # each has a reason, and is in a theme too
    themes: list[Theme]
    # The rest is how things stand now, so it is empty for a day that is over.
    ready: list[Video]  # fetched since the last digest was made
    waiting: list[Video]
    failed: list[Video]
    unreadable: list[Subscription]

    @property
    def cards(self) -> list[Card]:
        return [card for theme in self.themes for card in theme.cards]


def read(db: Connection, day: date, language: str) -> DigestPage:
    say = wording_for(language)
    held = {video.video_id: video for video in digests.videos_of(db, day)}
    entries = {entry.video_id: entry for entry in digests.entries_of(db, day)}
    # Release 0.2.0 kept only which videos a day has.
    entries |= {key: Entry(key, about=descriptions.about(video)) for key, video in held.items() if key not in entries}
    related = videos.find(db, [entry.related_id for entry in entries.values() if entry.related_id])
    summarized = {key: summaries.latest(db, key) for key, video in held.items() if video.status == "summarized"}
    theme_sizes = Counter(entry.theme for entry in entries.values())
    cards = {}
    for key, entry in entries.items():
        video, summary = held[key], summarized.get(key)
        saved = summary.highlights if summary else []
        reason = _reason(say, entry, video, related.get(entry.related_id or ""), theme_sizes[entry.theme])
        chapters = descriptions.telling_chapters(video)
        cards[key] = Card(video, summary, entry.about, chapters, saved or entry.quotes, saved or entry.moments, reason)
    picked = sorted((entry.pick, key) for key, entry in entries.items() if entry.pick and cards[key].reason)
    themes = _themes(say, [(entries[key].theme, card) for key, card in cards.items()])
    picks = [cards[key] for _, key in picked]
    if day < days.today():
        return DigestPage(day, say.language, picks, themes, [], [], [], [])
    unfinished = queue.unfinished_from_subscriptions(db, digests.previous_day(db, day) or day - _FAILURES_SHOWN_FOR)
    return DigestPage(
        *(day, say.language, picks, themes),
        ready=digests.unclaimed(db),
        waiting=[video for video in unfinished if not video.failure],
        failed=[video for video in unfinished if video.failure],
        unreadable=[each for each in subscriptions.everything(db) if each.error],
    )


def _reason(say: Wording, entry: Entry, video: Video, related: Video | None, theme_size: int) -> Reason | None:
    match entry.reason:
        case "channel":
            return Reason("channel", say("channel", video.channel), None, None)
        case "theme" if theme_size > 1:
            return Reason("theme", say("theme", entry.theme, theme_size), None, None)
        case "liked" | "kept" | "noted" if related:
            return Reason(entry.reason, say(entry.reason, related.name), related, entry.related_s)
    return None


def _themes(say: Wording, cards: list[tuple[str | None, Card]]) -> list[Theme]:
    """By subject, then by channel. A heading over a single video would say nothing, so those share the last."""
    by_channel = Counter(card.video.channel for theme, card in cards if not theme)
    named: dict[str, list[Card]] = {theme: [] for theme, _ in cards if theme}
    others = []
    for theme, card in cards:
        if name := theme or (by_channel[card.video.channel] > 1 and card.video.channel):
            named.setdefault(name, []).append(card)
        else:
            others.append(card)
    rest = [Theme(say("others" if named else "all"), others)] if others else []
    return [Theme(name, members) for name, members in named.items()] + rest
