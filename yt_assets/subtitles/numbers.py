"""Reads the numbers in a sentence, in digits or in words, so that 1.5 million equals 150만."""

import re
from collections.abc import Iterable
from contextlib import suppress

from yt_assets.search.terms import fold

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"  # noqa: E501
_ORDINAL = "_ first second third fourth fifth sixth seventh eighth ninth tenth"
_TENS = "_ _ twenty thirty forty fifty sixty seventy eighty ninety"
_MONTHS = "_ january february march april may june july august september october november december"
_WORDS = {
    **{word: value for names in (_SMALL, _ORDINAL, _MONTHS) for value, word in enumerate(names.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split())},
    **dict.fromkeys(["half", "twice", "double", "both", "squared", "square", "pair", "couple"], 2),
    **{"once": 1, "single": 1, "cubed": 3, "quarter": 4, "decade": 10, "dozen": 12, "century": 100},
}
_SCALES = {
    **{"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12},
    **{"m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "t": 1e12, "십": 10},
    **{
        "백": 1e2,
        "천": 1e3,
        "만": 1e4,
        "억": 1e8,
        "조": 1e12,
        "百": 1e2,
        "千": 1e3,
        "万": 1e4,
        "億": 1e8,
        "亿": 1e8,
        "兆": 1e12,
    },
}
_SCALE = "|".join(rf"{name}\b" if name.isascii() else name for name in _SCALES)
_DIGITS = re.compile(rf"(\d+(?:[.,]\d+)*)((?:[ -]?(?:{_SCALE}))*)")
_POWER = re.compile(r"\b10(?:\^| to the (?:power of )?)(\d\d?)(?!\d)")
_RANGE = re.compile(r" ?(?:to|or|and|[-–~]) ?")
Part = tuple[float, list[float]]  # a number, and the scales after it


def written_numbers(sentence: str) -> list[set[float]]:
    """For each number in digits, the values that it may mean: 1,500 is not the same everywhere."""
    folded = fold(sentence)
    found: list[set[float]] = []
    run: list[Part] = []  # 1억 5,000만 is one number
    before_end = 0
    for match in _DIGITS.finditer(folded):
        digits, gap, before_end = match[1], folded[before_end : match.start()], match.end()
        scales = [_SCALES[name] for name in re.findall(_SCALE, match[2])]
        values = {float(part) for part in digits.split(",")} if re.fullmatch(r"\d+(?:,\d{1,2})+", digits) else set()
        readings = []
        for reading in (digits.replace(",", ""), digits.replace(".", "").replace(",", ".")):
            with suppress(ValueError):
                readings.append(float(reading))
        if not readings:
            run = []
            continue
        values |= {_total([(each, scales[:count])]) for each in readings for count in range(len(scales) + 1)}
        if run and not run[-1][1] and _RANGE.fullmatch(gap):  # 50 to 100 billion
            found[-1].add(_total([(run[-1][0], scales)]))
        if power := _POWER.match(folded, match.start()):
            values.add(float(10 ** int(power[1])))
        run = [*(run if run and run[-1][1] and not gap.strip() else []), (readings[0], scales)]
        found.append(values)
        for each in found[-len(run) :]:
            each.add(_total(run))
    return found


def all_values(sentence: str) -> set[float]:
    """Every value that the sentence can be said to hold, English number words included."""
    values = {value for readings in written_numbers(sentence) for value in readings}
    run: list[Part] = []
    for word in re.findall(r"[a-z]+", fold(sentence)):
        if (small := _WORDS.get(word, _WORDS.get(word.removesuffix("s")))) is not None:
            run.append((small, []))
            values.add(small)
        elif len(word) > 3 and word.removesuffix("s") in _SCALES:
            run = run or [(1, [])]
            run[-1][1].append(_SCALES[word.removesuffix("s")])
        elif word != "and" and not (word == "of" and run and run[-1][1]):  # hundreds of billions
            run = []
        if run:
            values.add(_total(run))
    return values


def _total(parts: Iterable[Part]) -> float:
    """A scale multiplies all the smaller terms before it: two million three hundred thousand."""
    terms: list[float] = []
    for number, scales in parts:
        terms.append(number)
        for scale in scales:
            scaled = terms.pop()
            while terms and terms[-1] < scale:
                scaled += terms.pop()
            terms.append(scaled * scale)
    return round(sum(terms), 6)
