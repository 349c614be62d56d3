"""An index's table of contents. Writing it is what commits a change to the index.

Every chunk has a row number, the same in the keyword index, the vector file and the approximate index. Rows are only
appended, a document's rows are consecutive, and a row counts only while the manifest lists it.

The file is a line of JSON for the whole and one for each document, which is parsed only if someone looks at it.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yt_assets import file_sharing
from yt_assets.files import write_atomically

# Raise this when terms, fields or files change meaning: indexes of another layout are rebuilt.
LAYOUT = 4
FILE_NAME = "yt-assets-manifest.jsonl"  # nobody else's, even in a folder that we share
VECTOR_TYPE = np.dtype("<f2")
_PLACE = np.dtype([("hash", "<u8"), ("first_row", "<i4"), ("row_count", "<i4")])
Rows = NDArray[np.int64]


class Entry[Info](NamedTuple):
    info: Info  # a named tuple that describes a video or a note
    first_row: int
    row_count: int

    @property
    def rows(self) -> Rows:
        return np.arange(self.first_row, self.first_row + self.row_count)


class Entries[Info]:
    """The documents in row order, each with a hash that changes when it does."""

    def __init__(self, info_type: Callable[..., Info], places: bytes = b"", lines: list[bytes] | None = None) -> None:
        self.places: NDArray[Any] = np.frombuffer(places, _PLACE).copy()
        self.lines = lines or []
        self._info_type = info_type
        self._parsed: list[Entry[Info]] | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: int) -> Entry[Info]:
        if self._parsed:
            return self._parsed[index]
        return Entry(self._info_type(*json.loads(self.lines[index].decode())), *self.places[index].item()[1:])

    def __iter__(self) -> Iterator[Entry[Info]]:
        if self._parsed is None:
            pairs = zip(json.loads(b"[%s]" % b",".join(self.lines)), self.places.tolist(), strict=True)
            self._parsed = [Entry(self._info_type(*info), first, count) for info, (_, first, count) in pairs]
        return iter(self._parsed)

    @property
    def hashes(self) -> NDArray[np.uint64]:
        return self.places["hash"]

    def changed(self, dropped: list[int], added: list[tuple[int, Entry[Info]]]) -> "Entries[Info]":
        places = np.concatenate([self.places, np.array([(key, *entry[1:]) for key, entry in added], _PLACE)])
        lines = self.lines + [json.dumps(entry.info).encode() for _, entry in added]
        kept = np.delete(np.arange(len(lines)), dropped)
        order = kept[np.argsort(places["first_row"][kept], kind="stable")]
        return Entries(self._info_type, places[order].tobytes(), [lines[index] for index in order.tolist()])


@dataclass
class Manifest[Info]:
    folder: Path
    entries: Entries[Info]
    model: str | None = None
    dimensions: int = 0
    rows: int = 0
    # The approximate index: its file's name and SHA-256, and how many of the rows there were when it was built.
    ann_name: str = ""
    ann_digest: str = ""
    ann_rows: int = 0

    @property
    def vector_file(self) -> Path:
        return self.folder / "vectors.f16"

    @property
    def keyword_folder(self) -> Path:
        return self.folder / "keywords"

    @property
    def remnants_flag(self) -> Path:
        """While this file exists, the words of a deleted document may still be read from the index's files."""
        return self.folder / "holds-deleted"

    @property
    def live_rows(self) -> int:
        return int(self.entries.places["row_count"].sum())

    @property
    def size_bytes(self) -> int:
        size = 0
        for file in self.folder.rglob("*.*"):
            with suppress(FileNotFoundError):  # a writer has just merged it
                size += file.stat().st_size
        return size

    @property
    def is_wasteful(self) -> bool:
        """Whether the rows of deleted and replaced documents call for a rebuild."""
        return self.rows - self.live_rows > max(self.rows // 3, 200) or self.remnants_flag.exists()

    def vectors(self) -> NDArray[np.float16]:
        if not self.rows * self.dimensions:
            return np.empty((self.rows, self.dimensions), np.float16)
        return np.asarray(np.memmap(self.vector_file, VECTOR_TYPE, "r", shape=(self.rows, self.dimensions)))

    def offset_of(self, row: int) -> int:
        return row * self.dimensions * VECTOR_TYPE.itemsize

    def owners(self) -> NDArray[np.int32]:
        """For each row, its document's place in `entries`, or -1."""
        owners = np.full(self.rows, -1, np.int32)
        first_rows, counts = self.entries.places["first_row"], self.entries.places["row_count"]
        dead_before = np.repeat(first_rows - (np.cumsum(counts) - counts), counts)
        owners[np.arange(len(dead_before)) + dead_before] = np.repeat(np.arange(len(counts)), counts)
        return owners

    def save(self) -> None:
        places = b64encode(self.entries.places.tobytes()).decode()
        head = json.dumps(vars(self) | {"folder": self.folder.name, "layout": LAYOUT, "entries": places})
        write_atomically(self.folder.parent / FILE_NAME, b"\n".join([head.encode(), *self.entries.lines, b""]))


def read_manifest[Info](root: Path, info_type: Callable[..., Info]) -> Manifest[Info] | None:
    """None if the index is missing, cut short or of another layout."""
    try:
        head, *lines, _ = file_sharing.read_bytes(root / FILE_NAME).split(b"\n")
        content = json.loads(head)
        if content.pop("layout") != LAYOUT:
            return None
        entries = Entries(info_type, b64decode(content["entries"]), lines)
        manifest: Manifest[Info] = Manifest(**content | {"folder": root / content["folder"], "entries": entries})
        is_whole = manifest.vector_file.stat().st_size >= manifest.offset_of(manifest.rows)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return manifest if is_whole and len(lines) == len(entries.places) else None
