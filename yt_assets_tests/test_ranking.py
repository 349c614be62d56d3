"""Search across Korean and English."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from yt_assets import api
from yt_assets.search import dictionary, sounds
from yt_assets_tests.conftest import cli


@pytest.mark.parametrize(
    "pair", ["쿠버네티스 Kubernetes", "앤트로픽 Anthropic", "어텐션 attention", "리눅스 Linux", "파이프라인 pipeline"]
)
def test_a_loanword_sounds_like_its_source(pair):
    korean, latin = pair.split()
    assert set(sounds.keys(korean)) & set(sounds.keys(latin)) and sounds.mismatch(korean, latin) <= 1


@pytest.mark.parametrize("pair", ["트랜잭션 transformer", "트랜스포머 transform", "많이 many"])
def test_other_words_do_not(pair):
    assert sounds.mismatch(*pair.split()) > 2


@settings(max_examples=200, derandomize=True)
@given(st.from_regex("[가-힣]{2,6}", fullmatch=True), st.from_regex("[A-Za-z]{3,24}", fullmatch=True))
def test_any_two_words_can_be_compared(korean, latin):
    assert sounds.mismatch(korean, latin) >= 0
    assert all(key.isascii() and key.isupper() for word in (korean, latin) for key in sounds.keys(word))


def test_the_dictionary_takes_the_longest_term_however_it_is_spaced():
    assert list(dictionary.translations_in("시상하부와 고유 벡터는")) == [
        ("시상하부와", "hypothalamus"),
        ("고유 벡터는", "eigenvector"),
    ]
    assert ("neural networks", "신경망") in dictionary.translations_in("Why do Neural Networks learn?")


def test_a_library_in_two_languages(youtube):
    english = ["We run our services on Kubernetes.", "Bread needs flour and water.", "The retina senses light."]
    korean = ["트랜잭션은 한 번에 커밋됩니다.", "오늘은 날씨가 좋습니다.", "트랜스포머는 구글에서 나왔습니다."]
    youtube.publish(
        youtube.talk("english0001", english, gap=90), youtube.talk("korean00009", korean, "ko", gap=90, title="강연")
    )
    api.fetch(["english0001", "korean00009"])

    def top(query, **options):
        hit = api.search(query, **options).hits[0]
        return hit.video_id, hit.start_s, hit.spelling, hit.match

    assert top("쿠버네티스는") == top("쿠버네티스", mode="fts") == ("english0001", 0, "Kubernetes", "strong")
    assert top("transformers") == ("korean00009", 192, "트랜스포머", "strong")
    assert top("망막은") == ("english0001", 192, "retina", "strong")
    assert top("안구 뒤쪽", also=["retina"]) == ("english0001", 192, None, "strong")
    assert [clip.start_s for clip in api.compile_highlights(query="트랜스포머").clips] == [192]

    absent = "Who won the battle of Waterloo?"
    assert {hit.match for hit in api.search(absent).hits} == {"weak"}
    assert cli("search", absent).stderr.startswith("Nothing in the library seems to be about that")
    assert not api.compile_highlights(query=absent).clips and api.search("flour").note is None
