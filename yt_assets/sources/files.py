"""Audio, video and subtitle files on this machine. A file is known by its content, wherever it lies."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from yt_assets import text
from yt_assets.errors import FailureKind, NoCaptionsError, SourceError
from yt_assets.files import check_text_size, sha256_of
from yt_assets.library import videos
from yt_assets.library.database import Connection, open_library
from yt_assets.records import Chapter, Metadata, Method, Progress, Video, check_duration
from yt_assets.settings import Settings
from yt_assets.sources.base import Download

SUBTITLE_SUFFIXES = (".srt", ".vtt", ".sbv", ".json3", ".json")
ID_PREFIX = "file-"


def is_subtitle_file(path: Path) -> bool:
    return path.suffix.lower() in SUBTITLE_SUFFIXES


def path_of(url: str) -> Path | None:
    parts = urlsplit(url)
    if parts.scheme != "file":
        return None
    from urllib.request import url2pathname  # it brings in all of http and ssl

    return Path(url2pathname(parts.path if parts.netloc in ("", "localhost") else f"//{parts.netloc}{parts.path}"))


def existing_file(typed: str) -> Path | None:
    typed = typed.strip()
    with suppress(OSError, RuntimeError, ValueError):  # no file can have this name, but a link can
        path = ((typed.startswith("file:") and path_of(typed)) or Path(typed)).expanduser()
        if path.is_file():
            return path.resolve()
    return None


class Files:
    name = "files"

    def __init__(self, settings: Settings) -> None:
        self._home = settings.home

    def accepts(self, typed: str) -> bool:
        return existing_file(typed) is not None

    def list(self, typed: str) -> Iterator[Metadata]:
        yield from map(_describe, filter(None, [existing_file(typed)]))

    def describe(self, video: Video, progress: Progress) -> Metadata:
        return replace(_describe(_path(video)), video_id=video.video_id)

    def download(
        self, video: Video, method: Method, folder: Path, progress: Progress, spoken: str | None = None
    ) -> Download:
        if is_subtitle_file(path := _path(video)):
            return Download(path, "subtitle file")
        if method == "captions":
            raise NoCaptionsError
        return Download(path, "whisper")

    def open_media(self, video: Video) -> "_Recording":
        return _Recording(self._home, video)

    def close(self) -> None:
        """Nothing stays open."""


@dataclass
class _Recording:
    home: Path
    video: Video
    is_local = True

    @property
    def is_only_text(self) -> bool:
        return self.video.url.lower().endswith(SUBTITLE_SUFFIXES)

    @cached_property
    def _file(self) -> Path:
        if self.is_only_text:
            raise SourceError(FailureKind.PERMANENT, "This came from a subtitle file, so it has no sound or picture.")
        with open_library(self.home) as db:
            fetched = videos.fingerprint_of(db, self.video.video_id)
        if fingerprint(path := _path(self.video)) != fetched:
            raise SourceError(FailureKind.PERMANENT, f"{path} is now another file. Fetch this one from its new place.")
        return path

    def sound(self, folder: Path, progress: Progress, best: bool = False) -> Path:
        return self._file

    def picture(self, folder: Path, progress: Progress, max_height: int) -> Path:
        return self._file

    def seekable_sound(self) -> str:
        return str(self._file)

    def seekable_picture(self, max_height: int) -> str:
        return str(self._file)


def _path(video: Video) -> Path:
    if not ((path := path_of(video.url)) and path.is_file()):
        raise SourceError(FailureKind.PERMANENT, f"{path} is no longer there. Fetch it from its new place.")
    return path


def fingerprint(path: Path) -> str:
    state = path.stat()
    return _digest(path, (state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns))


@lru_cache(maxsize=256)
def _digest(path: Path, state: object) -> str:
    return sha256_of(path)


def recognize(home: Path, path: Path) -> Video | None:
    """The stored video with this content. If it has left its stored place, this becomes its place."""
    content = fingerprint(path)
    with open_library(home) as db:
        video = next(iter(videos.where(db, "fingerprint = ?", content)), None)
    before = video and path_of(video.url)
    if video is None or (before and before.is_file() and fingerprint(before) == content):
        return video
    with open_library(home) as db:
        videos.relocate(db, video.video_id, path.as_uri(), text.clean(path.stem))
        return videos.get(db, video.video_id)


def identify(home: Path, file: Metadata, replacing: bool) -> Metadata:
    """With the id of the video that has this content; else, when replacing, of the one from this path."""
    known = recognize(home, path) if (path := path_of(file.url)) else None
    with open_library(home) as db:
        known = known or next(iter(videos.where(db, "? AND url = ?", replacing, file.url)), None)
        return replace(file, video_id=known.video_id if known else _free_id(db, str(file.fingerprint)))


def _free_id(db: Connection, content: str) -> str:
    """A video keeps its id when its file is replaced, so the id of this content may be taken."""
    ids = [ID_PREFIX + content[start : start + 12] for start in range(len(content) - 11)]
    return next(each for each in ids if videos.fingerprint_of(db, each) in (None, content))


def _describe(path: Path) -> Metadata:
    try:
        duration_s, chapters = None, None
        if is_subtitle_file(path):
            check_text_size(path)
        else:
            duration_s, chapters = _probe(path)
        content = fingerprint(path)
    except OSError as error:
        raise SourceError(FailureKind.PERMANENT, f"{path} cannot be read ({error.strerror}).") from error
    return Metadata(
        video_id=ID_PREFIX + content[:12],
        url=path.as_uri(),
        title=text.clean(path.stem),
        published=datetime.fromtimestamp(int(path.stat().st_mtime), UTC),
        duration_s=duration_s,
        chapters=chapters,
        fingerprint=content,
        source=Files.name,
    )


def _probe(path: Path) -> tuple[int | None, list[Chapter] | None]:
    import av

    from yt_assets.containers import open_container

    try:
        with open_container(str(path)) as container:
            has_sound = bool(container.streams.audio)
            duration_s = round(container.duration / av.time_base) if container.duration else None
            chapters = [
                Chapter(float(chapter["start"] * chapter["time_base"]), text.clean(title))
                for chapter in container.chapters()
                if chapter["time_base"] and (title := chapter["metadata"].get("title"))
            ]
    except av.FFmpegError:
        has_sound = False
    if not has_sound:
        raise SourceError(
            FailureKind.PERMANENT,
            f"{text.clean(path.name)} has no sound that can be read. Give audio, video, or SRT, VTT, SBV or json3.",
        )
    check_duration(duration_s)
    return duration_s, sorted(chapters) or None
