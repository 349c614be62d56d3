"""Cuts timed text into cues that fit the screen, can be read, and start with the speech."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from yt_assets.subtitles.profiles import GAP_S, MAX_DURATION_S, Profile, profile_for
from yt_assets.subtitles.script import Script
from yt_assets.subtitles.timing import PAUSE_S, Piece, place

_LINGER_S = 0.5
# Costs, on the scale of `breaks.awkwardness`.
_PER_CUE, _SECOND_LINE, _JOINED_SENTENCES, _JOINED_PAUSE, _TOO_BRIEF = 2.0, 0.4, 4.0, 5.0, 40.0
_THIRD_LINE = 3.0


@dataclass(frozen=True)
class Subtitle:
    start_s: float
    end_s: float
    lines: tuple[str, ...]


def subtitles_of(script: Script, bilingual: bool = False) -> list[Subtitle]:
    """For the sentences that have text so far. A bilingual cue has what is said meanwhile under its translation."""
    pieces: list[Piece] = []
    beneath: list[list[Piece]] = []  # for each piece
    for sentence in script.sentences:
        if words := script.text_of(sentence):
            placed = place(f" {words}", sentence.words, script.lang, script.is_source)
            starts, first = [each.start_s for each in placed], len(pieces)
            pieces += placed
            beneath += [[] for _ in placed]
            for said in place(f" {sentence.text}", sentence.words, script.source_lang, True) if bilingual else []:
                beneath[first + max(bisect_right(starts, (said.start_s + said.end_s) / 2) - 1, 0)].append(said)
    if not bilingual:
        return _Layout(pieces, profile_for(script.lang)).subtitles()
    return _BilingualLayout(pieces, profile_for(script.lang), beneath, profile_for(script.source_lang)).subtitles()


class _Layout:
    def __init__(self, pieces: Sequence[Piece], profile: Profile) -> None:
        self._pieces, self._profile = pieces, profile
        self._right = [0.0, *accumulate(profile.width(piece.text) for piece in pieces)]
        # Without the space before it, which vanishes at the start of a line.
        self._left = [
            right + profile.width(" ") * (piece.text[0] == " ")
            for right, piece in zip(self._right, pieces, strict=False)
        ]
        # Where a line that starts at each piece must end. It takes one piece, however long.
        self._line_end = [
            max(bisect_right(self._right, left + profile.line_width) - 1, index + 1)
            for index, left in enumerate(self._left)
        ] + [len(pieces)]

    def subtitles(self) -> list[Subtitle]:
        made: list[Subtitle] = []
        cuts, shortest = self._cuts(), self._profile.min_duration_s
        for first, end in pairwise(cuts):
            # Text that is too dense for the shortest cues runs late. It is never cut.
            start_s = round(max(self._pieces[first].start_s, made[-1].end_s + GAP_S if made else 0), 3)
            reading_s = (self._right[end] - self._left[first]) / self._profile.per_second
            wanted_s = max(self._pieces[end - 1].end_s + _LINGER_S, start_s + reading_s)
            end_s = max(min(wanted_s, self._start_of(end) - GAP_S, start_s + MAX_DURATION_S), start_s + shortest)
            made.append(Subtitle(start_s, round(end_s, 3), self._lines(first, end)))
        return made

    def _start_of(self, index: int) -> float:
        return self._pieces[index].start_s if index < len(self._pieces) else float("inf")

    def _crowding(self, first: int, end: int) -> float:
        return 0

    def wrapped(self, first: int = 0) -> tuple[str, ...]:
        """All the text, in as many lines as it takes."""
        end, cut = len(self._pieces), self._line_end[first]
        if self._line_end[cut] >= end:
            return self._lines(first, end) if first < end else ()
        return self._lines(first, cut) + self.wrapped(cut)

    def _cuts(self) -> list[int]:
        """The cheapest way through the whole text, since a very short sentence may have to join its neighbour."""
        pieces, count = self._pieces, len(self._pieces)
        starts = [self._start_of(index) for index in range(count + 1)]
        needed_s = self._profile.min_duration_s + GAP_S
        pauses = [starts[index + 1] - piece.end_s for index, piece in enumerate(pieces)]
        cutting = [
            max(min(p.break_cost, 1), p.break_cost - 6) if pause >= PAUSE_S else p.break_cost
            for p, pause in zip(pieces, pauses, strict=True)
        ]
        joining = [
            _JOINED_SENTENCES * piece.ends_sentence + (_JOINED_PAUSE * min(pause / 0.4, 4) if pause >= PAUSE_S else 0)
            for piece, pause in zip(pieces, pauses, strict=True)
        ]
        line_breaks = [piece.break_cost for piece in pieces]
        best, came_from = [0.0] + [float("inf")] * count, [0] * (count + 1)
        for first in range(count):
            cost, one_line = best[first] + _PER_CUE, self._line_end[first]
            earliest = first + 1  # the first place at which a second line can start and still hold the rest
            for end in range(first + 1, self._line_end[one_line] + 1):
                if end > first + 1 and pieces[end - 1].end_s - starts[first] > MAX_DURATION_S:
                    break
                total = cost + cutting[end - 1] + self._crowding(first, end)
                if end > one_line:
                    while self._line_end[earliest] < end:
                        earliest += 1
                    total += _SECOND_LINE + 0.6 * min(line_breaks[earliest - 1 : one_line])
                if (lacking_s := needed_s - (starts[end] - starts[first])) > 0:
                    total += _TOO_BRIEF * lacking_s + 1
                if total < best[end]:
                    best[end], came_from[end] = total, first
                cost += joining[end - 1]
        cuts = [count]
        while cuts[-1]:
            cuts.append(came_from[cuts[-1]])
        return cuts[::-1]

    def _lines(self, first: int, end: int) -> tuple[str, ...]:
        def cost(middle: int) -> float:
            top, bottom = self._right[middle] - self._left[first], self._right[end] - self._left[middle]
            lopsided = (top - bottom if top > bottom else 0.7 * (bottom - top)) / self._profile.line_width
            return self._pieces[middle - 1].break_cost + 4 * lopsided

        edges = [first, end]
        if end > self._line_end[first]:
            fitting = (
                middle for middle in range(first + 1, self._line_end[first] + 1) if self._line_end[middle] >= end
            )
            edges.insert(1, min(fitting, key=cost))
        return tuple("".join(p.text for p in self._pieces[a:b]).strip() for a, b in pairwise(edges))


class _BilingualLayout(_Layout):
    """Each language keeps its own line limit. A cue has two lines if it can, and seldom over three."""

    def __init__(self, pieces: Sequence[Piece], profile: Profile, beneath: list[list[Piece]], source: Profile) -> None:
        super().__init__(pieces, profile)
        self._beneath, self._source = beneath, source
        self._source_right = [0.0, *accumulate(sum(source.width(each.text) for each in said) for said in beneath)]

    def _crowding(self, first: int, end: int) -> float:
        width = self._source_right[end] - self._source_right[first] - self._source.width(" ")
        lines = 1 + (end > self._line_end[first]) + math.ceil(width / self._source.line_width)
        return _THIRD_LINE * max(lines - 2, 0) ** 3

    def _lines(self, first: int, end: int) -> tuple[str, ...]:
        said = [each for pieces in self._beneath[first:end] for each in pieces]
        return super()._lines(first, end) + _Layout(said, self._source).wrapped()
