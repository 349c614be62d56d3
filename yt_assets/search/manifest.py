"""The search indexes' table of contents. Writing it is what commits a change to them.

Every chunk has a row number, the same in the keyword index, the vector file and the HNSW index. Rows are only
appended, a video's rows are consecutive, and a row counts only while the manifest lists it.

The file is a line of JSON for the whole and one for each video, which is parsed only if someone looks at that video.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yt_assets.files import write_atomically
from yt_assets.library.catalogue import VideoInfo

# Raise this when terms, fields or files change meaning: indexes of another layout are rebuilt.
LAYOUT = 2
VECTOR_TYPE = np.dtype("<f2")
_PLACE = np.dtype([("hash", "<u8"), ("first_row", "<i4"), ("row_count", "<i4")])


class IndexedVideo(NamedTuple):
    video: VideoInfo
    first_row: int
    row_count: int


class Videos:
    """The videos in row order, each with the catalogue's hash of it."""

    def __init__(self, places: bytes = b"", lines: list[bytes] | None = None) -> None:
        self.places: NDArray[Any] = np.frombuffer(places, _PLACE).copy()
        self.lines = lines or []
        self._parsed: list[IndexedVideo] | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: int) -> IndexedVideo:
        if self._parsed:
            return self._parsed[index]
        return IndexedVideo(VideoInfo(*json.loads(self.lines[index].decode())), *self.places[index].item()[1:])

    def __iter__(self) -> Iterator[IndexedVideo]:
        if self._parsed is None:
            described = json.loads(b"[%s]" % b",".join(self.lines))
            pairs = zip(described, self.places.tolist(), strict=True)
            self._parsed = [
                IndexedVideo(VideoInfo(*video), first_row, row_count) for video, (_, first_row, row_count) in pairs
            ]
        return iter(self._parsed)

    def changed(self, dropped: list[int], added: list[tuple[int, IndexedVideo]]) -> "Videos":
        new = np.array([(content_hash, *placed[1:]) for content_hash, placed in added], _PLACE)
        places, lines = (
            np.concatenate([self.places, new]),
            self.lines + [json.dumps(p.video).encode() for _, p in added],
        )
        kept = np.delete(np.arange(len(lines)), dropped)
        order = kept[np.argsort(places["first_row"][kept], kind="stable")]
        return Videos(places[order].tobytes(), [lines[index] for index in order.tolist()])


@dataclass
class Manifest:
    folder: Path
    model: str | None
    fingerprint: str
    dimensions: int
    rows: int
    videos: Videos = field(default_factory=Videos)
    holds_deleted: bool = False  # the dead rows of a deleted video can still be read from the files

    @property
    def vector_file(self) -> Path:
        return self.folder / "vectors.f16"

    @property
    def keyword_folder(self) -> Path:
        return self.folder / "keywords"

    @property
    def live_rows(self) -> int:
        return int(self.videos.places["row_count"].sum())

    @property
    def is_wasteful(self) -> bool:
        """Whether rows of deleted and replaced videos call for a rebuild."""
        return self.holds_deleted or self.rows - self.live_rows > max(self.rows // 3, 200)

    def vectors(self) -> NDArray[np.float16]:
        if not self.rows:
            return np.empty((0, self.dimensions), np.float16)
        return np.asarray(np.memmap(self.vector_file, VECTOR_TYPE, "r", shape=(self.rows, self.dimensions)))

    def owners(self) -> NDArray[np.int32]:
        """For each row, its video's place in `videos`, or -1."""
        owners = np.full(self.rows, -1, np.int32)
        first_rows, counts = self.videos.places["first_row"], self.videos.places["row_count"]
        dead_before = np.repeat(first_rows - (np.cumsum(counts) - counts), counts)
        owners[np.arange(len(dead_before)) + dead_before] = np.repeat(np.arange(len(counts)), counts)
        return owners

    def save(self) -> None:
        places = b64encode(self.videos.places.tobytes()).decode()
        head = json.dumps(vars(self) | {"folder": self.folder.name, "layout": LAYOUT, "videos": places})
        write_atomically(manifest_file(self.folder.parents[1]), b"\n".join([head.encode(), *self.videos.lines, b""]))


def index_folder(home: Path) -> Path:
    return home / "index"


def manifest_file(home: Path) -> Path:
    return index_folder(home) / "manifest.jsonl"


def read_manifest(home: Path) -> Manifest | None:
    """None if the indexes are missing, damaged or of another layout."""
    try:
        head, *lines, _ = manifest_file(home).read_bytes().split(b"\n")
        content = json.loads(head)
        if content.pop("layout") != LAYOUT:
            return None
        videos = Videos(b64decode(content["videos"]), lines)
        manifest = Manifest(**content | {"folder": index_folder(home) / content["folder"], "videos": videos})
        whole = manifest.vector_file.stat().st_size >= manifest.rows * manifest.dimensions * VECTOR_TYPE.itemsize
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return manifest if whole and len(lines) == len(videos.places) else None
