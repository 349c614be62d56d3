"""Subscriptions, their rules, and the videos that each has been seen to hold."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from yt_assets.library import videos
from yt_assets.library.database import LISTED, Connection, column, listed, records, set_state, stored
from yt_assets.records import Metadata, now

DEFAULT_MIN_DURATION_S = 120
DEFAULT_LOOK_BACK = timedelta(days=7)
# Stored as reasons for skipping a video, so their wording is fixed.
TOO_OLD, MEMBERS_ONLY = "it is from before the start", "it is members-only"
_VERSION_OF = "listing version/"


def default_start() -> datetime:
    return (now() - DEFAULT_LOOK_BACK).replace(microsecond=0)


@dataclass(frozen=True)
class Subscription:
    subscription_id: str  # a channel's, playlist's or feed's id, or "account" for the signed-in user's own feed
    kind: Literal["channel", "playlist", "account", "podcast"]
    title: str | None
    since: datetime
    min_duration_s: int = DEFAULT_MIN_DURATION_S
    shorts: bool = False
    streams: bool = False
    title_filter: str | None = None
    polled_at: datetime | None = None
    has_gap: bool = False  # uploads may hide behind those already seen
    error: str | None = None
    source: str = "youtube"  # the name of the `Source`
    has_baseline: bool = False  # what it held at first is among the sightings, so anything else was added

    def objection(self, video: Metadata) -> str | None:
        """Why the rules leave this video out, as far as its metadata tells."""
        wanted = [part.strip().casefold() for part in (self.title_filter or "").split("|") if part.strip()]
        if wanted and video.title and not any(part in video.title.casefold() for part in wanted):
            return "its title does not match"
        # An old video may join a playlist today.
        if self.kind != "playlist" and video.published and video.published < self.since:
            return TOO_OLD
        if video.is_short:
            return None if self.shorts else "it is a Short"
        if video.live_status == "was_live" and not self.streams:
            return "it is a past stream"
        if video.duration_s and video.duration_s < self.min_duration_s:
            return f"it is shorter than {self.min_duration_s} s"
        return None


@dataclass(frozen=True)
class Overrides:
    """Rules for one poll, in place of each subscription's own."""

    since: datetime | None = None
    min_duration_s: int | None = None

    def applied_to(self, subscription: Subscription) -> Subscription:
        return replace(subscription, **{name: rule for name, rule in vars(self).items() if rule is not None})


def everything(db: Connection) -> list[Subscription]:
    return [Subscription(**row) for row in records(db, "SELECT * FROM subscriptions ORDER BY lower(title), 1")]


def save(db: Connection, subscriptions: Sequence[Subscription]) -> None:
    """What the old rules left out is forgotten, so that the next poll judges it anew.

    A playlist remembers its old videos, since they would otherwise look as if they had just been added.
    """
    if not subscriptions:
        return
    rows = [vars(each) | {"since": stored(each.since), "polled_at": stored(each.polled_at)} for each in subscriptions]
    db.execute(
        "INSERT OR REPLACE INTO subscriptions BY NAME SELECT unnest(from_json(?, ?), recursive := true)",
        [json.dumps(rows, default=str), json.dumps([dict.fromkeys(rows[0], "VARCHAR")])],
    )
    db.execute(
        f"""DELETE FROM sightings WHERE skipped_because IS NOT NULL AND subscription_id IN {LISTED}
        AND (skipped_because != ? OR subscription_id IN (SELECT subscription_id FROM subscriptions
            WHERE kind != 'playlist'))""",
        [listed(each.subscription_id for each in subscriptions), TOO_OLD],
    )


def remove(db: Connection, subscription_id: str) -> list[str]:
    """Also drops the videos that were waiting for its sake alone, and returns their ids."""
    for table in ("subscriptions", "sightings"):
        db.execute(f"DELETE FROM {table} WHERE subscription_id = ?", [subscription_id])
    db.execute("DELETE FROM state WHERE key = ?", [_VERSION_OF + subscription_id])
    return column(
        db,
        """DELETE FROM videos WHERE origin = 'subscription' AND stage = 'discovered'
        AND video_id NOT IN (SELECT video_id FROM sightings WHERE skipped_because IS NULL) RETURNING video_id""",
    )


def seen(db: Connection) -> dict[str, dict[str, str | None]]:
    """Each subscription's videos, with why each was skipped."""
    sql = """SELECT subscription_id, skipped_because, string_agg(video_id, ' ') FROM sightings GROUP BY 1, 2"""
    found: dict[str, dict[str, str | None]] = {}
    for subscription_id, why, ids in db.execute(sql).fetchall():
        found.setdefault(subscription_id, {}).update(dict.fromkeys(ids.split(), why))
    return found


