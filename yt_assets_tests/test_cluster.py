import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import dagster as dg
import pytest
import redis

from yt_assets import api, settings
from yt_assets.defs.instance import open_instance
from yt_assets.errors import UsageError, YtError
from yt_assets.models.whisper import converted_folder
from yt_assets_tests import servers
from yt_assets_tests.conftest import SCRIPTS, cli, eventually, free_port, need
from yt_assets_tests.recordings import lecture, plant_word
from yt_assets_tests.youtube import SAMPLE, video

PART_OF_PASSWORD = servers.PASSWORD[:7]


@pytest.fixture(scope="module")
def database():
    need(servers.INITDB)
    with servers.postgres() as url:
        yield url


@pytest.fixture
def shared(database, tmp_path, monkeypatch):
    """The shared folder, with everything set up but Redis."""
    need("redis-server")
    converted_folder(settings.load())  # or the first worker would fall silent over that, on a busy machine
    (folder := tmp_path / "공유 folder").mkdir()
    api.config_set("YT_CLUSTER_DATABASE", database)
    monkeypatch.setenv("YT_CLUSTER_DATABASE", database)
    monkeypatch.setenv("YT_CLUSTER_FOLDER", str(folder))
    monkeypatch.setenv("YT_CLUSTER_PATIENCE_S", "10")
    return folder


@pytest.fixture
def broker(shared, monkeypatch):
    with servers.redis(free_port()) as url:
        monkeypatch.setenv("YT_CLUSTER_BROKER", url)
        yield url


def heard(video_id):
    return " ".join(segment.text for segment in api.show(video_id).segments)


def output_of(worker_home):
    return (worker_home / "worker.log").read_text("utf-8")


def test_a_worker_is_killed_mid_video(youtube, home, shared, broker, database, tmp_path):
    homes = [tmp_path / "first", tmp_path / "second"]
    path = lecture(tmp_path / "lecture.wav", tellings=20)
    with (
        ThreadPoolExecutor() as background,
        servers.worker(homes[0], os.environ) as first,
        servers.worker(homes[1], os.environ) as second,
    ):
        fetching = background.submit(api.fetch, [path, "nocaptions1", "autosubs001"])
        [kept, *_] = eventually(lambda: list(shared.glob("*/file-*/*.words")) or fetching.done())
        victim, survivor = (first, second) if "file-" in output_of(homes[0]) else (second, first)
        victim.kill()
        plant_word(kept, "Quokka")
        outcomes = fetching.result().results
        assert [each.name.split("@")[0] for each in api.workers()] == [str(survivor.pid)]
        survivor.terminate()
        assert survivor.wait(120) == 0

    long_id = outcomes[0].video_id
    assert [each.status for each in outcomes] == ["ok"] * 3
    assert (heard(long_id).count("Quokka"), heard(long_id).count("oven"), heard("nocaptions1").count("oven")) == (
        1,
        20,
        1,
    )
    assert api.search("quokka").hits[0].video_id == long_id
    output = output_of(homes[0]) + output_of(homes[1])
    assert output.count(f"{long_id}: done") == output.count("nocaptions1: done") == 1
    stored = open_instance(home).fetch_materializations(dg.AssetKey("transcribed"), 10).records
    assert sorted(each.partition_key for each in stored) == sorted(each.video_id for each in outcomes)
    assert not list(shared.glob("*/*")) and not list((home / "downloads").iterdir())
    assert not [file for each in homes for file in each.rglob("*.duckdb*")]

    dump = subprocess.run([servers.INITDB.with_name("pg_dump"), database], capture_output=True, check=True).stdout
    assert long_id.encode() in dump and PART_OF_PASSWORD.encode() not in dump
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert [file for file in files if PART_OF_PASSWORD.encode() in file.read_bytes()] == [home / "config.env"]


