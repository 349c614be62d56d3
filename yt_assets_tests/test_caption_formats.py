"""Captions as people's programs save them."""

import json

import pytest

from yt_assets.errors import SourceError
from yt_assets.files import decode
from yt_assets.transcripts.captions import parse_captions, read_tracks
from yt_assets.transcripts.language import language_of
from yt_assets.transcripts.sentences import sentences_of
from yt_assets_tests.youtube import srt

MEETING = """WEBVTT

0a1b/10-0
00:00:01.000 --> 00:00:11.000
<v Ada Park>We should move the launch to March because the supplier cannot deliver the batteries before
the end of February.</v>

0a1b/11-0
00:00:01.600 --> 00:00:02.000
<v Ben Ito>Right.</v>

0a1b/12-0
00:00:12.000 --> 00:00:15.000
<v Ben Ito>I will tell the sales team today.</v>
"""
BILINGUAL_SMI = """<sami><head><style type="text/css"><!--
.KRCC {Name:Korean; lang:ko-KR;} .ENCC {Name:English; lang:en-US;}
--></style></head><body>
<SYNC Start=1000><P Class=KRCC>오늘은 빵을<br>굽습니다.<P Class=ENCC>Today we are baking bread.
<SYNC Start=4000><P Class=KRCC>&nbsp;<P Class=ENCC>&nbsp;
<SYNC Start=5000><P Class=KRCC><font color=#ffff00>시청해 주셔서 감사합니다.</font>
<SYNC Start=8000><P Class=KRCC>&nbsp;
<SYNC Start=5500><P Class=ENCC>Thank you for watching.
<SYNC Start=7000><P Class=ENCC>&nbsp;
"""
EVENTS = "[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
TT = '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttp="http://www.w3.org/ns/ttml#parameter"'
WAIT, SWIM = "Wait, the bridge is closed.", "We will swim."


def timed(*cues):
    return "".join(f"{n}\n00:00:{a:06.3f} --> 00:00:{b:06.3f}\n{words}\n\n" for n, (a, b, words) in enumerate(cues, 1))


def json3(*events):
    rows = [{"tStartMs": a * 1000, "dDurationMs": (b - a) * 1000, "segs": segs} for a, b, segs in events]
    return json.dumps({"events": rows})


def sentences(content):
    return [each[:3] for each in sentences_of(parse_captions(content))]


