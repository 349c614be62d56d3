"""Finds a quote in a transcript, so that what is cited was really said, and when."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

from rapidfuzz import fuzz

from yt_assets import text
from yt_assets.errors import UsageError
from yt_assets.records import Cue, Span
from yt_assets.search.terms import fold
from yt_assets.transcripts.sentences import word_joiner, words_of

MAX_QUOTE_LENGTH = 1000
_MAX_SKIP_S = 120
_FEW_WORDS = 5  # a negation in a longer gap mostly belongs to another statement
_ELLIPSIS = re.compile(r"\[?(?:…|\.\.\.)\]?")
_MIN_LIKENESS = 88
_MIN_LETTERS_FOR_FUZZY = 12
# Changing one of these changes what was claimed, however alike the rest is.
_DECISIVE = re.compile(r"\d+(?:[.,]\d+)*|\b(?:not|no|never|cannot)\b|n't\b|않|못|없|아니|\b안\b")


class QuoteFinder:
    """Compares letters only, so case, punctuation and Korean spacing do not matter."""

    def __init__(self, cues: Sequence[Cue]) -> None:
        self._words = [word for cue in cues for word in words_of(cue)]
        self._join = word_joiner(cues)
        self._labels = sorted({f"{cue.speaker}: " for cue in cues if cue.speaker}, key=len, reverse=True)
        letters = [_letters(word.text) for word in self._words]
        self._letters, self._ends = "".join(letters), list(accumulate(map(len, letters)))

    def locate(self, quote: str, near_s: float | None = None) -> Span:
        """The passage in the transcript's own words. Of several alike, the one nearest to `near_s`."""
        for label in self._labels:  # transcripts and hits show them, but nobody said them
            quote = quote.replace(label, "")
        wanted = _letters(quote)
        if not wanted or len(quote) > MAX_QUOTE_LENGTH:
            raise UsageError(f"A quote must have words, and at most {MAX_QUOTE_LENGTH} characters.")
        found = [self._passage(*match.span()) for match in re.finditer(re.escape(wanted), self._letters)]
        likeness = 100.0
        if not found and self._letters and (nearest := fuzz.partial_ratio_alignment(wanted, self._letters)):
            found = [self._trimmed(wanted, nearest.dest_start, max(nearest.dest_end, nearest.dest_start + 1))]
            likeness = fuzz.ratio(wanted, _letters(found[0].text)) if len(wanted) >= _MIN_LETTERS_FOR_FUZZY else 0
        true = [each for each in found if likeness >= _MIN_LIKENESS and _claims(each.text) == _claims(quote)]
        if true:
            return min(true, key=lambda passage: abs(passage.start_s - (near_s or 0)))
        hint = "".join(f' The nearest passage, at {text.timestamp(p.start_s)}, is: "{p.text}"' for p in found[:1])
        raise UsageError(f'The quote "{text.shorten(text.clean(quote), 120)}" is not in the transcript.{hint}')

    def cite(self, quote: str, near_s: float | None = None) -> Span:
        """As it should be printed: the writer's punctuation, but the speaker's words. An ellipsis skips a little."""
        parts = [part.strip() for part in _ELLIPSIS.split(quote) if _letters(part)]
        if len(parts) > 1 and _letters(quote) not in self._letters and len(quote) <= MAX_QUOTE_LENGTH:
            anchor_s = self.locate(max(parts, key=len), near_s).start_s
            passages = [self.cite(part, anchor_s) for part in parts]
            if not all(0 <= after.start_s - before.start_s <= _MAX_SKIP_S for before, after in pairwise(passages)):
                raise UsageError(f"The parts of a quote must be said in order, within {_MAX_SKIP_S} s of each other.")
            for before, after in pairwise(passages):
                skipped = [word.text for word in self._words if before.end_s <= word.start_s < after.start_s]
                if len(skipped) <= _FEW_WORDS and "not" in _claims(" ".join(skipped)):
                    raise UsageError(f'The ellipsis hides a negation: "{" ".join(skipped)}". Quote those words too.')
            return Span(passages[0].start_s, passages[-1].end_s, " … ".join(each.text for each in passages))
        passage = self.locate(quote, near_s)
        # A Korean quote may stop short of its last word's particle.
        is_verbatim = re.fullmatch(f"{re.escape(_letters(quote))}[{text.HANGUL}]*", _letters(passage.text))
        return passage._replace(text=quote) if is_verbatim else passage

    def _trimmed(self, wanted: str, start: int, end: int) -> Span:
        """A fuzzy match has the quote's length, so it may take in a word too many or too few at either end."""
        first, last = bisect_right(self._ends, start), bisect_right(self._ends, end - 1)
        options = (self._words[max(first + a, 0) : last + 1 + b] for a in (0, 1, -1, 2) for b in (0, -1, 1, -2))
        return max(
            (self._span(words) for words in options if words), key=lambda s: fuzz.ratio(wanted, _letters(s.text))
        )

    def _passage(self, start: int, end: int) -> Span:
        return self._span(self._words[bisect_right(self._ends, start) : bisect_right(self._ends, end - 1) + 1])

    def _span(self, words: Sequence[Span]) -> Span:
        return Span(words[0].start_s, words[-1].end_s, self._join([word.text for word in words]))


def _letters(passage: str) -> str:
    return re.sub(r"[\W_]+", "", fold(passage))


def _claims(passage: str) -> list[str]:
    return [found.replace(",", "") if found[0].isdigit() else "not" for found in _DECISIVE.findall(fold(passage))]
