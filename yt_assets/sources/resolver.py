"""Finds the stored video that an id, a link or a path means. It makes no request."""

import re
from contextlib import suppress
from pathlib import Path

from yt_assets import text
from yt_assets.errors import NotFoundError
from yt_assets.library import videos
from yt_assets.library.database import open_library
from yt_assets.records import Video
from yt_assets.sources import addresses, files
from yt_assets.sources.youtube.links import VideoLink, parse_link


def stored_video(home: Path, typed: str) -> Video:
    path = files.existing_file(typed)
    if path and (video := files.recognize(home, path)):
        return video
    link, name = parse_link(typed), text.clean(addresses.shown(typed))
    with open_library(home) as db:
        if isinstance(link, VideoLink):
            return videos.get(db, link.video_id)
        from_there = videos.where(db, "url IN (?, ?)", name, _address_of(typed))
        if from_there and path:
            raise NotFoundError(
                f"not found: {name} has changed since it was fetched. Fetch it again, or name the earlier content "
                f"by its id, {from_there[0].video_id}."
            )
        return from_there[0] if from_there else videos.get(db, name)


def _address_of(typed: str) -> str | None:
    """The link to a moment names its video too, and a file that is gone can still be named by its path."""
    if address := addresses.web_address(typed):
        return re.sub(r"[#?&](?:t|start)=[\d:hms]+$", "", address)
    with suppress(OSError, RuntimeError, ValueError):
        return Path(typed.strip()).expanduser().resolve().as_uri()
    return None
