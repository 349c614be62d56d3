"""A home and its backup as release 0.2.0 left them, from our own test captions. Never make the file again."""

import tarfile

import dagster as dg
import pytest

from yt_assets import api, home_layout
from yt_assets.defs.instance import open_instance
from yt_assets.library import made_files
from yt_assets_tests.talks import TALKS
from yt_assets_tests.youtube import ROOT


@pytest.fixture
def old(tmp_path):
    with tarfile.open(ROOT / "yt_assets_tests" / "fixtures" / "home_0.2.0.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    return tmp_path / "old"


def assert_whole(home):
    assert api.status().counts == {"discovered": 1, "transcribed": 3, "summarized": 1}
    assert api.show("private0001").video.failure.kind == "needs_access"
    assert api.show("korean00001").transcript == " ".join(TALKS["korean00001"])
    assert api.show("file-68a847d3a669").transcript == " ".join(TALKS["astronomy02"])
    assert {each.video_id for each in api.list_videos() if each.source == "files"} == {"file-68a847d3a669"}
    assert "one spoon at a time" in api.show("cooking0002").transcript
    summary = api.show("manualsubs1").summary
    assert (summary.highlights[0].label, summary.qa[0].a) == ("The night before", "Forty minutes.")
    assert [(each.title, each.min_duration_s) for each in api.subscriptions()] == [("Kitchen", 60)]
    assert api.search("what happens when a sun dies", mode="vector").hits[0].video_id == "file-68a847d3a669"
    assert api.search("육수", mode="fts").hits[0].source == "translation"
    assert {hit.video_id for hit in api.search("bread", liked=True).hits} == {"manualsubs1"}

    note = api.memory_read("Deploys", "shop")
    assert (note.text, note.pinned) == ("Never deploy on Fridays.", True)
    assert [each.text for each in api.memory_history("Deploys", "shop")] == ["Deploy on Fridays."]
    assert api.memory_read("말투", "global").text == "답은 한국어로 짧게."
    assert api.memory_query("invoice export", "shop").memories[0].kind == "session"
    assert (home / "memory" / "wiki" / "shop@6aabc86a" / "handoffs" / "2027-01-04-172427-912b44.md").is_file()

    # What it made is still known as ours, and what the user edited as theirs.
    assert api.subtitles_export("cooking0002", "ko").path.name == "cooking0002.ko.srt"
    assert api.subtitles_export("cooking0002", "ko", "vtt").path.name == "cooking0002.ko.2.vtt"
    for name in ("subtitles/cooking0002.ko.srt", "digests/2027-01-04.html", "slides/Bread.md"):
        assert made_files.is_ours(home, home / name)
    embedded = open_instance(home).get_materialized_partitions(dg.AssetKey("embedded"))
    assert embedded == {"manualsubs1", "korean00001", "cooking0002", "file-68a847d3a669"}


def test_the_home_opens_whole(old, home):
    (old / "home").rename(home)
    assert home_layout.split(home)[1] == [home / "slides"]
    assert made_files.is_ours(home, home / "subtitles" / "cooking0002.ko.srt")
    assert open_instance(home).get_runs_count() == 5
    assert_whole(home)
    assert api.config_get("YT_DIGEST_TIME").value == "08:30"
    assert not api.export().kept and len(list((home / "export").rglob("*.md"))) == 5
    assert home_layout.split(home)[1] == [home / "slides"], "home_layout lacks a name that this release uses"


def test_the_backup_restores_whole(old, home):
    assert vars(api.restore(old / "backup")) == {"videos": 5, "files": 13, "replaced": None}
    assert_whole(home)
