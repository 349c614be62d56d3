import shutil
import threading
import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from yt_assets import api
from yt_assets.library.database import open_library
from yt_assets.search import hnsw
from yt_assets.search.binary_index import BinaryIndex
from yt_assets.search.manifest import read_manifest
from yt_assets_tests.conftest import cli, cli_json, eventually, isolate
from yt_assets_tests.talks import TALKS, publish_talks
from yt_assets_tests.youtube import ODDITIES, write_example

LONG = [f"Step {n} of the proof uses lemma {n % 7} about prime numbers." for n in range(200)]
LONG[120:122] = ["Here the argument turns on the quiet", "insight of Euclid."]


@pytest.fixture(scope="module")
def built(standin, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, folder := tmp_path_factory.mktemp("library"))
        write_example(standin.folder)
        standin.publish(
            standin.talk(
                "longproof01",
                LONG,
                gap=2,
                title="Zugzwang lecture",
                channel=ODDITIES,
                published="2020-05-01T12:00:00Z",
                description="0:00 Opening\n8:00 Quokka interlude\n16:07 Ending",
            )
        )
        assert api.fetch([*publish_talks(standin), "longproof01"]).exit_code == 0
    return folder


@pytest.fixture(autouse=True)
def library(built, home):
    shutil.copytree(built, home)


def top(query, **options):
    hit = api.search(query, **options).hits[0]
    return hit.video_id, hit.start_s


@pytest.mark.parametrize(
    ("query", "moment"),
    [
        ("ring of saturn", ("astronomy01", 12)),
        ("돼지고기는", ("korean00001", 6)),
        (unicodedata.normalize("NFD", "두부"), ("korean00001", 18)),
        ("파", ("korean00001", 18)),
        ("python", ("korean00001", 12)),
        ("江戸の人口", ("japanese001", 6)),
        ("猫", ("chinese0001", 6)),
        ("C++", ("programming", 0)),
        ("we’re", ("programming", 0)),
        ("Note: open files", ("programming", 12)),
        ('"open files', ("programming", 12)),
        ("https://example.org/docs?page=2", ("programming", 6)),
        ("zugzwang", ("longproof01", 0)),
        ("quokka", ("longproof01", 480)),
    ],
)
def test_words_land_on_their_sentence(query, moment):
    assert top(query, mode="fts") == moment
    if query not in ("파", "猫", "we’re"):  # too little for meaning to go by
        assert top(query) == moment


@pytest.mark.parametrize("mode", ["hybrid", "vector"])
def test_a_korean_question_finds_the_english_sentence(mode):
    assert top("가장 큰 행성은 무엇인가요?", mode=mode) == ("astronomy01", 6)


def test_chance_matches_in_korean_do_not_hide_the_english_answer(youtube):
    youtube.publish(
        youtube.talk("korean00002", ["가장 큰 냄비는 무엇인가요?", "가장 좋은 것은 무쇠입니다."], "ko", title="냄비")
    )
    api.fetch("korean00002")
    assert top("태양계에서 가장 큰 행성의 위성은 몇 개나 보이나요?")[0] == "astronomy01"


@pytest.mark.parametrize("mode", ["hybrid", "vector", "fts"])
def test_quoted_phrases_are_exact(mode):
    def found(query):
        return [(hit.video_id, hit.start_s) for hit in api.search(query, mode=mode).hits]

    assert found('"Running process"') == [("programming", 12)]
    assert found('"run process"') == found('"process running"') == found('"in C"') == []
    assert found("“quiet insight of Euclid” proof") == [("longproof01", 960)]  # across a chapter's edge
    assert found('"김치찌개"') == [("korean00001", 0)]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.text(min_size=1) | st.text('"*:()^~-+\\ AND빵a', min_size=1))
def test_any_query_is_just_text(query):
    try:
        assert len(api.search(query, k=3).hits) <= 3
    except api.UsageError as error:
        assert "empty" in str(error)


def test_empty_queries_and_libraries(home):
    assert "empty" in cli("search", " ", code=2).stderr
    shutil.rmtree(home)
    done = cli("search", "anything", "--json")
    assert (done.stdout, done.stderr) == ("[]\n", "The library is empty. Fetch a video first.\n")


def test_ten_results_are_ten_moments_even_under_a_filter():
    hits = sorted(api.search("telescope", channel="oddities & faults").hits, key=lambda hit: hit.start_s)
    assert [hit.video_id for hit in hits] == ["longproof01"] * 10
    assert all(before.end_s <= after.start_s for before, after in pairwise(hits))


def test_filters():
    def videos(**filters):
        return {hit.video_id for hit in api.search("the planet", k=50, **filters).hits}

    api.like("cooking0002")
    assert videos(liked=True) == videos(video="https://youtu.be/cooking0002") == {"cooking0002"}
    assert videos(lang="ko-KR") == {"korean00001"}
    assert videos(until="2020-05-01") == videos(channel=ODDITIES) == {"longproof01"}
    assert videos(since="2020-05-02") == set(TALKS)
    assert "filters" in api.search("planet", lang="fr").note


