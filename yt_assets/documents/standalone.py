"""Finds the few sentences that tell what a video is about to someone who has heard none of it."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

from yt_assets import text
from yt_assets.documents.asides import is_side_chapter, sponsor_reads
from yt_assets.records import Chunk, Span
from yt_assets.search.terms import meaningful, terms_of

_MIN_SIZE, _MAX_SIZE = 60, 260
_KEYWORDS, _MAIN_KEYWORDS = 60, 8
_OPENING_S = 240
_MORE_THAN_TITLE = 8  # terms, of which about five only announce
_CONNECTIVE = re.compile(
    r"^(?:>> )?(?:(?:and|but|so|now|well|okay|ok|all right|alright|yeah|그래서|그리고|그런데|근데),? )*", re.I
)
_ANNOUNCES = re.compile(
    r"\b(?:in (?:this|today's) (?:\w+ ){0,2}(?:video|episode|lesson|talk|lecture|tutorial|challenge)"
    r"|in our conversation|today|this week)\b(?!'s).*\b(?:talk|discuss|cover|look|show|explain|learn|build|make|explor)"
    r"|\b(?:i|we)(?:'m going to|'re going to|'d like to| want to) (?:show|explain|talk about|build|share)\b"
    r"|\b(?:my|the) goal (?:here|today|of this \w+) is"
    r"|(?:오늘은|이번 (?:영상|시간)).*(?:[보하]겠습니다|려고 합니다|볼게요)",
    re.I,
)
_FILLER = re.compile(
    r"\b(?:um+|uh+|you know|i mean|kind of|sort of|like,|yeah|okay|stuff|어|음|이제|막|뭐)(?!\w)"
    r"|\b(\w+),? \1\b|[][]|\.\.|--",
    re.I,
)
# Words that point at something said or shown elsewhere.
_POINTS_AWAY = re.compile(
    r"^(?:\w+ ){0,3}(?:it|they|that|there|which|because|or|then)\b"
    r"|\b(?:this|these|those|here|he|she|his|her|him|them|i|me|my|we|our|let's|also|again|another|other|same|second|third"
    r"|instead|example|case|earlier|(?:do|of|with|for|to|in|like|from|on|about) that|that's)\b"
    r"|(?<!\w)(?:[이그저](?:런|렇게|거|것|게|걸|건|때|쪽|러한)?|여기|거기|저희|제가|저는|아까|방금|또)(?:[은는이가을를도]|에서?)?(?!\w)",
    re.I,
)
# The first group that matches is the term.
_DEFINES = re.compile(
    r"^(?:[^,]{1,40}, ){0,2}((?:\S+ ){0,3}\S+) "
    r"(?:(?:is|are) an?|(?:is|are) the (?:\w+ )?(?:way|study|process|idea)|refers to)\b"
    r"|\b(?:is|are|it's) (?:\w+ )?(?:called|known as) ((?:\S+ ?){1,4})$"
    r"|^((?:\S+ ){0,2}\S+?)(?:이?란|이?라는 (?:건|것은)) |(\S+?)이?라고 (?:부릅니다|불러요)"
)


def keywords_of(chunks: Sequence[Chunk], rarity: Callable[[Sequence[str]], dict[str, float]]) -> list[str]:
    """The terms that a video uses often and others seldom."""
    counts = Counter(meaningful(terms_of(" ".join(each.text for chunk in chunks for each in chunk.sentences))))
    often = [term for term, count in counts.items() if len(term) > 1 and count > 1]
    weights = {term: rare * math.sqrt(counts[term]) for term, rare in rarity(often).items()}
    return sorted(weights, key=lambda term: (-weights[term], term))[:_KEYWORDS]


def standalone_quotes(title: str, chunks: Sequence[Chunk], keywords: Sequence[str]) -> list[Span]:
    """Up to two, the better first, and often none: the speaker announces the subject, or says what it is."""
    spoken = [sentence for chunk in chunks if not is_side_chapter(chunk.chapter) for sentence in chunk.sentences]
    in_title = {term for term in meaningful(terms_of(title)) if len(term) > 1}
    subject = {*keywords[:_MAIN_KEYWORDS], *in_title.intersection(keywords)}
    advertised = sponsor_reads(spoken)
    announcements, definitions = [], []
    for sentence in spoken:
        words = _CONNECTIVE.sub("", sentence.text)
        plain = words.replace("’", "'")
        is_whole = _MIN_SIZE <= text.size(words) <= _MAX_SIZE and words.endswith((".", "。"))
        if not is_whole or sentence in advertised or _FILLER.search(plain):
            continue
        terms, quote = set(terms_of(words)), sentence._replace(text=words[0].upper() + words[1:])
        merit = len(terms.intersection(keywords)) + 2 * len(terms & in_title)
        if sentence.start_s < _OPENING_S and terms & subject and _ANNOUNCES.search(plain):
            if len(set(meaningful(list(terms))) - in_title) >= _MORE_THAN_TITLE:
                announcements.append((merit - sentence.start_s / 30, quote))
        elif subject.intersection(terms_of(_defined_by(plain))) and not _POINTS_AWAY.search(plain):
            definitions.append((merit, quote))
    return [max(each)[1] for each in (announcements, definitions) if each]


def _defined_by(sentence: str) -> str:
    found = _DEFINES.search(sentence)
    return found[found.lastindex or 0] if found else ""
