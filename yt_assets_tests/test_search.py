import shutil
import unicodedata
from itertools import pairwise

import duckdb
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from yt_assets import api, file_sharing
from yt_assets.library.database import open_library
from yt_assets.search import ann, indexing, keywords
from yt_assets.search.binary_index import BinaryIndex
from yt_assets.search.snapshot import with_snapshot
from yt_assets_tests.conftest import cli, cli_json, isolate, not_on_windows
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
                published="2020-05-01T15:30:00Z",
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


def test_filters(monkeypatch):
    monkeypatch.setenv("YT_TIMEZONE", "UTC")

    def videos(**filters):
        return {hit.video_id for hit in api.search("the planet", k=50, **filters).hits}

    api.like("cooking0002")
    assert videos(liked=True) == videos(video="https://youtu.be/cooking0002") == {"cooking0002"}
    assert videos(lang="ko-KR") == {"korean00001"}
    assert videos(until="2020-05-01") == videos(channel=ODDITIES) == {"longproof01"}
    assert videos(since="2020-05-02") == set(TALKS)
    assert "filters" in api.search("planet", lang="fr").note


@pytest.mark.parametrize(("zone", "day"), [("Asia/Seoul", "2020-05-02"), ("America/New_York", "2020-05-01")])
def test_days_are_the_users(monkeypatch, zone, day):
    monkeypatch.setenv("YT_TIMEZONE", zone)
    assert {(hit.video_id, hit.published_at) for hit in api.search("proof", since=day, until=day).hits} == {
        ("longproof01", day)
    }
    other = ({"2020-05-01", "2020-05-02"} - {day}).pop()
    assert not api.search("proof", since=other, until=other).hits
    assert api.search("proof", since="0001-01-01", until="9999-12-31").hits


def test_a_file_is_named_by_its_path(tmp_path):
    (file := tmp_path / "talk.srt").write_text("1\n00:00:01,000 --> 00:00:04,000\nThe planet of the wombats.\n")
    api.fetch(str(file))
    liked = api.like(str(file))
    assert [hit.video_id for hit in api.search("planet", video=str(file), liked=True).hits] == [liked.video_id]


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
    monkeypatch.setattr(BinaryIndex, "shortlist", lambda *arguments: np.array([], int))
    monkeypatch.setattr(ann, "MAX_CLUSTERS", 20)
    indexing.update(home, rebuild=True)
    api.update_index()
    assert top("the largest planet", mode="vector") == ("astronomy01", 6)
    snapshot = with_snapshot(home, lambda each: each)
    vector = snapshot.vectors_at(np.array([5]))[0]
    assert "HNSW_INDEX_SCAN" in snapshot.ann.plan(vector, 10)
    assert 5 in (proposed := snapshot.ann.by_graph(vector, 10)) and len(proposed) < len(snapshot.live_rows)


def test_bits_shortlist_the_nearest_in_any_number_of_dimensions():
    random = np.random.default_rng(0)
    vectors = (random.normal(size=(20_000, 200)) + 1).astype(np.float16)
    made = BinaryIndex.of(vectors)
    signs = BinaryIndex.from_bytes(made.centre.tobytes(), made.words.tobytes())
    for row in (0, 9000, 19_999):
        shortlist = signs.shortlist(vectors[row] + random.normal(size=200), 300)
        assert row in shortlist and 150 < len(shortlist) < 700


def test_new_videos_are_found_before_and_after_the_index_takes_them(youtube, home):
    before = indexing.update(home).ann_name
    api.fetch("autosubs001")
    assert indexing.update(home).ann_name == before
    assert top("sourdough bread", mode="vector")[0] == "autosubs001"
    api.update_index()
    assert ann.unindexed_rows(indexing.update(home)) == 0
    assert top("sourdough bread", mode="vector")[0] == "autosubs001"


def test_deleted_videos_never_come_back():
    api.delete("longproof01")
    for mode in ("hybrid", "vector", "fts"):
        assert "longproof01" not in {hit.video_id for hit in api.search("prime numbers lemma", mode=mode).hits}
    assert len(api.search("prime numbers lemma", k=5).hits) == 5


