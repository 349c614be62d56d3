# ruff: noqa: E501 - each sentence stands beside its translation
import io
import json
import subprocess

import av
import numpy as np
import pytest
from typesafe_sdk._schemas.models import SystemOneRequest

from yt_assets import api
from yt_assets.definitions import defs
from yt_assets.defs.instance import open_instance
from yt_assets.search.embedder import Embedder, unit
from yt_assets.transcripts.captions import read_subtitle_file
from yt_assets_tests.conftest import assistant, call, cli, cli_json, json_service, need, refusal
from yt_assets_tests.test_dagster import tick
from yt_assets_tests.test_models import quantization  # noqa: F401
from yt_assets_tests.youtube import SAMPLE

TALK = {
    "Today we deploy a small web service on cooper netties.": "오늘은 작은 웹 서비스를 쿠버네티스에 배포해요.",
    "First, the function load_config reads the settings file.": "먼저 load_config 함수가 설정 파일을 읽어요.",
    "The cluster has 12 machines in two different cities.": "클러스터는 두 도시에 걸쳐 머신이 12대 있어요.",
    "My cat walked over the keyboard during the first release.": "첫 배포 때 고양이가 키보드 위를 지나갔어요.",
    "We lost the whole database, and restored it from a backup tape.": "데이터베이스를 다 잃고 백업 테이프로 복구했어요.",
    "Customers were angry, so we sent each of them a box of chocolate.": "고객들이 화가 나서 초콜릿을 한 상자씩 보냈어요.",
    "Since then, nobody deploys on a Friday afternoon.": "그 뒤로 금요일 오후에는 아무도 배포하지 않아요.",
    "The monitoring wakes an engineer when the disk is nearly full.": "디스크가 거의 차면 모니터링이 엔지니어를 깨워요.",
    "Next year we hope to move everything to solar power.": "내년에는 전부 태양광으로 바꾸고 싶어요.",
    "Thank you all for listening, and enjoy your lunch.": "들어 주셔서 고맙고, 점심 맛있게 드세요.",
}
ID = "deploytalk1"


@pytest.fixture
def ids(youtube):
    youtube.publish(youtube.talk(ID, list(TALK), seconds=4, gap=1))
    api.fetch(ID)
    return [each.id for each in api.subtitles_next(ID, "ko").sentences]


@pytest.fixture
def translated(ids):
    api.subtitles_save(ID, "ko", dict(zip(ids, TALK.values(), strict=True)))
    return ids


def test_from_a_link_to_a_korean_file(youtube, tmp_path):
    youtube.publish(youtube.talk(ID, list(TALK), seconds=4, gap=1))
    batch = cli_json("subtitles", "next", f"youtu.be/{ID}", "--to", "KO")
    first, *rest = batch["sentences"]
    assert (batch["done"], batch["total"], first["start_s"], first["max_chars"]) == (0, 10, 0, 58)
    (tmp_path / "rest.json").write_bytes(
        json.dumps({e["id"]: TALK[e["text"]] for e in rest}, ensure_ascii=False).encode("cp949")
    )
    cli("subtitles", "save", ID, "--to", "ko", "rest.json")
    assert first["id"] in cli("subtitles", "export", ID, "--lang", "ko", code=1).stderr
    cli("subtitles", "save", ID, "--to", "ko", "-", stdin=json.dumps({first["id"]: TALK[first["text"]]}))
    assert cli_json("subtitles", "next", ID, "--to", "ko")["sentences"] == []
    assert cli_json("subtitles", "check", ID, "--to", "ko")["issues"] == []
    cli("subtitles", "export", ID, "--lang", "ko", "--out", "자막.vtt")
    cues = read_subtitle_file(tmp_path / "자막.vtt").cues
    assert [(cue.start_s, cue.text) for cue in cues] == list(zip(range(0, 50, 5), TALK.values(), strict=True))
    both = api.subtitles_export(ID, "ko", bilingual=True).path.read_text("utf-8")
    assert "\n오늘은 작은 웹 서비스를\nToday we deploy a small" in both
    assert api.subtitles_export(ID, file_format="txt").path.read_text("utf-8").splitlines() == list(TALK)
    hit = api.search("초콜릿", mode="fts").hits[0]
    assert (hit.video_id, hit.start_s, hit.source) == (ID, 25, "translation")


def test_bad_input_is_refused_by_name_and_saves_nothing(ids):
    for given, cause in [
        ({ids[0]: "좋아요", "nosuch": "x"}, "nosuch"),
        ({ids[0]: "좋아요", ids[1]: " "}, ids[1]),
        ({ids[0]: "좋아요", "corrections": {"never said": "x"}}, "never said"),
        ("{", "JSON"),
    ]:
        with pytest.raises(api.UsageError, match=cause):
            api.subtitles_save(ID, "ko", given)
    assert api.subtitles_next(ID, "ko").done == 0
    with pytest.raises(api.UsageError, match="language code"):
        api.subtitles_next(ID, "../ko")


