import json
import shutil
import subprocess

import dagster as dg
import pytest

from yt_assets import api
from yt_assets.defs.instance import open_instance
from yt_assets.library.database import open_library, value
from yt_assets.records import Stage
from yt_assets_tests.conftest import SCRIPTS, cli, cli_json, free_port
from yt_assets_tests.youtube import BREAD, BROT, PLAYLIST, SAMPLE, srt, video


def count(home, table):
    with open_library(home) as db:
        return value(db, f"SELECT count(*) FROM {table}")


def test_a_link_becomes_searchable_from_the_command_line(youtube, home):
    assert cli("fetch", "https://youtu.be/manualsubs1?t=4").stdout == "stored manualsubs1\n"
    assert len(youtube.requests()) <= 4
    shown = cli_json("show", "manualsubs1")
    assert (shown["status"], shown["stage"], shown["failure"]) == ("transcribed", "embedded", None)
    assert (shown["title"], shown["tags"]) == ("Sourdough <basics> & more", "bread,baking")
    assert shown["segments"][1] == {"start_s": 3, "end_s": 6, "text": BREAD[1], "speaker": None}
    assert (shown["transcript"], shown["transcript_source"]) == (" ".join(BREAD), "human captions")
    [hit] = cli_json("search", "how long does it stay in the oven")
    assert (hit["link"], hit["chapter"]) == ("https://www.youtube.com/watch?v=manualsubs1&t=6s", "The oven")
    assert "[00:00] Today" in cli("transcript", "manualsubs1").stdout
    assert cli("status").stdout == f"transcribed: 1\nhome: {home}\n"
    assert cli("fetch", "-dashfirst1").stdout == "stored -dashfirst1\n"
    assert cli("delete", "-dashfirst1").stdout == "deleted -dashfirst1\n"
    assert [each["video_id"] for each in cli_json("list")] == ["manualsubs1"]
    assert open_instance(home).get_dynamic_partitions("videos") == ["manualsubs1"]


def test_captions_are_in_the_spoken_language(youtube, monkeypatch):
    german = ["german00001", "dubbed00001", "foreignsubs"]
    api.fetch(german)
    assert {(api.show(each).transcript_lang, api.show(each).transcript) for each in german} == {("de", " ".join(BROT))}
    monkeypatch.setenv("YT_CAPTION_LANGS", "fr, en")
    api.fetch(german, force=True)
    assert [api.show(each).transcript_lang for each in german] == ["de", "de", "en"]
    assert not any("tlang" in request["query"] for request in youtube.requests())


FAULTS = {
    "private0001": ("needs_access", "private", 4),
    "removed0001": ("permanent", "removed", 1),
    "members0001": ("needs_access", "members-only", 4),
    "agegated001": ("needs_access", "age-restricted", 4),
    "livenow0001": ("not_yet", "live stream", 1),
    "upcoming001": ("not_yet", "upcoming", 1),
    "premiere001": ("not_yet", "Premieres in", 1),
    "toolong0001": ("permanent", "limit of 24", 1),
    "botcheck001": ("blocked", "bot check", 3),
    "ratelimit01": ("blocked", "rate-limiting", 3),
    "subs429ever": ("blocked", "429", 3),
    "subsempty01": ("retry", "empty reply", 1),
    "media403all": ("retry", "403", 1),
    "nonexistent": ("permanent", "unavailable", 1),
}


