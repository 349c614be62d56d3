"""A video that is ready to be read. Dagster is loaded only if it has to be fetched first."""

from contextlib import suppress

from yt_assets import api, settings
from yt_assets.errors import NotFoundError, SourceError
from yt_assets.records import Stage, Watcher
from yt_assets.sources.resolver import stored_video


def transcribed_id(source: str) -> str | None:
    """The id of the video that an id, a link or a file means, if it is searchable already."""
    with suppress(NotFoundError):
        if (video := stored_video(settings.load().home, source)).stage is Stage.EMBEDDED:
            return video.video_id
    return None


def fetch_one(source: str, *, watcher: Watcher | None = None) -> str:
    """The id of a video that is ready, after fetching it if it was not. Raises `SourceError` if that fails."""
    if video_id := transcribed_id(source):
        return video_id
    for outcome in api.fetch(source, limit=1, watcher=watcher).results:
        if outcome.failure:
            raise SourceError(outcome.failure.kind, f"{outcome.video_id}: {outcome.message}")
        return outcome.video_id
    raise NotFoundError("There are no videos there.")
