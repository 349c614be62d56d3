"""Looks up technical terms between Korean and English, for those that are not spelled by their sound."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from yt_assets.search import sounds
from yt_assets.search.terms import words_in

_MAX_WORDS = 3


@cache
def _entries() -> dict[str, list[str]]:
    entries = defaultdict(list)
    for korean, english in re.findall("(?m)^(.+) = (.+)$", Path(__file__).with_suffix(".txt").read_text("utf-8")):
        for each in english.split(", "):
            entries[_key(korean)].append(each)
            entries[_key(each)] += dict.fromkeys([korean, _key(korean)])
    return dict(entries)


def _key(term: str) -> str:
    """People write a term with or without its spaces."""
    return term.lower().replace(" ", "").replace("-", "")


def translations_in(said: str) -> Iterator[tuple[str, str]]:
    """Each term of the text, the longest that fits, with each of its translations."""
    words, start = words_in(said).split(), 0
    while start < len(words):
        for end in range(min(start + _MAX_WORDS, len(words)), start, -1):
            typed = " ".join(words[start:end])
            if found := next(filter(None, map(_entries().get, sounds.stems(_key(typed)))), None):
                yield from ((typed, each) for each in found)
                break
        start = end
