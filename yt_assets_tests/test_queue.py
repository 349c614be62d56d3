"""What waits, when it is tried again, and how it leaves the queue."""

import shutil
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest

from yt_assets import api, days, settings
from yt_assets.definitions import defs
from yt_assets.defs.history import reconciling
from yt_assets.defs.instance import open_instance
from yt_assets.library import queue
from yt_assets.library.database import open_library
from yt_assets.records import Stage, now
from yt_assets.speech.transcriber import Transcriber
from yt_assets_tests.conftest import cli
from yt_assets_tests.youtube import SAMPLE, srt, track, video


def due(home):
    with open_library(home) as db:
        return queue.waiting(db, settings.load(), due_only=True)


def test_a_failed_replacement_is_tried_again_and_takes_what_was_removed(youtube, home):
    assert api.fetch("manualsubs1").exit_code == 0 and api.show("manualsubs1").video.chapters
    youtube.publish(youtube.talk("manualsubs1", ["Comets have two tails."], faults={"timedtext_empty": True}))
    assert api.fetch("manualsubs1", force=True).results[0].failure.retry_at
    assert [each.video_id for each in api.queue()] == ["manualsubs1"] and api.search("oven").hits
    youtube.publish(youtube.talk("manualsubs1", ["Comets have two tails."]))
    assert api.fetch_pending().exit_code == 0
    shown = api.show("manualsubs1")
    assert (shown.transcript, shown.video.failure, api.queue()) == ("Comets have two tails.", None, [])
    assert (shown.video.chapters, shown.video.description, shown.video.tags) == ([], None, None)


def test_closed_videos_are_tried_when_they_may_have_opened(youtube, home, monkeypatch):
    api.fetch(["members0001", "agegated001"])
    youtube.publish(video("members0001"))
    assert due(home) == []
    assert {each.video_id: each.status for each in api.fetch_pending().results} == {
        "members0001": "ok",
        "agegated001": "failed",
    }
    with open_library(home) as db:
        db.execute("UPDATE videos SET added_at = added_at - INTERVAL 31 DAY")
    api.fetch_pending()
    assert api.queue() == []
    monkeypatch.setenv("YT_COOKIES_FILE", str(youtube.state / "cookies.txt"))
    assert due(home) == ["agegated001"]


def test_a_wait_set_by_a_clock_that_was_ahead_is_over(youtube, home, monkeypatch):
    api.fetch("subsempty01")
    assert due(home) == []
    monkeypatch.setattr(queue, "now", lambda: now() - timedelta(days=365))
    assert due(home) == ["subsempty01"]


def test_videos_that_go_during_a_batch_stay_gone(youtube, home):
    api.subscribe("@workshop", min_duration_s=0)
    ids = [each.video_id for each in api.discover().videos]
    gone = []

    class Unsubscribing(api.Watcher):
        def progress(self, subject, task, done, total):
            if subject and not gone:
                gone.append(subject)
                api.unsubscribe("The Workshop")

    results = api.fetch_pending(watcher=Unsubscribing()).results
    stored = {each.video_id for each in api.list_videos()}
    assert len(ids) > 5 and len(stored) <= 2 and api.queue() == []
    assert {each.video_id for each in results if each.status == "skipped"} == set(ids) - stored
    assert set(open_instance(home).get_dynamic_partitions("videos")) == stored


@pytest.mark.parametrize("stop", [KeyboardInterrupt, api.CancelledError])
def test_a_stopped_fetch_leaves_nothing_queued(youtube, home, stop):
    api.subscribe("@workshop", title_filter="autosubs")
    api.discover()

    class Stopping(api.Watcher):
        def progress(self, subject, task, done, total):
            raise stop()

    with pytest.raises(stop) as stopped:
        api.fetch("@workshop", whisper=True, watcher=Stopping())
    assert "dropped 8 videos" in stopped.value.__notes__[0]
    with open_library(home) as db:
        assert queue.orders(db, due_ids := queue.waiting(db, settings.load(), due_only=True)) == {
            "autosubs001": ("subscription", "auto", False)
        }
    assert open_instance(home).get_dynamic_partitions("videos") == due_ids


def test_seeing_and_dropping_what_waits(youtube):
    api.subscribe("@workshop")
    first, *others = (each.video_id for each in api.discover() and api.queue("the workshop"))
    assert cli("queue").stdout.startswith(first)
    with pytest.raises(api.NotFoundError):
        api.drop(first, "nonexistent")
    assert api.drop(f"https://youtu.be/{first}") == [first]
    assert cli("drop", "--channel", "The Workshop").stdout == f"dropped {len(others)} videos\n"
    assert api.discover().videos == api.list_videos() == []


def test_kills_during_language_detection_back_off(youtube, home, monkeypatch):
    youtube.publish(video("twotongues1", captions=[track("de", "manual"), track("en", "manual")], language=None))

    def killed(self, recording, progress):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Transcriber, "detect_language", killed)
        api.fetch("twotongues1")
    instance = open_instance(home)
    for waiting in (["twotongues1"], []):
        tags = {"yt/process": "4000000 1", "dagster/partition": "twotongues1"}
        job = defs.resolve_job_def("ingest")
        plan = dg._core.execution.api.create_execution_plan(job)
        instance.create_run_for_job(job, plan, status=dg.DagsterRunStatus.STARTED, tags=tags)
        reconciling.end_dead_runs(instance, settings.load())
        assert due(home) == waiting
    monkeypatch.setattr(Transcriber, "detect_language", lambda *arguments: "de")
    api.fetch_pending()
    assert (api.show("twotongues1").transcript_lang, api.show("twotongues1").video.stage) == ("de", Stage.EMBEDDED)


