"""A library of each format, made by its commit from our own sample and test captions. Never make the files again."""

import tarfile
from datetime import date

from yt_assets import api
from yt_assets.library import digests, subscriptions, summaries, transcripts, translations
from yt_assets.library.database import open_library, value
from yt_assets.library.migrations import FORMAT_VERSION
from yt_assets_tests.talks import TALKS
from yt_assets_tests.youtube import BREAD, BROT, ROOT

SAMPLE_ID = "file-dd56fbec75d4"


def unpack_format_1(home):
    unpack(home, 1)


def unpack(home, version):
    with tarfile.open(ROOT / "yt_assets_tests" / "fixtures" / f"library_format_{version}.tar.xz") as archive:
        archive.extractall(home, filter="data")


def assert_whole(home):
    assert api.status().counts == {"discovered": 1, "transcribed": 4, "summarized": 1}
    assert api.show("private0001").video.failure.kind == "needs_access"
    assert api.show("korean00001").transcript == " ".join(TALKS["korean00001"])
    heard = api.show(SAMPLE_ID)
    assert heard.transcript_source == "whisper" and heard.cues[0].words[0].text == "Today"
    bread = api.show("manualsubs1")
    assert (bread.video.title, bread.video.tags) == ("Sourdough <basics> & more", "bread,baking")
    assert [chapter.title for chapter in bread.video.chapters] == ["Introduction", "The starter", "The oven"]
    assert (bread.summary.highlights[0].label, bread.summary.qa[0].a) == ("The night before", "Forty minutes.")
    assert "bake the boule" in api.show("autosubs001").transcript
    [kitchen] = api.subscriptions()
    assert (kitchen.title, kitchen.min_duration_s) == ("Kitchen", 60)
    with open_library(home) as db:
        assert value(db, "SELECT version FROM format") == FORMAT_VERSION
        assert summaries.history(db, "manualsubs1")[1].summary_md == "A first try."
        assert "400" in value(db, "SELECT message FROM summary_failures")
        assert " ".join(cue.text for cue in transcripts.as_heard(db, "autosubs001").cues) == " ".join(BREAD)
        assert translations.glossary(db, "autosubs001", "ko") == {"starter": "발효종"}
        followed = {"cooking0002", "korean00001"}
        assert subscriptions.seen(db)[kitchen.subscription_id].keys() == {*followed, "short000002"}
        assert {video.video_id for video in digests.videos_of(db, date(2027, 1, 2))} == followed
    assert api.search("how to cook a rice dish", mode="vector").hits[0].video_id == "cooking0002"
    assert api.search("발효종", mode="fts").hits[0].source == "translation"
    assert {hit.video_id for hit in api.search("bread", liked=True).hits} == {"manualsubs1"}
    assert {each.video.video_id for each in api.recommend()} == {SAMPLE_ID, "autosubs001", "korean00001"}
    assert "Risotto" in (home / "digests" / "2027-01-02.md").read_text("utf-8")
    exported = api.subtitles_export("autosubs001", "ko").path
    assert exported.name == "autosubs001.ko.srt" and "사십 분" in exported.read_text("utf-8")

    api.save_summary("korean00001", "A stew of fermented cabbage.")
    assert api.search("cabbage", mode="fts").hits[0].video_id == "korean00001"
    with open_library(home) as db:
        assert value(db, "SELECT count(DISTINCT chunk_id) FROM chunks JOIN embeddings USING (chunk_id)") == 12


def test_a_library_of_format_1_opens_whole(home):
    unpack_format_1(home)
    assert_whole(home)


def test_a_library_of_format_2_opens_whole(home):
    unpack(home, 2)
    meeting, bread = api.show("file-62d2e93667f7"), api.show("manualsubs1")
    assert (meeting.video.source, [cue.speaker for cue in meeting.cues]) == ("files", ["Host", "Guest"])
    assert (bread.video.watched, bread.video.later, bread.video.position_s) == (True, True, 4.5)
    assert [each.note for each in bread.passages] == ["Remember the starter."]
    assert BROT[1] in api.subtitles_export("manualsubs1", "de", "txt").path.read_text("utf-8")
    assert [each.title_filter for each in api.subscriptions()] == ["Sourdough"]
    assert api.show("private0001").video.failure.retry_at
    assert api.search("Guest", mode="fts").hits[0].video_id == meeting.video.video_id
    with open_library(home) as db:
        assert value(db, "SELECT digest_day FROM digest_entries JOIN videos USING (video_id)") == date(2027, 1, 4)
