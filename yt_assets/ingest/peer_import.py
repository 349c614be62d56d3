"""Copies what yt-mem-ai stored into the library."""

from dataclasses import dataclass, field
from itertools import islice

from yt_assets.documents.summaries import add_summary
from yt_assets.library import subscriptions, summaries, transcripts, videos
from yt_assets.library.database import Connection, open_library
from yt_assets.records import STAGES, Outcome, Stage, now
from yt_assets.search.embedding import make_searchable
from yt_assets.settings import Settings
from yt_assets.sources.peer_store import PeerStore

_PER_TRANSACTION = 50


@dataclass
class Imported:
    """What was found, and how much of each kind was new."""

    found: int
    queued: int = 0
    transcripts: int = 0
    summaries: int = 0
    ratings: int = 0
    channels: int = 0
    failed: list[Outcome] = field(default_factory=list)


def copy_store(settings: Settings, store: PeerStore) -> tuple[Imported, list[str]]:
    """Also returns the videos that have yet to be chunked and embedded."""
    imported, remaining = Imported(len(store.videos)), iter(store.videos)
    summary_of = {summary.video_id: summary for summary in store.summaries}
    to_embed, newly_summarized = [], []
    # A video and its transcript arrive together, or the daemon would set about downloading it.
    while batch := list(islice(remaining, _PER_TRANSACTION)):
        with open_library(settings.home) as db:
            imported.queued += len(set(videos.add(db, batch, "history")) - store.transcripts.keys())
            for video_id, video in videos.find(db, [each.video_id for each in batch]).items():
                if video_id in store.transcripts and not video.stage.reached(Stage.TRANSCRIBED):
                    transcripts.replace(db, video_id, store.transcripts[video_id])
                    videos.set_stage(db, video_id, Stage.TRANSCRIBED)
                    imported.transcripts += 1
                if video_id in store.transcripts and video.stage is not STAGES[-1]:
                    to_embed.append(video_id)
                if video_id in summary_of and not summaries.latest(db, video_id):
                    add_summary(db, summary_of[video_id])
                    imported.summaries += 1
                    newly_summarized += [video_id] * (video.stage is STAGES[-1])
                if video_id in store.ratings:
                    imported.ratings += videos.rate(db, video_id, store.ratings[video_id], only_unrated=True)
    with open_library(settings.home) as db:
        imported.channels = _follow(db, store)
    for video_id in newly_summarized:
        make_searchable(settings, video_id)
    return imported, to_embed


def _follow(db: Connection, store: PeerStore) -> int:
    known, since = (
        {each.subscription_id for each in subscriptions.everything(db)},
        now() - subscriptions.DEFAULT_LOOK_BACK,
    )
    new = [
        subscriptions.Subscription(key, "channel", title, since)
        for key, title in store.channels.items()
        if key not in known
    ]
    subscriptions.save(db, new)
    return len(new)
