"""Ranks pages: their passages as a video's chunks are ranked, fused with names, links and cited videos."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from yt_assets import text
from yt_assets.errors import YtError
from yt_assets.memory import passage_ranking, passages, vectors
from yt_assets.memory.corpus import Corpus, note_search_for
from yt_assets.memory.indexing import NoteInfo
from yt_assets.memory.pages import SESSIONS
from yt_assets.memory.projects import Project
from yt_assets.memory.results import Memory, Recalled, memory_of
from yt_assets.records import Hit
from yt_assets.search import keywords
from yt_assets.search.embedder import Embedder, Vectors, load_embedder
from yt_assets.search.query import Query
from yt_assets.search.terms import meaningful, terms_of, words_in
from yt_assets.settings import Settings

_DEPTH = 100
# In standard deviations of similarity, as the passages' scores are. The first two are for each unit of BM25.
_WHOLE_WEIGHT, _NAME_WEIGHT = 0.2, 0.2
_COVERAGE_BONUS, _TITLE_BONUS, _VIDEO_BONUS = 1.5, 2.0, 4.0
# The best of many passages is high by chance alone, which would bury short notes under long pages.
_LENGTH_WEIGHT, _LONG_PAGE = 0.5, 40
# A session's page holds questions, such as the very one that is being asked; a note holds answers.
_SESSION_PENALTY = 1.5
# Each of the best pages draws those that it is linked with this far towards its own score.
_LINKING_PAGES, _LINK_SHARE = 3, 0.6
_EXCERPT_SIZE = 1500


class Match(NamedTuple):
    page: NoteInfo
    excerpt: str
    score: float


def answer(
    settings: Settings, project: Project, query: Query, k: int, hits: list[Hit], wait_s: float | None
) -> Recalled:
    """The best pages, in turn with the `hits` that the query has among the videos."""
    videos = list(dict.fromkeys([*passages.videos_in(query.text), *(hit.video_id for hit in hits[:3])]))
    model = vectors.model_for(settings)
    search = note_search_for(project, model)

    def look(corpus: Corpus) -> Recalled:
        embedder, remarks = None, [f"Skipped: {error}" for error in corpus.errors[:3]]
        try:
            embedder = load_embedder(settings, model) if len(corpus.embedded_rows) else None
        except YtError as error:
            remarks.append(f"Only words were matched, and not meaning. {error}")
        if missing := len(corpus.unembedded_rows):
            remarks.append(f"Some pages were matched by their words only. {search.error or 'They are being embedded.'}")
        matches = best(corpus, query, embedder, k, videos)
        pages = [memory_of(m.page.place(settings.home), m.page.title, m.excerpt, score=m.score) for m in matches]
        moments = _moments(hits, [video_id for match in matches[:3] for video_id in match.page.videos])
        found = [each for pair in zip_longest(pages, moments) for each in pair if each][:k]
        if not found:
            remarks.append("Nothing matches." if corpus.page_count else f"{project.key} has no notes yet.")
        return Recalled(found, " ".join(remarks) or None, 0 if search.error else missing)

    return search.read(settings, wait_s, look)


def _moments(hits: list[Hit], cited: Sequence[str]) -> list[Memory]:
    """Those of videos that the best notes cite come first."""
    return [
        Memory(hit.title or hit.video_id, hit.text, hit.link, "summary" if hit.source == "summary" else "moment")
        for hit in sorted(hits, key=lambda hit: hit.video_id not in cited)
    ]


def best(corpus: Corpus, query: Query, embedder: Embedder | None, k: int, videos: Sequence[str]) -> list[Match]:
    """`videos` are those that the query names or finds, the best first."""
    if not corpus.page_count:
        return []
    vector = _vector(corpus, query, embedder)
    depth = max(_DEPTH, 4 * k)
    while True:
        ranked = passage_ranking.rank(corpus, query, vector, depth)
        owners = corpus.owners[ranked.rows].tolist()
        if ranked.exhausted or len(set(owners)) >= k:  # else a few long pages have taken every place
            break
        depth *= 4
    best_rows = dict(zip(owners[::-1], ranked.rows[::-1], strict=True))
    scores = _pooled(owners, ranked.scores)
    for page in scores:
        scores[page] -= _LENGTH_WEIGHT * math.log(min(len(corpus.pages[page].digests), _LONG_PAGE))
    _add_words(corpus, query, scores, ranked.coverage if vector is not None else 1)
    for place, video_id in enumerate(videos, 1):
        for page in corpus.citing.get(video_id, ()):
            scores[page] += _VIDEO_BONUS / place
    for page in scores:
        scores[page] -= _SESSION_PENALTY * corpus.pages[page].name.startswith(f"{SESSIONS}/")
    _follow_links(corpus, scores)
    matches: list[Match] = []
    for page in sorted(scores, key=lambda page: -scores[page]):
        note, first_row, _ = corpus.entries[page]
        whole = _text_at(corpus.wholes, first_row)
        # The index matched stems; quotes ask for the very words.
        if all(phrase.search(words_in(f"{note.title} {whole}")) for phrase in query.phrases):
            passage = _text_at(corpus.keywords, best_rows.get(page, first_row))
            matches.append(Match(note, _excerpt(whole, passage), round(scores[page], 3)))
            if len(matches) == k:
                break
    return matches


def _vector(corpus: Corpus, query: Query, embedder: Embedder | None) -> Vectors | None:
    """A name that most pages have says nothing about which is meant, yet would dominate the query's meaning."""
    if not embedder:
        return None

    def unless_everywhere(name: re.Match[str]) -> str:
        is_everywhere = corpus.page_count >= 10 and min(corpus.wholes.rarity(terms_of(name[0])).values()) < 0.5
        return "" if is_everywhere else name[0]

    telling = text.clean(re.sub(r"(?<= )[A-Z][a-z]+\b(?:'s)?", unless_everywhere, query.text))
    has_subject = set(terms_of(telling)) & set(query.terms)
    return corpus.whitening.apply(embedder.query(telling if has_subject else query.text))


