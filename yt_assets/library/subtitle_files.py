"""Which subtitle file a local video's transcript comes from, and how to read it."""

from typing import NamedTuple

from yt_assets.library.database import Connection


class SubtitleFile(NamedTuple):
    name: str | None = None  # in the video's folder. None leaves the choice to the next fetch
    fingerprint: str | None = None  # of the content that the stored transcript was read from
    encoding: str | None = None  # if the user named one


def get(db: Connection, video_id: str) -> SubtitleFile:
    sql = "SELECT subtitle_name, subtitle_fingerprint, encoding FROM videos WHERE video_id = ?"
    return SubtitleFile(*db.execute(sql, [video_id]).fetchone() or ())


def put(db: Connection, video_id: str, file: SubtitleFile) -> None:
    sql = "UPDATE videos SET subtitle_name = ?, subtitle_fingerprint = ?, encoding = ? WHERE video_id = ?"
    db.execute(sql, [*file, video_id])
