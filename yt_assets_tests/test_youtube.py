"""Wherever yt-dlp with its defaults gets a video, so do we; and where it does not, the error says what to do."""

import json
import sys
from importlib.metadata import version
from types import SimpleNamespace

import pytest

from yt_assets import settings
from yt_assets.doctor.youtube import WELL_KNOWN_VIDEO, check_youtube, check_yt_dlp
from yt_assets.errors import FailureKind, SourceError, UsageError, YtError
from yt_assets.media.stills import stills
from yt_assets.records import no_progress
from yt_assets.sources.youtube import pacing, tracks, updating
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.media import YouTubeStreams
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.sources.youtube.refusals import classify
from yt_assets.sources.youtube.video import download_captions, look_up
from yt_assets.transcripts.captions import parse_captions
from yt_assets_tests.conftest import need
from yt_assets_tests.youtube import SAMPLE, video

YEAR_S = 365 * 86400


def connect():
    return Connection(settings.load(), Pacer(settings.load()))


def captions(connection, info):
    return download_captions(connection, info, tracks.choose_track(info, [], lambda: None)).decode()


def failure_of(video_id):
    with pytest.raises(SourceError) as caught:
        look_up(connect(), video_id)
    return caught.value


@pytest.mark.parametrize("state", ["signed out", "signed in", "app_clients_refused", "app_captions_missing"])
def test_captions_sound_and_frames_arrive(youtube, monkeypatch, tmp_path, state):
    need("ffmpeg")
    youtube.publish(video("anyway00001", faults={state: True} if "_" in state else {}))
    if state == "signed in":
        monkeypatch.setenv("YT_COOKIES_FILE", str(youtube.state / "cookies.txt"))
    connection = connect()
    info = look_up(connection, "anyway00001")
    assert "sourdough" in captions(connection, info)
    assert (youtube.kinds() == ["watch", "player", "timedtext"]) == (state == "signed out")
    assert YouTubeStreams(connection, info["id"], info).sound(tmp_path, no_progress).read_bytes() == SAMPLE.read_bytes()
    assert stills(YouTubeStreams(connection, info["id"]).seekable_picture(720), [0.5])
    assert connection.pacer.avoids_quick_look_up() == ("_" in state)


def test_a_failed_quick_look_up_is_not_repeated_for_a_while(youtube, monkeypatch):
    connection = connect()
    assert not look_up(connection, "nocaptions1")["is_quick"]
    assert look_up(connection, "autosubs001")["is_quick"]  # the other video was to blame
    youtube.publish(video("anyway00001", faults={"app_clients_refused": True}))
    look_up(connection, "anyway00001")
    youtube.forget_requests()
    assert not look_up(connection, "autosubs001")["is_quick"] and youtube.kinds().count("watch") == 1
    tomorrow = pacing.time.time() + 86400
    monkeypatch.setattr(pacing, "time", SimpleNamespace(time=lambda: tomorrow))
    assert look_up(connection, "autosubs001")["is_quick"]


def test_captions_are_asked_for_as_a_browser(youtube, monkeypatch):
    curl = pytest.importorskip("curl_cffi.requests")
    asked, request = [], curl.Session.request
    monkeypatch.setattr(curl.Session, "request", lambda self, **how: asked.append(how) or request(self, **how))
    connection = connect()
    assert "sourdough" in captions(connection, look_up(connection, "autosubs001"))
    assert [("timedtext" in each["url"], bool(each["impersonate"])) for each in asked] == [(True, True)]


def test_captions_arrive_where_curl_cannot_open_its_certificates(youtube, monkeypatch):
    curl = pytest.importorskip("curl_cffi.requests")
    monkeypatch.setattr(curl.Session, "request", lambda self, **how: "C:/Users/지민/cacert.pem".encode("cp1252"))
    connection = connect()
    assert "sourdough" in captions(connection, look_up(connection, "autosubs001"))


def test_sound_that_comes_only_in_fragments(youtube, tmp_path):
    (youtube.folder / "muxed.mp4").write_bytes(SAMPLE.read_bytes())
    youtube.publish(video("fragments01", muxed="muxed.mp4", faults={"only_hls": True}))
    connection = connect()
    streams = YouTubeStreams(connection, "fragments01", look_up(connection, "fragments01"))
    assert streams.sound(tmp_path, no_progress).read_bytes() == SAMPLE.read_bytes()
    with open(streams.seekable_sound(), "rb") as whole:  # noqa: PTH123
        assert whole.read() == SAMPLE.read_bytes()