def test_a_correction_keeps_the_sync_reaches_search_and_survives_a_new_fetch(translated):
    api.subtitles_save(ID, "ko", {"corrections": {"Cooper Netties": "Kubernetes"}})
    for _ in range(2):
        assert api.search("kubernetes", mode="fts").hits[0].start_s == 0
        assert not api.search("netties", mode="fts").hits
        first = api.subtitles_next(ID, "ja").sentences[0]
        assert (first.id, first.start_s, first.end_s) == (translated[0], 0, 4) and first.text.endswith("on Kubernetes.")
        api.fetch(ID, force=True)


def test_a_new_transcript_neither_mismatches_nor_loses_a_translation(youtube, translated):
    lines = ["A new opening line.", *TALK]
    lines[4] = "My dog walked over the keyboard during the first release."
    youtube.publish(youtube.talk(ID, lines, seconds=4))
    api.fetch(ID, force=True)
    batch = api.subtitles_next(ID, "ko")
    assert (batch.done, [each.text for each in batch.sentences]) == (9, [lines[0], lines[4]])
    assert batch.earlier == dict([list(TALK.items())[3]])
    assert api.search("초콜릿", mode="fts").hits[0].start_s == 24
    with pytest.raises(api.UsageError, match="fetched again"):
        api.subtitles_save(ID, "ko", {translated[3]: "늦은 번역"})


def test_batches_can_be_worked_in_any_order(youtube):
    youtube.publish(youtube.talk(ID, ["Yes.", "This is a repeated line."] * 60, seconds=3))
    api.fetch(ID)
    batches = [api.subtitles_next(ID, "ko", number) for number in api.subtitles_next(ID, "ko").open_batches]
    assert len({each.id for batch in batches for each in batch.sentences}) == 120
    saved = api.subtitles_save(ID, "ko", {each.id: "네, " * 20 for each in batches[1].sentences})
    assert (saved.done, len(saved.too_long), api.subtitles_next(ID, "ko").open_batches) == (50, 50, [1, 3])


@pytest.mark.usefixtures("quantization")
def test_check_finds_planted_faults(translated, monkeypatch):
    korean, ids = list(TALK.values()), translated
    faults = {
        ids[0]: next(iter(TALK)),
        ids[1]: "먼저 설정 불러오기 함수가 설정 파일을 읽어요.",
        ids[2]: korean[2].replace("12", "21"),
        ids[3]: korean[4],
        ids[4]: korean[3],
        ids[5]: "화가 났어요.",
        ids[9]: korean[9] * 4,
    }
    api.subtitles_save(ID, "ko", faults | {"glossary": {"solar power": "태양 에너지"}})
    kinds = ["untranslated", "identifier", "number", "meaning", "meaning", "omission"]
    exact, chance = Embedder.documents, np.random.default_rng(0)
    # No judgement may hang on rounding: the noise moves a vector by 0.2, and the two levels differ by about 0.1.
    for noise in (0, *[0.01] * 5):
        monkeypatch.setattr(
            Embedder, "documents", lambda *given, noise=noise: unit(chance.normal(exact(*given), noise))
        )
        found = {(ids.index(each.id), each.kind) for each in api.subtitles_check(ID, "ko").issues}
        assert found >= {*enumerate(kinds), (8, "glossary"), (9, "too_long")}
        assert not {6, 7} & {index for index, _ in found}


def test_the_asset_writes_files_and_keeps_edits(translated, home):
    edited = api.subtitles_export(ID, "ko").path
    edited.write_text("mine")
    [request] = tick("translation_sensor", instance := open_instance(home)).run_requests
    assert defs.resolve_job_def("subtitles").execute_in_process(instance=instance, tags=request.tags).success
    assert {file.name[12:] for file in edited.parent.iterdir()} == {"en.srt", "en.vtt", "ko.srt", "ko.2.srt", "ko.vtt"}
    assert edited.read_text() == "mine"


def test_the_writer_translates_unattended(ids, monkeypatch):
    def answer(body, headers):
        asked = json.loads(body["messages"][0]["content"].rpartition("\n")[2])["sentences"]
        reply = {each["id"]: TALK[each["text"]] for each in asked[:4]} | {
            "glossary": {"cluster": "클러스터"},
            "stray": "",
        }
        return 200, {"choices": [{"message": {"content": json.dumps(reply)}}]}

    with json_service(answer) as url:
        for name, value in {"YT_WRITER": "openai", "YT_WRITER_URL": url, "YT_WRITER_MODEL": "m"}.items():
            monkeypatch.setenv(name, value)
        exported = api.subtitles_translate(ID, "ko")
    assert [cue.text for cue in read_subtitle_file(exported.path).cues] == list(TALK.values())
    assert api.subtitles_next(ID, "ko").glossary == {"cluster": "클러스터"}