@pytest.mark.parametrize("pattern", ["*manifest.jsonl", "vectors.f16", "hnsw-*", "meta.json", "*.idx", "*.store"])
@pytest.mark.parametrize("harm", ["delete", "truncate"])
def test_damaged_indexes_heal(home, pattern, harm):
    damaged = list((home / "index").rglob(pattern))
    for file in damaged:
        file.unlink() if harm == "delete" else file.write_bytes(file.read_bytes()[:20])
    assert damaged and top("rings of Saturn") == ("astronomy01", 12)


@pytest.mark.parametrize(
    ("target", "error", "raised"),
    [
        ("yt_assets.search.moments.rank", ValueError, ValueError),
        ("yt_assets.search.ann._connect", duckdb.OutOfMemoryException, MemoryError),
        ("yt_assets.search.ann._connect", duckdb.IOException, duckdb.IOException),
    ],
)
def test_an_error_without_damage_leaves_the_index_alone(home, monkeypatch, target, error, raised):
    def fail(*_, **__):
        raise error("injected")

    api.save_summary("cooking0002", "Rice.")  # so that the keyword index has deletions too
    before = {file: file.stat().st_mtime_ns for file in (home / "index").rglob("*") if file.suffix != ".lock"}
    monkeypatch.setattr(target, fail)
    with pytest.raises(raised):
        api.search("rings of Saturn")
    assert before == {file: file.stat().st_mtime_ns for file in before}


def test_only_our_own_files_are_cleaned_up(home):
    theirs = ["topics.md", "manifest.json", "manifest.jsonl", "202401011200/notes.md", "photos/keywords/a"]
    earlier = ["0123456789ab/vectors.f16", "0123456789ab/keywords/meta.json", "0123456789ab/hnsw-5-0a0a0a0a.duckdb"]
    for name in theirs + earlier:
        (home / "index" / name).parent.mkdir(parents=True, exist_ok=True)
        (home / "index" / name).write_text('{"folder": "mine"}')
    (draft := home / "index/.manifest.jsonl.0a0a0a0a").write_text('{"folder": "0123456789ab", "model": null}\n')
    indexing.VideoIndex(home).manifest_file.unlink()
    assert top("rings of Saturn") == ("astronomy01", 12)
    assert all((home / "index" / name).read_text() == '{"folder": "mine"}' for name in theirs)
    assert not draft.exists() and not (home / "index/0123456789ab").exists()


def holds(home, word):
    return any(word in file.read_bytes() for file in (home / "index").rglob("*") if file.is_file())


@pytest.mark.parametrize("is_mapped_on_windows", [False, True])
def test_delete_leaves_no_words_in_the_index(home, monkeypatch, is_mapped_on_windows):
    assert top("quokka")[0] == "longproof01" and holds(home, b"uokka") and holds(home, b"Zugzwang")
    if is_mapped_on_windows:
        remove = file_sharing.remove_if_unused
        monkeypatch.setattr(file_sharing, "remove_if_unused", lambda path: not path.is_dir() and remove(path))
    api.delete("longproof01")
    assert not holds(home, b"uokka") and not holds(home, b"ugzwang")
    assert top("rings of Saturn") == ("astronomy01", 12)


def test_words_that_a_killed_update_left_are_erased(home):
    manifest = indexing.update(home)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(type(manifest), "save", lambda self: exit())
        api.save_summary("cooking0002", "Xylophagous.")
    assert holds(home, b"ylophag") and not keywords.is_damaged(manifest.keyword_folder)
    api.delete("cooking0002")
    assert not holds(home, b"ylophag")


@not_on_windows("no path has one there")
def test_a_question_mark_in_the_homes_path(built, tmp_path, monkeypatch):
    shutil.copytree(built, odd := tmp_path / "what?" / "home", ignore=shutil.ignore_patterns("index"))
    monkeypatch.setenv("YT_HOME", str(odd))
    indexing.update(odd)
    assert indexing.VideoIndex(odd).build_ann().ann_name
    assert top("rings of Saturn") == ("astronomy01", 12)


def test_a_library_put_back_from_a_copy_is_noticed(home, built):
    api.delete("astronomy01")
    assert top("rings of Saturn")[0] != "astronomy01"
    shutil.copy(built / "library.duckdb", home)
    assert top("rings of Saturn")[0] == "astronomy01"


def test_search_does_not_wait_for_a_writer(home):
    with open_library(home):
        assert cli_json("search", "rings of Saturn", "--video", "astronomy01")[0]["video_id"] == "astronomy01"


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
