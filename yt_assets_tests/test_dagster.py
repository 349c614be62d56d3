import json
import os
import shutil
import sqlite3
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from itertools import pairwise
from uuid import uuid4

import dagster as dg
import psutil
import sqlalchemy
import yaml

from yt_assets import api, settings
from yt_assets.definitions import defs
from yt_assets.defs.history import reconciling
from yt_assets.defs.instance import open_instance
from yt_assets.defs.scheduling import is_running
from yt_assets.defs.videos import partitions
from yt_assets.library.database import open_library
from yt_assets.records import STAGES
from yt_assets_tests.conftest import QUESTION_MARK, SCRIPTS, cli, eventually, free_port
from yt_assets_tests.youtube import ROOT, ago, video


def green(instance, asset="embedded"):
    return instance.get_materialized_partitions(dg.AssetKey(asset))


def tick(sensor, instance):
    return defs.resolve_sensor_def(sensor).evaluate_tick(
        dg.build_sensor_context(instance, definitions=defs, resources=defs.resources)
    )


def test_the_graph():
    dg.Definitions.validate_loadable(defs)
    graph = defs.resolve_asset_graph()
    chain = [dg.AssetKey(name) for name in ("subscriptions", *STAGES, "search_index", "daily_digest")]
    assert all(before in graph.get(after).parent_keys for before, after in pairwise(chain))


def test_the_checkouts_configuration_is_the_homes():
    checkout = yaml.safe_load((ROOT / "dagster.yaml").read_text())
    assert checkout == yaml.safe_load((ROOT / "yt_assets" / "defs" / "dagster.yaml").read_text())


def test_plain_dagster_commands_share_the_library_and_the_history(youtube, tmp_path, monkeypatch):
    shutil.copy(ROOT / "dagster.yaml", tmp_path)
    monkeypatch.setenv("YT_HOME", str(tmp_path / f"any{QUESTION_MARK}[%41] home"))
    materialize = [SCRIPTS / "dagster", "asset", "materialize", "-m", "yt_assets.definitions", "--select"]
    config = {"ops": {"requests": {"config": {"sources": ["https://youtu.be/manualsubs1"]}}}}
    subprocess.run([*materialize, "requests", "--config-json", json.dumps(config)], check=True)
    subprocess.run([*materialize, "group:videos", "--partition", "manualsubs1"], check=True)
    assert api.search("oven").hits
    api.fetch("autosubs001")
    instance = open_instance(tmp_path / f"any{QUESTION_MARK}[%41] home")
    assert green(instance) == {"manualsubs1", "autosubs001"}
    assert not instance.telemetry_enabled
    latest = instance.get_latest_materialization_event(dg.AssetKey("embedded")).asset_materialization
    facts = {name: fact.value for name, fact in latest.metadata.items()}
    assert facts["link"].endswith("autosubs001") and facts["seconds"] >= 0
    assert (facts["title"], facts["transcript source"], facts["chunks"]) == (
        "Title of autosubs001",
        "automatic captions",
        1,
    )


def test_keys_typed_into_the_ui(youtube, home):
    instance = open_instance(home)
    instance.add_dynamic_partitions("videos", ["autosubs001"])

    def run(key, *stages):
        job = defs.resolve_job_def("ingest")
        selection = [dg.AssetKey(str(stage)) for stage in stages]
        return job.execute_in_process(
            instance=instance, partition_key=key, asset_selection=selection, raise_on_error=False
        )

    assert run("autosubs001", "downloaded").success
    assert api.show("autosubs001").video.status == "downloaded"
    assert run("autosubs001", "embedded").success
    assert api.search("oven").hits and youtube.kinds().count("timedtext") == 1


def test_scattered_keys_make_a_run_for_each_stretch(home):
    instance = open_instance(home)
    partitions.register(instance, home, keys := [f"key{n}" for n in range(120)])
    stretches = list(partitions.stretches(instance, [keys[119], *keys[:60], keys[62]]))
    assert stretches == [[keys[119]], keys[:50], keys[50:60], [keys[62]]]


def test_pruning_leaves_partitions_green(youtube, home, monkeypatch):
    for video_id in ("manualsubs1", "autosubs001", "removed0001"):
        api.fetch(video_id)
    monkeypatch.setenv("YT_HISTORY_RUNS", "1")
    instance = open_instance(home)
    assert reconciling.prune(instance, settings.load()) == 3
    assert instance.get_runs_count() == 1
    assert all(green(instance, stage) >= {"manualsubs1", "autosubs001"} for stage in STAGES)


def test_checks(youtube, home, monkeypatch):
    youtube.publish(youtube.talk("cutshort001", ["Only this."], duration=3000), video("complete001", duration=9))
    api.fetch(["cutshort001", "complete001"])
    with open_library(home) as db:
        db.execute("UPDATE transcripts SET cue_count = 0 WHERE video_id = 'complete001'")
    monkeypatch.setattr("yt_assets.search.ann.MAX_UNINDEXED_ROWS", -1)
    results = defs.resolve_job_def("check").execute_in_process().get_asset_check_evaluations()
    assert {
        each.check_name: (each.passed, getattr(each.metadata.get("newest"), "value", None)) for each in results
    } == {
        "no_empty_transcripts": (False, "complete001"),
        "no_truncated_transcripts": (False, "cutshort001"),
        "index_is_current": (False, None),
    }
    assert [each.job_name for each in tick("upkeep_sensor", open_instance(home)).run_requests] == ["index"]


