"""Tells whether a Korean word is a word in Latin letters, spelled by its sound: 쿠버네티스 and Kubernetes.

A key of consonants finds candidates in the index. `mismatch` then reads each one against the Korean, letter by letter.
"""

import math
import re
from functools import cache, lru_cache
from itertools import islice, product

from yt_assets.text import HANGUL

WORD = re.compile(f"[{HANGUL}]{{2,16}}|[A-Za-z]{{3,24}}")
_ENDING = re.compile(
    "(?<!으)(?:(?<=[a-z]{3}[^s])s|들?(?:에서|에게|으로|이라|이랑|처럼|부터|까지|보다|[은는이가을를의에와과도로만랑란라])[는은도의고]?"
    "|이?란|이?나|이?고|이?죠|인데|인가요?|입니다|이에요|예요|들|[하한할된]|하[는고기면지]|해서|적인?)"
)
_INITIALS, _VOWELS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ", "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
# The rules for spelling loanwords allow only these seven at the end of a syllable.
_FINALS = {0: "", 1: "K", 4: "N", 8: "L", 16: "M", 17: "P", 19: "T", 21: "G"}
# What each Korean letter may stand for: the usual spellings, then after each bar less usual ones. `_` is nothing.
_SPELLINGS = {
    "ㄱ": "g gg gh gu | k",
    "ㄲ": "| c k q",
    "ㄴ": "n nn kn gn",
    "ㄷ": "d dd | th dh",
    "ㄸ": "| t d",
    "ㄹ": "r l rr ll wr rh",
    "ㅁ": "m mm",
    "ㅂ": "b v bb | w",
    "ㅃ": "| p b",
    "ㅅ": "s ss c sh th sc sch ti ci si ssi | ch ps z",
    "ㅆ": "s ss c th",
    "ㅇ": "_ | h",
    "ㅈ": "j z g s dg zz | ds si ge th",
    "ㅉ": "| z j",
    "ㅊ": "ch tch ts tz | t z c",
    "ㅋ": "k c ck ch q cc kh | qu",
    "ㅌ": "t tt th | d",
    "ㅍ": "p f ph pp ff | v gh",
    "ㅎ": "h wh | ch f j",
    "ㅏ": "a ar ah | o u er ear",
    "ㅐ": "a | e ai",
    "ㅑ": "ya ia a | ar",
    "ㅒ": "ya a",
    "ㅓ": "er ur ir or u ar ure | o a e ou ear our re i eo",
    "ㅔ": "e | a ea ai ae",
    "ㅕ": "o io yo you er ure | a ia u e",
    "ㅖ": "ye e | a",
    "ㅗ": "o or ow oa au aw oh | a ou ar oe eau",
    "ㅘ": "wa ua oi | war",
    "ㅙ": "wa ua",
    "ㅚ": "oe | eu o",
    "ㅛ": "yo io o yor | ow or",
    "ㅜ": "u oo ou w | o ew ue ur wo woo",
    "ㅝ": "wo wa wor war wer ua uo uar | uer",
    "ㅞ": "we ue wa ua",
    "ㅟ": "wi ui wee uee | wea i _",
    "ㅠ": "u ew eu yu you ue | iew oo",
    "ㅡ": "_ e | o",
    "ㅢ": "ui",
    "ㅣ": "i y ee ea ie ey | e _",
    "K": "k c ck g ch | q",
    "N": "n nn | ne gn",
    "L": "l ll le | _",
    "M": "m mm me | mb",
    "P": "p b pp | f",
    "T": "t tt | d",
    "G": "ng n",
    # One vowel in English, and two syllables in Korean.
    "ㅏㅇㅣ": "i y ai igh ie ei ey | ye uy",
    "ㅘㅇㅣ": "wi y ui | wai",
    "ㅔㅇㅣ": "a ai ay ei ey | ea aye",
    "ㅞㅇㅣ": "wa way wai weigh ua",
    "ㅏㅇㅜ": "ou ow au",
    "ㅗㅇㅜ": "o ow ou oa",
    "ㅣㅇㅓ": "ia io iu ier ear eer ea eo ior ere | ie iou",
    "ㅔㅇㅓ": "air are ear ere aer",
    "ㅗㅇㅣ": "oi oy | eu",
    "ㅅㅠ": "sh sch | s",
    "ㅇㅔN": "| n",  # as the letter is called
    "ㅇㅔM": "| m",
    "Lㄹ": "l ll",
    "Nㄴ": "n nn",
    "Mㅁ": "m mm",
    "Kㅅ": "x cs ks cc cks cti xi | xc",
    "ㅋㅡㅅ": "x cs ks",
    "ㄹㅡ": "r l re",
}
_UNUSUAL, _HOPELESS = 1.0, 4.0
_OPTIONS = {
    letters: [
        (each.strip("_"), _UNUSUAL * rank) for rank, part in enumerate(spellings.split("|")) for each in part.split()
    ]
    for letters, spellings in _SPELLINGS.items()
}
for _vowel in _VOWELS.replace("ㅡ", ""):
    _OPTIONS[_vowel] += [(letter, 2 * _UNUSUAL) for letter in "aeiou"]