def test_each_fault_is_stored_and_leaves_its_batch_green(youtube, home):
    fine = ["unlisted001", "watch429all", "trans429all", "waslive0001"]
    fetched = api.fetch([*fine[:2], *FAULTS, *fine[2:]])
    assert fetched.exit_code == 1
    for outcome in fetched.failed:
        kind, cause, code = FAULTS[outcome.video_id]
        stored = api.show(outcome.video_id).video
        assert (stored.stage, stored.failure.kind, api.Fetched([outcome]).exit_code) == ("discovered", kind, code)
        assert cause in stored.failure.message
        assert (stored.failure.retry_at is None) == (kind == "permanent")
        assert stored.status == ("stream" if kind == "not_yet" else "discovered")
    assert {request["video"] for request in youtube.requests() if request["kind"] == "media"} == {"media403all"}

    from yt_assets.defs.videos.partitions import video_partitions

    colours = open_instance(home).get_status_by_partition(dg.AssetKey("embedded"), [*fine, *FAULTS], video_partitions)
    assert {key: colour.value for key, colour in colours.items()} == dict.fromkeys(
        fine, "MATERIALIZED"
    ) | dict.fromkeys(FAULTS, "FAILED")
    logged = [json.loads(line) for line in (home / "logs" / "common.jsonl").read_text("utf-8").splitlines()]
    assert {entry["video_id"] for entry in logged if entry["level"] == "error"} == set(FAULTS)


def test_exit_codes_and_messages(youtube):
    assert "bot check" in cli("fetch", "botcheck001", code=3).stderr
    assert "only captions" in cli("fetch", "nocaptions1", "--captions-only", code=1).stderr
    assert "exclude" in cli("fetch", "autosubs001", "--captions-only", "--whisper", code=2).stderr
    assert "not found" in cli("show", "autosubs001", code=1).stderr
    assert "YYYY-MM-DD" in cli("list", "--since", "01/02/2026", code=2).stderr


def test_a_passing_fault_clears(youtube):
    youtube.publish(video("subs429once", faults={"timedtext_429": 1}))
    assert api.fetch("subs429once").exit_code == 3
    assert api.fetch_pending().exit_code == 0
    assert api.show("subs429once").video.failure is None


def test_a_blocked_address_is_left_alone(youtube):
    youtube.edit(lambda catalogue: catalogue.update(faults={"bot_check": True}))
    assert api.fetch("@workshop").exit_code == 3
    assert len({request["video"] for request in youtube.requests()} - {None}) == 5
    assert api.status().waiting == 9


def test_whisper_takes_over_without_captions_and_the_audio_is_deleted(youtube, home, monkeypatch):
    monkeypatch.setenv("PATH", "")  # the main job needs no ffmpeg
    youtube.publish(video("dubbednocap", captions=[], dubs={"de": "dub.m4a"}))
    assert api.fetch("dubbednocap").exit_code == 0
    assert youtube.kinds().count("media") == 1
    assert "flour and water" in api.show("dubbednocap").transcript
    assert not list((home / "downloads").iterdir())


def test_signing_in(youtube, monkeypatch):
    cookies = youtube.state / "cookies.txt"
    before = cookies.read_bytes()
    monkeypatch.setenv("YT_COOKIES_FILE", str(cookies))
    assert api.fetch(["agegated001", "botcheck001", "nocaptions1"]).exit_code == 0
    assert cookies.read_bytes() == before
    monkeypatch.delenv("YT_COOKIES_FILE")
    monkeypatch.setenv("YT_COOKIES_BROWSER", "Firefox")
    # Each system has its own place for profiles, and the developer's are none of our business.
    monkeypatch.setattr("yt_dlp.cookies._firefox_browser_dirs", lambda: [str(youtube.state / "config/mozilla/firefox")])
    assert api.fetch("agegated001", force=True).exit_code == 0


@pytest.mark.parametrize(("key", "value"), [("YT_COOKIES_BROWSER", "vivaldi"), ("YT_COOKIES_FILE", "cookies.json")])
def test_unusable_cookies_are_named(youtube, home, tmp_path, monkeypatch, key, value):
    home.mkdir()
    (home / "cookies.json").write_text('[{"name": "SID", "value": "hunter2"}]')
    for name, setting in {key: value, "XDG_CONFIG_HOME": str(tmp_path)}.items():
        monkeypatch.setenv(name, setting)
    [outcome] = api.fetch("autosubs001").results
    assert "cookies" in outcome.message.lower() and "hunter2" not in outcome.message
    assert outcome.failure.retry_at  # the settings are at fault, so the video is not given up


