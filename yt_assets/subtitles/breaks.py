"""Where text may be broken, and how awkward each place is."""

import re
from collections.abc import Callable
from functools import cache

import budoux

from yt_assets.text import UNSPACED, base_language

_WITHOUT_SPACES = re.compile(f"[{UNSPACED}\u0e01-\u0e4e]")
_CLAUSE_END = re.compile(r"[,;:.!?…—–、，。！？；：][\"'”’」』)]*$")
_KOREAN_CLAUSE_END = re.compile(
    r"(?:[는은인한]데|지만|면서?|니까|[아어해여라돼]서|[하되이있없했었았않]고|[으하이되]며|때문에|때|도록|거나)$"
)
_KOREAN_PHRASE_END = re.compile(r"(?:[은는이가도과와]|에서?|으?로|에게|부터|까지)$")
_KOREAN_LEANS_FORWARD = re.compile(
    r"(?:.+(?:의|[할될한된던]|[하되있없]는)|얼마|이|그|저|한|두|세|네|몇|첫|각|안|못|더|잘|어떤|모든|이런|그런|다른|수|가장|아주|\d+)$"
)
_KOREAN_LEANS_BACK = re.compile(
    r"(?:수[가는도로를]?$|동안|정도|것|거[예죠야라]?|겁니|게$|건$|때|줄$|뿐|등|중|개|번|명|만큼|대로|있|없|않|싶|위해|대[해한])"
)
_ENGLISH_LEANS_FORWARD = re.compile(
    r"a|an|the|of|to|in|on|at|by|for|with|from|as|my|your|our|their|his|its|and|or|but|if|i|we|he|she|they|is|are|was"
    r"|were|will|would|can|could|should|have|has|not|very|mr\.|mrs\.|dr\.|\w+'(?:m|re|ll|ve|t)",
    re.I,
)
_ENGLISH_OPENS = re.compile(
    r"and|but|or|so|because|which|that|who|when|where|while|if|to|in|on|at|for|with|from|about|into|as|than", re.I
)


def pieces_of(sentence: str, lang: str) -> list[str]:
    """Words, 어절, or the phrases of a script without spaces. Each keeps the space before it."""
    pieces: list[str] = []
    for word in re.findall(r"\s*\S+", sentence):
        if _WITHOUT_SPACES.search(word) and (split := _phrase_splitter(base_language(lang))):
            first, *rest = split(word.lstrip())
            pieces += [word[: len(word) - len(word.lstrip())] + first, *rest]
        elif pieces and re.fullmatch(r"\s*[!?:;»%…]+", word):  # French sets these off with a space
            pieces[-1] += word
        else:
            pieces.append(word)
    return pieces


@cache
def _phrase_splitter(lang: str) -> Callable[[str], list[str]] | None:
    loaders = {
        "ja": budoux.load_default_japanese_parser,
        "zh": budoux.load_default_simplified_chinese_parser,
        "yue": budoux.load_default_traditional_chinese_parser,
        "th": budoux.load_default_thai_parser,
    }
    return loaders[lang]().parse if lang in loaders else None


def awkwardness(before: str, after: str) -> float:
    """0 after punctuation, about 3 between any two words, and 6 inside a phrase."""
    before, after = before.strip(), after.strip()
    if before.isascii() and _ENGLISH_LEANS_FORWARD.fullmatch(before):
        return 6
    if _CLAUSE_END.search(before):
        return 0
    if before.isascii() and after.isascii():
        return 1.5 if _ENGLISH_OPENS.fullmatch(after) else 4.5 if before.istitle() and after.istitle() else 3
    if _KOREAN_LEANS_BACK.match(after) or _KOREAN_LEANS_FORWARD.match(before):
        return 6
    return 1 if _KOREAN_CLAUSE_END.search(before) else 2.2 if _KOREAN_PHRASE_END.search(before) else 3.2