def test_refused_media_gets_a_second_look_up(youtube, tmp_path):
    youtube.publish(video("whole403one", faults={"media_403": 1}), video("range403one", faults={"media_403": 1}))
    connection = connect()
    streams = YouTubeStreams(connection, "whole403one", look_up(connection, "whole403one"))
    assert streams.sound(tmp_path, no_progress).read_bytes() == SAMPLE.read_bytes()
    assert YouTubeStreams(connection, "range403one").seekable_sound().read() == SAMPLE.read_bytes()
    assert youtube.kinds().count("watch") == 4 and connection.pacer.failing_version() is None


def test_refused_captions_get_a_second_look_up(youtube):
    youtube.publish(video("emptyonce01", faults={"timedtext_empty": 1}))
    connection = connect()
    assert "sourdough" in captions(connection, look_up(connection, "emptyonce01"))
    assert connection.pacer.avoids_quick_look_up()


def test_a_cut_range_is_read_again(youtube):
    youtube.publish(video("rangecut001", faults={"media_cut": 2}))
    assert YouTubeStreams(connect(), "rangecut001").seekable_sound().read() == SAMPLE.read_bytes()


def test_only_a_video_that_is_gone_fails_for_good(youtube):
    youtube.publish(
        video("dropped0001", faults={"clients_unavailable": True}), video("outage00001", faults={"player_503": True})
    )
    assert failure_of("removed0001").kind is failure_of("neverwas001").kind is FailureKind.PERMANENT
    outage = failure_of("outage00001")
    assert outage.kind is FailureKind.RETRY and "503" in str(outage)
    assert Pacer(settings.load()).failing_version() is None
    dropped = failure_of("dropped0001")
    assert dropped.kind is FailureKind.RETRY and updating.update_command() in str(dropped)
    assert updating.update_command() in updating.update_notice(settings.load())
    with pytest.raises(YtError, match="failed lately"):
        check_yt_dlp(settings.load())


def test_doctor_reads_a_videos_captions(youtube):
    Pacer(settings.load()).note_failing_version(version("yt-dlp"))
    assert check_youtube(settings.load()) == f"read 4 captions of {WELL_KNOWN_VIDEO}, signed out"
    assert Pacer(settings.load()).failing_version() is None
    youtube.publish(video(WELL_KNOWN_VIDEO, captions=[]))
    with pytest.raises(YtError, match=r"no captions.*Update yt-dlp"):
        check_youtube(settings.load())


@pytest.mark.parametrize(
    ("said", "kind", "advice"),
    [
        ("Video unavailable. The page needs to be reloaded.", "retry", "Update yt-dlp"),
        ("This video is unavailable. Error code: 152 - 18 Watch video on YouTube", "retry", "Update yt-dlp"),
        ("Failed to extract any player response; please report this issue", "retry", "Update yt-dlp"),
        ("Video unavailable. This content isn’t available.", "retry", "later"),
        (
            "Video unavailable. This video is restricted. Please check the Google Workspace administrator and/or the "
            "network administrator restrictions.",
            "needs_access",
            "administrator",
        ),
        ("Please sign in. Use --cookies-from-browser or --cookies", "needs_access", "YT_COOKIES_FILE"),
        ("This video requires payment to watch.", "needs_access", "paid"),
        ("Video unavailable. This video is only available to Music Premium members", "needs_access", "paid"),
        ("This video is DRM protected", "permanent", "DRM"),
        ("This live stream recording is not available.", "permanent", "recording"),
        ("We're processing this video. Check back later.", "not_yet", "processing"),
        ("Could not copy Chrome cookie database. See  https://github.com/", "retry", "firefox"),
        ("Failed to decrypt with DPAPI. See  https://github.com/", "retry", "firefox"),
    ],
)
def test_what_yt_dlp_says(said, kind, advice):
    failure = classify(f"ERROR: [youtube] abcdefghijk: {said}")
    assert failure.kind == kind and advice in str(failure)