def record_sightings(
    db: Connection, subscription_id: str, wanted: Sequence[Metadata], skipped: dict[str, str], overrides: Overrides
) -> list[str]:
    """Queue the wanted videos, and return the ids of those that are new to the library."""
    ids = [video.video_id for video in wanted]
    sightings = [{"id": video_id, "why": why} for video_id, why in (dict.fromkeys(ids) | skipped).items()]
    db.execute(
        f"DELETE FROM sightings WHERE subscription_id = ? AND video_id IN {LISTED}",
        [subscription_id, listed([*ids, *skipped])],
    )
    db.execute(
        """INSERT INTO sightings SELECT ?, s.id, s.why, ?, ?, ?
        FROM unnest(from_json(?, '[{"id": "VARCHAR", "why": "VARCHAR"}]')) AS t(s)""",
        [subscription_id, stored(overrides.since), overrides.min_duration_s, stored(now()), json.dumps(sightings)],
    )
    new = videos.add(db, wanted, "subscription")
    db.execute(
        f"UPDATE videos SET subscription_id = ? WHERE subscription_id IS NULL AND video_id IN {LISTED}",
        [subscription_id, listed(ids)],
    )
    return new


def record_polls(db: Connection, ids: Sequence[str], error: str | None, has_gap: bool) -> None:
    db.execute(
        f"""UPDATE subscriptions SET polled_at = ?, error = ?, has_gap = ?, has_baseline = has_baseline OR ?
        WHERE subscription_id IN {LISTED}""",
        [stored(now()), error, has_gap, not (error or has_gap), listed(ids)],
    )


def listing_versions(db: Connection) -> dict[str, str]:
    """Of the listings that were last judged, by subscription."""
    rows = db.execute("SELECT key, value FROM state WHERE starts_with(key, ?)", [_VERSION_OF]).fetchall()
    return {key.removeprefix(_VERSION_OF): version for key, version in rows if version}


def set_listing_version(db: Connection, subscription_id: str, version: str | None) -> None:
    set_state(db, _VERSION_OF + subscription_id, version or "")


def relink(db: Connection, episodes: Sequence[Metadata], from_any_feed: bool) -> None:
    """Give stored episodes the addresses that they have now. A feed cannot by itself take over another's episodes."""
    db.execute(
        """UPDATE videos SET url = e.url, channel_id = e.feed
        FROM unnest(from_json(?, '[{"id": "VARCHAR", "url": "VARCHAR", "feed": "VARCHAR"}]')) AS t(e)
        WHERE video_id = e.id AND if(channel_id = e.feed, videos.url != e.url, ?)""",
        [json.dumps([{"id": e.video_id, "url": e.url, "feed": e.channel_id} for e in episodes]), from_any_feed],
    )


def ids_in_use(db: Connection) -> set[str]:
    """Of every subscription, video and channel."""
    sql = "SELECT subscription_id FROM subscriptions UNION SELECT unnest([video_id, channel_id]) FROM videos"
    return set(column(db, sql))


def set_start(db: Connection, subscription_id: str, since: datetime) -> None:
    db.execute("UPDATE subscriptions SET since = ? WHERE subscription_id = ?", [stored(since), subscription_id])


def name(db: Connection, subscription_id: str, title: str) -> None:
    db.execute("UPDATE subscriptions SET title = ? WHERE subscription_id = ?", [title, subscription_id])


def drop_if_unwanted(db: Connection, video: Metadata) -> str | None:
    """A feed gives no length, so the rules get a second look once the metadata is in. Returns the objection."""
    watching = records(
        db,
        """SELECT s.* REPLACE (
            coalesce(seen.since, s.since) AS since, coalesce(seen.min_duration_s, s.min_duration_s) AS min_duration_s)
        FROM subscriptions s JOIN sightings seen USING (subscription_id) JOIN videos USING (video_id)
        WHERE video_id = ? AND skipped_because IS NULL AND origin = 'subscription' AND embedded_at IS NULL""",
        video.video_id,
    )
    objections = [Subscription(**row).objection(video) for row in watching]
    if not objections or None in objections:
        return None
    db.execute("UPDATE sightings SET skipped_because = ? WHERE video_id = ?", [objections[0], video.video_id])
    videos.delete(db, video.video_id)
    return objections[0]
