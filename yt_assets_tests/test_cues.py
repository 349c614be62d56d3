from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yt_assets.library.corrections import corrected_cues
from yt_assets.library.translations import Translated
from yt_assets.records import Cue, Span
from yt_assets.subtitles import formats, sync
from yt_assets.subtitles.breaks import awkwardness, pieces_of
from yt_assets.subtitles.checking import changed_numbers
from yt_assets.subtitles.cues import Subtitle, subtitles_of
from yt_assets.subtitles.profiles import GAP_S, MAX_DURATION_S, profile_for
from yt_assets.subtitles.script import Script, sentences_with_ids
from yt_assets.transcripts.captions import parse_captions

VOCABULARY = {
    "en": ["a", "the", "oven,", "starter", "is", "hot", "extraordinarily", "x" * 50],
    "de": ["der", "Sauerteigbrot,", "ist", "Donaudampfschifffahrt"],
    "ko": [
        "이",
        "빵은",
        "오븐에서",
        "굽는데,",
        "수",
        "있어요",
        "Kubernetes를",
        "아주아주아주아주아주아주아주아주긴어절",
    ],
    "ja": ["今日は天気が良いので、", "パンを焼きます。", "オーブン"],
    "zh": ["今天我们来烤面包，", "然后等四十分钟。", "AI"],
}


def script_of(cues, lang="en", texts=()):
    sentences = sentences_with_ids(cues, {})
    translated = {each.id: Translated(each.id, 0, 0, "", words) for each, words in zip(sentences, texts, strict=False)}
    return Script(None, "und" if texts else lang, lang, sentences, translated, {})


@st.composite
def scripts(draw):
    lang, cues, texts, at = draw(st.sampled_from(list(VOCABULARY))), [], [], 0.0
    for _ in range(draw(st.integers(1, 8))):
        at += draw(st.sampled_from([0, 0.1, 0.6, 9]))
        words = " ".join(draw(st.lists(st.sampled_from(VOCABULARY["en"]), min_size=1, max_size=8)))
        cues.append(Cue(at, at := at + draw(st.sampled_from([0, 0.2, 3, 20])), words + "."))
        texts.append(" ".join(draw(st.lists(st.sampled_from(VOCABULARY[lang]), min_size=1, max_size=25))))
    return script_of(cues) if lang == "en" else script_of(cues, lang, texts)


@given(scripts())
def test_cues_keep_all_text_within_every_limit(script):
    subtitles, profile = subtitles_of(script), profile_for(script.lang)
    given_text, lines = (
        " ".join(map(script.text_of, script.sentences)),
        [line for each in subtitles for line in each.lines],
    )
    assert "".join(lines).replace(" ", "") == given_text.replace(" ", "")
    if script.lang not in ("ja", "zh"):
        assert " ".join(lines).split() == given_text.split()
    assert all(after.start_s - before.end_s >= GAP_S - 0.002 for before, after in pairwise(subtitles))
    for each in subtitles:
        assert profile.min_duration_s - 0.002 <= each.end_s - each.start_s <= MAX_DURATION_S + 0.002
        assert 1 <= len(each.lines) <= 2
    assert all(
        profile.width(line) <= profile.line_width or line in pieces_of(line, script.lang) or script.lang in ("ja", "zh")
        for line in lines
    )
    assert all(profile.width(line) <= profile.line_width for line in lines if script.lang in ("ja", "zh"))
    assert not any(line[0] in "、。，" for line in lines)


def test_a_translation_breaks_where_the_speaker_pauses():
    cues = [Cue(1, 4, "If you feed the starter the night before,"), Cue(5.2, 8, "the dough rises in only four hours.")]
    script = script_of(cues, "ko", ["전날 밤에 발효종에 먹이를 주면, 반죽이 네 시간 만에 부풀어 올라요."])
    assert [(each.start_s, " ".join(each.lines)) for each in subtitles_of(script)] == [
        (1, "전날 밤에 발효종에 먹이를 주면,"),
        (5.2, "반죽이 네 시간 만에 부풀어 올라요."),
    ]


def test_a_very_short_sentence_joins_its_neighbour_and_delays_nothing():
    script = script_of([Cue(0, 0.3, "Yes."), Cue(0.3, 2, "That is right."), Cue(2, 4, "Next point.")])
    assert [(each.start_s, each.lines) for each in subtitles_of(script)] == [
        (0, ("Yes. That is right.",)),
        (2, ("Next point.",)),
    ]


