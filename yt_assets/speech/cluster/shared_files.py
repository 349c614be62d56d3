"""What passes through the shared folder: speech on its way to a worker, and the words on their way back."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from yt_assets import file_sharing
from yt_assets.errors import YtError
from yt_assets.files import write_atomically
from yt_assets.settings import Settings
from yt_assets.speech.engine import Word
from yt_assets.speech.resuming import Journal
from yt_assets.speech.windows import Spool, Stretch, Window

_INDEX = TypeAdapter(list[list[Stretch]])
_RESULT = TypeAdapter(list[list[Word]])


@dataclass(frozen=True)
class SharedFiles:
    folder: Path
    digest: str  # of the speech and the model, so that no other's words are taken for theirs

    @classmethod
    def named(cls, settings: Settings, video_id: str, digest: str) -> Self:
        check_shared_folder(settings)
        folder = settings.shared_folder_of(video_id)
        assert folder
        return cls(folder, digest)

    @classmethod
    def holding(cls, settings: Settings, video_id: str, engine: str, windows: Sequence[Window]) -> Self:
        digest = hashlib.sha256(f"{video_id} {engine}".encode() + b"".join(window.digest() for window in windows))
        files = cls.named(settings, video_id, digest.hexdigest()[:24])
        if not (files.index.exists() and files.speech.exists()):
            files.folder.mkdir(parents=True, exist_ok=True)
            with files.speech.open("wb") as file:
                file.writelines(window.pcm() for window in windows)
                file.flush()
                os.fsync(file.fileno())
            write_atomically(files.index, _INDEX.dump_json([each.stretches for each in windows]))
        return files

    @property
    def speech(self) -> Path:
        return self.folder / f"{self.digest}.pcm"

    @property
    def index(self) -> Path:
        """Written last, so the speech is whole when this is there."""
        return self.folder / f"{self.digest}.windows"

    @property
    def _result(self) -> Path:
        return self.folder / f"{self.digest}.json"

    @contextmanager
    def windows(self) -> Iterator[list[Window]]:
        with self.speech.open("rb") as file:
            spool, index = Spool(file), _INDEX.validate_json(self.index.read_bytes())
            offsets = accumulate((each.length for stretches in index for each in stretches), initial=0)
            yield [Window(spool, [each._replace(offset=next(offsets)) for each in stretches]) for stretches in index]

    def result(self) -> list[list[Word]] | None:
        try:
            return _RESULT.validate_json(self._result.read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def deliver(self, words: list[list[Word]]) -> None:
        write_atomically(self._result, _RESULT.dump_json(words))

    def discard(self) -> None:
        for path in (self.speech, self._result, *self.folder.glob(f"*{Journal.SUFFIX}")):
            file_sharing.remove(path)
        with suppress(OSError):  # it holds something else, or is gone
            self.folder.rmdir()


def check_shared_folder(settings: Settings) -> None:
    """It is never created, since that would hide a share that is not mounted."""
    if settings.cluster_folder and not (folder := settings.in_home(settings.cluster_folder)).is_dir():
        raise YtError(f"The shared folder {folder} is not there. Mount it, or correct YT_CLUSTER_FOLDER.")