def test_a_block_pauses_background_work_visibly(youtube, home):
    api.subscribe("@workshop")
    instance = open_instance(home)
    assert tick("subscription_sensor", instance).run_requests
    api.discover()
    assert tick("subscription_sensor", instance).skip_message == "No subscription is due."
    assert tick("waiting_sensor", instance).run_requests
    api.fetch("botcheck001")
    assert "bot check" in tick("waiting_sensor", instance).skip_message
    assert "paused: until" in cli("status").stdout
    assert api.fetch("autosubs001").exit_code == 0


def test_the_schedule_asks_for_today(home):
    from yt_assets.records import now

    context = dg.build_schedule_context(open_instance(home), now(), repository_def=defs.get_repository_def())
    [request] = defs.resolve_schedule_def("digest_schedule").evaluate_tick(context).run_requests
    assert request.partition_key == api.digest().date


@contextmanager
def running_up():
    port = free_port()
    with subprocess.Popen([SCRIPTS / "yt-ai", "up", "--port", str(port)], stdout=subprocess.PIPE, text=True) as up:
        try:
            assert str(port) in up.stdout.readline()
            yield up, port
        finally:
            family = psutil.Process(up.pid).children(recursive=True)
            up.terminate()
            assert up.wait(60) == 0 or os.name == "nt"  # where that is a kill
            assert not [each for each in psutil.wait_procs(family, 10)[1] if each.status() != psutil.STATUS_ZOMBIE]


def status_of(port, **headers):
    try:
        return urllib.request.urlopen(
            urllib.request.Request(f"http://127.0.0.1:{port}/server_info", headers=headers)
        ).status
    except urllib.error.HTTPError as error:
        return error.code


def test_unattended(youtube, home, monkeypatch):
    monkeypatch.setenv("YT_DISCOVER_INTERVAL_S", "15")
    channel = youtube.open_channel("unattended")
    api.subscribe(channel)
    youtube.publish(*(video(f"backlog{n:04}", channel, published=ago(hours=n + 1)) for n in range(30)))
    instance = open_instance(home)

    def searchable():
        return api.status().counts.get("transcribed", 0)

    with running_up() as (_, port):
        assert status_of(port) == 200
        assert status_of(port, Host="evil.example") == status_of(port, Origin="http://evil.example") == 403
        assert "already running" in cli("up", "--port", free_port(), code=1).stderr
        assert status_of(int(os.environ["YT_MCP_PORT"])) == 401
        eventually(searchable)
        [run] = instance.get_runs(dg.RunsFilter(job_name="ingest"))
        with suppress(psutil.NoSuchProcess):
            psutil.Process(int(run.tags["yt/process"].split()[0])).kill()
        youtube.publish(youtube.talk("brandnew001", ["Quokkas live on an island."], channel=channel, published=ago()))
        eventually(lambda: searchable() == 31 and not api.status().waiting)
        eventually(lambda: api.search("quokka").hits[0].video_id == "brandnew001")
        assert instance.get_run_by_id(run.run_id).is_failure
        eventually(lambda: len(green(instance)) == 31)
        assert "tools from http" in next(each.detail for each in api.doctor() if each.name == "up")


def test_a_run_whose_process_is_gone_is_ended(home):
    from yt_assets import processes

    instance, job = open_instance(home), defs.resolve_job_def("index")
    with subprocess.Popen([SCRIPTS / "python", "-c", "input()"], stdin=subprocess.PIPE) as process:
        run = instance.create_run_for_job(
            job, status=dg.DagsterRunStatus.STARTED, tags={"yt/process": processes.name_of(process.pid)}
        )
        reconciling.end_dead_runs(instance, settings.load())
        assert is_running(instance, "index")
        process.kill()
    reconciling.end_dead_runs(instance, settings.load())
    assert instance.get_run_by_id(run.run_id).is_failure


def test_a_run_that_is_started_again_is_not_taken_for_its_dead_original(home):
    instance, job = open_instance(home), defs.resolve_job_def("index")
    dead = {"yt/process": "4000000 1", "yt/run": (first := str(uuid4()))}
    instance.create_run_for_job(job, run_id=first, tags=dead)  # killed before it started
    again = instance.create_run_for_job(job, status=dg.DagsterRunStatus.STARTING, tags=dead)
    reconciling.end_dead_runs(instance, settings.load())
    assert instance.get_run_by_id(first).is_failure and not instance.get_run_by_id(again.run_id).is_finished


def test_more_keys_than_sqlite_takes_variables(home):
    def limit_as_in_most_builds(connection, _):
        connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)

    instance, keys = open_instance(home), [f"key{n}" for n in range(40_000)]
    sqlalchemy.event.listen(sqlalchemy.Engine, "connect", limit_as_in_most_builds)
    try:
        partitions.register(instance, home, [*keys, keys[-1]])
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "connect", limit_as_in_most_builds)
    assert instance.get_dynamic_partitions("videos") == keys


def test_a_video_deleted_before_its_run_is_passed_over(youtube, home):
    partitions.register(open_instance(home), home, ["manualsubs1", "another0001", "autosubs001"])

    class Deleting(api.Watcher):
        def finished(self, outcome):
            api.delete("autosubs001")

    fetched = api.fetch(["manualsubs1", "autosubs001"], watcher=Deleting())
    assert [(each.video_id, each.status) for each in fetched.results] == [("manualsubs1", "ok")]


def test_a_sensor_asks_for_videos_that_dagster_has_forgotten(youtube, home, monkeypatch):
    api.fetch("manualsubs1")
    instance = open_instance(home)
    partitions.unregister(home, ["manualsubs1"])
    monkeypatch.setenv("YT_WRITER", "openai")
    [request] = tick("writer_sensor", instance).run_requests
    assert request.tags["dagster/partition"] == "manualsubs1"