@pytest.mark.parametrize("write", [formats.as_srt, formats.as_vtt])
def test_markup_in_a_sentence_stays_text(write):
    words = "<i>a</i> {\\an8} 1 < 2 & 00:01 --> 00:02"
    [cue] = parse_captions(write([Subtitle(1, 2, (words,))]))
    assert cue.text.replace("\u2060", "") == words


def test_a_correction_across_words_and_cues_keeps_the_times():
    words = [Span(at, at + 1, word) for at, word in enumerate(["use", "Cooper", "netties,", "not", "coopers"])]
    cues = [Cue(0, 2, "use Cooper", tuple(words[:2])), Cue(2, 5, "netties, not coopers", tuple(words[2:]))]
    fixed = corrected_cues(cues, {"cooper netties": "Kubernetes", "cooper": "X"})
    assert [word for cue in fixed for word in cue.words] == [words[0], Span(1, 3, "Kubernetes,"), *words[3:]]


@pytest.mark.parametrize(
    ("source", "target", "is_changed"),
    [
        ("It cost 1.5 million dollars.", "150만 달러였어요.", False),
        ("About 10,000 people, twenty five each.", "약 1만 명이 25개씩요.", False),
        ("Take 2 eggs in March.", "3월에 달걀 두 개요.", False),
        ("It is 3.14 or 1,500.", "Es ist 3,14 oder 1.500.", False),
        *((f"It has {each} cells.", "1,000억 개예요.", False) for each in ("100B", "100-billion", "10^11")),
        ("Hundreds of billions, or 50 to 100 billion.", "1,000억, 또는 500억에서 1,000억이요.", False),
        ("150 million, then two million three hundred thousand.", "1억 5,000만, 다음은 230만이요.", False),
        ("It has 10 billion cells.", "1,000억 개예요.", True),
        ("It has 160 million cells.", "1억 5,000만 개예요.", True),
        ("Bake for 40 minutes.", "14분 구우세요.", True),
        ("Bake for forty minutes.", "50분 구우세요.", True),
        ("It was 1984.", "그때였어요.", True),
    ],
)
def test_numbers(source, target, is_changed):
    assert bool(changed_numbers(source, target)) == is_changed


@pytest.mark.parametrize(
    ("offset_s", "drift", "verdict"),
    [(0, 0, "in sync"), (0.5, 0, "offset"), (-3, 0.01, "drifts"), (0, -0.04, "drifts")],
)
def test_sync_finds_what_was_planted(offset_s, drift, verdict):
    random = np.random.default_rng(1)
    edges = 20 + np.cumsum(random.uniform([0.3, 1], [1.2, 6], (600, 2)).ravel())
    voiced = list(zip(edges[::2], edges[1::2], strict=True))
    starts = np.concatenate([edges[::2] + random.normal(0, 0.05, 600), random.uniform(20, edges[-1], 200)])
    found = sync.measure(list(starts * (1 + drift) + offset_s), voiced)
    assert (found.offset_s, found.drift, found.verdict) == (
        pytest.approx(offset_s, abs=0.06),
        pytest.approx(drift, abs=1e-4),
        verdict,
    )
    assert sync.measure(list(random.uniform(20, edges[-1], 500)), voiced).verdict == "unclear"


@pytest.mark.parametrize("phrase", ["맞혀야 하는", "확인해 보는", "좀 더", "알게 된", "하지 못합니다", "만드는 방법"])
def test_a_korean_phrase_is_the_last_place_to_break(phrase):
    assert awkwardness(*phrase.split()) > max(awkwardness("답을", "찾습니다"), awkwardness("그래서", "오늘은"))


def test_each_language_of_a_bilingual_cue_keeps_its_line_limit():
    said = "When you multiply the matrix by this particular vector, it only gets stretched along the line it spans."
    words = tuple(Span(at / 4, (at + 1) / 4, word) for at, word in enumerate(said.split()))
    meant = "이 벡터에 행렬을 곱하면 제 직선을 따라 늘어날 뿐입니다."
    script = script_of([Cue(0, words[-1].end_s, said, words)], "ko", [meant])
    lines = [line for each in subtitles_of(script, bilingual=True) for line in each.lines]
    english, korean = [each for each in lines if each.isascii()], [each for each in lines if not each.isascii()]
    assert (" ".join(english), " ".join(korean)) == (said, meant)
    assert max(map(len, english)) <= 42 and max(map(profile_for("ko").width, korean)) <= 16