def test_chromes_cookies_on_windows_are_named_however_yt_dlp_wraps_the_error(youtube, monkeypatch):
    from yt_dlp import cookies
    from yt_dlp.utils import DownloadError

    def locked(*arguments, **options):
        raise DownloadError("Could not copy Chrome cookie database. See  https://github.com/")

    monkeypatch.setattr(cookies, "extract_cookies_from_browser", locked)
    monkeypatch.setenv("YT_COOKIES_BROWSER", "chrome")
    assert "firefox" in str(failure_of("autosubs001"))


def test_extractor_arguments_reach_yt_dlp(youtube, monkeypatch):
    monkeypatch.setenv(
        "YT_EXTRACTOR_ARGS", "YouTube:player-client=web;po_token=web.subs+c2VjcmV0 youtubetab:skip=webpage"
    )
    connection = connect()
    assert "sourdough" in captions(connection, look_up(connection, "autosubs001"))
    assert youtube.requests()[-1]["query"]["pot"] == "c2VjcmV0"
    assert connection.params["extractor_args"]["youtubetab"]["skip"] == ["webpage", "authcheck"]
    monkeypatch.setenv("YT_EXTRACTOR_ARGS", "po_token=web.subs+c2VjcmV0")
    with pytest.raises(UsageError, match="YT_EXTRACTOR_ARGS must look like") as caught:
        connect()
    assert "c2VjcmV0" not in str(caught.value)


@pytest.mark.parametrize(
    ("environment", "marker", "installer", "start"),
    [
        ("tools/yt-assets", "uv-receipt.toml", "uv", "uv tool upgrade yt-assets"),
        ("venvs/yt-assets", "pipx_metadata.json", "pip", "pipx runpip yt-assets install --upgrade "),
        ("archive-v0/abc", "pyvenv.cfg", "uv", "uvx --refresh-package yt-dlp --python 3."),
        (".venv", "../uv.lock", "uv", "uv sync --project "),
        ("env", "pyvenv.cfg", "uv", "uv pip install --python python "),
        ("env", "pyvenv.cfg", "pip", "python -m pip install --upgrade "),
    ],
)
def test_each_kind_of_install_has_its_update_command(tmp_path, monkeypatch, environment, marker, installer, start):
    (prefix := tmp_path / environment).mkdir(parents=True)
    (prefix / marker).touch()
    written = {"INSTALLER": installer, "direct_url.json": json.dumps({"url": tmp_path.as_uri()})}
    installed = SimpleNamespace(read_text=written.get, requires=["av>=19", "yt-dlp[default,deno]>=2026"])
    monkeypatch.setattr(updating, "distribution", lambda name: installed)
    monkeypatch.delenv("UV_NO_SYNC", raising=False)
    monkeypatch.setattr(sys, "prefix", str(prefix))
    monkeypatch.setattr(sys, "executable", "python")
    command = updating.update_command()
    assert command.startswith(start) and ("install " in command) == ("yt-dlp[default,deno]" in command)


def test_a_block_under_a_wrong_clock_pauses_nothing(monkeypatch):
    pacer, right = Pacer(settings.load()), pacing.time.time()
    with monkeypatch.context() as patch:
        patch.setattr(pacing, "time", SimpleNamespace(time=lambda: right + YEAR_S))
        pacer.note_block("429")
        pacer.note_quick_look_up_failed()
        assert pacer.pause() and pacer.avoids_quick_look_up()
    assert not pacer.pause() and not pacer.avoids_quick_look_up()
    pacer.note_block("429")
    assert 0 < pacer.pause().until.timestamp() - right < 3600


def test_sentence_level_automatic_captions_last_until_the_next_line_break():
    def row(start, words):
        return {"tStartMs": start, "dDurationMs": 3000, "wWinId": 1, "segs": [{"utf8": words, "acAsrConf": 0}]}

    line_break = {"tStartMs": 106950, "wWinId": 1, "aAppend": 1, "segs": [{"utf8": "\n"}]}
    events = [row(98560, "아주 긴 문장입니다."), line_break, row(106960, "끝.")]
    assert [cue[:2] for cue in parse_captions(json.dumps({"events": events}))] == [(98.56, 106.95), (106.96, 109.96)]
    human = parse_captions(json.dumps({"events": [events[0], events[2]]}))
    assert human[0].end_s == 101.56
