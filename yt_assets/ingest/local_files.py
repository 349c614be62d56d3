"""What naming a folder, a recording or a subtitle file asks of the library."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from yt_assets import text
from yt_assets.library import queue, subtitle_files, videos
from yt_assets.library.database import open_library
from yt_assets.records import Metadata, Outcome, Stage
from yt_assets.sources import files, folders


def with_folders_opened(home: Path, named: Sequence[str], limit: int | None) -> list[str]:
    """Each file stands for itself, so that one which cannot be read does not stop the rest."""
    opened: list[str] = []
    for typed in named:
        folder = files.existing_folder(typed)
        opened += map(str, islice(folders.videos_in(folder, home), limit)) if folder else [typed]
    return opened


def choose_subtitles(
    home: Path, named: Sequence[str], found: Sequence[Metadata], encoding: str | None, force: bool
) -> list[Outcome]:
    """Notes which subtitle file each is to be read from. Returns those for which that needs `force`."""
    given: dict[str, set[Path]] = {}
    for path in filter(None, map(files.existing_file, named)):
        if folders.is_subtitle_file(path) and (recording := folders.recording_beside(path)):
            given.setdefault(recording.as_uri(), set()).add(path)
    local = {each.video_id: each for each in found if each.fingerprint}.values()
    outcomes = (_choose(home, each, given.get(each.url, set()), encoding, force) for each in local)
    return list(filter(None, outcomes))


def _choose(home: Path, file: Metadata, given: set[Path], encoding: str | None, force: bool) -> Outcome | None:
    video_id, named = file.video_id, next(iter(given)) if len(given) == 1 else None  # `fetch *` names them all
    with open_library(home) as db:
        video, used = videos.get(db, video_id), subtitle_files.get(db, video_id)
        if force or not video.stage.reached(Stage.TRANSCRIBED):
            wanted = used._replace(name=named.name if named else None, encoding=encoding)
            if wanted != used:
                subtitle_files.put(db, video_id, wanted)
            return None
    if named and named.name != used.name and files.fingerprint(named) != used.fingerprint:
        reason = f"its transcript was not read from {text.clean(named.name)}. The force option replaces it."
        return Outcome(video_id, video.title, "skipped", reason)
    path = files.path_of(video.url)
    with suppress(OSError):  # the file may be gone, and its transcript stays
        if path and used.name:
            is_edited = files.fingerprint(path.with_name(used.name)) != used.fingerprint
            if is_edited or (encoding and encoding != used.encoding):
                with open_library(home) as db:
                    subtitle_files.put(db, video_id, used._replace(encoding=encoding))
                    queue.set_orders(db, {video_id: queue.orders(db, [video_id])[video_id]._replace(replacing=True)})
    return None
