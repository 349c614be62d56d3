"""Finds the day's themes. The name comes first: a phrase that like videos all have in a title or a chapter."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache

import numpy as np

from yt_assets.documents.descriptions import telling_chapters
from yt_assets.records import Video
from yt_assets.search.embedder import Vectors
from yt_assets.search.terms import meaningful, terms_of

Key = tuple[str, ...]
_SAME_THEME = 0.3
_MAX_WORDS = 3
_TOKEN = re.compile(r"\w[\w'’+#]*(?:[-.]\w+)*|[^\w\s]")
_PARTICLE = re.compile(
    r"(?<=\w{2})(?:에서는?|으로|이라는|라는|에게|까지|부터|처럼|[은는을를의에와과])$|(?<=[A-Za-z])[가-힣]$"
)


def themes_of(videos: Sequence[Video], topics: Vectors, keywords: Sequence[Set[str]]) -> dict[str, list[int]]:
    """Each theme's videos by their places, the most typical first. A video is in one at most."""
    using: defaultdict[Key, set[int]] = defaultdict(set)
    in_title: defaultdict[Key, set[int]] = defaultdict(set)
    spellings: defaultdict[Key, Counter[str]] = defaultdict(Counter)
    for index, video in enumerate(videos):
        for place, line in enumerate([video.title or "", *(each.title for each in telling_chapters(video))]):
            for key, spelling in _phrases(line):
                using[key].add(index)
                spellings[key][spelling] += 1
                if not place:
                    in_title[key].add(index)

    def members_of(key: Key, placed: set[int]) -> list[int]:
        """Half of them, and two at least, have the name in their titles, and speak of it as nobody does of "Part"."""
        members = _alike(sorted(using[key] - placed), topics)
        speaking = [index for index in members if not keywords[index].isdisjoint(key[-1].split())]
        titled = in_title[key].intersection(members)
        return members if len(titled) > 1 and 2 * min(len(titled), len(speaking)) >= len(members) else []

    names = [key for key, titled in in_title.items() if len(titled) > 1]
    sizes = {key: len(members_of(key, set())) for key in names}
    found: dict[str, list[int]] = {}
    placed: set[int] = set()
    for key in sorted(names, key=lambda key: (-sizes[key] * (1.5 if len(key) > 1 else 1), -len(key), key)):
        if sizes[key] and (members := members_of(key, placed)):
            name = min(spellings[key], key=lambda each: (-spellings[key][each], each))
            found[name if name != name.lower() else name.capitalize()] = members
            placed.update(members)
    return found


def _alike(members: list[int], topics: Vectors) -> list[int]:
    """Those whose average likeness to the others is a theme's."""
    while len(members) > 1:
        likeness = (topics[members] @ topics[members].sum(axis=0) - 1) / (len(members) - 1)
        ranked = [members[index] for index in np.argsort(-likeness, kind="stable").tolist()]
        if not (unlike := int((likeness < _SAME_THEME).sum())):
            return ranked
        members = ranked[: -(unlike // 4 + 1)]
    return []


def _phrases(line: str) -> Iterator[tuple[Key, str]]:
    """Runs of words with no stop word, number or punctuation among them. A particle ends a run."""
    run: list[tuple[str, str]] = []
    for token in _TOKEN.findall(line):
        word = _PARTICLE.sub("", token)
        run = [*run[1 - _MAX_WORDS :], (stem, word)] if (stem := _stem(word)) else []
        for first in range(len(run)):
            yield tuple(stem for stem, _ in run[first:]), " ".join(word for _, word in run[first:])
        if word != token:
            run = []


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    is_word = len(word) > 1 and word[0].isalpha() and not re.search("['’]", word)
    return " ".join(meaningful([*terms_of(word), "_"])[:-1]) if is_word else ""
