"""The videos' index, which follows the library."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from yt_assets.errors import YtError
from yt_assets.files import BusyError
from yt_assets.library import catalogue, chunks
from yt_assets.library.catalogue import VideoInfo
from yt_assets.library.database import FILE_NAME, log_of, open_library
from yt_assets.records import Progress, no_progress
from yt_assets.search.index import Changes, Document, Index
from yt_assets.search.manifest import Entry, Manifest
from yt_assets.search.reader import stamp_of

IndexedVideo = Entry[VideoInfo]
_VIDEOS_PER_READ = 250


def update(home: Path, progress: Progress = no_progress, *, rebuild: bool = False) -> Manifest[VideoInfo]:
    return VideoIndex(home).update(progress, rebuild=rebuild)


class VideoIndex(Index[VideoInfo]):
    def __init__(self, home: Path) -> None:
        super().__init__(home / "index", home / "locks" / "index", VideoInfo)
        self._home = home
        self._library_stamp: object = None

    def refresh(self) -> None:
        library = self._home / FILE_NAME
        if (stamp := (stamp_of(library), stamp_of(log_of(library)))) != self._library_stamp:
            # Whoever holds the library will update the index, so a search does not wait for them.
            with suppress(BusyError, YtError, OSError):
                self.update(wait=False)
                self._library_stamp = stamp

    def changes(self, manifest: Manifest[VideoInfo], progress: Progress, wait: bool) -> Changes[VideoInfo]:
        known = manifest.entries.hashes
        with open_library(self._home, wait=wait) as db:
            model, wanted = chunks.active_model(db), catalogue.hashes(db)
            changed = catalogue.with_hashes(db, np.setdiff1d(wanted, known, assume_unique=True).tolist())
        dropped = np.flatnonzero(~np.isin(known, wanted, assume_unique=True)).tolist()
        old = {entry.info.revision: entry for entry in map(manifest.entries.__getitem__, dropped)}
        # A new title or rating leaves the revision, and so the rows, as they are.
        new = [(key, video) for key, video in changed if video.revision not in old]
        relisted = [(key, old[video.revision]._replace(info=video)) for key, video in changed if video.revision in old]
        deleted = {entry.info.video_id for entry in old.values()} - {video.video_id for _, video in changed}
        return Changes(model, dropped, self._documents(new, model or "", progress), len(new), relisted, bool(deleted))

    def _documents(
        self, videos: list[tuple[int, VideoInfo]], model: str, progress: Progress
    ) -> Iterator[Document[VideoInfo]]:
        for start in range(0, len(videos), _VIDEOS_PER_READ):
            progress("indexing", start, len(videos))
            batch = videos[start : start + _VIDEOS_PER_READ]
            ids = [video.video_id for _, video in batch]
            with open_library(self._home) as db:
                stored, vectors = chunks.of_videos(db, ids), chunks.vectors_of(db, ids, model)
            for key, video in batch:
                ready = [chunk for chunk in stored[video.video_id] if chunk.chunk_id in vectors]
                yield Document(key, video, video.title, [ready], np.array([vectors[c.chunk_id] for c in ready]))
