"""What a search asks for: its text, read as plain words and quoted phrases, and its filters."""

import re
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from yt_assets import text
from yt_assets.errors import UsageError
from yt_assets.library.catalogue import VideoInfo
from yt_assets.library.channels import key_of
from yt_assets.search.terms import meaningful, terms_of, words_in

MAX_QUERY_LENGTH = 2000
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')


class Query:
    """Only paired double quotes mean anything; all else is text."""

    def __init__(self, typed: str) -> None:
        if len(typed) > MAX_QUERY_LENGTH:
            raise UsageError(f"The query is over the limit of {MAX_QUERY_LENGTH} characters. Shorten it.")
        typed = text.clean(typed)
        self.text = text.clean(_QUOTED.sub(r"\1", typed))
        if not self.text.strip('"“” '):
            raise UsageError("The query is empty. Say what to look for.")
        in_order = meaningful(terms_of(self.text))
        self.terms = list(dict.fromkeys(in_order))
        self.pairs = list(dict.fromkeys(pairwise(term for term in in_order if term.isascii() or len(term) > 1)))
        phrases = [words for phrase in _QUOTED.findall(typed) if (words := words_in(phrase))]
        self.phrase_terms = [terms_of(phrase) for phrase in phrases]
        self.phrases = [re.compile(text.whole_words(phrase)) for phrase in phrases]


@dataclass(frozen=True)
class Filters:
    video_id: str | None = None
    channels: frozenset[str] | None = None  # their keys
    since: datetime | None = None
    until: datetime | None = None
    lang: str | None = None
    liked: bool = False
    watched: bool = False

    def allows(self, video: VideoInfo) -> bool:
        published = video.published_s
        return (
            self.video_id in (None, video.video_id)
            and (self.channels is None or key_of(video) in self.channels)
            and (self.since is None or (published is not None and published >= self.since.timestamp()))
            and (self.until is None or (published is not None and published <= self.until.timestamp()))
            and (self.lang is None or text.base_language(self.lang) == video.lang)
            and (video.rating > 0 or not self.liked)
            and (video.watched or not self.watched)
        )
