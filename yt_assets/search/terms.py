"""Splits text into the terms of the keyword index."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from yt_assets.text import HANGUL, UNSPACED

_MARKS = "\u0300-\u036f\u0900-\u0963\u0981-\u0df3"  # vowel signs belong to their word, though \w omits them
_THAI = "\u0e01-\u0e4e"
_PAIRED = f"{HANGUL}{UNSPACED}{_THAI}"
_LETTER = rf"(?:[^\W_{_PAIRED}]|[{_MARKS}])"
_TOKEN = re.compile(rf"([{HANGUL}]+)|([{UNSPACED}{_THAI}]+)|({_LETTER}+(?:'{_LETTER}+)?(?:\+\+|(?<=\b[a-z])#)?)")
# Then Cyrillic, Arabic, Devanagari and Thai.
_SCRIPTS = [
    re.compile(f"[{each}]") for each in (HANGUL, UNSPACED, "\u0400-\u04ff", "\u0600-\u06ff", "\u0900-\u097f", _THAI)
]
_STEMMER = (
    TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.ascii_fold()).filter(Filter.stemmer("english")).build()
)
_STOP_WORDS = frozenset(
    _STEMMER.analyze(
        "a an the and or but if of to in on at by for with from as into about is are was were be been am do does did "
        "it its this that these those i me my we our you your he she his her they them their there "
        "what which who whom when where why how can could should would will so than then"
    )
)


def fold(text: str) -> str:
    """Remove the differences that nobody means: case, width, Unicode form and curly apostrophes."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def terms_of(text: str) -> list[str]:
    """Stems for spaced scripts; overlapping pairs for the rest, so that particles and endings do not hide a word."""
    terms: list[str] = []
    for hangul, unspaced, word in _TOKEN.findall(fold(text)):
        if word:
            terms.append(word)
        else:
            run = hangul or unspaced
            for index, letter in enumerate(run):
                # A Korean word of one syllable is the first of its phrase; a Chinese one can be anywhere.
                if unspaced or index == 0:
                    terms.append(letter)
                if index + 1 < len(run):
                    terms.append(run[index : index + 2])
    return _STEMMER.analyze(" ".join(terms))


def distinct_terms(texts: Iterable[str]) -> set[str]:
    """A search reads a hundred sentences, whose words have mostly been seen before."""
    return set().union(*map(_terms_of_word, " ".join(texts).split()))


_terms_of_word = lru_cache(30_000)(terms_of)


def meaningful(terms: list[str]) -> list[str]:
    """Without the stop words, unless there is nothing else."""
    return [term for term in terms if term not in _STOP_WORDS] or terms


def is_stop_word(word: str) -> bool:
    return _STOP_WORDS.issuperset(terms_of(word))


def script_of(text: str) -> int:
    """Enough of its language to know whether a query's words could match it. 0 is Latin."""
    sample = text[:600]
    return next(
        (number for number, letters in enumerate(_SCRIPTS, 1) if len(letters.findall(sample)) * 8 > len(sample)), 0
    )


def words_in(text: str) -> str:
    """The folded words, unstemmed and without punctuation: the form in which phrases are compared."""
    return " ".join("".join(token) for token in _TOKEN.findall(fold(text)))
