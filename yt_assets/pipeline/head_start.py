"""Asks YouTube about a lone video while Dagster starts its run, which takes about as long."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass

from yt_assets.errors import YtError
from yt_assets.library import videos
from yt_assets.library.database import open_library
from yt_assets.records import Stage
from yt_assets.settings import Settings
from yt_assets.sources.youtube import video as youtube
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.links import is_video_id
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.sources.youtube.tracks import Info


@dataclass(frozen=True)
class HeadStart:
    connection: Connection
    info: Future[Info]


def begin(settings: Settings, ids: list[str]) -> HeadStart | None:
    if len(ids) != 1 or not is_video_id(ids[0]):
        return None
    with open_library(settings.home) as db:
        if not videos.where(db, "video_id = ? AND stage = ?", ids[0], Stage.DISCOVERED.value):
            return None
    try:
        started = HeadStart(Connection(settings, Pacer(settings)), Future())
    except YtError:  # such as unreadable cookies, which the run will record as the video's failure
        return None

    def look_up() -> None:
        try:
            started.info.set_result(youtube.look_up(started.connection, ids[0]))
        except Exception as error:
            started.info.set_exception(error)

    threading.Thread(target=look_up, daemon=True).start()  # not a pool's thread, which Ctrl-C would wait for
    return started
