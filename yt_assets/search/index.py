"""A search index on disk, for videos or for notes: keywords, vectors and an approximate index, under one manifest.

A subclass says which documents have changed. This applies the changes, rebuilds, and cleans up.
"""

import os
import re
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np

from yt_assets import file_sharing
from yt_assets.errors import YtError
from yt_assets.files import BusyError, locked
from yt_assets.library.chunks import StoredChunk
from yt_assets.records import Progress, no_progress
from yt_assets.search import ann, keywords
from yt_assets.search.embedder import Vectors
from yt_assets.search.manifest import FILE_NAME, VECTOR_TYPE, Entries, Entry, Manifest, read_manifest

# The names that this and earlier layouts gave to an index's folder, to what is in it, and to the manifest.
_OUR_FOLDER = re.compile(r"[0-9a-f]{12}")
_OUR_PART = re.compile(
    r"keywords|passages|wholes|vectors\.f16|holds-deleted|hnsw\.lock|(hnsw|draft)-[\w-]+\.duckdb.*|\.DS_Store"
)
_EARLIER_MANIFESTS = ("manifest.json", "manifest.jsonl", "catalogue.json")
_EARLIER_HEAD = re.compile(rb'\{"folder": "[0-9a-f]{12}", "model": |\["\d\.\d", "[0-9a-f]{12}", ')


@dataclass(frozen=True)
class Document[Info]:
    hash: int
    info: Info
    title: str | None
    chunks: Sequence[Sequence[StoredChunk]]  # for each keyword index; those of the first are the rows
    vectors: Vectors


@dataclass(frozen=True)
class Changes[Info]:
    model: str | None
    dropped: list[int]  # places in the manifest's entries
    new: Iterable[Document[Info]]
    new_count: int
    relisted: Sequence[tuple[int, Entry[Info]]] = ()  # dropped entries that keep their rows, with a new hash and info
    must_erase: bool = False  # the words of a dropped document may not stay on disk


