import json
from collections import Counter
from datetime import timedelta

import pytest

from yt_assets import api, settings
from yt_assets.defs.instance import open_instance
from yt_assets.errors import FailureKind, SourceError
from yt_assets.library import queue
from yt_assets.library.database import open_library
from yt_assets.records import now
from yt_assets.sources.youtube import listings, pacing
from yt_assets_tests.conftest import cli, cli_json
from yt_assets_tests.youtube import PLAYLIST, WORKSHOP, ago, video


def uploads(channel, count, first=0):
    return [video(f"upload{n:05}", channel, published=ago(minutes=5000 - n * 10)) for n in range(first, first + count)]


def discovered():
    return {each.video_id for each in api.discover().videos}


def stored(status="transcribed"):
    return {each.video_id for each in api.list_videos(status)}


def set_faults(youtube, **faults):
    youtube.edit(lambda catalogue: catalogue.update(faults=faults))


def test_the_commands(youtube):
    assert (
        cli("subscribe", "@workshop", "--title-filter", "SOURDOUGH|autosubs").stdout
        == f"subscribed  {WORKSHOP}  The Workshop\n"
    )
    assert cli_json("subscriptions")[0]["min_duration_s"] == 120
    assert [each["video_id"] for each in cli_json("discover")] == ["manualsubs1", "autosubs001"]
    assert sorted(cli("fetch-pending").stdout.splitlines()) == ["autosubs001: ok", "manualsubs1: ok"]
    listed = cli_json("channel-list", "@workshop", "-n", 2, "--from", "3d")
    assert [(each["video_id"], each["duration_s"]) for each in listed] == [("manualsubs1", 600), ("autosubs001", 600)]
    cli("unsubscribe", "the workshop")
    assert api.subscriptions() == [] and len(stored()) == 2
    assert "one video" in cli("subscribe", "manualsubs1", code=2).stderr


def test_rules(youtube, home):
    channel = youtube.open_channel("mixed")
    youtube.publish(
        video("ordinary001", channel),
        video("tooshort001", channel, duration=60),
        video("ashort00001", channel, short=True, duration=30),
        video("astream0001", channel, live_status="was_live"),
        video("tooold00001", channel, published=ago(days=9)),
    )
    api.subscribe("@mixed")
    api.discover()
    assert api.fetch_pending().exit_code == 0
    assert {each.video_id for each in api.list_videos()} == {"ordinary001"}
    assert open_instance(home).get_dynamic_partitions("videos") == ["ordinary001"]
    assert discovered() == set()
    api.subscribe("@mixed", shorts=True, streams=True, since="30d")
    api.discover()
    api.fetch_pending()
    assert stored() == {"ordinary001", "ashort00001", "astream0001", "tooold00001"}
    assert api.fetch("tooshort001").results[0].status == "ok"


def test_rules_for_one_poll_change_nothing_and_lose_nothing(youtube):
    channel = youtube.open_channel("mixed")
    youtube.publish(
        video("recent00001", channel, duration=60, published=ago(hours=1)),
        video("lastweek001", channel, published=ago(days=5)),
        video("lastmonth01", channel, published=ago(days=20)),
    )
    before = api.subscribe("@mixed")[0]
    assert [each.video_id for each in api.discover("2d", min_duration_s=30).videos] == ["recent00001"]
    assert discovered() == {"lastweek001"}
    assert [each.video_id for each in api.discover("30d").videos] == ["lastmonth01"]
    api.fetch_pending()
    assert len(stored()) == 3
    assert [(each.since, each.min_duration_s) for each in api.subscriptions()] == [(before.since, 120)]


def test_a_quiet_channel_costs_one_request(youtube, tmp_path):
    channels = [youtube.open_channel(f"quiet{n}") for n in range(12)]
    youtube.publish(*uploads(channels[0], 20))
    (tmp_path / "subscriptions.csv").write_text("\n".join(channels))
    api.subscribe("subscriptions.csv")
    assert not youtube.requests()
    assert len(discovered()) == 20
    youtube.forget_requests()
    assert discovered() == set()
    assert Counter(youtube.kinds()) == {"feed": 12}
    assert api.subscriptions()[0].title == "Quiet0"


@pytest.mark.parametrize("faults", [{}, {"feed_404": True}, {"feed_500": True}])
def test_no_upload_is_missed_whatever_the_gap(youtube, faults):
    channel = youtube.open_channel("busy")
    youtube.publish(
        *uploads(channel, 3), *(video(f"ancient{n:04}", channel, published=ago(days=40 + n)) for n in range(300))
    )
    set_faults(youtube, **faults)
    api.subscribe("@busy")
    assert len(discovered()) == 3
    youtube.publish(*(later := uploads(channel, 200, first=3)))
    youtube.forget_requests()
    assert discovered() == {each["id"] for each in later}
    assert len(youtube.requests()) <= 5


