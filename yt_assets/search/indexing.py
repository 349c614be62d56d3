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
from yt_assets.library.catalogue import VideoInfo
from yt_assets.library.database import open_library
from yt_assets.records import Progress, no_progress
from yt_assets.search import keywords
from yt_assets.search.manifest import VECTOR_TYPE, IndexedVideo, Manifest, index_folder, manifest_file, read_manifest

_VIDEOS_PER_READ = 250


def update(home: Path, progress: Progress = no_progress, *, wait: bool = True, rebuild: bool = False) -> Manifest:
    """Costs what has changed. Missing or damaged indexes are built anew, beside any that readers still use."""
    with locked(home / "locks" / "index", wait=wait):
        manifest = None if rebuild else read_manifest(home)
        with open_library(home, wait=wait) as db:
            fingerprint, model = catalogue.fingerprint(db), chunks.active_model(db)
            if manifest and manifest.fingerprint == fingerprint:
                return manifest
        if manifest and manifest.model == model:
            try:
                if _apply(home, manifest, progress, wait):
                    return manifest
            except BaseException as error:
                if not is_damage(error):
                    raise
        return _build(home, progress)


def is_damage(error: BaseException) -> bool:
    """tantivy says so with a ValueError or a panic, whose class cannot be imported."""
    return isinstance(error, ValueError | FileNotFoundError) or type(error).__name__ == "PanicException"


def _build(home: Path, progress: Progress) -> Manifest:
    manifest = Manifest(index_folder(home) / uuid.uuid4().hex[:12], None, "", dimensions=0, rows=0)
    _remove_unused(home)  # what killed builds left
    try:
        keywords.create(manifest.keyword_folder)
        manifest.vector_file.touch()
        _apply(home, manifest, progress, wait=True)
    except ValueError as error:
        raise YtError(f"The search index could not be written: {error}") from error
    finally:
        _remove_unused(home)
    return manifest


def _remove_unused(home: Path) -> None:
    in_use = read_manifest(home)
    for entry in set(index_folder(home).glob("*")) - {manifest_file(home), in_use and in_use.folder}:
        if entry.is_dir():
            shutil.rmtree(entry, ignore_errors=True)  # Windows keeps what a reader has open, until next time
        else:
            entry.unlink()


def _apply(home: Path, manifest: Manifest, progress: Progress, wait: bool) -> bool:
    """False if the library has moved to another model, whose vectors cannot join these."""
    known = manifest.videos.places["hash"]
    with open_library(home, wait=wait) as db:
        fingerprint, model, wanted = catalogue.fingerprint(db), chunks.active_model(db), catalogue.hashes(db)
        changed = catalogue.with_hashes(db, wanted[~np.isin(wanted, known)].tolist())
    if manifest.rows and model != manifest.model:
        return False
    manifest.fingerprint, manifest.model = fingerprint, model
    dropped = np.flatnonzero(~np.isin(known, wanted)).tolist()
    gone = {placed.video.revision: placed for placed in map(manifest.videos.__getitem__, dropped)}
    # A new title or rating leaves the revision, and so the rows, as they are.
    new = [(key, video) for key, video in changed if video.revision not in gone]
    added = [(key, gone.pop(video.revision)._replace(video=video)) for key, video in changed if video.revision in gone]
    manifest.holds_deleted |= not {each.video.video_id for each in gone.values()} <= {v.video_id for _, v in new}
    if gone or new:
        with keywords.writing(manifest.keyword_folder) as writer:
            writer.remove(manifest.rows)  # what a killed update left
            for placed in gone.values():
                writer.remove(placed.first_row, placed.first_row + placed.row_count)
            for start in range(0, len(new), _VIDEOS_PER_READ):
                progress("indexing", start, len(new))
                keys, videos = zip(*new[start : start + _VIDEOS_PER_READ], strict=True)
                added += zip(keys, _append(home, manifest, writer, videos), strict=True)
    manifest.videos = manifest.videos.changed(dropped, added)
    manifest.save()
    return True


def _append(home: Path, manifest: Manifest, writer: keywords.Writer, videos: Sequence[VideoInfo]) -> list[IndexedVideo]:
    ids, placed = [video.video_id for video in videos], []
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
            placed.append(IndexedVideo(video, manifest.rows, len(ready)))
            manifest.rows += len(ready)
        file.flush()
        os.fsync(file.fileno())
    return placed
