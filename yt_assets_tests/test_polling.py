"""A poll loses no video that the rules want. These poll without a Dagster run, which keeps them quick."""

from dataclasses import replace
from datetime import timedelta

import pytest

from yt_assets import api, settings
from yt_assets.ingest.discovery import poll_subscriptions
from yt_assets.library import subscriptions, videos
from yt_assets.library.database import open_library
from yt_assets.library.subscriptions import Overrides, Subscription
from yt_assets.records import Metadata, no_progress, now
from yt_assets.sources import registry
from yt_assets.sources.base import Entry, Listing, Subscribable
from yt_assets_tests.youtube import PLAYLIST, ago, video


def polled(deep=False, **rules):
    found = poll_subscriptions(settings.load(), no_progress, background=False, deep=deep, overrides=Overrides(**rules))
    assert not found.problems
    return set(found.new_ids)


def hold(youtube, *ids):
    youtube.edit(lambda catalogue: catalogue["playlists"][0].update(videos=ids))


@pytest.fixture
def classics(youtube):
    youtube.publish(*(video(f"classic000{n}", published=ago(days=900)) for n in (1, 2, 3)))


@pytest.mark.parametrize("is_polled_between", [True, False])
def test_the_first_addition_to_an_empty_playlist(youtube, classics, is_polled_between):
    hold(youtube)
    api.subscribe(PLAYLIST)
    assert not (is_polled_between and polled())
    hold(youtube, "classic0001")
    assert polled() == {"classic0001"}


def test_an_addition_just_before_a_rule_change_or_a_one_off_poll(youtube, classics):
    hold(youtube, "classic0001", "autosubs001")
    api.subscribe(PLAYLIST)
    assert polled() == {"autosubs001"}
    hold(youtube, "classic0001", "autosubs001", "classic0002")
    api.subscribe(PLAYLIST, shorts=True)
    assert polled() == {"classic0002"}
    hold(youtube, "classic0001", "autosubs001", "classic0002", "classic0003")
    assert polled(min_duration_s=9999) == set()
    assert polled() == {"classic0003"}
    assert polled(deep=True) == set()
    api.subscribe(PLAYLIST, since="2000d")
    assert polled() == {"classic0001"}


def test_a_playlist_that_was_not_listed_at_first_goes_by_date_once(youtube, classics, home):
    hold(youtube, "classic0001", "autosubs001")
    with open_library(home) as db:
        subscriptions.save(db, [Subscription(PLAYLIST, "playlist", None, subscriptions.default_start())])
    assert polled() == {"autosubs001"}
    hold(youtube, "classic0001", "classic0002")
    assert polled() == {"classic0002"}


@pytest.mark.parametrize("followed", ["@workshop", PLAYLIST])
def test_a_video_skipped_as_members_only_comes_once_it_is_public(youtube, home, followed):
    key = api.subscribe(followed)[0].subscription_id
    with open_library(home) as db:
        subscriptions.record_sightings(db, key, [], {"autosubs001": subscriptions.MEMBERS_ONLY}, Overrides())
        subscriptions.record_polls(db, [key], None, has_gap=False)
    assert "autosubs001" in polled()
    assert polled() == set()


def test_a_start_set_by_a_clock_that_was_ahead(youtube, home):
    [followed] = api.subscribe("@workshop")
    with open_library(home) as db:
        subscriptions.save(db, [replace(followed, since=now() + timedelta(days=358))])
        subscriptions.record_sightings(
            db, followed.subscription_id, [], {"autosubs001": subscriptions.TOO_OLD}, Overrides()
        )
    assert {"manualsubs1", "autosubs001"} < polled()
    assert api.subscriptions()[0].since < now()
    with pytest.raises(api.UsageError, match="tomorrow"):
        api.subscribe("@workshop", since="2999-01-01")


def test_days_are_the_users(youtube, monkeypatch):
    monkeypatch.setenv("YT_TIMEZONE", "Asia/Seoul")
    channel = youtube.open_channel("seoul")
    youtube.publish(
        video("aftermidnt1", channel, published="2026-03-01T15:30:00Z"),
        video("beforemidn1", channel, published="2026-03-01T14:30:00Z"),
    )
    listed = api.channel_list("@seoul", after="2026-03-02", before="2026-03-02")
    assert [(each.video_id, each.published_at) for each in listed] == [("aftermidnt1", "2026-03-02")]
    api.subscribe("@seoul", since="2026-03-02")
    assert polled() == {"aftermidnt1"}


def test_another_source_needs_only_its_own_class(home, monkeypatch):
    episodes = {"episode-old": now() - timedelta(days=30), "episode-new": now(), "episode-early": now()}
    closed = {"episode-early"}

    class Radio(registry.Files, Subscribable):
        name = "radio"

        def accepts(self, typed):
            return typed.startswith("radio:")

        def subscriptions_in(self, typed):
            start = subscriptions.default_start()
            return [Subscription(typed, "channel", None, start, source=self.name)] if self.accepts(typed) else []

        def subscription_id(self, typed):
            return typed if self.accepts(typed) else None

        def list_dated(self, typed, since):
            return (Metadata(key, f"radio:{key}", published=at, source=self.name) for key, at in episodes.items())

        def poll(self, subscription, caught_up):
            listed = self.list_dated("", None)
            return Listing("A show", (Entry(each, each.published, each.video_id in closed) for each in listed))

    monkeypatch.setattr(registry, "Files", Radio)
    api.subscribe("radio:show")
    assert polled() == {"episode-new"} and len(api.channel_list("radio:show")) == 3
    closed.clear()
    assert polled() == {"episode-early"}
    with open_library(home) as db:
        assert videos.get(db, "episode-new").source == "radio"
    assert [each.title for each in api.unsubscribe("radio:show")] == ["A show"]
