"""Groups videos by subject, and names each group after the words that set it apart."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from yt_assets.search.embedder import Vectors
from yt_assets.search.terms import meaningful, terms_of

_SAME_THEME = 0.25
_WORD = re.compile(r"[가-힣]{2,}|[^\W\d_][\w+#]{2,19}(?![\w'’])")
_PARTICLE = re.compile(r"(?<=[가-힣]{2})(?:에서는?|으로|이라는|라는|에게|까지|부터|처럼|[은는이가을를의에로와과도만])$")
_KOREAN_PREDICATE = re.compile(r"(?:니다|[어아에예세해네데고]요|[죠고면서게지던다]|는데)$")
# Frequent in speech on any subject.
_CHATTER = frozenset(
    terms_of(
        "not have has had just like really actually going gonna get got know think thing things something kind sort "
        "yeah okay right well very more some one two all any also here now out want say said see look make let need "
        "way lot people time because other even much good great mean maybe little bit back over first use take work "
        "untitled video music point different example question talk feel come give try able start each same every"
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


def name(transcripts: Sequence[str], rarity: Callable[[Sequence[str]], dict[str, float]]) -> str:
    """Words that several of the videos use often, and that the library as a whole does not."""
    weights: Counter[tuple[str, ...]] = Counter()
    videos_using: Counter[tuple[str, ...]] = Counter()
    spellings: dict[tuple[str, ...], Counter[str]] = {}
    for transcript in transcripts:
        words = Counter(_PARTICLE.sub("", word) for word in _WORD.findall(transcript))
        counts: Counter[tuple[str, ...]] = Counter()
        for word, count in words.most_common(400):
            stem = tuple(meaningful([*terms_of(word), "_"])[:-1])
            if stem and stem[0] not in _CHATTER and not _KOREAN_PREDICATE.search(word):
                counts[stem] += count
                spellings.setdefault(stem, Counter())[word] += count
        weights.update({stem: round(1000 * math.sqrt(count / words.total())) for stem, count in counts.items()})
        videos_using.update(counts.keys())
    shared = [stem for stem in weights if videos_using[stem] >= min(2, len(transcripts))]
    rare = rarity([stem[-1] for stem in shared])
    best = sorted(shared, key=lambda stem: -weights[stem] * min(rare[stem[-1]], 4))[:3]
    label = ", ".join(spellings[stem].most_common(1)[0][0] for stem in best)
    return label[:1].upper() + label[1:]
