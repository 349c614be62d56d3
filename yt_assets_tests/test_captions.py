import json
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yt_assets.errors import SourceError
from yt_assets.records import Chapter, Cue, Span
from yt_assets.transcripts.captions import parse_captions, read_subtitle_file
from yt_assets.transcripts.chunking import chunks_of
from yt_assets.transcripts.sentences import sentences_of
from yt_assets_tests.standin import timedtext
from yt_assets_tests.standin.catalogue import Track
from yt_assets_tests.youtube import BREAD, srt

KOREAN = ["안녕하세요 여러분", "오늘은 빵을 굽습니다"]
TWO = [Cue(1.0, 2.5, "First line here"), Cue(3.0, 4.0, "1984")]


@pytest.mark.parametrize(
    "content",
    [
        "1\n00:00:01,000 --> 00:00:02,500\nFirst line\nhere\n\n2\n00:00:03,000 --> 00:00:04,000\n1984\n",
        "A title\r\n\r\n\r\n1\r\n0:0:1.0 --> 0:0:2.5\r\n<i>First</i> line here\r\n2\r\n0:0:3 --> 0:0:4\r\n{\\an8}1984",
        "00:00:03,000 --> 00:00:04,000\r1984\r\r00:00:01,000-->00:00:02,500\rFirst line here\r",
        "1\n\n00:00:01,000 --> 00:00:02,500\n\nFirst line here\n\n\n\n2\n\n00:00:03,000 --> 00:00:04,000\n\n1984\n\n",
        "WEBVTT\n\nintro\n00:01.000 --> 00:02.500 line:0\nFirst&nbsp;line here\n\nNOTE x\ny\n\nend\n00:03.000 --> 00:04.000\n1984",  # noqa: E501
        "0:00:01.000,0:00:02.500\nFirst line\nhere\n\n0:00:03.000,0:00:04.000\n1984\n",
        json.dumps(
            {
                "events": [
                    {"tStartMs": s * 1000, "dDurationMs": (e - s) * 1000, "segs": [{"utf8": t}]} for s, e, t, *_ in TWO
                ]
            }
        ),
    ],
)
def test_every_format_gives_the_same_cues(content):
    assert parse_captions(content) == TWO


@pytest.mark.parametrize("layout", ["vtt", "json3"])
def test_automatic_captions_lose_their_repeats_and_keep_word_times(tmp_path, layout):
    (file := tmp_path / "en.srt").write_text(srt([*BREAD, "no no no no"]))
    cues = parse_captions(timedtext.render(Track("en", file, "asr"), layout, None).body.decode())
    assert " ".join(cue.text for cue in cues) == " ".join([*BREAD, "no no no no"])
    assert [(s.start_s, s.text) for s in sentences_of(cues)][:3] == list(zip((0, 3, 6), BREAD, strict=True))
    assert all(a.end_s <= b.start_s for a, b in pairwise(cues))


def test_a_line_that_is_really_said_twice_is_kept():
    assert [cue.text for cue in parse_captions(srt(["Go.", "Go.", "if a<b and c>d --> R&D"]))] == [
        "Go.",
        "Go.",
        "if a<b and c>d --> R&D",
    ]


@pytest.mark.parametrize(
    ("lines", "encoding", "lang"),
    [
        *((KOREAN, encoding, "ko") for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp949")),
        (["Un café très chaud, s’il vous plaît.", "Je ne sais pas où il est allé hier."], "cp1252", "fr"),
        (["今日はパンを焼きます"], "cp932", "ja"),
    ],
)
def test_encodings(tmp_path, lines, encoding, lang):
    (file := tmp_path / "a.srt").write_bytes(srt(lines).encode(encoding))
    transcript = read_subtitle_file(file)
    assert ([cue.text for cue in transcript.cues], transcript.lang) == (lines, lang)


def test_text_is_normalized_and_cannot_drive_a_terminal():
    [cue] = parse_captions(srt([unicodedata.normalize("NFD", "빵") + "\x1b[2J\u202e&#27;!"]))
    assert cue.text == "빵[2J!"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("just words", "no timed captions"),
        ('{"events": 3}', "json3"),
        (srt(["a", "b"]).replace("00:00:06", "00:00:0x"), "Line 6 has a broken time"),
        ("0:00:01.000,0:00:02.000\na\n\n0:00:03.f00,0:00:04.000\nb", "Line 4 has a broken time"),
        (srt(["a", "b", "c"]).replace("00:00:03,000 --> 00:00:06,000\n", ""), "line 5 has no times"),
        ("1\n25:00:00,000 --> 25:00:01,000\nlate", "limit of 24"),
    ],
)
def test_bad_files_name_their_fault(content, cause):
    with pytest.raises(SourceError, match=cause):
        parse_captions(content)


