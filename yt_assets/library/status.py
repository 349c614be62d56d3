"""What the library holds, in numbers."""

from dataclasses import dataclass

from yt_assets.library import chunks, queue, subscriptions, videos
from yt_assets.library.database import open_library
from yt_assets.settings import Settings


@dataclass(frozen=True)
class Contents:
    counts: dict[str, int]
    waiting: int
    failed: int
    subscriptions: int
    embedding_model: str | None


def read_status(settings: Settings) -> Contents:
    with open_library(settings.home) as db:
        waiting, failed = queue.count_waiting_and_failed(db, settings)
        followed = len(subscriptions.everything(db))
        return Contents(videos.count_by_status(db), waiting, failed, followed, chunks.active_model(db))
