"""The search indexes' table of contents. Writing it is what commits a change to them.

Every chunk has a row number, the same in the keyword index, the vector file and the HNSW index. Rows are only
appended, a video's rows are consecutive, and a row counts only while the manifest lists it.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yt_assets.files import write_atomically
from yt_assets.library.catalogue import Listed

# Raise this when terms, fields or files change meaning: indexes of another layout are rebuilt.
LAYOUT = 1
VECTOR_TYPE = np.dtype("<f2")


class Placed(NamedTuple):
    video: Listed
    first_row: int
    row_count: int


@dataclass
class Manifest:
    folder: Path
    model: str | None
    fingerprint: str
    dimensions: int
    rows: int
    videos: list[Placed]  # in row order
    holds_deleted: bool = False  # the dead rows of a deleted video can still be read from the files

    @property
    def vector_file(self) -> Path:
        return self.folder / "vectors.f16"

    @property
    def keyword_folder(self) -> Path:
        return self.folder / "keywords"

    @property
    def live_rows(self) -> int:
        return sum(placed.row_count for placed in self.videos)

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
        for index, (_, first_row, row_count) in enumerate(self.videos):
            owners[first_row : first_row + row_count] = index
        return owners

    def save(self) -> None:
        content = vars(self) | {"folder": self.folder.name, "layout": LAYOUT}
        write_atomically(manifest_file(self.folder.parents[1]), json.dumps(content))


def index_folder(home: Path) -> Path:
    return home / "index"


def manifest_file(home: Path) -> Path:
    return index_folder(home) / "manifest.json"


def read_manifest(home: Path) -> Manifest | None:
    """None if the indexes are missing, damaged or of another layout."""
    try:
        content = json.loads(manifest_file(home).read_bytes())
        if content.pop("layout") != LAYOUT:
            return None
        videos = [Placed(Listed(*video), first_row, row_count) for video, first_row, row_count in content["videos"]]
        manifest = Manifest(**content | {"folder": index_folder(home) / content["folder"], "videos": videos})
        whole = manifest.vector_file.stat().st_size >= manifest.rows * manifest.dimensions * VECTOR_TYPE.itemsize
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return manifest if whole else None
