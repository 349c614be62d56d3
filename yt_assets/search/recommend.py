"""Judges videos by their likeness to those that were liked and disliked."""

from collections import Counter
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from yt_assets.library.catalogue import VideoInfo
from yt_assets.search.indexing import IndexedVideo
from yt_assets.search.snapshot import Snapshot

# Each pick lowers the claim of its interest, so that a second interest gets its turn.
_SATIATION = 0.7
_SAME_INTEREST = 0.5


@dataclass(frozen=True)
class Appeal:
    video: VideoInfo
    score: float
    because: VideoInfo | None  # the nearest liked video


# A page asks again and again, and any rating makes a new snapshot.
_ORDERS = WeakKeyDictionary[Snapshot, list[Appeal]]()


def appeal_of(snapshot: Snapshot, videos: list[IndexedVideo]) -> list[Appeal]:
    """Likeness to the nearest liked video, not to their average, which may resemble none of them."""
    liked, disliked = _rated(snapshot, 1), _rated(snapshot, -1)
    spoken = [entry for entry in videos if entry.row_count]
    appeals = {entry.info.video_id: Appeal(entry.info, 0.0, None) for entry in videos}
    if spoken and (liked or disliked):
        topics = snapshot.topics(spoken)
        to_liked = topics @ snapshot.topics(liked).T if liked else np.zeros((len(spoken), 1), np.float32)
        scores = to_liked.max(axis=1)
        if disliked:
            to_disliked = (topics @ snapshot.topics(disliked).T).max(axis=1)
            scores = scores - np.maximum(to_disliked - scores / 2, 0)
        for entry, score, nearest in zip(spoken, scores.tolist(), to_liked.argmax(axis=1).tolist(), strict=True):
            because = liked[nearest].info if liked else None
            appeals[entry.info.video_id] = Appeal(entry.info, round(score, 4), because)
    return list(appeals.values())


def recommend(snapshot: Snapshot, limit: int) -> list[Appeal]:
    """Unrated, unwatched videos, the most appealing first, taking turns among interests. Else the newest."""
    if snapshot not in _ORDERS:
        _ORDERS[snapshot] = _in_order(snapshot)
    return _ORDERS[snapshot][:limit]


def _in_order(snapshot: Snapshot) -> list[Appeal]:
    unrated = [entry for entry in snapshot.entries if not (_opinion(entry.info) or entry.info.watched)]
    appeals = sorted(appeal_of(snapshot, unrated), key=lambda a: (a.score, a.video.published_s or 0), reverse=True)
    interests = _interests(snapshot)
    served: Counter[int | None] = Counter()
    claims = []
    for appeal in appeals:
        interest = interests.get(appeal.because.video_id) if appeal.because else None
        # In two parts, since after hundreds of picks the product is zero.
        claims.append((appeal.score * _SATIATION ** served[interest] if appeal.score > 0 else 0, appeal.score))
        served[interest] += 1
    return [appeals[index] for index in sorted(range(len(appeals)), key=claims.__getitem__, reverse=True)]


def _opinion(video: VideoInfo) -> int:
    """Saving a video counts as liking it. Watching one says nothing either way."""
    return video.rating or int(video.is_saved)


def _rated(snapshot: Snapshot, rating: int) -> list[IndexedVideo]:
    return [entry for entry in snapshot.entries if _opinion(entry.info) == rating and entry.row_count]


def _interests(snapshot: Snapshot) -> dict[str, int]:
    """Each liked video's interest, named by the first liked video that resembles it."""
    if not (liked := _rated(snapshot, 1)):
        return {}
    topics = snapshot.topics(liked)
    first_alike = (topics @ topics.T >= _SAME_INTEREST).argmax(axis=1).tolist()
    return {entry.info.video_id: first for entry, first in zip(liked, first_alike, strict=True)}
