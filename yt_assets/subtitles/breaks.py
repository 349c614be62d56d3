"""Where text may be broken, and how awkward each place is."""

import re
import unicodedata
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
# Determiners, short adverbs, and the endings of words that describe the next.
_KOREAN_LEANS_FORWARD = re.compile(
    r"(?:.+(?:의|[할될한된던]|적인|[하되있없않라다]는|[가오보주쓰드지내나리우시치꾸르추키찾받얻]는"
    r"|(?:보|움직|줄|붙)이는|에 ?대한)"
    r"|[하되있없않가오보주쓰]는|[할될한된볼줄쓸]"
    r"|[같좋많작높낮넓깊짧적]은|[같좋많작높낮넓깊짧적않있없]을|새로운|큰|얼마|[이그저한두세네몇첫각안못더덜좀잘꼭딱약수]|어떤|어느|무슨|여러|모든|[이그저]런|다른"
    r"|가장|제일|아주|너무|매우|훨씬|굉장히|되게|\d+)$"
)
# Bound nouns and auxiliaries, which cannot open a phrase.
_KOREAN_LEANS_BACK = re.compile(
    r"(?:수[가는도로를밖]|[수게건걸때줄데바듯분등중개번명적식뒤후][은는이가을를도에의만]?\W*$|데서|때[가는도부까마문]|동안|정도|것|겁니"
    r"|거[예죠야라고든는를잖거니지네]|거\W*$|뿐|등등|중에|개[로인입]|번째|번씩|만큼|대로|식으로|있|없|않|싶|위[해한]|대[해한]|통[해한]|같[은이아다습]"
    r"|아[니닌닙])"
)
# A verb's connective ending and the auxiliary that completes it: 맞혀야 하는, 확인해 보는, 알게 된.
_KOREAN_AUXILIARY = re.compile(
    r"(?:야|게|려고|고자|도록|기도|기로|[라다]고|면) [하한할합해했함되된될됩돼됐]|지 (?:못|말|마)|고 (?:나|계|말)"
    r"|[아어여해봐와워줘져쳐려겨혀켜써내돼] (?:[보본볼봅봐봤주준줄줍줘줬놓두둔뒀]|드[리린릴립려렸]"
    r"|버[리린릴립려렸]|[내낸낼냈가간갈갔오온왔](?![장능격늘용부]))"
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
    """0 after punctuation, about 3 between any two words, and 6 or more inside a phrase."""
    before, after = before.strip(), after.strip()
    if before.isascii() and _ENGLISH_LEANS_FORWARD.fullmatch(before):
        return 6
    if _CLAUSE_END.search(before):
        return 0
    if before.isascii() and after.isascii():
        return 1.5 if _ENGLISH_OPENS.fullmatch(after) else 4.5 if before.istitle() and after.istitle() else 3
    if _KOREAN_LEANS_BACK.match(after) or _KOREAN_AUXILIARY.search(f"{before} {after}"):
        return 12
    if _KOREAN_LEANS_FORWARD.match(before):
        return 8
    if _may_describe(before):
        return 6
    if before.endswith(("을", "를")):  # better than between two nouns
        return 2.9
    return 1 if _KOREAN_CLAUSE_END.search(before) else 2.2 if _KOREAN_PHRASE_END.search(before) else 3.2


def _may_describe(word: str) -> bool:
    """A Korean verb that describes the next noun ends in ㄴ or ㄹ. So do some particles, and some nouns."""
    final = unicodedata.normalize("NFD", word[-1:])[-1:]
    return final in ("\u11ab", "\u11af") and not word.endswith(("은", "는", "을", "를", "만", "면"))
