"""What Dagster's UI says, asked of the real `yt-ai up` as the UI asks it. The tests share one server, in order."""

import json
import urllib.request

import pytest

from yt_assets import api, days
from yt_assets.records import STAGES
from yt_assets_tests.conftest import eventually, isolate
from yt_assets_tests.test_dagster import running_up
from yt_assets_tests.youtube import video

_LOCATION = {"repositoryLocationName": "yt_assets.definitions", "repositoryName": "__repository__"}
_ENTRIES = "metadataEntries { label ... on TextMetadataEntry { text } ... on IntMetadataEntry { intValue } }"


class Ui:
    def __init__(self, port):
        self.port = port

    def ask(self, query, **variables):
        body = json.dumps({"query": query, "variables": variables}).encode()
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.port}/graphql", body, {"Content-Type": "application/json"}
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            answer = json.load(reply)
        assert "errors" not in answer, answer
        return next(iter(answer["data"].values()))

    def asset(self, name, fields):
        return self.ask(f'{{ assetNodeOrError(assetKey: {{path: ["{name}"]}}) {{ ... on AssetNode {{ {fields} }} }} }}')

    def colours(self, name):
        statuses = "... on DefaultPartitionStatuses { materializedPartitions failedPartitions }"
        node = self.asset(name, f"partitionKeys assetPartitionStatuses {{ {statuses} }}")
        green, red = node["assetPartitionStatuses"].values()
        return {key: "red" if key in red else "green" if key in green else "missing" for key in node["partitionKeys"]}

    def facts(self, name, key, kind="assetMaterializations"):
        [event] = self.asset(name, f'{kind}(partitions: ["{key}"], limit: 1) {{ runId {_ENTRIES} }}')[kind]
        entries = {each["label"]: each.get("text", each.get("intValue")) for each in event["metadataEntries"]}
        return entries | {"run": event["runId"]}

    def add_partition(self, key):
        mutation = """mutation($key: String!, $where: RepositorySelector!) {
            addDynamicPartition(partitionKey: $key, partitionsDefName: "videos", repositorySelector: $where)
            { __typename } }"""
        assert self.ask(mutation, key=key, where=_LOCATION)["__typename"] == "AddDynamicPartitionSuccess"

    def materialize(self, assets, key=None, config=None):
        selection = {"assetSelection": [{"path": [str(name)]} for name in assets], "assetCheckSelection": []}
        parameters = {
            "selector": _LOCATION | {"jobName": "__ASSET_JOB"} | selection,
            "executionMetadata": {"tags": [{"key": "dagster/partition", "value": key}] if key else []},
            "runConfigData": config or {},
        }
        return self._await("launchRun(executionParams: $p)", "ExecutionParams", parameters)

    def re_execute(self, run):
        parameters = {"parentRunId": run["id"], "strategy": "ALL_STEPS"}
        return self._await("launchRunReexecution(reexecutionParams: $p)", "ReexecutionParams", parameters)

    def _await(self, launch, kind, parameters):
        mutation = f"mutation($p: {kind}!) {{ {launch} {{ __typename ... on LaunchRunSuccess {{ run {{ id }} }} }} }}"
        run_id = self.ask(mutation, p=parameters)["run"]["id"]
        query = """query($id: ID!) { runOrError(runId: $id) { ... on Run { id status eventConnection { events {
            ... on LogMessageEvent { message } ... on ExecutionStepFailureEvent { error { message } } } } } } }"""

        def ended():
            run = self.ask(query, id=run_id)
            return run["status"] in ("SUCCESS", "FAILURE") and run

        run = eventually(ended)
        return run | {"log": json.dumps(run["eventConnection"], ensure_ascii=False)}


@pytest.fixture(scope="module")
def ui(standin, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, tmp_path_factory.mktemp("ui") / "home")
        with running_up() as (_, port):
            yield Ui(port)


@pytest.fixture(autouse=True)
def home(ui):
    """The server's."""


def test_a_new_install_shows_nothing_amiss(ui):
    assert ui.asset("daily_digest", "partitionKeys")["partitionKeys"] == [str(days.today())]
    for name in ("requests", "subscriptions"):  # else the first Materialize warns that it may fail
        eventually(lambda name=name: ui.asset(name, "assetMaterializations { runId }")["assetMaterializations"])
    assert "TableSchemaMetadataEntry" in str(ui.asset("chunked", "metadataEntries { __typename }"))
    run = ui.materialize(["requests"])
    assert run["status"] == "FAILURE" and "sources: [" in run["log"]