def test_review_flags_what_is_not_clearly_fine(translated, monkeypatch):
    states = []

    def answer(body, headers):
        asked = SystemOneRequest.model_validate(body)
        states.append(body["state"])
        verdicts = dict.fromkeys(asked.questions, ("clear", 0.9, 0.9))
        if not body["state"]["before"]:
            verdicts |= {"omission": ("issue", 0.8, 0.9), "flow": ("clear", 0.69, 0.9), "addition": ("clear", 0.9, 0.4)}
        answers = {
            name: {
                "type": "choice",
                "choice": label,
                "confidence": sure,
                "probabilities": {label: p, "uncertain": 1 - p},
            }
            for name, (label, sure, p) in verdicts.items()
        }
        return 200, {"model": "jev-test", "answers": answers, "usage": {"input_tokens": 1, "output_tokens": 1}}

    with pytest.raises(api.UsageError, match="TYPESAFE_API_KEY"):
        api.subtitles_review(ID, "ko")
    with json_service(answer) as url:
        monkeypatch.setenv("TYPESAFE_BASE_URL", url)
        monkeypatch.setenv("TYPESAFE_API_KEY", "test")
        api.subtitles_check(ID, "ko")
        assert not states
        flags = api.subtitles_review(ID, "ko")
    assert {(each.concern, each.verdict) for each in flags} == {
        ("omission", "issue"),
        ("flow", "uncertain"),
        ("addition", "uncertain"),
    }
    assert sorted((len(s["before"]), len(s["target"]), len(s["after"])) for s in states) == [(0, 5, 2), (2, 5, 0)]


def film(path, *inputs):
    need("ffmpeg")
    picture = ["-f", "lavfi", "-i", "color=c=blue:s=640x360:r=5:d=50"]
    subprocess.run(
        ["ffmpeg", "-v", "error", "-y", *picture, *inputs, "-pix_fmt", "yuv420p", "-g", "10", path], check=True
    )


def white_pixels(source):
    with av.open(source) as container:
        frame = next(each for each in container.decode(video=0) if (each.time or 0) >= 0)
        return int(np.sum(frame.to_ndarray(format="rgb24").min(axis=2) > 200))


@pytest.mark.anyio
async def test_the_tools_show_frames(youtube):
    film(youtube.folder / "picture.mp4")
    youtube.publish(youtube.talk(ID, list(TALK), seconds=4, gap=1, video="picture.mp4"))
    async with assistant() as client:
        await call(client, "fetch", url=ID)
        batch = await call(client, "subtitles_next", video_id=ID, to="ko")
        assert "lacks 10 of 10" in await refusal(client, "subtitles_export", video_id=ID, lang="ko")
        texts = json.dumps({each["id"]: TALK[each["text"]] for each in batch["sentences"]})
        assert (await call(client, "subtitles_save", video_id=ID, to="ko", translations=texts))["done"] == 10
        assert (await call(client, "subtitles_check", video_id=ID, to="ko"))["issues"] == []
        shown = await client.call_tool("subtitles_preview", {"video_id": ID, "lang": "ko", "at": "0:26"})
        assert (await call(client, "subtitles_export", video_id=ID, lang="ko"))["path"].endswith(".ko.srt")
    [frame] = json.loads(shown.content[0].text)["frames"]
    assert "초콜릿" in frame["text"] and shown.content[1].mime_type == "image/jpeg"
    assert white_pixels(frame["path"]) > 1000
    with av.open(api.subtitles_embed(ID, "ko")) as container:
        assert [(each.type, each.language) for each in container.streams][2] == ("subtitle", "kor")


def test_a_local_film_with_an_awkward_name(tmp_path):
    film(source := tmp_path / "-내 영상, 100% 'a'; [b].mp4", "-stream_loop", "2", "-i", SAMPLE)
    api.fetch([source])
    assert api.subtitles_sync(str(source)).verdict == "in sync"
    late = api.subtitles_export(str(source)).path
    subprocess.run(["ffmpeg", "-v", "error", "-itsoffset", "0.5", "-i", late, tmp_path / "late.srt"], check=True)
    assert api.subtitles_sync(str(source), file="late.srt").offset_s == pytest.approx(0.5, abs=0.1)
    burnt = api.subtitles_embed(str(source), burn=True, out=tmp_path / "출력, 'b'.mp4")
    from yt_assets.media.stills import stills

    assert [white_pixels(io.BytesIO(stills(str(each), [1])[0])) > 300 for each in (source, burnt)] == [False, True]
    with pytest.raises(api.UsageError, match="original"):
        api.subtitles_embed(str(source), out=source)
