"""Finds how the library has a query's words in the other script: by their sound, or from the dictionary."""

import math
import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from yt_assets.search import dictionary, keywords, sounds
from yt_assets.search.query import Query
from yt_assets.search.terms import is_stop_word, terms_of

_MAX_WORDS, _MAX_SPELLINGS = 16, 3
# How far a match is believed: by the Korean word's syllables, less a share for each unusual letter.
_TRUST_BY_SYLLABLES, _DOUBT_PER_MISMATCH, _MIN_TRUST = {2: 0.6, 3: 1.0, 4: 1.3}, 0.3, 0.45
_FULL_TRUST, _DICTIONARY_TRUST = 1.2, 1.0


class Spelling(NamedTuple):
    typed: str
    word: str  # as the library has it
    terms: tuple[str, ...]
    trust: float

    @property
    def weight(self) -> float:
        """A Korean word has a term for each syllable, and a Latin word only one. This narrows that difference."""
        return min(self.trust, _FULL_TRUST) * math.sqrt(len(terms_of(self.typed)) / len(self.terms))


def spellings_of(query: Query, index: keywords.Reader) -> list[Spelling]:
    found: dict[tuple[str, ...], Spelling] = {}
    words = [word for word in dict.fromkeys(sounds.WORD.findall(query.text)) if not is_stop_word(word)]
    for word in words[:_MAX_WORDS]:
        candidates = sorted(
            (
                Spelling(word, other, tuple(terms_of(other)), trust)
                for stem in sounds.stems(word)
                for other in index.sounding_like(stem)
                if (trust := _trust(stem, other)) >= _MIN_TRUST and not is_stop_word(other)
            ),
            key=lambda each: -each.trust,
        )
        best = {each.terms: each for each in reversed(candidates) if each.trust > candidates[0].trust - _MIN_TRUST}
        found |= {terms: best[terms] for terms in [*best][-_MAX_SPELLINGS:] if not set(terms) <= set(query.terms)}
    for typed, other in islice(dictionary.translations_in(query.text), _MAX_WORDS):
        if not set(terms := tuple(terms_of(other))) <= set(query.terms):
            found[terms] = Spelling(typed, other, terms, _DICTIONARY_TRUST)
    return list(found.values())


def spellings_in(passage: str, spellings: Sequence[Spelling]) -> str | None:
    """Those that the passage has, as it writes them."""
    lowered = passage.lower()
    patterns = (f"(?<![a-z]){re.escape(each.word)}[a-z]*" for each in spellings if each.word.lower() in lowered)
    found = (re.search(pattern, passage, re.I | re.A) for pattern in patterns)
    return ", ".join(dict.fromkeys(match[0] for match in found if match)) or None


def _trust(one: str, other: str) -> float:
    korean, latin = (other, one) if one.isascii() else (one, other)
    return _TRUST_BY_SYLLABLES.get(len(korean), 1.5) - _DOUBT_PER_MISMATCH * sounds.mismatch(korean, latin)