@given(
    st.lists(st.sampled_from([*"\n\n 1<>{}a빵", "00:00:01,000", " --> ", "00:02.5", "<c>", "><c>", "WEBVTT", "NOTE"]))
)
def test_any_input_gives_ordered_cues_or_a_clear_error(pieces):
    try:
        cues = parse_captions("".join(pieces))
    except SourceError as error:
        assert str(error)
    else:
        assert all(cue.text and 0 <= cue.start_s <= cue.end_s for cue in cues)
        assert cues == sorted(cues, key=lambda cue: cue.start_s)


WORDS = st.sampled_from(["the", "oven.", "Dr.", "so", "why?", "굽습니다", "빵을", "今日は。", "3.5", "x" * 90])


@st.composite
def transcripts(draw):
    cues, at = [], 0.0
    for words in draw(st.lists(st.lists(WORDS, min_size=1, max_size=12), max_size=40)):
        at += draw(st.sampled_from([0, 0, 0.3, 2.5, 30]))
        cues.append(Cue(at, at := at + draw(st.sampled_from([0.5, 4, 9])), " ".join(words)))
    return cues


@given(transcripts(), st.lists(st.integers(0, 300), max_size=5, unique=True), st.integers(5, 90))
def test_chunks_keep_every_word_in_order_within_their_limits(cues, marks, target_s):
    sentences = sentences_of(cues)
    chunks = chunks_of(sentences, [Chapter(at, str(at)) for at in sorted(marks)], target_s)
    assert [sentence for chunk in chunks for sentence in chunk.sentences] == sentences
    assert "".join(s.text for s in sentences).replace(" ", "") == "".join(c.text for c in cues).replace(" ", "")
    assert all(a.start_s <= a.end_s <= b.start_s + 0.001 for a, b in pairwise(sentences))
    for chunk in chunks:
        assert len(chunk.sentences) == 1 or chunk.sentences[-1].end_s - chunk.sentences[0].start_s <= target_s
        for sentence in chunk.sentences:
            begun = [at for at in marks if at <= (sentence.start_s + sentence.end_s) / 2]
            assert chunk.chapter == (str(max(begun)) if begun else None)


def test_sentences_survive_abbreviations_and_missing_punctuation():
    assert [s.text for s in sentences_of([Cue(0, 5, "Dr. Kim met J. Doe in the U.S. today. So did I. Fine.")])] == [
        "Dr. Kim met J. Doe in the U.S. today.",
        "So did I.",
        "Fine.",
    ]
    assert [s.text for s in sentences_of([Cue(0, 5, "오늘은 빵을 굽습니다 먼저 반죽을 해요")])] == [
        "오늘은 빵을 굽습니다",
        "먼저 반죽을 해요",
    ]


def test_a_chunk_ends_at_a_pause():
    sentences = [Span(at, at + 5, "Words.") for at in (0, 5, 10, 16.5, 21.5, 26.5)]
    assert [len(chunk.sentences) for chunk in chunks_of(sentences, [], 25)] == [3, 3]


def test_a_timed_word_may_follow_invisible_characters():
    [cue] = parse_captions("WEBVTT\n\n00:01.000 --> 00:03.000\n\u200b<00:00:02.000><c>Hello</c>\n")
    assert [word[::2] for word in cue.words] == [(2, "Hello")]
