"""Human subtitle tracks, time ranges and channel names."""

from itertools import accumulate, pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from yt_assets import api
from yt_assets.library.channels import Channel, matching, suggestion
from yt_assets.records import Cue, Span
from yt_assets.subtitles.human_tracks import aligned
from yt_assets.subtitles.script import Sentence
from yt_assets_tests.conftest import assistant, call, cli, cli_json, refusal
from yt_assets_tests.youtube import srt

ENGLISH = ["The octopus has three hearts.", "Okay.", "Its blood is blue because of copper.", "It lives for a year."]
KOREAN = ["문어는 심장이 세 개입니다.", "구리 때문에 피가 파랗습니다. 수명은 일 년입니다."]


@pytest.fixture
def octopus(youtube):
    channel = youtube.open_channel("deepsea99", title="바다 이야기")
    talk = youtube.talk("octopus0001", ENGLISH, channel=channel, title="Octopuses")
    (youtube.folder / "octopus.ko.srt").write_text(srt(KOREAN, 12).replace("00:00:12,000\n", "00:00:06,000\n"), "utf-8")
    talk["captions"].append({"lang": "ko", "kind": "manual", "path": "octopus.ko.srt"})
    youtube.publish(talk)
    return talk["id"]


def exported(*arguments):
    return Path(cli_json("subtitles", "export", *arguments)["path"]).read_text("utf-8")


def test_a_human_track_in_the_users_language_is_stored_as_a_translation(octopus, monkeypatch):
    monkeypatch.setenv("YT_LANGUAGE", "ko")
    api.fetch(octopus)
    assert api.show(octopus).transcript == " ".join(ENGLISH)
    [hit] = api.search('"구리 때문에"').hits
    assert (hit.source, hit.start_s, hit.spoken) == ("translation", 12, " ".join(ENGLISH[2:]))
    alone, both = exported(octopus, "--lang", "ko"), exported(octopus, "--bilingual")
    assert KOREAN[0] in alone and "octopus" not in alone
    assert "수명은 일 년입니다.\nIt lives for a year.\n" in both
    assert "missing" not in {issue.kind for issue in api.subtitles_check(octopus, "ko").issues}


def test_without_the_setting_the_track_is_offered(octopus, youtube):
    api.fetch(octopus)
    assert not api.search('"구리"').hits
    assert "need a translation" in cli("subtitles", "export", octopus, "--bilingual", code=2).stderr
    assert "--human" in cli("subtitles", "next", octopus, "--to", "ko").stderr
    assert api.subtitles_next(octopus, "ja").note is None
    with pytest.raises(api.NotFoundError, match="no ja subtitles"):
        api.subtitles_next(octopus, "ja", human=True)
    api.subtitles_save(octopus, "ko", {api.subtitles_next(octopus, "ko").sentences[0].id: "내 번역입니다."})
    batch = api.subtitles_next(octopus, "ko", human=True)
    assert (batch.done, batch.total, batch.note) == (4, 4, None)
    assert api.search('"구리"').hits and "내 번역입니다." in exported(octopus, "--lang", "ko")


def _timed(lengths):
    return pairwise([0, *accumulate(lengths)])


@settings(max_examples=150, derandomize=True)
@given(*[st.lists(st.floats(0.1, 30), min_size=1, max_size=12)] * 2)
def test_aligning_keeps_every_word_in_order(spoken, written):
    sentences = [Sentence(str(a), "some words", [Span(a, b, "some words")]) for a, b in _timed(spoken)]
    cues = [Cue(a, b, f"a{n} b{n}. c{n}") for n, (a, b) in enumerate(_timed(written))]
    assert " ".join(filter(None, aligned(sentences, cues))) == " ".join(cue.text for cue in cues)


def test_what_a_track_leaves_off_is_still_to_translate():
    sentences = [Sentence(str(at), "words", [Span(at, at + 9, "words")]) for at in range(0, 50, 10)]
    assert aligned(sentences, [Cue(0, 9, "하나"), Cue(20, 29, "둘")]) == ["하나", "", "둘", None, None]


@pytest.mark.anyio
async def test_an_assistant_reads_a_time_range_and_names_a_channel(octopus):
    api.fetch(octopus)
    assert cli("transcript", octopus, "--start", "0:13", "--end", "15").stdout.endswith(f"[00:12] {ENGLISH[2]}\n")
    assert "00:24" in cli("show", octopus, "--start", "1:02:06", code=2).stderr
    assert [video.video_id for video in api.list_videos(channel="@DeepSea99")] == [octopus]
    assert "바다 이야기" in cli("list", "--channel", "nobody").stderr
    assert "바다 이야기" in api.compile_highlights(channel="deepsee").note
    async with assistant() as client:
        part = await call(client, "show", video_id=octopus, start="13", end="0:15")
        assert part["transcript"] == f"[00:12] {ENGLISH[2]}" and "description" not in part
        for cursor in ("abc", f"{octopus}:999", "another0001:0", f"{octopus}@13-:0"):
            assert "cursor" in await refusal(client, "show", video_id=octopus, cursor=cursor)
        for also in ("blue blood|copper", ["blue blood"]):
            found = await call(client, "search", query='"없는 말"', also=also, channel="바다", mode="fts")
            assert found["results"][0]["start_s"] == 12
        assert "Did you mean 바다 이야기?" in (await call(client, "search", query="a", channel="@deepsee99"))["note"]


def test_an_exact_channel_wins_over_those_that_contain_it():
    known = [Channel("Lenny's Podcast", "UC1", None), Channel("Podcast", "UC2", "@pod"), Channel("Files", None, None)]
    assert matching("podcast", known) == matching("https://www.youtube.com/@pod/videos", known) == {"UC2"}
    assert matching("@LennysPodcast", known) == matching("lenny", known) == matching("UC1", known) == {"UC1"}
    assert matching("cast", known) == {"UC1", "UC2"}
    assert not matching("%", known) and suggestion("files", known) is None
