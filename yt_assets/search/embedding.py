"""Keeps the library's chunks supplied with vectors, and moves it from one model to another."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate, groupby

import numpy as np

from yt_assets.library import chunks, compaction, videos
from yt_assets.library.database import Connection, open_library
from yt_assets.records import Progress, no_progress
from yt_assets.search import indexing
from yt_assets.search.embedder import chosen_model, load_embedder
from yt_assets.settings import Settings

_BATCH, CHUNKS_PER_COMMIT = 64, 256
Change = Callable[[Connection], object]


def model_in_use(db: Connection, settings: Settings) -> str:
    return chunks.active_model(db) or chosen_model(settings)


def preload(settings: Settings) -> None:
    """Load the model while a download is awaited. Trouble is left for the embedding itself to report."""

    def load() -> None:
        with suppress(Exception):
            with open_library(settings.home) as db:
                model = model_in_use(db, settings)
            load_embedder(settings, model)

    threading.Thread(target=load).start()


def make_searchable(
    settings: Settings, video_id: str, progress: Progress = no_progress, also: Change = lambda db: None
) -> str:
    """Embed the video's new chunks, commit them together with `also`, and index them. Returns the model."""
    while True:
        with open_library(settings.home) as db:
            model = model_in_use(db, settings)
            missing = chunks.lacking_vectors(db, [video_id], model)
        store = _embed(settings, model, missing, progress)
        with open_library(settings.home) as db:
            if model_in_use(db, settings) == model:  # else a `reembed` has just finished
                store(db)
                chunks.activate_model(db, model)
                if not chunks.lacks_vectors(db, video_id, model):  # else someone has just saved more
                    videos.mark_searchable(db, video_id)
                    also(db)
                    break
    indexing.update(settings.home)
    return model


def reembed(settings: Settings, progress: Progress = no_progress) -> int:
    """The new vectors are committed beside the old, so this resumes, and search goes on until the switch."""
    model, done = chosen_model(settings), 0
    load_embedder(settings, model)
    while True:
        with open_library(settings.home) as db:
            remaining = chunks.videos_lacking_vectors(db, model)
            if not remaining:
                chunks.activate_model(db, model)
                break
        total = done + sum(remaining.values())
        for ids in _groups(remaining):
            progress("embedding", done, total)
            with open_library(settings.home) as db:
                missing = chunks.lacking_vectors(db, ids, model)
            store = _embed(settings, model, missing, no_progress)
            with open_library(settings.home) as db:
                store(db)
            done += sum(map(len, missing.values()))
    indexing.update(settings.home, progress)
    compaction.compact_if_due(settings.home)
    return done


def _groups(sizes: dict[str, int]) -> Iterator[list[str]]:
    """Short videos share a transaction, which would otherwise cost more than their vectors."""
    totals = dict(zip(sizes, accumulate(sizes.values()), strict=True))
    return (list(group) for _, group in groupby(sizes, lambda video_id: totals[video_id] // CHUNKS_PER_COMMIT))


def _embed(settings: Settings, model: str, missing: dict[str, list[chunks.StoredChunk]], progress: Progress) -> Change:
    """Do the slow part now, and return the quick part for a transaction."""
    wanted = [chunk for own in missing.values() for chunk in own]
    if not wanted:
        return lambda db: None
    batches = []
    for start in range(0, len(wanted), _BATCH):
        progress("embedding", start, len(wanted))
        batches.append(load_embedder(settings, model).documents([c.text for c in wanted[start : start + _BATCH]]))
    return lambda db: chunks.add_vectors(db, [*missing], model, [c.chunk_id for c in wanted], np.concatenate(batches))