def test_a_pasted_link_simply_works(ui, youtube):
    youtube.publish(youtube.talk("pastedlink1", [f"This is sentence number {n}." for n in range(20)], title="Counting"))
    ui.add_partition(link := "https://youtu.be/pastedlink1?si=shared")
    assert ui.materialize(STAGES, link)["status"] == "SUCCESS"
    assert ui.colours("embedded") == {"pastedlink1": "green"}
    facts = ui.facts("transcribed", "pastedlink1")
    assert (facts["title"], facts["cues"]) == ("Counting", 20) and facts["preview"].startswith("This is sentence")
    ui.add_partition("what is this")
    assert "neither" in ui.materialize(STAGES, "what is this")["log"]
    assert ui.colours("embedded") == {"pastedlink1": "green"}


def test_only_what_is_out_of_date_is_done_again(ui, youtube):
    before = {stage: ui.facts(stage, "pastedlink1") for stage in STAGES}
    api.config_set("YT_CHUNK_TARGET_S", "10")
    assert ui.materialize(STAGES, "pastedlink1")["status"] == "SUCCESS"
    after = {stage: ui.facts(stage, "pastedlink1") for stage in STAGES}
    assert [stage for stage in STAGES if after[stage] != before[stage]] == ["chunked", "embedded"]
    assert after["embedded"]["chunks"] == 20 > before["embedded"]["chunks"]
    run = ui.materialize(["transcribed", "chunked", "embedded", "subtitle_files"], "pastedlink1")
    assert ui.colours("subtitle_files") == {"pastedlink1": "green"}
    assert ui.facts("transcribed", "pastedlink1")["cues"] == 20
    assert ui.facts("chunked", "pastedlink1")["run"] == ui.facts("embedded", "pastedlink1")["run"] == run["id"]
    assert api.search("number 7").hits and not youtube.requests()


def test_a_poll_or_a_fetch_of_it_leaves_a_video_in_sync(ui, youtube):
    api.subscribe(youtube.open_channel("quiet"))
    api.discover()
    api.fetch("pastedlink1")
    for stage in STAGES:
        assert ui.asset(stage, 'staleStatus(partition: "pastedlink1")')["staleStatus"] == "FRESH"


def test_an_assistants_summary_is_green_and_a_deleted_video_is_not(ui):
    api.save_summary("pastedlink1", "It counts to twenty.")
    eventually(lambda: ui.colours("summarized") == {"pastedlink1": "green"})
    api.delete("pastedlink1")
    ui.add_partition("pastedlink1")
    assert ui.colours("summarized") == ui.colours("embedded") == {"pastedlink1": "missing"}


def test_materialize_all_has_a_preview(ui):
    names = ["requests", "subscriptions", *STAGES, "search_index", "daily_digest", "summarized", "subtitle_files"]
    query = """query($p: AssetBackfillPreviewParams!) { assetBackfillPreview(params: $p) { assetKey { path } } }"""
    selection = [{"path": [str(name)]} for name in names]
    assert len(ui.ask(query, p={"assetSelection": selection, "partitionNames": []})) == len(names)


def test_several_pasted_links_are_one_backfill(ui, youtube):
    links = ["https://youtu.be/manualsubs1", "https://youtu.be/removed0001"]
    for link in links:
        ui.add_partition(link)
    launch = """mutation($p: LaunchBackfillParams!) {
        launchPartitionBackfill(backfillParams: $p) { ... on LaunchBackfillSuccess { backfillId } } }"""
    parameters = {"assetSelection": [{"path": [str(stage)]} for stage in STAGES], "partitionNames": links}
    backfill = ui.ask(launch, p=parameters)["backfillId"]
    expected = {"pastedlink1": "missing", "manualsubs1": "green", "removed0001": "red"}
    eventually(lambda: ui.colours("embedded") == expected)
    query = f'{{ partitionBackfillOrError(backfillId: "{backfill}") {{ ... on PartitionBackfill {{ status }} }} }}'
    assert ui.ask(query)["status"] == "COMPLETED_FAILED"


def test_only_what_failed_is_red_and_says_why(ui, youtube):
    ids = [f"blocked{n:04}" for n in range(9)]
    youtube.publish(*(video(key, faults={"timedtext_429": True}) for key in ids))
    results = api.fetch(ids).results
    expected = {each.video_id: "red" if each.failure else "missing" for each in results}
    assert "missing" in expected.values()
    eventually(lambda: expected.items() <= ui.colours("embedded").items())  # the sensor may have queued them too
    failed = next(each.video_id for each in results if each.failure)
    facts = ui.facts("downloaded", failed, "assetObservations")
    assert facts["title"] == f"Title of {failed}" and "Try again" in facts["cause"]

    postponed = ui.materialize(STAGES, failed, {"ops": {"ingest_videos": {"config": {"background": True}}}})
    assert "paused" in postponed["log"] and ui.colours("embedded")[failed] == "red"
    again = ui.re_execute(postponed)
    assert again["status"] == "FAILURE" and f"(Title of {failed}): YouTube is rate-limiting" in again["log"]