_LONGEST = max(len(spelling) for options in _OPTIONS.values() for spelling, _ in options)
_KOREAN_CLASSES = str.maketrans("ㄱㄲㅋㄷㄸㅌㅅㅆㅈㅉㅊㅂㅃㅍㄴGㄹㅁ", "KKKTTTSSSSSPPPNNLM", "ㅇㅎ")
# The classes of consonants that Latin letters may stand for. The first pattern that fits is taken.
_LATIN_CLASSES = {
    "[aeiouy]+": (".",),
    "t?s?ch": ("S", "K", ""),
    "th|t(?=i[aou]|ur)": ("T", "S"),
    "[td][sz]": ("S", "TS"),
    "ph": ("P",),
    "gh": ("", "K"),
    "[gk]n": ("N", "KN"),
    "ng": ("N", "NK", "NS"),
    "d?g(?=[eiy])": ("S", "K"),
    "c(?=[eiy])|[szj]": ("S",),
    "x": ("KS",),
    "r+(?=[aiouy])|l": ("L",),
    "r+": ("", "L"),
    "[ckqg]": ("K",),
    "[td]": ("T",),
    "[pbfv]": ("P",),
    "m": ("M",),
    "n": ("N",),
}
_LATIN = re.compile("|".join(f"({pattern})" for pattern in _LATIN_CLASSES))
_CLASSES = list(_LATIN_CLASSES.values())
_DOUBLED = re.compile(r"([A-Z])\1+")
_MIN_KEY, _MAX_KEYS = 2, 12


def stems(word: str) -> list[str]:
    """The word, and what is left of it without each ending that may be a particle or a plural's."""
    return [word, *(word[:end] for end in range(len(word) - 1, 1, -1) if _ENDING.fullmatch(word, end))]


@lru_cache(50_000)
def keys(word: str) -> tuple[str, ...]:
    """Two spellings of one word share a key. A Korean word that cannot be a loanword has none."""
    if word.isascii():
        choices = [_CLASSES[(match.lastindex or 1) - 1] for match in _LATIN.finditer(word.lower())]
        readings = list(map("".join, islice(product(*choices), _MAX_KEYS)))
    else:
        readings = [_letters(word).translate(_KOREAN_CLASSES)]
    found = {re.sub("[^A-Z]", "", _DOUBLED.sub(r"\1", reading)) for reading in readings}
    return tuple(sorted(key for key in found if len(key) >= _MIN_KEY))


@cache
def _syllable(syllable: str) -> str:
    initial, rest = divmod(ord(syllable) - 0xAC00, 588)
    vowel, final = divmod(rest, 28)
    return _INITIALS[initial] + _VOWELS[vowel] + _FINALS.get(final, "?")


def _letters(korean: str) -> str:
    letters = "".join(map(_syllable, korean))
    return "" if "?" in letters else letters


@lru_cache(20_000)
def _readings(letters: str, latin: str) -> list[tuple[int, int, float]]:
    """Each way in which the two may begin alike: how many letters of each that takes, and its cost."""
    return [
        (count, len(spelling), cost)
        for count in range(1, len(letters) + 1)
        for spelling, cost in _OPTIONS.get(letters[:count], ())
        if latin.startswith(spelling)
    ]


@lru_cache(50_000)
def mismatch(korean: str, latin: str) -> float:
    """How many letters must be read in an unusual way for the two to be one word. Infinite if no reading fits."""
    letters, latin, best = _letters(korean), latin.lower(), math.inf
    # The letters read of each word, and the least cost of getting there.
    reached, waiting = {(0, 0): 0.0}, [(0, 0)] if letters else []
    while waiting:
        read, place = waiting.pop()
        cost, left = reached[read, place], len(latin) - place
        if read == len(letters) and left < 2:
            best = min(best, cost + _UNUSUAL * (left > 0 and latin[-1] != "e"))
        steps = _readings(letters[read : read + 3], latin[place : place + _LONGEST])
        if read > 1 and latin.startswith("e", place):  # which may be silent
            steps = [*steps, (0, 1, _UNUSUAL)]
        for count, length, extra in steps:
            if cost + extra < reached.get(after := (read + count, place + length), _HOPELESS):
                reached[after] = cost + extra
                waiting.append(after)
    return best
