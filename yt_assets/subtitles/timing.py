"""Spreads a sentence's text, translated or not, over the time in which the sentence is spoken."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from yt_assets.records import Span
from yt_assets.subtitles.breaks import awkwardness, pieces_of

PAUSE_S = 0.25
_REACH = 0.15  # how far, as a share of the sentence, a pause may move to find a natural break


@dataclass(slots=True)
class Piece:
    text: str
    start_s: float
    end_s: float
    break_cost: float  # of ending a line or a cue after it
    ends_sentence: bool = False


def place(sentence: str, words: Sequence[Span], lang: str, is_source: bool) -> list[Piece]:
    texts, words = pieces_of(sentence, lang), _without_spaces(words)
    costs = [*(awkwardness(before, after) for before, after in pairwise(texts)), 0.0]
    shares, spoken = _shares([each.strip() for each in texts]), _shares([word.text for word in words])
    targets = shares if is_source else _drawn_to_pauses(shares, costs, words, spoken)
    pieces = [
        Piece(each, _time_at(start + 1e-9, words, spoken), _time_at(end - 1e-9, words, spoken), cost)
        for each, (start, end), cost in zip(texts, pairwise(targets), costs, strict=True)
    ]
    pieces[-1].ends_sentence = True
    return pieces


def _without_spaces(words: Sequence[Span]) -> list[Span]:
    """A gap that lasts as long as a letter is no pause, however slow the caption that the words were timed from."""
    closed = []
    for word, following in pairwise(words):
        is_space = PAUSE_S <= following.start_s - word.end_s <= 1.05 * (word.end_s - word.start_s) / len(word.text)
        closed.append(word._replace(end_s=following.start_s) if is_space else word)
    return [*closed, words[-1]]


def _shares(texts: Sequence[str]) -> list[float]:
    """Where each text starts, from 0, and finally 1."""
    ends = list(accumulate(len(each.replace(" ", "")) for each in texts))
    return [0.0, *(end / ends[-1] for end in ends)]


def _time_at(share: float, words: Sequence[Span], spoken: list[float]) -> float:
    index = min(max(bisect_right(spoken, share) - 1, 0), len(words) - 1)
    word, within = words[index], (share - spoken[index]) / (spoken[index + 1] - spoken[index])
    return word.start_s + within * (word.end_s - word.start_s)


def _drawn_to_pauses(
    shares: list[float], costs: list[float], words: Sequence[Span], spoken: list[float]
) -> list[float]:
    """Move a translation's natural breaks onto the speaker's pauses and commas, and stretch what lies between."""
    anchors = [(0, 0.0)]
    for index, (word, following) in enumerate(pairwise(words), 1):
        if following.start_s - word.end_s >= PAUSE_S or word.text[-1] in ",;:、，":
            near = [at for at in range(anchors[-1][0] + 1, len(shares) - 1) if abs(shares[at] - spoken[index]) < _REACH]
            best = min(near, key=lambda at: costs[at - 1] + 20 * abs(shares[at] - spoken[index]), default=None)
            if best is not None and costs[best - 1] < 3:
                anchors.append((best, spoken[index]))
    moved = [0.0]
    for (first, start), (last, end) in pairwise([*anchors, (len(shares) - 1, 1.0)]):
        scale = (end - start) / (shares[last] - shares[first])
        moved += [start + (share - shares[first]) * scale for share in shares[first + 1 : last + 1]]
    return moved
