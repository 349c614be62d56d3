"""Turns cues into timed sentences, with or without punctuation to go by."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from yt_assets import text
from yt_assets.records import Cue, Span, with_speakers

LONG_PAUSE_S = 2.0
_MAX_SIZE = {True: 600, False: 160}  # with and without punctuation
_MAX_DURATION_S = 40
_WORD = re.compile(r"[^\s。！？]{1,40}[。！？]*[」』]?|\S")
_FULL_STOP = re.compile(r"[.!?…。！？؟।][\"'”’」』)\]]*$")
_ABBREVIATION = re.compile(
    r"\W*(?:(?:mr|mrs|ms|dr|prof|st|vs|jr|sr|inc|approx)\.|(?:[a-z]\.){2,}|(?-i:[A-HJ-Z])\.)", re.I
)
_KOREAN_ENDING = re.compile(r"(?:니다|니까|[어아에예세해네데고거든까게나지래]요|죠|[었았했였한된는있없이]다)$")
_OPENER = re.compile(r"so|and|but|now|okay|because|well|then|그래서|그리고|그런데|근데|그러면|하지만", re.I)


def sentences_of(cues: Sequence[Cue]) -> list[Span]:
    join = word_joiner(cues)
    return [
        Span(words[0].start_s, max(word.end_s for word in words), join([word.text for word in words]), words[0].speaker)
        for words in sentence_words(cues)
    ]


def sentence_words(cues: Sequence[Cue]) -> list[list[Span]]:
    words = [word for cue in cues for word in words_of(cue)]
    punctuated = sum(bool(_FULL_STOP.search(word.text)) for word in words) * 60 > len(words)
    cue_ends = {cue.end_s for cue in cues if not cue.words}
    parts = [part for run in _runs(words, punctuated) for part in _bounded(run, _MAX_SIZE[punctuated], cue_ends)]
    return sorted(parts, key=lambda part: part[0].start_s)  # someone may speak during another's cue


def word_joiner(cues: Sequence[Cue]) -> Callable[[list[str]], str]:
    """Timed Japanese or Chinese words are fragments. Untimed ones were parted by a space that means something."""
    return text.join_words if any(cue.words for cue in cues) else " ".join


def words_of(cue: Cue) -> Sequence[Span]:
    """The cue's words. Where the source did not time them, they share its time by length."""
    if cue.words:
        return [word._replace(speaker=cue.speaker) for word in cue.words] if cue.speaker else cue.words
    step = (cue.end_s - cue.start_s) / max(len(cue.text), 1)
    return [
        Span(
            round(cue.start_s + word.start() * step, 3), round(cue.start_s + word.end() * step, 3), word[0], cue.speaker
        )
        for word in _WORD.finditer(cue.text)
    ]


def ends_sentence(word: str) -> bool:
    return bool(_FULL_STOP.search(word)) and not _ABBREVIATION.fullmatch(word)


def _runs(words: list[Span], punctuated: bool) -> Iterator[list[Span]]:
    start = 0
    for index, (word, following) in enumerate(pairwise(words), 1):
        pause = following.start_s - word.end_s
        if (
            ends_sentence(word.text)
            or following.text.startswith(">>")  # a change of speaker
            or following.speaker != word.speaker
            or pause >= (LONG_PAUSE_S if punctuated else LONG_PAUSE_S / 2)
            or (not punctuated and _KOREAN_ENDING.search(word.text))
        ):
            yield words[start:index]
            start = index
    if words:
        yield words[start:]


def _bounded(words: list[Span], max_size: int, cue_ends: set[float]) -> Iterator[list[Span]]:
    """Cut an overlong run at its most natural places."""

    def naturalness(index: int) -> float:
        before, after = words[index - 1], words[index]
        hints = (before.text[-1] in ",;:、，") + bool(_OPENER.fullmatch(after.text)) + (before.end_s in cue_ends)
        return max(after.start_s - before.end_s, 0) + 0.3 * hints

    start, size, index = 0, 0, 0
    while index < len(words):
        size += text.size(words[index].text) + 1
        if index > start and (size > max_size or words[index].end_s - words[start].start_s > _MAX_DURATION_S):
            cut = max(range(index, start + (index - start) // 3, -1), key=naturalness)
            yield words[start:cut]
            start, size, index = cut, 0, cut
        else:
            index += 1
    yield words[start:]


def paragraphs_of(cues: Sequence[Cue], length_s: float = 20) -> list[Span]:
    """For reading, so the speakers' names are in the text."""
    paragraphs: list[list[Span]] = []
    for sentence in sentences_of(cues):
        if paragraphs and sentence.end_s - paragraphs[-1][0].start_s < length_s:
            paragraphs[-1].append(sentence)
        else:
            paragraphs.append([sentence])
    return [Span(own[0].start_s, max(each.end_s for each in own), with_speakers(own)) for own in paragraphs]
