"""Damaged input gives a clear error, and strangers' text stays text."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yt_assets import api, text
from yt_assets.api import backups
from yt_assets.transcripts.captions import parse_captions
from yt_assets_tests.conftest import assistant, call, cli
from yt_assets_tests.parsers import ODD, PARSERS
from yt_assets_tests.test_formats import unpack_format_1


@st.composite
def damaged(draw, examples):
    """A good input in which a few words or marks are replaced or dropped."""
    pieces = re.findall(r'"\w*"|\w+|\W', draw(st.sampled_from(examples)))
    for _ in range(draw(st.integers(0, 3))):
        pieces[draw(st.integers(0, len(pieces) - 1))] = draw(st.sampled_from(["", *ODD]) | st.text(max_size=4))
    return "".join(pieces)


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_gives_sound_values_or_a_clear_error(name, tmp_path):
    parser = PARSERS[name]

    @given(damaged(parser.examples))
    def check(content):
        parser.survives(content, tmp_path / "input")

    check()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("captions", "1\n40:00:01,000 --> 00:00:02,500\nHello\n"),
        ("captions", '{"events": [{"tStartMs": 10, "segs": [{"utf8": "a"}, {"utf8": " b", "tOffsetMs": NaN}]}]}'),
        ("feed", '<?xml version="1.0" encoding="UTF-9"?><feed/>'),
        ("feed", PARSERS["feed"].examples[0].replace("2026-01-01T09", "0001-01-01T00")),
        ("links", "file://[/b"),
        ("links", "youtube.com/playlist?list=日本"),
        ("times", "9" * 400),
        ("encoding", "안녕하세요, 오늘은 빵을 굽습니다."),
    ],
)
def test_what_fuzzing_found_is_refused(name, content, tmp_path):
    with pytest.raises(api.YtError):
        PARSERS[name].check(content, tmp_path / "input")


def test_captions_past_a_limit_are_refused():
    with pytest.raises(api.SourceError, match="1,500,000 lines"):
        parse_captions("0:00:01.000,0:00:02.000\na\n" * 800_000)
    with pytest.raises(api.SourceError, match="10,000,000 characters"):
        parse_captions(json.dumps({"events": [{"tStartMs": 0, "segs": [{"utf8": "a " * 5_000_001}]}]}))


def test_odd_arguments_get_an_answer_or_a_clear_error(home):
    unpack_format_1(home)
    for odd in ("\udcff", "a\x00b", "'; DROP TABLE videos; --", "*", "x" * 100_000):
        for operation in (api.show, api.like, api.delete, api.unsubscribe, api.get_job, api.sql):
            with pytest.raises(api.YtError):
                operation(odd)
        assert api.list_videos(channel=odd) == [] or not text.clean(odd)
    assert len(api.list_videos(limit=10**30)) == 6 and api.list_videos(offset=10**30) == []


@pytest.mark.anyio
async def test_a_hostile_video_stays_text_in_every_output(youtube, home, tmp_path):
    plain = "'); DROP TABLE videos; -- [/bold] {0} %s $(id) ../../x <script>alert(1)</script>"
    hostile = f"\x1b]0;owned\x07\x9b2J\u202e{plain}"
    channel = youtube.open_channel("hostile", title=hostile)
    lines = [f"Quokka {hostile}", "00:00:09,000 ==> <font color=red>{\\an8}"]
    youtube.publish(youtube.talk("hostile0001", lines, title=hostile, channel=channel, description=hostile))
    api.subscribe(channel)
    api.fetch("hostile0001")
    api.save_summary("hostile0001", hostile, [{"start_s": 1, "label": hostile}], [{"q": hostile, "a": hostile}])
    backups.restore(backups.backup(tmp_path / "backup").path, force=True)
    commands = (
        ["list"],
        ["show", "hostile0001"],
        ["search", "--fts", "quokka"],
        ["subscriptions"],
        ["sql", "FROM videos"],
    )
    outputs = [cli(*command).stdout for command in commands]
    async with assistant() as client:
        outputs.append(json.dumps(await call(client, "show", video_id="hostile0001"), ensure_ascii=False))
    for output in outputs:
        assert plain in output and not re.search(r"[\x1b\x07\x9b\u202e]|\\u00(?:1b|07)", output)
    for file_format in ("srt", "vtt"):
        path = api.subtitles_export("hostile0001", file_format=file_format).path
        assert path.parent == home / "subtitles" and "DROP TABLE" in " ".join(path.read_text("utf-8").split())
    assert "<script>" not in path.read_text("utf-8")