def test_a_gap_is_remembered_when_the_listing_fails(youtube, monkeypatch):
    def broken(*arguments):
        raise SourceError(FailureKind.RETRY, "down")

    channel = youtube.open_channel("busy")
    api.subscribe("@busy")
    youtube.publish(*uploads(channel, 40))
    with monkeypatch.context() as patch:
        patch.setattr(listings, "list_page", broken)
        found = api.discover()
    assert (len(found.videos), found.exit_code, api.subscriptions()[0].error) == (15, 1, "down")
    assert len(discovered()) == 25


def test_unplayable_videos_do_not_clog_the_queue_and_streams_get_a_second_look(youtube, home):
    channel = youtube.open_channel("events")
    youtube.publish(
        video("premiere002", channel, live_status="is_upcoming", premiere=True, published=ago(hours=-2)),
        video("members0002", channel, availability="members_only"),
        video("goingsoon01", channel),
    )
    api.subscribe("@events")
    api.discover()
    youtube.publish(video("goingsoon01", channel, availability="removed"))
    api.fetch_pending()
    with open_library(home) as db:
        assert queue.waiting(db, settings.load(), due_only=True) == []
        assert queue.waiting(db, settings.load(), due_only=False) == ["premiere002"]
    youtube.publish(video("premiere002", channel))
    assert [each.status for each in api.fetch_pending().results] == ["ok"]


def test_failures_back_off(youtube):
    waits = [api.fetch("subsempty01").results[0].failure.retry_at - now() for _ in range(3)]
    assert [round(wait / timedelta(minutes=1)) for wait in waits] == [1, 2, 4]


def test_a_playlist_brings_whatever_is_added_to_it(youtube):
    api.subscribe(PLAYLIST)
    assert discovered() == {"manualsubs1", "autosubs001"}
    youtube.publish(video("classic0001", published=ago(days=900)))
    youtube.edit(lambda catalogue: catalogue["playlists"][0]["videos"].append("classic0001"))
    assert discovered() == {"classic0001"}
    api.fetch_pending()
    assert "classic0001" in stored()


def test_cookies_bring_the_accounts_feed(youtube, tmp_path, monkeypatch):
    monkeypatch.setenv("YT_COOKIES_FILE", str(youtube.state / "cookies.txt"))
    assert "manualsubs1" in discovered()
    (tmp_path / "expired.txt").write_text("# Netscape HTTP Cookie File\n")
    monkeypatch.setenv("YT_COOKIES_FILE", str(tmp_path / "expired.txt"))
    assert api.discover().exit_code == 4


def test_deleted_and_unsubscribed_videos_stay_away(youtube):
    api.subscribe("@workshop")
    api.discover()
    api.delete("autosubs001")
    assert discovered() == set()
    api.unsubscribe("@workshop")
    assert api.list_videos() == []


def test_the_order_of_the_queue(youtube, home, tmp_path):
    history = [{"titleUrl": "https://www.youtube.com/watch?v=unlisted001", "title": "Watched it"}]
    (tmp_path / "watch-history.json").write_text(json.dumps(history))
    assert cli("import", "watch-history.json").stdout == "queued 1 of 1 video\n"
    api.subscribe("@workshop", title_filter="autosubs")
    api.discover()
    assert [each.video_id for each in api.fetch_pending().results] == ["autosubs001", "unlisted001"]


def test_requests_are_paced_and_background_work_leaves_room(monkeypatch):
    clock = [1000.0]
    monkeypatch.setattr(pacing.time, "time", lambda: clock[0])
    monkeypatch.setattr(pacing.time, "sleep", lambda seconds: clock.__setitem__(0, clock[0] + seconds + 1e-6))
    monkeypatch.setenv("YT_REQUESTS_PER_HOUR", "360")
    for _ in range(81 + 10):  # the burst, then one every ten seconds
        pacing.Pacer(settings.load(), bulk=True).wait_for_turn()
    assert clock[0] == pytest.approx(1100, abs=0.1)
    for _ in range(8):
        pacing.Pacer(settings.load()).wait_for_turn()
    assert clock[0] == pytest.approx(1100, abs=0.1)


def test_feeds_are_not_counted(youtube, home, monkeypatch):
    api.subscribe("@workshop")
    monkeypatch.setenv("YT_REQUESTS_PER_HOUR", "100")
    api.discover()
    assert not (home / "pacing.json").exists()
    api.fetch("autosubs001")
    assert json.loads((home / "pacing.json").read_text())["spent"] == pytest.approx(3, abs=0.5)
