"""The memory's operations that need its indexes."""

from collections.abc import Sequence
from itertools import zip_longest

from yt_assets import settings
from yt_assets.api.arguments import check_count
from yt_assets.api.searching import search
from yt_assets.errors import YtError
from yt_assets.memory import indexing, notes, passages, projects, recall, upkeep, vectors
from yt_assets.memory.corpus import Corpus, note_index_for
from yt_assets.memory.results import Memory, Recalled, Remembered, memory_of
from yt_assets.records import Hit
from yt_assets.search.embedder import load_embedder
from yt_assets.search.query import Query

MAX_MEMORIES = 100


def memory_query(
    query: str, project: str = "", *, k: int = 10, videos: bool = False, wait_s: float | None = None
) -> Recalled:
    """The project's and the global pages that best answer the query, in turn with `videos`' moments and summaries.

    Pages that could not be embedded within `wait_s` are found by their words meanwhile.
    """
    check_count(k, "k", MAX_MEMORIES)
    asked, current = Query(query), settings.load()
    scope = upkeep.current_project(current, project)
    hits = search(query, k=k).hits if videos else []
    cited = list(dict.fromkeys([*passages.videos_in(query), *(hit.video_id for hit in hits[:3])]))
    model = vectors.model_for(current)
    shelf = note_index_for(scope, model)

    def look(corpus: Corpus) -> Recalled:
        embedder, remarks = None, [f"Skipped: {entry.trouble}" for entry in corpus.unreadable[:3]]
        try:
            embedder = load_embedder(current, model) if corpus.space else None
        except YtError as error:
            remarks.append(f"Only words were matched, and not meaning. {error}")
        if shelf.missing:
            remarks.append(
                f"Some pages were matched by their words only. {shelf.trouble or 'They are being embedded.'}"
            )
        matches = recall.best(corpus, asked, embedder, k, cited)
        pages = [memory_of(m.entry.place(current.home), m.entry.title, m.excerpt, score=m.score) for m in matches]
        moments = _moments(hits, [video_id for match in matches[:3] for video_id in match.entry.videos])
        found = [each for pair in zip_longest(pages, moments) for each in pair if each][:k]
        if not found:
            remarks.append("Nothing matches." if corpus.entries else f"{scope.key} has no notes yet.")
        return Recalled(found, " ".join(remarks) or None, 0 if shelf.trouble else shelf.missing)

    return shelf.read(current, wait_s, look)


def _moments(hits: list[Hit], cited: Sequence[str]) -> list[Memory]:
    """Those of videos that the best notes cite come first."""
    return [
        Memory(hit.title or hit.video_id, hit.text, hit.link, "summary" if hit.source == "summary" else "moment")
        for hit in sorted(hits, key=lambda hit: hit.video_id not in cited)
    ]


def memory_forget(note: str, project: str = "", *, purge: bool = False) -> Remembered:
    """Move a page to the history. `purge` erases it from there and from the indexes too, and cannot be undone."""
    scope = upkeep.current_project(settings.load(), project, note)
    place = (notes.purge if purge else notes.forget)(scope, note)
    if purge:
        indexing.erase_traces(place.project)
    return Remembered("purged" if purge else "forgotten", place.path, place.project.key)


def memory_purge_project(project: str = "") -> Remembered:
    """Erase a project's pages, history and events. It cannot be undone."""
    notes.purge_project(scope := projects.named(settings.load().home, project))
    indexing.erase_traces(scope)
    return Remembered("purged", scope.wiki, scope.key)
