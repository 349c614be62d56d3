"""Brings the keyword index and the vector file into line with the library."""

import os
import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from yt_assets.errors import YtError
from yt_assets.files import locked
from yt_assets.library import catalogue, chunks
from yt_assets.library.catalogue import Listed
from yt_assets.library.database import open_library
from yt_assets.records import Progress, no_progress
from yt_assets.search import keywords
from yt_assets.search.manifest import VECTOR_TYPE, Manifest, Placed, index_folder, read_manifest

_VIDEOS_PER_READ = 100


def update(home: Path, progress: Progress = no_progress, *, wait: bool = True, rebuild: bool = False) -> Manifest:
    """Costs what has changed. Missing or damaged indexes are built anew, beside any that readers still use."""
    with locked(home / "locks" / "index", wait=wait):
        manifest = None if rebuild else read_manifest(home)
        with open_library(home, wait=wait) as db:
            fingerprint, model = catalogue.fingerprint(db), chunks.active_model(db)
            if manifest and manifest.fingerprint == fingerprint:
                return manifest
            wanted = catalogue.searchable(db)
        if manifest and manifest.model == model:
            try:
                return _apply(home, manifest, wanted, fingerprint, progress)
            except BaseException as error:
                if not is_damage(error):
                    raise
        return _build(home, model, wanted, fingerprint, progress)


def is_damage(error: BaseException) -> bool:
    """tantivy says so with a ValueError or a panic, whose class cannot be imported."""
    return isinstance(error, ValueError | FileNotFoundError) or type(error).__name__ == "PanicException"


def _build(home: Path, model: str | None, wanted: list[Listed], fingerprint: str, progress: Progress) -> Manifest:
    manifest = Manifest(index_folder(home) / uuid.uuid4().hex[:12], model, "", dimensions=0, rows=0, videos=[])
    _remove_unused(home)  # what killed builds left
    try:
        keywords.create(manifest.keyword_folder)
        manifest.vector_file.touch()
        return _apply(home, manifest, wanted, fingerprint, progress)
    except ValueError as error:
        raise YtError(f"The search index could not be written: {error}") from error
    finally:
        _remove_unused(home)


def _remove_unused(home: Path) -> None:
    in_use = read_manifest(home)
    for folder in index_folder(home).glob("*/"):
        if not in_use or folder != in_use.folder:
            shutil.rmtree(folder, ignore_errors=True)  # Windows keeps what a reader has open, until next time
    for draft in index_folder(home).glob(".manifest.*"):
        draft.unlink()


def _apply(home: Path, manifest: Manifest, wanted: list[Listed], fingerprint: str, progress: Progress) -> Manifest:
    by_revision = {video.revision: video for video in wanted}
    gone = [placed for placed in manifest.videos if placed.video.revision not in by_revision]
    if gone:
        manifest.holds_deleted |= not {each.video.video_id for each in gone} <= {video.video_id for video in wanted}
    manifest.videos = [
        Placed(by_revision.pop(video.revision), first_row, row_count)
        for video, first_row, row_count in manifest.videos
        if video.revision in by_revision
    ]
    new = list(by_revision.values())
    if gone or new:
        with keywords.writing(manifest.keyword_folder) as writer:
            writer.remove(manifest.rows)  # what a killed update left
            for placed in gone:
                writer.remove(placed.first_row, placed.first_row + placed.row_count)
            for start in range(0, len(new), _VIDEOS_PER_READ):
                progress("indexing", start, len(new))
                _append(home, manifest, writer, new[start : start + _VIDEOS_PER_READ])
    manifest.fingerprint = fingerprint
    manifest.save()
    return manifest


def _append(home: Path, manifest: Manifest, writer: keywords.Writer, videos: Sequence[Listed]) -> None:
    ids = [video.video_id for video in videos]
    with open_library(home) as db:
        stored, vectors = chunks.of_videos(db, ids), chunks.vectors_of(db, ids, manifest.model or "")
    with manifest.vector_file.open("r+b") as file:
        file.seek(manifest.rows * manifest.dimensions * VECTOR_TYPE.itemsize)
        for video in videos:
            ready = [chunk for chunk in stored[video.video_id] if chunk.chunk_id in vectors]
            if ready:
                block = np.array([vectors[chunk.chunk_id] for chunk in ready], VECTOR_TYPE)
                manifest.dimensions = block.shape[1]
                file.write(block.tobytes())
                writer.add(manifest.rows, video.title, ready)
            manifest.videos.append(Placed(video, manifest.rows, len(ready)))
            manifest.rows += len(ready)
        file.flush()
        os.fsync(file.fileno())