def test_saved_summaries_count():
    api.save_summary(
        "cooking0002", "밀라노식 쌀 요리 안내", [{"quote": "keep stirring the pan", "label": "mantecatura"}]
    )
    assert top("밀라노", mode="fts") == ("cooking0002", 0)
    hit = api.search("mantecatura").hits[0]
    assert (hit.source, int(hit.start_s)) == ("summary", 9)
    api.save_summary("cooking0002", "Rice.")
    assert not api.search("mantecatura", mode="fts").hits


def test_search_goes_through_the_hnsw_index(home, monkeypatch):
    manifest = read_manifest(home)
    vector = manifest.vectors()[5].astype(np.float32)
    reader = hnsw.reader(hnsw.current_file(manifest))
    assert "HNSW_INDEX_SCAN" in reader.plan(vector, 60)
    assert reader.nearest(vector, 60)[0] == 5
    monkeypatch.setattr(reader, "nearest", lambda *arguments: np.array([5]))
    monkeypatch.setattr(BinaryIndex, "shortlist", lambda *arguments: np.array([], int))
    assert len(api.search("planets", mode="vector").hits) == 1


def test_only_a_server_loads_a_large_graph(home, monkeypatch):
    monkeypatch.setattr(hnsw, "_QUICK_TO_LOAD_ROWS", 1)
    monkeypatch.setattr("yt_assets.search.snapshot.stays", threading.Event())
    hnsw.reader.cache_clear()
    reader = hnsw.reader(hnsw.current_file(read_manifest(home)))
    assert top("the largest planet", mode="vector")[0] == "astronomy01" and not reader.is_worth_asking
    api.warm_up()
    assert eventually(lambda: reader.is_worth_asking, 60)
    assert top("the largest planet", mode="vector")[0] == "astronomy01"


def test_signs_shortlist_the_nearest_in_any_number_of_dimensions():
    random = np.random.default_rng(0)
    vectors = (random.normal(size=(20_000, 200)) + 1).astype(np.float16)
    made = BinaryIndex.of(vectors)
    signs = BinaryIndex.from_bytes(made.centre.tobytes(), made.words.tobytes())
    for row in (0, 9000, 19_999):
        shortlist = signs.shortlist(vectors[row] + random.normal(size=200), 300)
        assert row in shortlist and 150 < len(shortlist) < 700


def test_new_videos_are_found_before_and_after_the_index_takes_them(youtube, home):
    before = hnsw.current_file(read_manifest(home))
    api.fetch("autosubs001")
    assert hnsw.current_file(read_manifest(home)) == before
    assert top("sourdough bread", mode="vector")[0] == "autosubs001"
    api.update_index()
    assert hnsw.unindexed_rows(read_manifest(home)) == 0
    assert top("sourdough bread", mode="vector")[0] == "autosubs001"


def test_deleted_videos_never_come_back():
    api.delete("longproof01")
    for mode in ("hybrid", "vector", "fts"):
        assert "longproof01" not in {hit.video_id for hit in api.search("prime numbers lemma", mode=mode).hits}
    assert len(api.search("prime numbers lemma", k=5).hits) == 5


@pytest.mark.parametrize("pattern", ["manifest.jsonl", "vectors.f16", "hnsw-*", "meta.json", "*.idx", "*.store"])
@pytest.mark.parametrize("harm", ["delete", "truncate"])
def test_damaged_indexes_heal(home, pattern, harm):
    damaged = list((home / "index").rglob(pattern))
    for file in damaged:
        file.unlink() if harm == "delete" else file.write_bytes(file.read_bytes()[:20])
    assert damaged and top("rings of Saturn") == ("astronomy01", 12)


def test_a_library_put_back_from_a_copy_is_noticed(home, built):
    api.delete("astronomy01")
    assert top("rings of Saturn")[0] != "astronomy01"
    shutil.copy(built / "library.duckdb", home)
    assert top("rings of Saturn")[0] == "astronomy01"


def test_search_does_not_wait_for_a_writer(home):
    with open_library(home):
        assert cli_json("search", "rings of Saturn")[0]["video_id"] == "astronomy01"


def test_two_interests_both_get_recommendations():
    assert [each.video.video_id for each in api.recommend()][-1] == "longproof01"
    assert {each.score for each in api.recommend()} == {0}
    for video_id in ("astronomy01", "cooking0001"):
        cli("like", video_id)
    cli("dislike", "programming")
    found = {each["video_id"]: each["because"]["video_id"] for each in cli_json("recommend", "--limit", 3)}
    assert found["cooking0002"] == "cooking0001"
    assert "astronomy01" in (found.get("astronomy02"), found.get("astronomy03"))
    assert not {"astronomy01", "programming"} & {each.video.video_id for each in api.recommend()}