def test_the_proxy_setting_is_used_and_its_password_is_not_stored(youtube, home, monkeypatch):
    for name in ("HTTPS_PROXY", "https_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("YT_PROXY", youtube.env["HTTPS_PROXY"])
    assert api.fetch("autosubs001").exit_code == 0
    monkeypatch.setenv("YT_PROXY", f"http://me:hunter2@127.0.0.1:{free_port()}")
    assert api.fetch("manualsubs1").results[0].failure.kind == "retry"
    assert not [file for file in home.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]


def test_lists_are_fetched_up_to_a_limit(youtube):
    assert [each.video_id for each in api.fetch(PLAYLIST).results] == ["manualsubs1", "autosubs001"]
    assert [each.status for each in api.fetch("youtube.com/@workshop", limit=2).results] == ["already_stored"] * 2
    assert "Check the link" in api.fetch("@nobody").results[0].message


def test_fetching_twice_at_once_duplicates_nothing(youtube, home):
    both = [subprocess.Popen([SCRIPTS / "yt-ai", "fetch", "manualsubs1"]) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    assert youtube.kinds().count("timedtext") == 1
    assert [count(home, table) for table in ("videos", "transcripts", "chunks", "embeddings")] == [1, 1, 3, 3]


def test_force_replaces_a_transcript_only_with_a_complete_one(youtube, home):
    api.fetch("autosubs001")
    youtube.publish(video("autosubs001", faults={"timedtext_empty": True}))
    assert api.fetch("autosubs001", force=True).exit_code == 1
    assert api.show("autosubs001").video.stage is Stage.EMBEDDED
    assert api.search("oven").hits
    youtube.publish(youtube.talk("autosubs001", ["Comets have two tails."]))
    api.fetch("autosubs001", force=True)
    assert [hit.text for hit in api.search("oven").hits] == ["Comets have two tails."]
    assert count(home, "embeddings") == 1


def test_a_fetch_goes_on_from_the_stage_that_failed(youtube, monkeypatch):
    monkeypatch.setenv("YT_EMBEDDING_BACKEND", "openai")
    assert "OPENAI_API_KEY" in api.fetch("autosubs001").results[0].message
    assert api.show("autosubs001").video.stage is Stage.CHUNKED
    monkeypatch.delenv("YT_EMBEDDING_BACKEND")
    youtube.forget_requests()
    assert api.fetch_pending().exit_code == 0
    assert api.search("oven").hits and not youtube.requests()


def test_local_files(tmp_path):
    (subtitles := tmp_path / "빵 & talk.SRT").write_bytes(
        srt(["오늘은 빵을 굽습니다.", "먼저 반죽을 합니다."]).encode("cp949")
    )
    shutil.copy(SAMPLE, media := tmp_path / "sample.m4a")
    korean, spoken = (each.video_id for each in api.fetch([subtitles, media]).results)
    assert api.search("반죽", lang="ko").hits[0].link == f"{subtitles.as_uri()}#t=3"
    assert api.search("hot oven").hits[0].video_id == spoken
    moved = subtitles.rename(tmp_path / "moved.srt")
    assert api.fetch([moved]).results[0].video_id == korean
    assert api.search("반죽").hits[0].link.startswith(moved.as_uri())
    moved.write_text(srt(["Corrected."]))
    api.fetch([moved], force=True)
    assert api.show(korean).transcript == "Corrected."
    api.delete(korean, spoken)
    assert moved.exists() and media.exists()


@pytest.mark.parametrize(("name", "size", "cause"), [("big.srt", 101_000_000, "100 MB"), ("notes.pdf", 10, "no sound")])
def test_unusable_files_are_refused(tmp_path, name, size, cause):
    with (tmp_path / name).open("wb") as file:
        file.truncate(size)
    assert cause in api.fetch(name).results[0].message
    assert api.list_videos() == []