SAME = {
    "ass": f"[Script Info]\nScriptType: v4.00+\n\n{EVENTS}"
    "Dialogue: 0,0:00:01.00,0:00:03.50,Default,,0,0,0,,{\\i1}Wait,{\\i0} the bridge\\Nis closed.{a note}\n"
    "Dialogue: 1,0:00:01.00,0:00:03.50,Glow,,0,0,0,,{\\blur3}Wait, the bridge\\Nis closed.\n"
    "Comment: 0,0:00:03.50,0:00:04.00,Default,,0,0,0,,check this line\n"
    "Dialogue: 0,0:00:02.00,0:00:03.00,Sign,,0,0,0,,{\\p1}m 0 0 s 8 0 8 4 0 4 c{\\p0}\n"
    "Dialogue: 0,0:00:04.00,0:00:06.00,Default,,0,0,0,,{\\k30}We {\\k40}will {\\k50}swim.\n",
    "ssa": f"[Script Info]\r\n[V4 Styles]\r\n{EVENTS.replace('Layer', 'Marked')}"
    f"Dialogue: Marked=0,0:00:01.00,0:00:03.50,Default,,0000,0000,0000,,{WAIT}\r\n"
    f"Dialogue: Marked=0,0:00:04.00,0:00:06.00,Default,,0000,0000,0000,,{SWIM}\r\n",
    "smi": f'<!-- by me --><SAMI><BODY><SYNC Start="1000"><P>{WAIT}<SYNC Start=3500><P>&nbsp\n'
    f"<Sync Start=4000 End=6000>{SWIM}<SYNC Start=6000>&nbsp;</BODY></SAMI>",
    "ttml": f'<?xml version="1.0"?>{TT}><body><div><p begin="00:00:01.000" end="00:00:03.5">Wait, the\n'
    f'bridge<br/><span>is</span> closed.</p></div><div begin="3s"><p begin="1s" dur="2s">{SWIM}</p></div></body></tt>',
    "ttml in ticks and frames": f'{TT} ttp:tickRate="1000" ttp:frameRate="24"><body><div>'
    f'<p begin="1000t" end="00:00:03:12">{WAIT}</p><p><span begin="96f" end="6s">{SWIM}</span></p></div></body></tt>',
    "leftovers of ass": timed(
        (1, 3.5, "Wait,\\hthe bridge\\Nis closed."),
        (3.5, 3.7, "{\\an7}{\\p1}m 0 0 l 80 0 80 40 0 40{\\p0}"),
        (3.7, 4, "m 0 0 l 80 0 80 40 0 40"),
        (4, 6, SWIM),
    ),
    "highlighted": timed(
        (1, 2, "<u>Wait,</u> the bridge is closed."),
        (2, 2.2, WAIT),
        (2.2, 3.5, "Wait, the bridge is <u>closed.</u>"),
        (4, 5, '<font color="#00ff00">We</font> will swim.'),
        (5.2, 5.5, 'We <font color="#00ff00">will</font> swim.'),
        (5.5, 6, 'We will <font color="#00ff00">swim.</font>'),
    ),
    "layered": json3(
        *((1, 3.5, [{"utf8": "\u200b"}, {"utf8": WAIT, "pPenId": pen}]) for pen in (2, 3)),
        (4, 5, [{"utf8": "We ", "pPenId": 2}, {"utf8": "will swim.", "pPenId": 3}]),
        (5, 6, [{"utf8": "We will ", "pPenId": 2}, {"utf8": "swim.", "pPenId": 3}]),
    ),
    "podcast": json.dumps(
        {"segments": [{"startTime": 1, "endTime": 3.5, "body": WAIT}, {"startTime": "4", "endTime": 6, "body": SWIM}]}
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_each_sentence_is_there_once_at_its_time(name):
    assert sentences(SAME[name]) == [(1, 3.5, WAIT), (4, 6, SWIM)]


@pytest.mark.parametrize("height", [2, 3])
def test_roll_up_lines_are_there_once(height):
    rows = ["the council met", "to discuss the bridge", "and voted to delay it", "until the spring"]
    shown = [(at, at + 1, "\n".join(rows[max(at - height, 0) : at])) for at in range(1, 5)]
    assert [cue[:3] for cue in parse_captions(timed(*shown))] == [(at, at + 1, row) for at, row in enumerate(rows, 1)]


def test_milliseconds_are_unpadded_only_where_every_field_is():
    teams = "WEBVTT\n\n0:0:0.0 --> 0:0:1.250\nGood morning.\n\n0:0:2.90 --> 0:0:2.780\nHello there.\n"
    assert sentences(teams)[1][:2] == (2.09, 2.78)
    assert sentences("1\n00:00:02,90 --> 00:00:03,780\nHello.\n")[0][:2] == (2.9, 3.78)


@pytest.mark.parametrize(
    "content",
    [
        *(
            f"1\n00:00:01,000 --> 00:00:02,000\nHello\n\n{line}\nthere\n"
            for line in (
                *(f"00:00:03,000 {arrow} 00:00:04,000" for arrow in ("", "-", "=>", "—>", "-- >")),
                *("00;00;03,000 --> 00;00;04,000", "00:00:03,000", "00:00:73,000 --> 00:00:74,000"),
            )
        ),
        f"[Script Info]\n\n{EVENTS}Dialogue: 0,0:00:0l.00,0:00:03.50,Default,,0,0,0,,Hello\n",
        "<SAMI>\n<BODY>\n<SYNC Start=1>Hello\n\n<SYNC Start=2o00>there",
        f'{TT}>\n<body>\n<div>\n\n<p begin="0:0l" end="2s">Hello</p></div></body></tt>',
    ],
)
def test_a_mistyped_time_is_named(content):
    with pytest.raises(SourceError, match="Line 5 has a broken time"):
        parse_captions(content)


def test_speech_that_looks_like_markup_or_a_time_is_kept():
    lines = ["Open C:\\home\\Notes, and write \\hat x.", "10:30 - 11:30 is lunch.", "Note: it is hot.", "Step 1: mix."]
    assert [cue.text for cue in parse_captions(srt(lines))] == lines
    chapters = ["Chapter One: Flour.", "It is white.", "It is dry.", "Chapter Two: Water.", "It is wet."]
    assert [cue.text for cue in parse_captions(srt(chapters))] == chapters


@pytest.mark.parametrize(
    "content",
    [
        "WEBVTT\n\n"
        + timed((0, 2, "<v.loud Ada Park>I will write"), (2, 4, "it.</v> <v 김민수>Good."), (4, 5, "<v Ada Park>Go.")),
        srt(["Ada Park: I will write it.", "김민수: Good.", "Ada Park: Go."]),
        srt(["Ada Park: I", "will", "write it.", "김민수: Good.", "Ada Park: Go."]),
        EVENTS
        + "".join(
            f"Dialogue: 0,0:00:0{at}.00,0:00:0{at}.90,Default,{name},0,0,0,,{words}\n"
            for at, (name, words) in enumerate(
                [("Ada Park", "I will write it."), ("김민수", "Good."), ("Ada Park", "Go.")]
            )
        ),
        json.dumps(
            {
                "segments": [
                    {"startTime": at, "endTime": at + 0.5, "body": word}
                    | {0: {"speaker": "Ada Park"}, 4: {"speaker": "김민수"}, 5: {"speaker": "Ada Park"}}.get(at, {})
                    for at, word in enumerate(["I", "will", "write", "it.", "Good.", "Go."])
                ]
            }
        ),
    ],
    ids=["vtt", "zoom", "podcast srt", "ass", "podcast json"],
)
def test_speakers_are_kept_apart_from_their_words(content):
    assert [(each.speaker, each.text) for each in sentences_of(parse_captions(content))] == [
        ("Ada Park", "I will write it."),
        ("김민수", "Good."),
        ("Ada Park", "Go."),
    ]


@pytest.mark.parametrize("content", [MEETING, MEETING.replace("<v Ada Park>", "").replace("<v Ben Ito>", "")])
def test_an_interruption_does_not_cut_a_sentence_short(content):
    assert [each[:2] for each in sentences(content)] == [(1, 11), (1.6, 2), (12, 15)]


def test_each_language_of_a_smi_file_is_a_track(tmp_path):
    (file := tmp_path / "a.smi").write_bytes(BILINGUAL_SMI.encode("cp949"))
    assert {track.lang: [cue[:3] for cue in track.cues] for track in read_tracks(file)} == {
        "ko": [(1, 4, "오늘은 빵을 굽습니다."), (5, 8, "시청해 주셔서 감사합니다.")],
        "en": [(1, 4, "Today we are baking bread."), (5.5, 7, "Thank you for watching.")],
    }


@pytest.mark.parametrize(
    ("words", "lang"),
    [
        ("WELCOME BACK TO THE LESSON. FIRST, YOU ASK WHERE THE GATE IS.", "en"),
        ("Hello there.", "en"),
        ("오늘은 Kubernetes operator 를 설명합니다", "ko"),
        ("今天我们来烤面包", "zh"),
        ("Dzisiaj pieczemy chleb, a potem zrobimy masło.", "pl"),
        ("1984", None),
    ],
)
def test_languages(words, lang):
    assert language_of([words]) == lang


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("자막 제작: 홍길동", "cp949"),
        ("It’s a café, isn’t it? ½ price – £3.", "cp1252"),
        ("The Poincaré map", "cp1252"),
        ("字幕制作：张三", "gbk"),
        ("Перевод: Иван", "cp1251"),
        ("In \x1b[31mred", "ascii"),
        ("The end.\x1a", "ascii"),
    ],
)
@pytest.mark.parametrize("english_lines", [0, 40])
def test_a_few_lines_decide_the_encoding_of_an_english_file(line, encoding, english_lines):
    content = srt(["Repeat each phrase after me."] * english_lines + [line])
    assert decode(content.encode(encoding), "a.srt") == content
