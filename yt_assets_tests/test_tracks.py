import pytest

from yt_assets.errors import FailureKind
from yt_assets.sources.youtube.refusals import classify
from yt_assets.sources.youtube.tracks import choose_audio, choose_track


def info(title, human=(), recognised=()):
    def tracks(langs):
        return {lang: [{"ext": "json3", "url": f"https://www.youtube.com/api/timedtext?lang={lang}"}] for lang in langs}

    return {"title": title, "subtitles": tracks(human), "automatic_captions": tracks(recognised)}


def unasked():
    raise AssertionError("the metadata was enough")


@pytest.mark.parametrize(
    ("video", "listen", "lang"),
    [
        (info("Eigenvectors and π", ["ko", "en-GB"]), unasked, "en"),
        (info("LLM 쉽게 이해하기", ["en", "ko"]), unasked, "ko"),
        (info("Anything", ["en", "ko"], ["ko"]), unasked, "ko"),
        (info("Brot backen", ["en", "de"]), lambda: "de", "de"),
        (info("Brot backen", ["de", "en"]), lambda: None, "en"),
        (info("김치 담그기", ["en"]), lambda: "ko", None),
        (info("Dubbed", [], ["en", "de"]), lambda: "de", "de"),
    ],
)
def test_the_spoken_language_decides(video, listen, lang):
    chosen = choose_track(video, [], listen)
    assert (chosen and chosen.lang) == lang


def test_the_smallest_original_audio_is_chosen():
    formats = [
        {"format_id": "dub", "acodec": "opus", "vcodec": "none", "filesize": 1, "language_preference": 5},
        {"format_id": "large", "acodec": "opus", "vcodec": "none", "filesize": 9, "language_preference": 10},
        {"format_id": "small", "acodec": "opus", "vcodec": "none", "filesize": 3, "language_preference": 10},
        {"format_id": "picture", "acodec": "none", "vcodec": "vp9", "filesize": 2},
    ]
    assert choose_audio({"formats": formats})["format_id"] == "small"


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Video unavailable. This content isn't available, try again later.", FailureKind.BLOCKED),
        ("The uploader has not made this video available in your country", FailureKind.NEEDS_ACCESS),
        ("Unable to download API page: HTTP Error 503: Service Unavailable", FailureKind.RETRY),
        ("Unable to download API page: The read operation timed out", FailureKind.RETRY),
        ("Video unavailable. The account associated with this video has been terminated", FailureKind.PERMANENT),
    ],
)
def test_errors_that_the_stand_in_does_not_make(said, kind):
    assert classify(f"ERROR: [youtube] abcdefghijk: {said}").kind is kind
