"""Picks the passages that best stand for a video, with no language model."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from yt_assets import file_sharing, text
from yt_assets.documents.asides import asides_in, is_side_chapter
from yt_assets.documents.standalone import keywords_of, standalone_quotes
from yt_assets.files import write_atomically
from yt_assets.library.summaries import Highlight
from yt_assets.records import Chunk, Span
from yt_assets.search.embedder import Embedder, Vectors, load_embedder, unit
from yt_assets.search.snapshot import Snapshot
from yt_assets.search.terms import meaningful, terms_of
from yt_assets.settings import Settings

_MIN_SIZE, _MAX_SIZE = 90, 380
_CANDIDATES_PER_MOMENT = 14
_LEAN_ON_CONTEXT = re.compile(
    r"\W*(?:(?:and|but|so|now|then|well|okay|yeah|also),? )*(?:it|its|this|that|these|those|they|he|she|here|which"
    r"|because|or|let's|let me|i'm (?:going|gonna)|we're (?:going|gonna)|i'll|i want|이거|그거|이게|그게|여기)\b",
    re.I,
)
_FILLER = re.compile(
    r"\b(?:um+|uh+|you know|i mean|kind of|sort of|like,|right\?|okay|yeah|here|어|음|이제|막)(?!\w)"
    r"|\b(\w+),? \1\b|\[|\]|\.\.\.|--",
    re.I,
)
# Talk about the talk, and narration of what is on the screen.
_ABOUT_ITSELF = re.compile(
    r"\b(?:(?:our|this|the) (?:conversation|episode|podcast|interview|video|stream|chat|channel)|listeners?|before we"
    r"|we (?:also )?(?:get into|cover|talk about|dig|discuss)|i'm (?:excited|curious|asking)|(?:your|my|more) question"
    r"|(?:i'm|i am|we're) (?:\w+ )?(?:going to|gonna)|let me|let's|whoops|oh|hold on|i don't know|newsletter|i love)\b",
    re.I,
)
_FRAGMENT = re.compile(r"(?:^|(?<=[.!?] ))[^.!?]{1,22}[.!?](?= |$)")
_FIRST_PERSON = re.compile(r"\b(?:I|me|my)\b")
_INSIGHT = re.compile(
    r"\b(?:the (?:key|point|idea|reason|trick|lesson|problem|goal|difference|secret|biggest|best way|main)"
    r"|important|turns out|in other words|means that|i(?:'ve)? learned|advice|mistake|is called|is a way|the way to"
    r"|allows you|you should|you need to|rather than|instead of)\b|중요|핵심|결국|이유는|때문에|즉",
    re.I,
)


@dataclass(frozen=True)
class _Candidate:
    passage: Span
    promise: float


@dataclass(frozen=True)
class Gist:
    moments: list[Highlight]
    quotes: list[Highlight]  # those that stand alone, the better first
    keywords: list[str]


def gist_of(settings: Settings, snapshot: Snapshot, video_id: str) -> Gist:
    """Kept until the video changes, since choosing its moments takes a model and a third of a second."""
    if (entry := snapshot.by_id.get(video_id)) is None:
        return Gist([], [], [])
    cached = settings.home / "cache" / "moments" / f"{video_id}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        return _gist(**json.loads(file_sharing.read_bytes(cached))[entry.info.revision])
    if not (speech := snapshot.speech_of(entry)):
        return Gist([], [], [])
    embedder = load_embedder(settings, snapshot.manifest.model or "")
    title, chunks = entry.info.title or video_id, list(speech.values())
    vectors, usual = snapshot.vectors_at(np.array(list(speech))), 0.7 * snapshot.centre
    subject = unit(unit(vectors.mean(axis=0) - usual) + 0.4 * unit(embedder.query(title) - usual))
    moments = key_moments(chunks, vectors, subject, embedder)
    keywords = keywords_of(chunks, snapshot.keywords.rarity)
    quotes = standalone_quotes(title, chunks, keywords)
    kept = {"moments": moments, "quotes": quotes, "keywords": keywords}
    write_atomically(cached, json.dumps({entry.info.revision: kept}))
    return _gist(moments, quotes, keywords)


def _gist(moments: Sequence[Span], quotes: Sequence[Span], keywords: list[str]) -> Gist:
    def highlights(passages: Sequence[Span]) -> list[Highlight]:
        return [Highlight(start_s, words, words, end_s) for start_s, end_s, words, *_ in passages]

    return Gist(highlights(moments), highlights(quotes), keywords)


def key_moments(chunks: Sequence[Chunk], vectors: Vectors, subject: Vectors, embedder: Embedder) -> list[Span]:
    """Three to five quotes in order: on the video's subject, able to stand alone, spread out, and unlike each other."""
    duration_s = chunks[-1].sentences[-1].end_s
    wanted = 3 if duration_s < 600 else 4 if duration_s < 1800 else 5
    candidates = _shortlist(chunks, _standardized(vectors @ subject), wanted, duration_s)
    if not candidates:
        return []
    meanings = embedder.documents([each.passage.text for each in candidates])
    merit = 0.7 * _standardized(meanings @ subject) + np.array([each.promise for each in candidates])
    meanings = unit(meanings - meanings.mean(axis=0))
    chosen: list[Span] = []
    while len(chosen) < wanted and np.isfinite(merit).any():
        best = int(merit.argmax())
        pick = candidates[best].passage
        chosen.append(pick)
        merit -= 3 * np.maximum(meanings @ meanings[best] - 0.2, 0)
        for index, (start_s, end_s, *_) in enumerate(each.passage for each in candidates):
            merit[index] -= 2.5 * max(1 - abs(start_s - pick.start_s) * wanted / max(duration_s, 1), 0)
            if index == best or (start_s < pick.end_s and pick.start_s < end_s):
                merit[index] = -np.inf
    return sorted(chosen)