def test_days_are_the_users(youtube, monkeypatch):
    monkeypatch.setenv("YT_TIMEZONE", "Asia/Seoul")
    just_after_midnight = days.start_of(days.today()) + timedelta(seconds=1)
    youtube.publish(video("midnight001", published=just_after_midnight.astimezone(UTC).isoformat()))
    api.fetch("midnight001")
    today = datetime.now(just_after_midnight.tzinfo).date().isoformat()
    assert [each.published_at for each in api.list_videos(since="today")] == [today]


def test_a_file_is_known_by_its_content(tmp_path):
    first, second = srt(["The first meeting."]), srt(["The second meeting."])
    (meeting := tmp_path / "meeting.srt").write_text(first)
    original = api.fetch_one("meeting.srt")
    meeting.write_text("1\nnot a subtitle file")
    assert api.fetch("meeting.srt", force=True).exit_code == 1
    with pytest.raises(api.NotFoundError, match=f"has changed.*{original}"):
        api.delete("meeting.srt")
    meeting.write_text(second)
    api.fetch("meeting.srt", force=True)
    (tmp_path / "saved.srt").write_text(first)
    saved = api.show(api.fetch_one("saved.srt"))
    assert (saved.transcript, saved.video.title) == ("The first meeting.", "saved")
    assert (api.show(original).transcript, api.show(original).video.title) == ("The second meeting.", "meeting")

    shutil.copy(meeting, "copy.srt")
    assert api.show("copy.srt").video.title == "meeting"
    meeting.rename("renamed.srt")
    assert api.show("meeting.srt").video.video_id == original
    assert api.show("renamed.srt").video.url.endswith("renamed.srt")
    assert api.delete("renamed.srt") == [original]


def test_a_recording_is_not_taken_for_the_file_that_has_its_name_now(tmp_path, monkeypatch):
    from yt_assets.records import Cue, Transcript
    from yt_assets.sources.registry import open_media

    monkeypatch.setattr(Transcriber, "transcribe", lambda *_: Transcript([Cue(0, 1, "Bread.")], "en", "whisper"))
    shutil.copy(SAMPLE, recording := tmp_path / "recording.m4a")
    video_id = api.fetch_one("recording.m4a")
    recording.rename("renamed.m4a")
    recording.write_bytes(SAMPLE.read_bytes() + b"another")
    with pytest.raises(api.SourceError, match="another file"):
        open_media(settings.load(), api.show(video_id).video).seekable_sound()
    assert open_media(settings.load(), api.show("renamed.m4a").video).seekable_sound().endswith("renamed.m4a")


def test_the_users_files_among_the_downloads_stay(youtube, tmp_path, monkeypatch):
    monkeypatch.setenv("YT_DOWNLOADS_DIR", str(tmp_path))
    (own := tmp_path / "autosubs001" / "my copy.mp4").parent.mkdir()
    own.write_text("mine")
    api.delete(api.fetch_one("https://youtu.be/autosubs001"))
    assert list(own.parent.iterdir()) == [own]


def test_delete_leaves_no_title_or_speech_in_the_home(youtube, home, tmp_path):
    channel = youtube.open_channel("secrets")
    youtube.publish(
        youtube.talk("forgetme001", ["The quokka hides the treasure here."] * 3, channel=channel, title="Zanzibar"),
        video("keepme00001", channel),
    )
    api.subscribe(channel)
    api.discover()
    api.fetch_pending()
    (file := tmp_path / "Timbuktu.srt").write_text(srt(["The wombat knows."]))
    config = {"ops": {"requests": {"config": {"sources": [str(file)]}}}}
    instance = open_instance(home)
    defs.resolve_implicit_global_asset_job_def().execute_in_process(
        config, instance, asset_selection=[dg.AssetKey("requests")]
    )
    api.fetch_pending()
    api.save_summary("forgetme001", "About the quokka.", [{"quote": "quokka hides the treasure", "label": "Where"}])
    api.digest()
    api.export()
    api.subtitles_export("forgetme001")
    reconciling.reconcile(instance, home)

    def holding():
        words = (b"zanzibar", b"quokka", b"timbuktu", b"wombat")
        files = (file for file in home.rglob("*") if file.is_file())
        return [
            file for file in files if any(word in (file.read_bytes() + bytes(file)[-60:]).lower() for word in words)
        ]

    assert {file.relative_to(home).parts[0] for file in holding()} >= {"dagster", "logs", "export", "digests"}
    api.delete("forgetme001", str(file))
    assert holding() == []
    assert instance.get_materialized_partitions(dg.AssetKey("embedded")) == {"keepme00001"}
    assert instance.get_materialized_partitions(dg.AssetKey("daily_digest")) == {str(days.today())}
    assert instance.get_latest_materialization_event(dg.AssetKey("chunked")).asset_materialization.partition


def test_history_is_pruned_without_the_daemon(tmp_path, home, monkeypatch):
    monkeypatch.setenv("YT_HISTORY_RUNS", "1")
    written = [api.digest(day).date for day in ("yesterday", "today", "today", "today")]
    reconciling.reconcile(instance := open_instance(home), home)
    assert instance.get_runs_count() == 1
    assert len(list((home / "dagster").rglob("*-*.db"))) == 1
    assert instance.get_materialized_partitions(dg.AssetKey("daily_digest")) == set(written)
