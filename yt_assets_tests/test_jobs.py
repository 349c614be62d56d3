import json
import os
import threading
import time

import psutil
import pytest

from yt_assets import api, processes, settings
from yt_assets.api.job_worker import perform
from yt_assets.records import Stage
from yt_assets.serve import job_queue, jobs
from yt_assets.serve.worker import RunningJob
from yt_assets_tests.conftest import eventually


def ended(job):
    return api.get_job(job.job_id, 90)


def process_of(job):
    return psutil.Process(int(job.process.split()[0]))


@pytest.fixture
def patient_worker(home, monkeypatch):
    monkeypatch.setenv("YT_WORKER_IDLE_S", "300")
    yield
    for queue in (home / "jobs").glob("*.queue"):
        queue.unlink()


def light_job():
    """It fails on its argument, and so needs no model."""
    return api.start_job("fetch_pending", limit=0)


def held_job(operation="fetch", running=None, **arguments):
    """A job of this very process, to be run by hand."""
    job = jobs.Job(os.urandom(6).hex(), operation, arguments, processes.name_of())
    job.save()
    return RunningJob(job, [] if running is None else running)


def test_one_worker_runs_everyones_jobs_at_once_with_their_own_settings(youtube, home, monkeypatch, patient_worker):
    lines = [f"This is sentence number {n} of the talk." for n in range(30)]
    ids = [f"together{n:03}" for n in range(4)]
    youtube.publish(*(youtube.talk(each, lines) for each in ids))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-never-written")
    started = []
    for video_id, target_s in zip(ids, ["600", "5", "600", None], strict=True):
        with monkeypatch.context() as patch:
            if target_s:
                patch.setenv("YT_CHUNK_TARGET_S", target_s)
            started.append(api.start_job("fetch", sources=video_id))
    assert [ended(job).result["results"][0]["status"] for job in started] == ["ok"] * 4
    assert len({job.process for job in [*started, light_job()]}) == 1
    counts = [api.sql(f"SELECT count(*) FROM library.chunks WHERE video_id = '{each}'").rows[0][0] for each in ids]
    assert counts[1] > counts[3] > counts[0] == counts[2]
    assert not any(b"sk-never" in file.read_bytes() for file in (home / "jobs").glob("[!.]*"))


def test_other_secrets_or_an_upgrade_get_another_worker(monkeypatch, patient_worker):
    first = light_job()
    monkeypatch.setenv("YT_PROXY", "http://me:secret@127.0.0.1:9")
    second = light_job()
    monkeypatch.setattr(job_queue, "installation", lambda: "upgraded")
    third = light_job()
    assert len({first.process, second.process, third.process}) == 3
    assert all("limit must be" in ended(job).error for job in (first, second, third))


def test_installing_a_package_counts_as_an_upgrade(tmp_path, monkeypatch):
    monkeypatch.setattr("sysconfig.get_path", lambda name: tmp_path)
    os.utime(tmp_path, (1, 1))
    before = job_queue.key()
    assert job_queue.key() == before
    (tmp_path / "yt_dlp-2099.1.1.dist-info").mkdir()
    assert job_queue.key() != before


def test_a_killed_worker_is_noticed_and_an_idle_one_ends(home, monkeypatch):
    monkeypatch.setenv("YT_WORKER_IDLE_S", "0")
    killed = light_job()
    process_of(killed).kill()
    assert "killed" in eventually(lambda: api.get_job(killed.job_id).error)
    job = light_job()
    assert "limit must be" in ended(job).error
    eventually(lambda: not processes.is_alive(job.process))
    assert "killed" in api.get_job(killed.job_id).error and not list((home / "jobs").glob("*.queue"))


def test_bulk_work_pauses_until_a_new_request_has_its_transcript():
    running = []
    running += [bulk := held_job("fetch_pending", running), asked := held_job("fetch", running)]
    asked.planned(["asked000001"])
    step = threading.Thread(target=bulk.progress, args=["bulk0000001", "embedding", 0, 1])
    step.start()
    asked.progress("asked000001", "downloading", 0, 1)
    step.join(0.2)
    assert step.is_alive()
    asked.progress("asked000001", "waiting for Whisper", 0, 1)  # which the bulk work may hold
    assert not asked.has_priority
    asked.progress("asked000001", "transcribing", 0, 1)
    assert asked.has_priority
    asked.reached("asked000001", Stage.TRANSCRIBED)
    assert not asked.has_priority
    step.join()


def test_a_cancelled_job_stops_at_its_next_step():
    steps = []

    def perform(job, watcher):
        for step in range(3):
            watcher.overall("counting", step, 3)
            steps.append(step)
            jobs.cancel_job(job.job_id)

    (running := held_job()).run(perform)
    assert (api.get_job(running.job.job_id).state, steps) == ("cancelled", [0])


def test_cancelling_a_fetch_drops_what_it_had_queued(youtube):
    ids = [f"mistaken{n:03}" for n in range(8)]
    youtube.publish(*(youtube.talk(each, ["Not wanted."]) for each in ids))

    def cancelled_at_once(job, watcher):
        api.cancel_job(job.job_id)
        return perform(job, watcher)

    (running := held_job(sources=ids)).run(cancelled_at_once)
    job = api.get_job(running.job.job_id)
    assert job.state == "cancelled" and "dropped 8 videos" in job.error and not api.queue()


def test_a_fault_leaves_a_traceback_without_secrets_until_a_video_is_deleted(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-never-written")
    (running := held_job()).run(lambda job, watcher: {}[settings.load().openai_api_key.get_secret_value()])
    error, log = api.get_job(running.job.job_id).error, running.job.file("log")
    assert str(log) in error and "KeyError: '***'" in log.read_text("utf-8") and "sk-never" not in error
    jobs.erase(["anyvideo001"])
    assert not log.exists()


def test_a_video_deleted_during_a_job_is_not_in_its_result(home):
    def perform(job, watcher):
        jobs.erase(["doomed00001"])
        return {"video_id": "doomed00001", "title": "Zyzzyva"}

    (running := held_job("fetch_pending")).run(perform)
    assert "deleted" in api.get_job(running.job.job_id).error
    assert [file.suffix for file in (home / "jobs").iterdir()] == [".json"]
    assert "Zyzzyva" not in running.job.file("json").read_text("utf-8")


def test_only_our_own_ended_jobs_expire(home, monkeypatch):
    monkeypatch.setenv("YT_WORKER_IDLE_S", "0")
    (old := held_job()).run(lambda job, watcher: 1 / 0)
    unfinished = held_job()
    theirs = [home / "jobs" / name for name in ("applications.json", "0123456789ab.json", "0123456789ab.log")]
    for file in theirs:
        file.write_text(json.dumps({"company": "Acme"}))
    for file in (home / "jobs").iterdir():
        os.utime(file, (time.time() - 8 * 86400,) * 2)
    ended(new := light_job())
    left = {file for file in (home / "jobs").iterdir() if file.suffix != ".queue"}
    assert left == {*theirs, unfinished.job.file("json"), new.file("json")} and not old.job.file("log").exists()
