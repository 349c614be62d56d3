"""The memory's operations that need its indexes."""

from yt_assets import settings
from yt_assets.api.arguments import check_count
from yt_assets.api.searching import search
from yt_assets.memory import indexing, notes, projects, recall, upkeep
from yt_assets.memory.results import Recalled, Remembered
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
    return recall.answer(current, scope, asked, k, hits, wait_s)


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
