"""Each fault heals by itself, or gives a message that names its cause. `benchmarks/` has the long runs."""

import os
import shutil
import subprocess
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from yt_assets import api, files, settings
from yt_assets.errors import FailureKind
from yt_assets.models import cache
from yt_assets.search import ann, snapshot
from yt_assets.sources.youtube import media
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.sources.youtube.refusals import classify
from yt_assets.sources.youtube.tracks import choose_audio
from yt_assets.sources.youtube.video import look_up
from yt_assets_tests.conftest import SCRIPTS, json_service, need, word_counts
from yt_assets_tests.kills.harness import Harness
from yt_assets_tests.test_formats import unpack_format_1
from yt_assets_tests.youtube import SAMPLE, video


@pytest.mark.skipif(os.name == "nt", reason="it forks")
def test_kills_lose_nothing(youtube, home):
    plan = {"ingest": 2, "summary": 1, "translation": 1, "note": 1, "reembed": 1, "migration": 1, "server": 1}
    with json_service(word_counts) as url:
        harness = Harness(home, youtube, url, seed=1)
        assert len(list(harness.kill(plan))) == harness.kills.total() == sum(plan.values())


def test_a_summary_whose_process_died_is_finished_by_the_queue(home, monkeypatch):
    unpack_format_1(home)
    api.drop("private0001")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("yt_assets.documents.summaries.make_searchable", lambda *arguments: exit())
        api.save_summary("cooking0002", "Arborio is the grain to buy.")
    assert api.status().waiting == 1
    api.fetch_pending()
    assert api.search("arborio", mode="fts").hits[0].source == "summary" and not api.status().waiting


@pytest.mark.parametrize("damage", ["deleted", "halved", "emptied"])
def test_any_damaged_index_file_heals(home, damage):
    unpack_format_1(home)
    api.update_index()

    def found():
        snapshot.snapshots_of.cache_clear()  # as in a new process
        return [(hit.video_id, hit.text) for hit in api.search('how to "toast the rice"').hits + api.search("빵").hits]

    expected = found()
    shutil.copytree(home / "index", whole := home / "whole")
    for file in [each.relative_to(whole) for each in whole.rglob("*") if each.is_file() and each.stat().st_size]:
        shutil.rmtree(home / "index")
        shutil.copytree(whole, home / "index")
        target = home / "index" / file
        if damage == "deleted":
            target.unlink()
        else:
            os.truncate(target, target.stat().st_size // 2 * (damage == "halved"))
        ann._open.clear()
        assert found() == expected, file


def test_a_damaged_model_is_converted_again(tmp_path):
    current, builds = settings.parse({"YT_MODEL_CACHE": str(tmp_path)}), []

    def build(folder):
        builds.append((folder / "weights.bin").write_bytes(b"x" * 100))

    weights = cache.prepared(current, "model", "recipe", build) / "weights.bin"
    for damage in (lambda: None, weights.unlink, lambda: os.truncate(weights, 50)):
        damage()
        assert (cache.prepared(current, "model", "recipe", build) / "weights.bin").stat().st_size == 100
    assert len(builds) == 3
    with pytest.raises(api.YtError, match=r"incomplete metadata.*hf cache rm"):
        cache.prepared(current, "another", "recipe", Mock(side_effect=RuntimeError("incomplete metadata")))
    assert not list(tmp_path.glob("*.draft"))


@pytest.mark.parametrize("share", [0, 0.001, 0.1])
def test_a_truncated_library_is_named_and_left_alone(home, share):
    unpack_format_1(home)
    os.truncate(library := home / "library.duckdb", size := int(library.stat().st_size * share))
    with pytest.raises(api.YtError, match=r"is damaged.*restore"):
        api.show("manualsubs1")
    assert library.stat().st_size == size


def test_a_read_only_home_is_named(home):
    unpack_format_1(home)
    api.search("bread")
    as_anyone = []
    if os.name == "nt" or os.geteuid() == 0:  # root may write anywhere
        need("setpriv")
        as_anyone = ["setpriv", "--bounding-set", "-dac_override"]
    everything = [home, *home.rglob("*")]
    for path in everything:
        path.chmod(path.stat().st_mode & ~0o222)
    try:
        liked, found = (
            subprocess.run([*as_anyone, SCRIPTS / "yt-ai", *arguments], capture_output=True, encoding="utf-8")
            for arguments in (["like", "cooking0002"], ["search", "--fts", "risotto"])
        )
    finally:
        for path in everything:
            path.chmod(path.stat().st_mode | 0o200)
    for done in (liked, found):
        assert done.returncode == 1 and done.stderr.startswith(f"error: {home} is read-only")


def test_a_full_disk_is_named_whoever_trips_over_it(home, monkeypatch):
    assert files.explain(ValueError("tantivy's own words"), home) is None
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
    assert "is full" in files.explain(ValueError("tantivy's own words"), home)
    assert files.explain(api.UsageError("Say it again."), home) == "Say it again."


def test_cut_captions_are_tried_again(youtube):
    youtube.publish(video("cutcaption1", faults={"timedtext_cut": 1}))
    [outcome] = api.fetch("cutcaption1").results
    assert outcome.failure.kind is FailureKind.RETRY and "network" in outcome.message
    assert not api.fetch_pending().failed and "sourdough" in api.show("cutcaption1").transcript


def test_cut_audio_goes_on_but_never_from_another_format(youtube, tmp_path):
    youtube.publish(video("cutaudio001", dubs={"de": "dub.m4a"}, faults={"media_cut": 9}))
    connection = Connection(settings.load(), Pacer(settings.load()))
    connection.params["retry_sleep_functions"] = {}
    info = look_up(connection, "cutaudio001")
    dub = next(each for each in info["formats"] if each.get("language") == "de")

    def download(chosen):
        return media.download(connection, chosen, tmp_path / "audio", lambda *progress: None).read_bytes()

    with pytest.raises(api.SourceError, match="network"):
        download(dub)
    assert download(choose_audio(info)) == SAMPLE.read_bytes()


def test_a_page_without_its_data_is_not_the_end_of_a_list(youtube):
    channel = youtube.open_channel("paged")
    youtube.publish(*(video(f"paged{number:06}", channel) for number in range(130)))
    youtube.edit(lambda catalogue: catalogue.update(faults={"page_incomplete": 4}))
    with pytest.raises(api.SourceError, match="Incomplete data"):
        api.channel_list(channel, 200)
    assert len(api.channel_list(channel, 200)) == 130


@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("ERROR: unable to write data: [Errno 28] No space left on device", "disk"),
        ("[SSL: DECRYPTION_FAILED_OR_BAD_RECORD_MAC] decryption failed or bad record mac", "network"),
        ("Unable to download API page: The TLS connection was non-properly terminated", "network"),
    ],
)
def test_local_trouble_is_not_blamed_on_the_video(said, advice):
    assert classify(said).kind is FailureKind.RETRY and f"Check the {advice}" in str(classify(said))


def test_a_missing_file_of_a_known_video_is_tried_again():
    assert classify("HTTP Error 404: Not Found").kind is FailureKind.PERMANENT
    assert classify("HTTP Error 404: Not Found", of_known_video=True).kind is FailureKind.RETRY