def _pooled(owners: list[int], passage_scores: list[float]) -> dict[int, float]:
    """A page scores as its best passage, and a little more for each that is nearly as good."""
    by_page: dict[int, list[float]] = defaultdict(list)
    for page, score in zip(owners, passage_scores, strict=True):
        by_page[page].append(score)
    pooled = {
        page: own[0] + math.log(sum(math.exp(each - own[0]) for each in own[:6])) for page, own in by_page.items()
    }
    return defaultdict(float, pooled)


def _add_words(corpus: Corpus, query: Query, scores: dict[int, float], coverage: float) -> None:
    """For the query's words anywhere on the page, and for the names in it, which must stand there whole."""
    by_row = corpus.wholes.best(query.terms, _DEPTH, None, query.phrase_terms) if query.terms else {}
    gains: dict[int, float] = defaultdict(float, dict.fromkeys(scores, 0.0))
    whole_query = max(sum(corpus.wholes.rarity(query.terms).values()), 1)
    for row, score in by_row.items():
        gains[int(corpus.owners[row])] += (_WHOLE_WEIGHT + _COVERAGE_BONUS / whole_query) * score
    coverage = max(coverage, max(by_row.values(), default=0) / whole_query)
    names = passages.names_in(query.text)[:8]
    for terms in map(terms_of, names):
        if set(meaningful(terms)) & set(query.terms):
            rows, count = corpus.wholes.having(terms, _DEPTH)
            for row in rows if count <= _DEPTH else []:
                gains[int(corpus.owners[row])] += _NAME_WEIGHT * math.log((corpus.page_count + 1) / (count + 0.5))
    for alias in {passages.link_to(name) for name in (query.text, *names, *passages.links_in(query.text))}:
        if alias in corpus.by_alias:
            gains[corpus.by_alias[alias]] += _TITLE_BONUS
    if gains:
        gained = np.array(list(gains.values()))
        gained += passage_ranking.script_handicaps(corpus, list(gains), gained, coverage)
        for page, gain in zip(gains, gained.tolist(), strict=True):
            scores[page] += gain


def _follow_links(corpus: Corpus, scores: dict[int, float]) -> None:
    """A page that links to many, such as a list of contents, says less about each."""
    for page, score in sorted(scores.items(), key=lambda item: -item[1])[:_LINKING_PAGES]:
        citing_alike = (corpus.citing[video_id] for video_id in corpus.pages[page].videos)
        others = corpus.linked.get(page, set()).union(*citing_alike) - {page}
        for other in others:
            scores[other] += max(score - scores[other], 0) * _LINK_SHARE / math.sqrt(len(others))


def _text_at(reader: keywords.Reader, row: int) -> str:
    stored = reader.chunk(row)
    return stored.chunk.sentences[0].text if stored else ""


def _excerpt(whole: str, passage: str) -> str:
    """A short page whole; of a long one, the passage with what follows it."""
    if text.size(whole) <= _EXCERPT_SIZE:
        return whole
    start = max(whole.find(passage), 0)
    return "…" * bool(start) + text.shorten(whole[start:], _EXCERPT_SIZE * 2 // 3)
