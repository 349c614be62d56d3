"""Finds the stored video that an id, a link or a path means."""

from pathlib import Path

from yt_assets.library import videos
from yt_assets.library.database import open_library
from yt_assets.records import Video
from yt_assets.sources.youtube.links import VideoLink, parse_link


def stored_video(home: Path, typed: str) -> Video:
    link = parse_link(typed)
    with open_library(home) as db:
        at_path = videos.where(db, "url = ?", Path(typed).resolve().as_uri()) if not link else []
        return (
            at_path[0] if at_path else videos.get(db, link.video_id if isinstance(link, VideoLink) else typed.strip())
        )
