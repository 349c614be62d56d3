"""Removes videos, and all that was derived from them. What a user has edited is theirs, and stays."""

from collections.abc import Sequence
from datetime import date

from yt_assets import file_sharing
from yt_assets.documents.digest import write_digest
from yt_assets.documents.erasing import digests_naming, remove_files
from yt_assets.ingest import downloads, event_log, uploads
from yt_assets.ingest.subscriptions import forget_addresses
from yt_assets.library import compaction, copies, digests, videos
from yt_assets.library.database import open_library
from yt_assets.settings import Settings


def delete(settings: Settings, ids: Sequence[str]) -> None:
    home = settings.home
    # The files go first: after a kill the video is still there to be deleted again.
    remove_files(home, ids)
    for video_id in ids:
        downloads.discard(settings, video_id)
    uploads.remove_those_of(home, ids)
    event_log.erase(settings, ids)
    with open_library(home) as db:
        feeds = {video.channel_id or "" for video in videos.find(db, ids).values()}
        for video_id in ids:
            videos.delete(db, video_id)
        digests.erase(db, ids)
        compaction.request_compaction(db)
        days = digests.days(db)
    forget_addresses(settings, {*ids, *feeds})
    copies.sweep(home)
    for day in days & {file.name[:10] for file in digests_naming(home, ids)}:
        write_digest(settings, date.fromisoformat(day), take_new=False)
    for file in digests_naming(home, ids):  # those that had no other video
        file_sharing.remove(file)
