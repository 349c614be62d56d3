"""What a maker says that a video is about: its description and chapters, less links, plugs and boilerplate."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set

from yt_assets import text
from yt_assets.documents.asides import is_plug, is_side_chapter
from yt_assets.records import Chapter, Video

_MIN_SIZE, _SHORT, _ENOUGH, _MAX_SIZE = 30, 60, 220, 480
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!\bvs\.)\s+|(?<=[。！？])")
_ADDRESS = re.compile(r"://|\bwww\.|\w\.(?:com|org|net|io|fm|tv|ly|gg|kr)\b(?:/|[.!]?$)|\w@\w|(?<!\w)@\w")
_TIME = re.compile(r"^\W*\d+:\d\d\b|\b\d+:\d\d\W*$")
_HASHTAGS = re.compile(r"(?:(?<!\S)#\w+\s*)+$")
_BULLET = re.compile(r"^(?:[-*•▪►▶]|\d+[.)])\s+")
_FRAME = r"intro(?:duction)?|welcome|opening|start|cold open|인트로|오프닝|시작|들어가며"
_SAYS_NOTHING = re.compile(
    rf"\W*(?:{_FRAME}|conclusions?|summary|recap|wrap(?:ping)?[- ]up|end(?:ing)?|closing(?: \w+)?|final thoughts"
    r"|good ?bye|thanks.*|untitled.*|chapter \d+|마무리(?: 인사)?|엔딩|클로징|정리)?\W*",
    re.I,
)
_FRAME_LABEL = re.compile(rf"^(?:{_FRAME}) ?[:-] +", re.I)


def boilerplate_of(descriptions: Iterable[str]) -> set[str]:
    """The sentences that a channel repeats."""
    uses = Counter(each for whole in descriptions for each in {s for line in _lines(whole) for s in line})
    return {sentence for sentence, count in uses.items() if count > 1}


def about(video: Video, boilerplate: Set[str] = frozenset()) -> str | None:
    """The first stretch of prose. What follows the links after it is credits and more links."""
    said, follows_plug = "", False
    for sentences in _lines(video.description or ""):
        prose = [each for each in _prose(sentences) if each not in boilerplate and _adds_to(video.name, each)]
        is_small_print = follows_plug and text.size(" ".join(prose)) < _SHORT
        follows_plug = any(map(_is_promotion, sentences))
        if (is_small_print or not prose) and text.size(said) >= _MIN_SIZE:
            break
        for sentence in [] if is_small_print else prose:
            size = text.size(said)
            if size >= _ENOUGH or (size > _SHORT and size + text.size(sentence) >= _MAX_SIZE):
                return text.shorten(said, _MAX_SIZE)
            said = f"{said} {sentence}".strip()
    return text.shorten(said, _MAX_SIZE) if text.size(said) >= _MIN_SIZE else None


def telling_chapters(video: Video) -> list[Chapter]:
    """Those that name a subject beyond the title, each where it first comes up."""
    starts: dict[str, float] = {}
    for start_s, title in video.chapters:
        if not (_SAYS_NOTHING.fullmatch(title) or is_side_chapter(title)):
            starts.setdefault(_FRAME_LABEL.sub("", title), start_s)
    known = set(_words(video.name))
    return [Chapter(start_s, title) for title, start_s in starts.items() if not known.issuperset(_words(title))]


def _lines(description: str) -> Iterator[list[str]]:
    for line in filter(None, (_HASHTAGS.sub("", text.clean(row)).strip() for row in description.splitlines())):
        yield [each for each in _SENTENCE_END.split(_BULLET.sub("", line)) if each]


def _prose(sentences: list[str]) -> Iterator[str]:
    """A line's sentences up to its first plug, without the one that only leads into it, and without headings."""
    line = " ".join(sentences)
    if _TIME.search(line) or text.size(line) < _MIN_SIZE:
        return
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=True):
        if _is_promotion(sentence) or (_is_promotion(following) and _leads_in(sentence, following)):
            return
        is_shouted = sentence.isascii() and sentence.isupper()
        if any(map(str.isalpha, sentence)) and not (sentence.endswith(":") or is_shouted):
            yield sentence


def _adds_to(title: str, sentence: str) -> bool:
    words = _words(sentence)
    own = set(words).difference(_words(title))
    return len(own) > 3 or 2 * len(own) > len(words)


def _words(line: str) -> list[str]:
    return re.findall(r"\w+", line.casefold())


def _is_promotion(sentence: str) -> bool:
    return bool(_ADDRESS.search(sentence)) or is_plug(sentence)


def _leads_in(sentence: str, promotion: str) -> bool:
    return sentence.endswith("?") or (text.size(sentence) < _SHORT and (sentence.endswith("!") or " " not in promotion))
