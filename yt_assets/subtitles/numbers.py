"""Reads the numbers in a sentence, in digits or in words, so that 1.5 million equals 150만."""

import re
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
_DIGITS = re.compile(rf"(\d+(?:[.,]\d+)*)((?: ?(?:{_SCALE}))*)")


def written_numbers(sentence: str) -> list[set[float]]:
    """For each number in digits, the values that it may mean: 1,500 is not the same everywhere."""
    found = []
    for digits, scales in _DIGITS.findall(fold(sentence)):
        values = {float(part) for part in digits.split(",")} if re.fullmatch(r"\d+(?:,\d{1,2})+", digits) else set()
        for reading in (digits.replace(",", ""), digits.replace(".", "").replace(",", ".")):
            with suppress(ValueError):
                values.add(value := float(reading))
                for scale in re.findall(_SCALE, scales):
                    values.add(value := round(value * _SCALES[scale], 6))
        found.append(values)
    return list(filter(None, found))


def all_values(sentence: str) -> set[float]:
    """Every value that the sentence can be said to hold, English number words included."""
    values = {value for readings in written_numbers(sentence) for value in readings}
    total = 0.0
    for word in re.findall(r"[a-z]+", fold(sentence)):
        if (small := _WORDS.get(word, _WORDS.get(word.removesuffix("s")))) is not None:
            total += small
            values |= {small, total}
        elif word.removesuffix("s") in _SCALES and word != "k":
            values.add(total := (total or 1) * _SCALES[word.removesuffix("s")])
        elif word != "and":
            total = 0
    return values
