"""Tries yt-dlp and YouTube."""

from datetime import date
from importlib.metadata import version

from yt_assets.errors import YtError
from yt_assets.records import now
from yt_assets.settings import Settings

_STALE_YT_DLP_DAYS = 90


def check_yt_dlp(current: Settings) -> str:
    age = (now().date() - date(*map(int, version("yt-dlp").split(".")[:3]))).days
    if age > _STALE_YT_DLP_DAYS:
        raise YtError(f"it is {age} days old, and YouTube changes often")
    return f"{version('yt-dlp')}, {age} days old"


def check_youtube(current: Settings) -> str:
    from yt_assets.sources.youtube.connection import Connection
    from yt_assets.sources.youtube.pacing import Pacer

    if pause := Pacer(current).pause():
        raise YtError(f"background work is paused. {pause.cause}")
    with Connection(current, Pacer(current)) as youtube, youtube.explaining_errors():
        youtube.read("https://www.youtube.com/")
    return "reachable"
