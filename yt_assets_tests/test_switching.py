"""`fixtures/peer_store.tar.gz` was made by yt-mem-ai 0.6.3, from this project's own example catalogue."""

import tarfile
from pathlib import Path

from yt_assets import api
from yt_assets.defs.instance import open_instance
from yt_assets_tests.conftest import cli, cli_json
from yt_assets_tests.test_dagster import green
from yt_assets_tests.youtube import BREAD, WORKSHOP


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_store_is_copied_whole_without_a_download(youtube, tmp_path, home):
    with tarfile.open(Path(__file__).parent / "fixtures" / "peer_store.tar.gz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    before = contents(tmp_path / "old")
    counts = {"found": 4, "queued": 2, "transcripts": 2, "summaries": 2, "ratings": 2, "channels": 1, "failed": []}
    assert cli_json("import", "old") == counts
    assert not youtube.requests() and contents(tmp_path / "old") == before

    shown = api.show("manualsubs1")
    assert (shown.transcript, shown.video.title, shown.video.stage) == (
        " ".join(BREAD),
        "Sourdough <basics> & more",
        "embedded",
    )
    assert [(each.start_s, each.label) for each in shown.summary.highlights] == [(3, "The starter"), (6, "The oven")]
    assert shown.summary.summary_md == "빵 굽는 법.\n\nToo late" and shown.summary.qa[0].a == "40 minutes"
    assert "[not json" in api.show("autosubs001").summary.summary_md
    assert {hit.video_id for hit in api.search("oven", liked=True).hits} == {"manualsubs1"}
    assert api.search("굽는", mode="fts").hits[0].source == "summary"
    assert [(each.subscription_id, each.title) for each in api.subscriptions()] == [(WORKSHOP, "The Workshop")]
    assert green(open_instance(home)) == {"manualsubs1", "autosubs001"}

    api.save_summary("manualsubs1", "Newer.")
    assert cli("import", tmp_path / "old" / "lance").stdout == "queued 0 of 4 videos\n"
    assert api.show("manualsubs1").summary.summary_md == "Newer."
    assert "not a yt-mem-ai store" in cli("import", home, code=2).stderr