class Index[Info](ABC):
    keyword_indexes: tuple[str, ...] = ("keywords",)

    def __init__(self, root: Path, lock: Path, info_type: Callable[..., Info]) -> None:
        self.root, self.lock, self._info_type = root, lock, info_type
        self.manifest_file = root / FILE_NAME

    @abstractmethod
    def changes(self, manifest: Manifest[Info], progress: Progress, wait: bool) -> Changes[Info]:
        """How the documents differ from what the manifest lists."""

    @abstractmethod
    def refresh(self) -> None:
        """Called before each search: update the index if the documents may have changed."""

    def manifest(self) -> Manifest[Info] | None:
        return read_manifest(self.root, self._info_type)

    def update(
        self, progress: Progress = no_progress, *, wait: bool = True, rebuild: bool = False, compact: bool = False
    ) -> Manifest[Info]:
        """Costs what has changed. With `compact`, a wasteful index is rebuilt, which erases deleted documents."""

        def attempt() -> Manifest[Info]:
            manifest = None if rebuild else self.manifest()
            try:
                is_current = manifest is not None and self._apply(manifest, progress, wait)
            except BaseException as error:
                if not (may_be_damage(error) and self._is_damaged()):
                    raise
                is_current = False
            if not (manifest and is_current) or (compact and manifest.is_wasteful):
                return self._build(progress)
            if compact:
                self._remove_unused(manifest)
            return manifest

        with self._writing(wait):
            return file_sharing.retrying(attempt)  # tantivy fails if a reader has one of its small files open

    def build_ann(self) -> Manifest[Info]:
        """Take the newer rows into the approximate index. Readers keep the old file meanwhile."""
        with self._writing():
            manifest = self.manifest() or self._build(no_progress)
            if manifest.live_rows and ann.unindexed_rows(manifest) and self.has_all_vectors(manifest):
                ann.build(manifest)
                manifest.save()
                self._remove_unused(manifest)
            return manifest

    def has_all_vectors(self, manifest: Manifest[Info]) -> bool:
        return True

    def repair(self) -> None:
        """Rebuild the index if its files prove to be damaged. An error alone proves nothing."""
        with self._writing():
            if self._is_damaged():
                self._build(no_progress)

    def remove(self) -> None:
        """Call it with the lock held."""
        file_sharing.remove(self.manifest_file)
        self._remove_unused(None)

    @contextmanager
    def _writing(self, wait: bool = True) -> Iterator[None]:
        with locked(self.lock, wait=wait):
            try:
                yield
            except (ValueError, duckdb.Error) as error:  # tantivy raises ValueError, for a full disk too
                raise YtError(f"The search index could not be written: {error}") from error

    def _is_damaged(self) -> bool:
        if (manifest := self.manifest()) is None:
            return True
        try:
            list(manifest.entries)
        except (ValueError, TypeError):
            return True
        return ann.is_damaged(manifest) or any(keywords.is_damaged(manifest.folder / n) for n in self.keyword_indexes)

    def _build(self, progress: Progress) -> Manifest[Info]:
        """Into a new folder, beside any that readers still use."""
        manifest = Manifest(self.root / uuid.uuid4().hex[:12], Entries(self._info_type))
        self._remove_unused(self.manifest())  # what killed builds left
        try:
            for name in self.keyword_indexes:
                keywords.create(manifest.folder / name)
            manifest.vector_file.touch()
            self._write(manifest, self.changes(manifest, progress, wait=True))
        finally:
            self._remove_unused(self.manifest())
        return manifest

    def _apply(self, manifest: Manifest[Info], progress: Progress, wait: bool) -> bool:
        """False if the documents have moved to another model, whose vectors cannot join these."""
        changes = self.changes(manifest, progress, wait)
        if manifest.rows and changes.model != manifest.model:
            return False
        if changes.dropped or changes.new_count or changes.model != manifest.model:
            self._write(manifest, changes)
        return True

    def _write(self, manifest: Manifest[Info], changes: Changes[Info]) -> None:
        manifest.model, added = changes.model, list(changes.relisted)
        keeps_flag = changes.must_erase or manifest.remnants_flag.exists()
        kept = {entry[1:] for _, entry in added}
        gone = [entry for entry in map(manifest.entries.__getitem__, changes.dropped) if entry[1:] not in kept]
        manifest.remnants_flag.touch()  # a kill would leave words that the manifest knows nothing of
        if gone or changes.new_count:
            with ExitStack() as stack:
                writers = [stack.enter_context(keywords.writing(manifest.folder / n)) for n in self.keyword_indexes]
                for writer in writers:
                    writer.remove(manifest.rows)  # what a killed update left
                    for entry in gone:
                        writer.remove(entry.first_row, entry.first_row + entry.row_count)
                added += _append(manifest, writers, changes.new)
        manifest.entries = manifest.entries.changed(changes.dropped, added)
        manifest.save()
        if not keeps_flag:
            file_sharing.remove(manifest.remnants_flag)

    def _remove_unused(self, in_use: Manifest[Info] | None) -> None:
        """Only what we made: the home may be a folder that has an `index` of its own."""
        for path in list(self.root.glob("*")):
            if in_use and path == in_use.folder:
                for file in set(path.glob("hnsw-*")) - {path / in_use.ann_name}:
                    file_sharing.remove_if_unused(file)
            elif _is_leftover(path) and not file_sharing.remove_if_unused(path):
                for file in path.glob("*/*"):  # the keyword indexes, which a running server has mapped
                    file_sharing.blank(file)


def _append[Info](
    manifest: Manifest[Info], writers: list[keywords.Writer], documents: Iterable[Document[Info]]
) -> list[tuple[int, Entry[Info]]]:
    added = []
    with manifest.vector_file.open("r+b") as file:
        file.seek(manifest.offset_of(manifest.rows))
        for document in documents:
            if row_count := len(document.chunks[0]):
                manifest.dimensions = document.vectors.shape[1]
                file.write(np.asarray(document.vectors, VECTOR_TYPE).tobytes())
                for writer, chunks in zip(writers, document.chunks, strict=True):
                    writer.add(manifest.rows, document.title, chunks)
            added.append((document.hash, Entry(document.info, manifest.rows, row_count)))
            manifest.rows += row_count
        file.flush()
        os.fsync(file.fileno())
    return added


def may_be_damage(error: BaseException) -> bool:
    """tantivy may also panic, which is no `Exception`, and whose class cannot be imported."""
    is_fault = isinstance(error, Exception) or type(error).__name__ == "PanicException"
    return is_fault and not isinstance(error, YtError | BusyError)


def _is_leftover(path: Path) -> bool:
    if path.is_symlink():
        return False
    if path.is_dir():
        return bool(_OUR_FOLDER.fullmatch(path.name)) and all(_OUR_PART.fullmatch(part.name) for part in path.iterdir())
    name = re.sub(r"^\.(.+)\.[0-9a-f]{8}$", r"\1", path.name)  # a draft of `write_atomically`
    if name in _EARLIER_MANIFESTS:
        return bool(_EARLIER_HEAD.match(file_sharing.read_bytes(path)))
    return name == FILE_NAME != path.name
