"""Groups videos by subject, and names each group after its own words."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from yt_assets.search.embedder import Embedder, Vectors, unit
from yt_assets.search.terms import meaningful, terms_of

_SAME_THEME = 0.33
_WORD = re.compile(r"[가-힣]{2,}|[^\W\d_][\w+#]{2,19}")
_TOKEN = re.compile(r"[\w'’+#]+|[^\w\s]")
_PARTICLE = re.compile(r"(?<=[가-힣]{2})(?:에서는?|으로|이라는|라는|에게|까지|부터|처럼|[은는이가을를의에로와과도만])$")
_KOREAN_PREDICATE = re.compile(r"(?:니다|[어아에예세해네데고]요|[죠고면서게지던다]|는데)$")
# Frequent in speech on any subject.
_CHATTER = frozenset(
    terms_of(
        "not have has had just like really actually going gonna get got know think thing things something kind sort "
        "yeah okay right well very more some one two all any also here now out want say said see look make let need "
        "way lot people time because other even much good great mean maybe little bit back over first use take work "
        "untitled video music point different example question talk feel come give try able start each same every "
        "help learn love important awesome amazing interesting chuckles laughs"
    )
)


def group(topics: Vectors) -> list[list[int]]:
    """Average-linkage clustering, until no two groups are alike."""
    groups = [[index] for index in range(len(topics))]
    likeness = (topics @ topics.T).astype(np.float64)
    np.fill_diagonal(likeness, -np.inf)
    while likeness.size and likeness.max() >= _SAME_THEME:
        kept, merged = sorted(divmod(int(likeness.argmax()), len(groups)))
        sizes = len(groups[kept]), len(groups[merged])
        likeness[kept] = likeness[:, kept] = (sizes[0] * likeness[kept] + sizes[1] * likeness[merged]) / sum(sizes)
        likeness[merged] = likeness[:, merged] = -np.inf
        groups[kept], groups[merged] = groups[kept] + groups[merged], []
    return [members for members in groups if members]


def name(transcripts: Sequence[str], topic: Vectors, embedder: Embedder) -> str:
    """Of the words and word pairs that most of the videos use often, those nearest in meaning to their topic."""
    weights: Counter[str] = Counter()
    videos_using: Counter[str] = Counter()
    for transcript in transcripts:
        counts = Counter(_phrases(transcript))
        weights.update({phrase: round(1e4 * math.sqrt(count / counts.total())) for phrase, count in counts.items()})
        videos_using.update(counts.keys())
    shared = [phrase for phrase, _ in weights.most_common() if videos_using[phrase] >= max(len(transcripts) / 3, 2)]
    candidates = [each for each in shared if " " not in each][:60] + [each for each in shared if " " in each][:20]
    if not candidates:
        return ""
    vectors = embedder.documents(candidates)
    chosen: list[str] = []
    for index in np.argsort(-unit(vectors - vectors.mean(axis=0)) @ topic):
        if len(chosen) < 3 and not {term[:5] for term in terms_of(candidates[index])} & {
            t[:5] for t in terms_of(" ".join(chosen))
        }:
            chosen.append(candidates[index])
    return ", ".join(chosen).capitalize()


def _phrases(transcript: str) -> Iterator[str]:
    before = None
    for token in _TOKEN.findall(transcript.lower()):
        word = _PARTICLE.sub("", token) if _is_subject_word(token) else None
        yield from filter(None, [word, word and before and f"{before} {word}"])
        before = word


@lru_cache(maxsize=50_000)
def _is_subject_word(token: str) -> bool:
    terms = meaningful([*terms_of(token), "_"])[:-1]
    return bool(_WORD.fullmatch(token) and terms and terms[0] not in _CHATTER and not _KOREAN_PREDICATE.search(token))
