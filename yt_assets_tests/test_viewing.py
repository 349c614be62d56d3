"""Watched, later, position and kept passages, in everything that they reach."""

import json

import pytest

from mcp_bridge import video_tools
from yt_assets import api
from yt_assets_tests.conftest import cli, cli_json, json_service, word_counts
from yt_assets_tests.talks import publish_talks

SATURN = "rings of Saturn are made of countless pieces"


@pytest.fixture
def library(youtube, monkeypatch):
    with json_service(word_counts) as address:
        monkeypatch.setenv("YT_EMBEDDING_BACKEND", "openai")
        monkeypatch.setenv("OPENAI_BASE_URL", address)
        monkeypatch.setenv("OPENAI_API_KEY", "key")
        publish_talks(youtube)
        assert not api.fetch(["astronomy01", "astronomy03", "cooking0001", "cooking0002"]).failed
        yield


def ids(found):
    return {each.video_id for each in found}


def test_marks_reach_lists_search_and_recommendations(library, tmp_path):
    assert cli_json("mark", "astronomy03", "--later")["later"]
    assert ids(api.list_videos(only="later")) == {"astronomy03"}
    suggested = api.recommend()
    assert "astronomy03" not in ids(each.video for each in suggested)
    assert suggested[0].because_id == "astronomy03"

    video_tools.mark("astronomy03", "watched")
    assert not api.list_videos(only="later")
    assert ids(api.search("telescope", mode="fts").hits) == {"astronomy01", "astronomy03"}
    assert {hit["video_id"] for hit in cli_json("search", "telescope", "--fts", "--watched")} == {"astronomy03"}
    assert ids(each.video for each in api.recommend()) == {"astronomy01", "cooking0001", "cooking0002"}

    history = tmp_path / "watch-history.json"
    history.write_text(json.dumps([{"titleUrl": "https://www.youtube.com/watch?v=cooking0002"}]))
    api.import_from(history)
    assert ids(api.list_videos(only="watched")) == {"astronomy03", "cooking0002"}
    for wrong in ({"position_s": float("nan")}, {"position_s": -1}, {"rating": 5}):
        with pytest.raises(api.UsageError):
            api.mark("astronomy01", **wrong)


def test_a_kept_passage_is_searched_exported_backed_up_and_deleted(library, home, tmp_path, monkeypatch):
    api.export()
    kept = api.keep("astronomy01", SATURN.upper(), "zeugma <b>for</b> the talk")
    assert (kept.text, int(kept.start_s)) == (SATURN, 12)
    assert api.keep("astronomy01", SATURN) == kept
    with pytest.raises(api.UsageError, match="not in the transcript"):
        api.keep("astronomy01", "Pluto is made of cheese")
    api.mark("astronomy01", watched=True, position_s=14.5)

    [hit] = api.search("zeugma", mode="fts").hits
    assert (hit.source, hit.start_s) == ("note", kept.start_s)
    assert kept.passage_id in cli("show", "astronomy01").stdout
    shown = video_tools.show("astronomy01")
    assert shown["passages"][0]["note"] == kept.note
    assert shown["watch"].endswith("/watch/astronomy01")
    note = next(api.export().path.rglob("*astronomy01*")).read_text("utf-8")
    assert "watched: true" in note and f"s) {SATURN}\n\nzeugma \\<b\\>for" in note

    query = "SELECT note, watched, position_s FROM passages JOIN videos USING (video_id)"
    backup = api.backup(tmp_path / "backup")
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("YT_HOME", str(tmp_path / "restored"))
        api.restore(backup.path)
        assert api.sql(query).rows == [[kept.note, True, 14.5]]
        api.annotate(kept.passage_id, "syllepsis")
        assert not api.search("zeugma", mode="fts").hits and api.search("syllepsis", mode="fts").hits
        api.unkeep(kept.passage_id)
        assert not api.search("syllepsis", mode="fts").hits and not api.list_videos(only="kept")

    api.delete("astronomy01")
    assert not [file for file in home.rglob("*") if file.is_file() and b"zeugma" in file.read_bytes()]
