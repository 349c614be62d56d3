"""Describes audio, video and subtitle files on this machine."""

from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from yt_assets import text
from yt_assets.errors import FailureKind, SourceError
from yt_assets.files import check_text_size, sha256_of
from yt_assets.records import Chapter, Metadata, check_duration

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


def describe(path: Path) -> Metadata:
    """The id comes from the content, so a moved or copied file is still the same video."""
    try:
        duration_s, chapters = None, None
        if is_subtitle_file(path):
            check_text_size(path)
        else:
            duration_s, chapters = _probe(path)
        fingerprint = sha256_of(path)
    except OSError as error:
        raise SourceError(FailureKind.PERMANENT, f"{path} cannot be read ({error.strerror}).") from error
    return Metadata(
        video_id=ID_PREFIX + fingerprint[:12],
        url=path.as_uri(),
        title=text.clean(path.stem),
        published=datetime.fromtimestamp(int(path.stat().st_mtime), UTC),
        duration_s=duration_s,
        chapters=chapters,
        fingerprint=fingerprint,
    )


def _probe(path: Path) -> tuple[int | None, list[Chapter] | None]:
    import av

    try:
        with av.open(str(path), options={"protocol_whitelist": "file"}) as container:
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
