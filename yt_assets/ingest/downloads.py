"""Each video's folder of downloads, which the `downloaded` stage leaves for the `transcribed` stage."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from yt_assets import file_sharing
from yt_assets.files import write_atomically
from yt_assets.records import Metadata
from yt_assets.settings import Settings
from yt_assets.sources.base import Download

_RECEIPT = "download.json"
# YT_DOWNLOADS_DIR may hold the user's own files, even in a folder that is named after the video.
_OURS = (_RECEIPT, "captions.*", "audio-????????.*", "*.words")


@dataclass(frozen=True)
class Receipt:
    metadata: Metadata
    download: Download


_STORED = TypeAdapter(Receipt)


def folder_of(settings: Settings, video_id: str) -> Path:
    return settings.in_home(settings.downloads_dir) / video_id


def begin(settings: Settings, video_id: str) -> Path:
    """Leaves an empty receipt, which tells after a kill that this video was under way."""
    (folder := folder_of(settings, video_id)).mkdir(parents=True, exist_ok=True)
    (folder / _RECEIPT).write_bytes(b"")
    return folder


def is_begun(settings: Settings, video_id: str) -> bool:
    return (folder_of(settings, video_id) / _RECEIPT).exists()


def abandon(settings: Settings, video_id: str) -> None:
    """What was downloaded so far stays, for the next try to go on from."""
    with suppress(OSError):
        (folder_of(settings, video_id) / _RECEIPT).unlink()
        folder_of(settings, video_id).rmdir()


def keep(settings: Settings, receipt: Receipt) -> None:
    write_atomically(folder_of(settings, receipt.metadata.video_id) / _RECEIPT, _STORED.dump_json(receipt))


def left_by_earlier_run(settings: Settings, video_id: str) -> Receipt | None:
    try:
        receipt = _STORED.validate_json((folder_of(settings, video_id) / _RECEIPT).read_bytes())
    except (OSError, ValueError):
        return None
    # The user's own file may have changed since, and costs nothing to describe again.
    is_downloaded = receipt.download.path.parent == folder_of(settings, video_id)
    return receipt if is_downloaded and receipt.download.path.is_file() else None


def discard(settings: Settings, video_id: str) -> None:
    folder = folder_of(settings, video_id)
    for pattern in _OURS:
        for file in (*folder.glob(pattern), *folder.glob(f".{pattern}.*")):  # with the drafts of a killed writer
            file_sharing.remove_if_unused(file)
    with suppress(OSError):
        folder.rmdir()
    if shared := settings.shared_folder_of(video_id):
        file_sharing.remove_if_unused(shared)
