"""What the pipeline needs from a place that videos come from. `registry` lists the implementations."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from yt_assets.records import Metadata, Method, Progress, TranscriptSource, Video

# For a decoder to seek in: a path, or a file that downloads only what is read.
Seekable = str | io.RawIOBase


@dataclass(frozen=True)
class Download:
    """Captions, or a recording if `kind` is `whisper`. Files in the video's folder are `captions.*` or `audio-*`."""

    path: Path
    kind: TranscriptSource
    lang: str | None = None
    # There are captions in several languages, and only the recording can tell which is spoken.
    needs_language: bool = False


class Media(Protocol):
    """A video's picture and sound, whole or in parts."""

    @property
    def is_local(self) -> bool: ...

    @property
    def is_only_text(self) -> bool: ...

    def sound(self, folder: Path, progress: Progress, best: bool = False) -> Path: ...

    def picture(self, folder: Path, progress: Progress, max_height: int) -> Path: ...

    def seekable_sound(self) -> Seekable: ...

    def seekable_picture(self, max_height: int) -> Seekable: ...


class Source(Protocol):
    """One instance serves one batch, from several threads. Trouble is a `SourceError`."""

    name: str  # stored with each video

    def accepts(self, typed: str) -> bool:
        """Whether a link, id or path is this source's. It makes no request."""

    def list(self, typed: str) -> Iterator[Metadata]:
        """The videos that it names, with as much as is known without a request for each."""

    def describe(self, video: Video, progress: Progress) -> Metadata:
        """All that is known. The `download` that follows may reuse its request."""

    def download(
        self, video: Video, method: Method, folder: Path, progress: Progress, spoken: str | None = None
    ) -> Download:
        """`spoken` answers an earlier download's `needs_language`. It is empty if nobody speaks."""

    def open_media(self, video: Video) -> Media: ...

    def close(self) -> None: ...
