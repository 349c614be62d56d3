"""Audio, video and subtitle files on this machine. A file is known by its content, wherever it lies."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from yt_assets import text
from yt_assets.errors import FailureKind, NoCaptionsError, SourceError
from yt_assets.files import check_text_size, sha256_of
from yt_assets.library import made_files, subtitle_files, videos
from yt_assets.library.database import Connection, open_library, stored, value
from yt_assets.records import Chapter, Metadata, Method, Progress, Video, check_duration
from yt_assets.settings import Settings
from yt_assets.sources.base import Download
from yt_assets.sources.folders import is_subtitle_file, may_be_other_data, recording_beside, subtitles_beside

ID_PREFIX = "file-"


def path_of(url: str) -> Path | None:
    parts = urlsplit(url)
    if parts.scheme != "file":
        return None
    from urllib.request import url2pathname  # it brings in all of http and ssl

    return Path(url2pathname(parts.path if parts.netloc in ("", "localhost") else f"//{parts.netloc}{parts.path}"))


def existing_file(typed: str) -> Path | None:
    return _existing(typed, Path.is_file)


def existing_folder(typed: str) -> Path | None:
    return _existing(typed, Path.is_dir)


def _existing(typed: str, is_there: Callable[[Path], bool]) -> Path | None:
    typed = typed.strip()
    with suppress(OSError, RuntimeError, ValueError):  # no file can have this name, but a link can
        path = ((typed.startswith("file:") and path_of(typed)) or Path(typed)).expanduser()
        if typed and is_there(path):
            return path.resolve()
    return None


def is_only_text(video: Video) -> bool:
    return bool((path := path_of(video.url)) and is_subtitle_file(path))


class Files:
    name = "files"

    def __init__(self, settings: Settings) -> None:
        self._home = settings.home
        self._language = text.base_language(settings.language)
        self._preferred = [text.base_language(each.strip()) for each in settings.caption_langs.split(",")]

    def accepts(self, typed: str) -> bool:
        return existing_file(typed) is not None

    def list(self, typed: str) -> Iterator[Metadata]:
        if not (path := existing_file(typed)):
            return
        file = _describe(self._home, path)
        if is_subtitle_file(path) and (recording := recording_beside(path)):
            with suppress(SourceError):  # the subtitles are of use without it
                whole = _describe(self._home, recording)
                # The two may have been fetched as two videos, when they lay apart.
                if not all(_having(self._home, "fingerprint", each.fingerprint) for each in (file, whole)):
                    file = whole
        yield file

    def describe(self, video: Video, progress: Progress) -> Metadata:
        return replace(_describe(self._home, _path(video)), video_id=video.video_id)

    def download(
        self, video: Video, method: Method, folder: Path, progress: Progress, spoken: str | None = None
    ) -> Download:
        path = _path(video)
        is_recording = not is_subtitle_file(path)
        if is_recording and method == "whisper":
            return Download(path, "whisper")
        if not (by_language := self._captions(video, path, folder, progress)):
            if method == "captions":
                raise NoCaptionsError
            return Download(path, "whisper")
        wanted = [lang for lang in (*self._preferred, spoken) if lang and lang in by_language]
        can_listen = is_recording and method == "auto" and spoken is None
        if not wanted and len(by_language) > 1 and can_listen and _probe(path).has_sound:
            return Download(path, "whisper", needs_language=True)
        chosen = by_language.pop([*wanted, *by_language][0])
        other = by_language.get(self._language)
        return replace(chosen, translation=(self._language, other.path)) if other else chosen

    def _captions(self, video: Video, path: Path, folder: Path, progress: Progress) -> dict[str | None, Download]:
        """For each language the first to be had: in the file that was chosen, else beside or inside the recording."""
        from yt_assets.sources import text_tracks  # every command loads this module, and few need these
        from yt_assets.transcripts.captions import NO_TEXT, read_tracks

        with open_library(self._home) as db:
            chosen = subtitle_files.get(db, video.video_id)
        if is_alone := is_subtitle_file(path):
            texts = [path]
        elif chosen.name and path.with_name(chosen.name).is_file():
            texts = [path.with_name(chosen.name)]
        else:  # a translation that we exported is not what was said
            texts = [each for each in subtitles_beside(path) if not made_files.is_ours(self._home, each)]
            texts += text_tracks.extract(path, folder, progress)
        found: dict[str | None, Download] = {}
        for file in texts:
            try:
                for track in read_tracks(file, encoding=None if file.parent == folder else chosen.encoding):
                    found.setdefault(track.lang, Download(file, "subtitle file", track.lang))
            except SourceError as error:
                if is_alone or file.name == chosen.name or not may_be_other_data(file):
                    problem = str(error) if str(error).startswith(file.name) else f"{text.clean(file.name)}: {error}"
                    advice = "" if is_alone else " The whisper option does without it."
                    raise SourceError(error.kind, problem + advice) from error
        if is_alone and not found:
            raise SourceError(FailureKind.PERMANENT, f"{text.clean(path.name)}: {NO_TEXT}")
        return found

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
        return is_only_text(self.video)

    @cached_property
    def _file(self) -> Path:
        if self.is_only_text:
            raise SourceError(FailureKind.PERMANENT, "This came from a subtitle file, so it has no sound or picture.")
        with open_library(self.home) as db:
            fetched = videos.fingerprint_of(db, self.video.video_id)
        if _content_of(self.home, path := _path(self.video)) != fetched:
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


def _content_of(home: Path, path: Path) -> str:
    """Its fingerprint. A recording that is untouched since it was added is not read again, as it may be gigabytes."""
    if is_subtitle_file(path):
        return fingerprint(path)
    state = path.stat()
    with suppress(OverflowError, ValueError), open_library(home) as db:
        touched = datetime.fromtimestamp(max(state.st_mtime, state.st_ctime), UTC)
        untouched = "SELECT min(fingerprint) FROM videos WHERE url = ? AND published = ? AND added_at > ?"
        known: str | None = value(db, untouched, path.as_uri(), stored(_saved_at(path)), stored(touched))
        if known:
            return known
    return fingerprint(path)


def _saved_at(path: Path) -> datetime:
    return datetime.fromtimestamp(int(path.stat().st_mtime), UTC)


def _having(home: Path, column: str, content: str | None) -> Video | None:
    with open_library(home) as db:
        return next(iter(videos.where(db, f"{column} = ?", content)), None)


def recognize(home: Path, path: Path) -> Video | None:
    """The stored video with this content. If it has left its stored place, this becomes its place."""
    content = _content_of(home, path)
    if not (video := _having(home, "fingerprint", content)) and is_subtitle_file(path):
        recording = recording_beside(path)
        return (recording and recognize(home, recording)) or _having(home, "subtitle_fingerprint", content)
    before = video and path_of(video.url)
    if video is None or (before and before.is_file() and _content_of(home, before) == content):
        return video
    with open_library(home) as db:
        videos.relocate(db, video.video_id, path.as_uri(), text.clean(path.stem))
        return videos.get(db, video.video_id)


def identify(home: Path, file: Metadata, replacing: bool) -> Metadata:
    """With the id of the video that has this content; else, when replacing, of the one from this path."""
    known = (recognize(home, path) or _join_subtitles(home, path, file)) if (path := path_of(file.url)) else None
    with open_library(home) as db:
        known = known or next(iter(videos.where(db, "? AND url = ?", replacing, file.url)), None)
        return replace(file, video_id=known.video_id if known else _free_id(db, str(file.fingerprint)))


def _join_subtitles(home: Path, path: Path, recording: Metadata) -> Video | None:
    """A video that was only a subtitle file keeps its id and all that was written of it, and gains the recording."""
    for subtitles in [] if is_subtitle_file(path) else subtitles_beside(path):
        with suppress(OSError):
            if video := _having(home, "fingerprint", content := fingerprint(subtitles)):
                with open_library(home) as db:
                    videos.describe(db, replace(recording, video_id=video.video_id))
                    used = subtitle_files.get(db, video.video_id)
                    subtitle_files.put(db, video.video_id, used._replace(name=subtitles.name, fingerprint=content))
                return video
    return None


def _free_id(db: Connection, content: str) -> str:
    """A video keeps its id when its file is replaced, so the id of this content may be taken."""
    ids = [ID_PREFIX + content[start : start + 12] for start in range(len(content) - 11)]
    return next(each for each in ids if videos.fingerprint_of(db, each) in (None, content))


def _describe(home: Path, path: Path) -> Metadata:
    try:
        duration_s, chapters = None, None
        if is_subtitle_file(path):
            check_text_size(path)
        else:
            duration_s, chapters, _ = _probe(path)
        content = _content_of(home, path)
    except OSError as error:
        raise SourceError(FailureKind.PERMANENT, f"{path} cannot be read ({error.strerror}).") from error
    return Metadata(
        video_id=ID_PREFIX + content[:12],
        url=path.as_uri(),
        title=text.clean(path.stem),
        published=_saved_at(path),
        duration_s=duration_s,
        chapters=chapters,
        fingerprint=content,
        source=Files.name,
    )


class _Probed(NamedTuple):
    duration_s: int | None
    chapters: list[Chapter] | None
    has_sound: bool


def _probe(path: Path) -> _Probed:
    import av

    from yt_assets.containers import open_container
    from yt_assets.sources.text_tracks import text_streams

    try:
        with open_container(str(path)) as container:
            has_sound, has_picture = bool(container.streams.audio), bool(container.streams.video)
            has_text = has_picture and bool(text_streams(container) or subtitles_beside(path))
            duration_s = round(container.duration / av.time_base) if container.duration else None
            chapters = [
                Chapter(float(chapter["start"] * chapter["time_base"]), text.clean(title))
                for chapter in container.chapters()
                if chapter["time_base"] and (title := chapter["metadata"].get("title"))
            ]
            found = None if container.format.name == "tty" else container.format.long_name  # FFmpeg plays any text
    except av.FFmpegError:
        has_sound, has_text, found = False, False, None
    if not (has_sound or has_text):
        raise SourceError(FailureKind.PERMANENT, _what_it_is(path, found))
    check_duration(duration_s)
    return _Probed(duration_s, sorted(chapters) or None, has_sound)


def _what_it_is(path: Path, found: str | None) -> str:
    import chardet

    from yt_assets.transcripts.formats import FORMATS

    with path.open("rb") as file:
        start = file.read(4096)
    media_type = chardet.detect(start)["mime_type"] or ""
    if not start:
        found = "empty"
    elif media_type.startswith(("audio/", "video/")):
        found = found or f"{media_type}, but damaged or cut short"
    elif media_type.startswith("text/") and (b"-->" in start or b"Dialogue:" in start) and b"<!--" not in start:
        found = "subtitles under another name, which should end in .srt or the like"
    elif media_type != "application/octet-stream":
        found = found or media_type
    return (
        f"{text.clean(path.name)} has no sound that can be read: it is {found or 'of an unknown kind'}. "
        f"Give audio, video, or subtitles as {FORMATS}."
    )
