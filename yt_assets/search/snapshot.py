"""The videos' index as it was at one moment."""

from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from yt_assets.library.catalogue import VideoInfo
from yt_assets.library.channels import Channel
from yt_assets.records import Chunk
from yt_assets.search.embedder import Vectors, unit
from yt_assets.search.indexing import IndexedVideo, VideoIndex
from yt_assets.search.meaning import Meaning
from yt_assets.search.reader import IndexReader, ReaderCache


class Snapshot(IndexReader[VideoInfo]):
    @cached_property
    def by_id(self) -> dict[str, IndexedVideo]:
        return {entry.info.video_id: entry for entry in self.entries}

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning(self)

    @cached_property
    def channels(self) -> list[Channel]:
        """Those with the most videos first."""
        counts = Counter(Channel(video.channel, video.channel_id, video.channel_handle) for video, _, _ in self.entries)
        return [channel for channel, _ in counts.most_common()]

    def speech_of(self, video: IndexedVideo) -> dict[int, Chunk]:
        """In order, by row."""
        stored = map(self.keywords.chunk, video.rows.tolist())
        return {each.chunk_id: each.chunk for each in stored if each and each.chunk.kind == "speech"}

    def topics(self, videos: list[IndexedVideo]) -> Vectors:
        """What each video is about, less what all videos share. A few chunks tell that as well as all."""
        means = _means_in(self.manifest.folder)
        for _, first, count in videos:
            if (first, count) not in means:
                means[first, count] = self.vectors[first : first + count : count // 24 + 1].mean(0, np.float32)
        return unit(np.array([means[first, count] for _, first, count in videos]) - 0.9 * self.centre)


@lru_cache(maxsize=1)
def _means_in(folder: Path) -> dict[tuple[int, int], Vectors]:
    """Every rating makes a new snapshot, but the rows in one folder never change."""
    return {}


def with_snapshot[Result](home: Path, read: Callable[[Snapshot], Result]) -> Result:
    return snapshots_of(home).read(read)


@cache
def snapshots_of(home: Path) -> ReaderCache[Snapshot]:
    return ReaderCache(VideoIndex(home), Snapshot)