def test_outages_are_named_and_lose_nothing(youtube, home, shared, database, tmp_path, monkeypatch):
    def complaint(**env):
        with monkeypatch.context() as patch:
            for name, value in env.items():
                patch.setenv(name, value)
            [outcome] = api.fetch("nocaptions1").results
        assert outcome.failure.retry_at and PART_OF_PASSWORD not in outcome.message
        return outcome.message

    with servers.redis(port := free_port()) as url:
        monkeypatch.setenv("YT_CLUSTER_BROKER", url)
        assert "No worker answers" in complaint()
        assert "password authentication failed" in complaint(YT_CLUSTER_DATABASE=database.replace("sesame", "oats"))
        assert "Mount it" in complaint(YT_CLUSTER_FOLDER=str(tmp_path / "not mounted"))
    assert "Redis cannot be used" in complaint()
    assert "Redis cannot be used" in cli("worker", code=1).stderr
    assert api.fetch("autosubs001").exit_code == 0

    with servers.redis(port), servers.worker(tmp_path / "worker", os.environ):
        assert [each.status for each in api.fetch_pending().results] == ["ok"]
        assert "oven" in heard("nocaptions1") and youtube.kinds().count("media") == 1

        (youtube.folder / "noise.m4a").write_bytes(b"no sound at all" * 100)
        youtube.publish(video("brokenaudio", captions=[], audio="noise.m4a"))
        failure = api.fetch("brokenaudio").results[0].failure
        assert failure.kind == "permanent" and "cannot be decoded" in failure.message


def test_neither_a_killed_home_nor_an_emptied_redis_costs_a_video(home, shared, broker, tmp_path):
    worker_home = tmp_path / "worker"
    queue = redis.Redis.from_url(broker)

    def is_one_at_work_and_one_in_line():
        return "transcribing" in output_of(worker_home) and queue.keys("dagster*")

    with servers.worker(worker_home, os.environ):
        with subprocess.Popen([SCRIPTS / "yt-ai", "fetch", lecture(tmp_path / "a.wav", 8), SAMPLE]) as fetch:
            eventually(lambda: is_one_at_work_and_one_in_line() or fetch.poll() is not None)
            fetch.kill()
        queue.flushall()
        assert api.fetch_pending().exit_code == 0
    assert api.status().counts["transcribed"] == 2
    assert output_of(worker_home).count(": transcribing") == output_of(worker_home).count(": done") == 2


def test_a_redis_that_goes_silent_is_an_outage(broker, monkeypatch):
    from yt_assets.speech.cluster import servers as connections

    instance = connections.open_instance(settings.load(), "home")
    options = connections.celery_of(instance).conf.broker_transport_options
    monkeypatch.setitem(options, "socket_timeout", options["socket_timeout"] / 20)
    server = redis.Redis.from_url(broker).info()["process_id"]
    os.kill(server, signal.SIGSTOP)
    try:
        with pytest.raises(YtError, match="Redis cannot be used"), connections.explaining_outages(settings.load()):
            connections.list_workers(instance, 1)
    finally:
        os.kill(server, signal.SIGCONT)


@pytest.mark.parametrize("url", ["redis://:hunter2/open@host", "redis://:hunter2#@host:1", "amqp://:hunter2@host"])
def test_a_faulty_url_is_refused_unquoted(url):
    with pytest.raises(UsageError, match="redis://USER") as refusal:
        api.config_set("YT_CLUSTER_BROKER", url)
    assert "hunter2" not in str(refusal.value)


def test_a_password_is_hidden_however_its_url_is_written():
    current = settings.parse({"YT_CLUSTER_DATABASE": "postgres://yt:a%2Fb@host/db"})
    assert current.redact("postgresql+psycopg2://yt:a%2Fb@host yt:a/b@host").count(":***@") == 2


def test_one_machine_imports_none_of_it():
    script = "import sys, yt_assets.definitions, yt_assets.cli.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "dagster" in loaded and not {"celery", "redis", "psycopg2", "dagster_postgres"} & set(loaded)