def _standardized(values: Vectors) -> Vectors:
    standardized: Vectors = (values - values.mean()) / max(float(values.std()), 1e-6)
    return standardized


def _shortlist(chunks: Sequence[Chunk], relevance: Vectors, wanted: int, duration_s: float) -> list[_Candidate]:
    """The most promising passages of each part of the video. Only these are worth embedding."""
    asides = asides_in([sentence for chunk in chunks for sentence in chunk.sentences])
    usable = [(c, r) for c, r in zip(chunks, relevance.tolist(), strict=True) if not is_side_chapter(c.chapter)]
    candidates: list[_Candidate] = []
    for min_size in (_MIN_SIZE, 1):  # a very short video has only short sentences to offer
        candidates = [
            _Candidate(passage, 0.3 * on_subject + _quotability(passage.text) - _is_framing(passage, duration_s))
            for chunk, on_subject in usable
            for passage in _passages(chunk.sentences, asides, min_size)
        ]
        if len(candidates) >= 3 * wanted:
            break
    parts: list[list[_Candidate]] = [[] for _ in range(wanted)]
    for candidate in sorted(candidates, key=lambda each: -each.promise):
        parts[min(int(candidate.passage.start_s * wanted / max(duration_s, 1)), wanted - 1)].append(candidate)
    return [candidate for part in parts for candidate in part[:_CANDIDATES_PER_MOMENT]]


def _is_framing(passage: Span, duration_s: float) -> bool:
    """A long talk opens with introductions and closes with plugs. Both name its subject, and neither says much."""
    return duration_s > 1800 and not 0.06 < passage.start_s / duration_s < 0.93


def _passages(sentences: list[Span], asides: set[Span], min_size: int) -> Iterator[Span]:
    """From each sentence on, as few as make a thought."""
    for first, opening in enumerate(sentences):
        words = ""
        for sentence in sentences[first:]:
            words = f"{words} {sentence.text}".strip()
            if sentence in asides or (text.size(words) > _MAX_SIZE and min_size > 1):
                break
            if text.size(words) >= min_size:
                yield Span(opening.start_s, sentence.end_s, words.removeprefix(">> "))
                break


def _quotability(passage: str) -> float:
    terms = terms_of(passage)
    variety = len(set(meaningful(terms))) / max(len(terms), 1)
    return (
        2 * variety
        + 0.8 * bool(_INSIGHT.search(passage))
        - 0.9 * bool(_LEAN_ON_CONTEXT.match(passage))
        - 0.4 * min(len(_FILLER.findall(passage)), 4)
        - 1.0 * min(len(_ABOUT_ITSELF.findall(passage.replace("’", "'"))), 2)
        - 0.25 * min(len(_FIRST_PERSON.findall(passage)), 4)
        - 0.5 * min(len(_FRAGMENT.findall(passage)), 2)
        - 1.2 * ("?" in passage)
        - 0.6 * passage[0].islower()
    )
