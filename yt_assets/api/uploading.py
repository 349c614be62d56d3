"""Files that are dropped on a page: recordings, subtitles, a watch history or a list of subscriptions."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from yt_assets import api, file_sharing, settings
from yt_assets.errors import NotFoundError, YtError
from yt_assets.ingest import uploads
from yt_assets.sources.files import Files
from yt_assets.sources.folders import is_subtitle_file
from yt_assets.sources.resolver import stored_video

_EXPORTS = (".csv", ".db", ".html", ".json", ".opml", ".txt", ".xml", ".zip")


@dataclass(frozen=True)
class Taken:
    job_id: str | None = None
    folder: str | None = None  # where subtitles wait for their recording
    watched: int = 0
    subscriptions: int = 0
    problems: list[str] = field(default_factory=list)  # lines of a list that could not be followed


@contextmanager
def receiving(name: str, folder: str | None) -> Iterator[Path]:
    """Where to write it. It is removed again if anything goes wrong."""
    path = uploads.new_path(settings.load().home, name, folder)
    try:
        yield path
    except BaseException:
        file_sharing.remove(path.parent)
        raise


def take(path: Path) -> Taken:
    """An export is read and removed. A recording stays, to be played, unless the library has it already."""
    if path.suffix.lower() in _EXPORTS:
        try:
            taken = _read_export(path)
            file_sharing.remove(path.parent)
            return taken
        except YtError:
            if not is_subtitle_file(path):
                raise
    current, source = settings.load(), path.resolve().as_uri()
    list(Files(current).list(source))  # which refuses what cannot be read
    with suppress(NotFoundError):
        if (known := stored_video(current.home, str(path))).url != source:
            file_sharing.remove(path.parent)
            source = known.url
    return Taken(api.start_job("fetch", sources=[source]).job_id)


def _read_export(path: Path) -> Taken:
    """Takeout's zip may hold both kinds, and its HTML is only ever a history."""
    kind, watched = path.suffix.lower(), 0
    try:
        watched = api.import_from(path).found
    except YtError:
        if kind == ".html":
            raise
    if watched and kind != ".zip":
        return Taken(watched=watched)
    try:
        followed = api.subscribe(str(path))
    except YtError:
        if watched:
            return Taken(watched=watched)
        raise
    problems = [f"{each.title or each.video_id}: {each.message}" for each in followed.failed]
    return Taken(watched=watched, subscriptions=len(followed), problems=problems)
