"""Looks for faults in a translation, on this machine."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from yt_assets import text
from yt_assets.search.embedder import Embedder, unit
from yt_assets.search.terms import fold, words_in
from yt_assets.subtitles.numbers import all_values, written_numbers
from yt_assets.subtitles.script import Script, Sentence
from yt_assets.subtitles.translating import overlong

Kind = Literal["missing", "untranslated", "number", "identifier", "glossary", "too_long", "omission", "meaning"]
_IDENTIFIER = re.compile(
    r"`([^`]+)`|(?<![A-Za-z])([A-Za-z]\w*_\w+|[a-z]{2,}[A-Z][A-Za-z]+|[A-Za-z]\w+\(\)|--[a-z][a-z-]+"
    r"|\w{2,}\.(?:py|js|json|yaml|toml|md|csv|html|css|txt)\b|C\+\+|C#)",
    re.ASCII,
)
_MIN_SIZE = 25  # shorter sentences say too little to judge their meaning
_ENOUGH_TO_COMPARE = 8
# A translation this much shorter than is usual for the video has lost something.
_SHORT, _SOMEWHAT_SHORT = 0.58, 0.76
# In standard deviations of the likeness between unrelated sentences.
_UNLIKE, _BETTER_ELSEWHERE = 1.5, 1.2


@dataclass(frozen=True)
class Issue:
    id: str
    start_s: float
    kind: Kind
    detail: str
    source: str
    text: str


def check(script: Script, embedder: Embedder) -> list[Issue]:
    found = [(index, *fault) for index in range(len(script.sentences)) for fault in _plain_faults(script, index)]
    limits = overlong(script)
    found += [
        (index, "too_long", f"There is time to read {limits[each.id]} characters. Shorten it.")
        for index, each in enumerate(script.sentences)
        if each.id in limits
    ]
    if not script.is_source:
        found += _drift(script, embedder)
    return [
        Issue(sentence.id, round(sentence.start_s, 2), kind, detail, sentence.text, script.text_of(sentence))
        for index, kind, detail in sorted(found, key=lambda each: each[0])
        for sentence in [script.sentences[index]]
    ]


def _plain_faults(script: Script, index: int) -> Iterator[tuple[Kind, str]]:
    source, target = script.sentences[index].text, script.text_of(script.sentences[index])
    if not target:
        if script.sentences[index].id not in script.translated:  # else a human track has merged it with the next
            yield "missing", "It has no translation."
        return
    if script.is_source:
        return
    if words_in(source) == words_in(target) and text.size(source) > _MIN_SIZE:
        yield "untranslated", "It is the same as the source."
    if changed := changed_numbers(source, target):
        yield "number", changed
    for identifier in dict.fromkeys(filter(None, (name for groups in _IDENTIFIER.findall(source) for name in groups))):
        if identifier.removesuffix("()") not in target:
            yield "identifier", f"{identifier} should stay as it is."
    for term, rendering in script.glossary.items():
        if re.search(text.whole_words(term), source, re.I) and _squeezed(rendering) not in _squeezed(target):
            yield "glossary", f"The glossary renders {term} as {rendering}."


def _squeezed(words: str) -> str:
    return fold(words).replace(" ", "")


def changed_numbers(source: str, target: str) -> str | None:
    """Small numbers are often spelled out on one side only, so one that merely vanishes proves nothing."""
    in_source, in_target = all_values(source), all_values(target)
    lost = [min(values) for values in written_numbers(source) if not values & in_target]
    new = [max(values) for values in written_numbers(target) if not values & in_source]
    if new and (lost or in_source - in_target - {1}):
        return f"The translation has {new[0]:,.15g}, which the source does not."
    if large := [value for value in lost if value > 12 and value not in (100, 1000)]:
        return f"The source has {large[0]:,.15g}, which the translation does not."
    return None


def _drift(script: Script, embedder: Embedder) -> Iterator[tuple[int, Kind, str]]:
    """Judged against the video's own sentences, which suits any model and pair of languages."""
    pairs = [(index, each) for index, each in enumerate(script.sentences) if script.text_of(each)]
    if len(pairs) < _ENOUGH_TO_COMPARE:
        return
    sentences: list[Sentence] = [each for _, each in pairs]
    sources, targets = [each.text for each in sentences], [script.text_of(each) for each in sentences]
    # Centred, or each vector would mostly say which language it is in.
    left, right = (unit(vectors - vectors.mean(axis=0)) for vectors in map(embedder.documents, (sources, targets)))
    spread = max(float((left[:300] @ right[::-1][:300].T).std()), 1e-6)
    own = (left * right).sum(axis=1) / spread
    ratios = np.array([text.size(target) / text.size(source) for source, target in zip(sources, targets, strict=True)])
    ratios /= np.median(ratios)
    for place, (index, _) in enumerate(pairs):
        if text.size(sources[place]) < _MIN_SIZE:
            continue
        around = [other for other in range(max(place - 2, 0), min(place + 3, len(pairs))) if other != place]
        # A swap shows from both sides: this text suits another source, and that one's text suits this source.
        crossed = (left[around] @ right[place] + right[around] @ left[place]) / spread - own[around] - own[place]
        if crossed.max() > _BETTER_ELSEWHERE:
            yield index, "meaning", f"It seems to be swapped with {sentences[around[int(crossed.argmax())]].id}."
        # What is left of a cut sentence may be unlike it too, but its length is the surer sign.
        elif ratios[place] >= _SHORT and own[place] < min(_UNLIKE, 0.4 * np.median(own)):
            yield index, "meaning", "It seems to say something else."
        elif ratios[place] < (_SOMEWHAT_SHORT if own[place] < 0.8 * np.median(own) else _SHORT):
            yield index, "omission", "It is much shorter than the source. Check that nothing is left out."
