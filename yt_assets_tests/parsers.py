"""What must hold of each of our parsers for any input. Hypothesis and `benchmarks/fuzz.py` both try to break it."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from yt_assets import files, text
from yt_assets.api.arguments import parse_day
from yt_assets.errors import YtError
from yt_assets.library.corrections import corrected_cues
from yt_assets.records import MAX_DURATION_S, Cue
from yt_assets.search.query import Query
from yt_assets.sources.files import existing_file
from yt_assets.sources.youtube import exports, links, listings
from yt_assets.subtitles import translating
from yt_assets.transcripts.captions import parse_captions
from yt_assets.transcripts.chunking import chunks_of
from yt_assets.transcripts.sentences import sentences_of

CHANNEL, VIDEO = "UC" + "a" * 22, "abcdefghijk"
# Pieces that have broken parsers before.
ODD = [
    "NaN",
    "Infinity",
    "-1",
    "1e999",
    "9" * 400,
    "null",
    "[]",
    "{}",
    '""',
    "true",
    r"\ud800",
    r"\u001b",
    "\x1b",
    "\x00",
]
ODD += [
    "\n",
    "\r",
    "\n\n",
    " ",
    "\u3000",
    "\u200b",
    "&#27;",
    "<",
    ">",
    '"',
    "한",
    "日本",
    "\u1112\u1161",
    "٣",
    "²",
    "%ff",
    "[",
]


@dataclass(frozen=True)
class Parser:
    check: Callable[[str, Path], None]  # given the input, and a file that it may write
    examples: list[str]

    def survives(self, content, file):
        with suppress(YtError):
            self.check(content, file)


def _is_safe(words):
    return words is None or (text.clean(words) == words and words.encode() is not None)


def _captions(content, _):
    cues = parse_captions(content)
    assert all(first.start_s <= second.start_s for first, second in pairwise(cues))
    for cue in cues:
        assert (
            cue.text
            and _is_safe(cue.text)
            and _is_safe(cue.speaker)
            and 0 <= cue.start_s <= cue.end_s <= MAX_DURATION_S
        )
        assert all(cue.start_s <= word.start_s <= word.end_s + 0.001 <= cue.end_s + 0.001 for word in cue.words)
    sentences = sentences_of(cues)
    assert [each for chunk in chunks_of(sentences, [], 25) for each in chunk.sentences] == sentences


def _subscriptions(content, file):
    file.write_text(content, "utf-8")
    export = exports.read_subscriptions(file)
    assert all(url.lower().startswith("http") and _is_safe(url) and _is_safe(name) for url, name in export.entries)
    assert all(_is_safe(each.strip()) for each in export.unusable)


def _history(content, file):
    file.write_text(content, "utf-8")
    for video in exports.read_watch_history(file):
        assert links.is_video_id(video.video_id) and _is_safe(video.title) and _is_safe(video.channel)


def _feed(content, _):
    for entry in listings.parse_feed(content.encode(), CHANNEL).entries:
        assert links.is_video_id(entry.video.video_id) and _is_safe(entry.video.title) and entry.at_latest


def _link(content, _):
    existing_file(content)
    if not (link := links.parse_link(content)):
        raise YtError("It is no link of YouTube's.")
    address = links.watch_url(link.video_id) if isinstance(link, links.VideoLink) else link.url
    assert address.isascii() and type(links.parse_link(address)) is type(link)


def _times(content, _):
    seconds = text.parse_timestamp(content)
    assert seconds is None or (math.isfinite(seconds) and text.parse_timestamp(text.timestamp(seconds)) is not None)
    parse_day(content, "day")


def _query(content, _):
    assert all(term and not any(map(str.isspace, term)) for term in Query(content).terms)


def _translations(content, _):
    texts, corrections, glossary = translating._parse(content)
    assert all(_is_safe(each) for given in (texts, corrections, glossary) for pair in given.items() for each in pair)
    cues = [Cue(0, 2, "Bake the loaf"), Cue(2, 4, "in 오븐에서 日本")]
    assert all(cue.text and cue.start_s <= cue.end_s for cue in corrected_cues(cues, corrections))


def _encoding(content, _):
    for encoding in ("latin-1", "utf-16", "cp949"):
        files.decode(content.encode(encoding, "ignore")[:-1], "The file")


_JSON3 = {"events": [{"tStartMs": 10, "dDurationMs": 900, "segs": [{"utf8": "a"}, {"utf8": " b", "tOffsetMs": 300}]}]}
_CHANNEL_URL = f"https://www.youtube.com/channel/{CHANNEL}"
PARSERS = {
    "captions": Parser(
        _captions,
        [
            "1\n00:00:01,000 --> 00:00:02,500\n<i>Hello</i> &amp; bye.\n\n2\n00:00:03,000 --> 00:00:04,000\n안녕\n",
            "WEBVTT\n\nNOTE x\n\nid\n00:01.000 --> 00:03.000 align:start\n"
            "a<00:00:01.500><c> b</c><00:00:02.000><c>c</c>\n",
            "0:00:01.000,0:00:02.000\nHello\n",
            json.dumps(_JSON3),
            json.dumps({"segments": [{"speaker": "A", "startTime": 0.5, "endTime": 1, "body": "I"}] * 5}),
            "0:0:1.5 --> 0:0:2.250\nAl: <u>a</u> b\n\n0:0:2.250 --> 0:0:3.0\nAl: a <u>b</u> <v Bo>c\n",
            "<SAMI><SYNC Start=10><P Class=A>a<br>b<P Class=B>c<SYNC Start=900><P Class=A>&nbsp;",
            "[Events]\nDialogue: 0,0:00:01.00,0:00:03.50,Default,Al,0,0,0,,{\\i1}a\\Nb\n",
            '<tt xmlns="http://www.w3.org/ns/ttml"><body><div><p begin="1s" dur="2s">a<br/>b</p></div></body></tt>',
        ],
    ),
    "subscriptions": Parser(
        _subscriptions,
        [
            f'Channel Id,Channel Url,Channel Title\n{CHANNEL},{_CHANNEL_URL},"A, b"\n',
            json.dumps({"subscriptions": [{"url": _CHANNEL_URL, "name": "A"}]}),
            f"- @a (b), youtube.com/c\nhttps://example.org/feed\n{CHANNEL}\n",
            json.dumps([{"snippet": {"title": "A", "resourceId": {"channelId": CHANNEL}}}]),
            f'<opml><outline text="A" xmlUrl="https://www.youtube.com/feeds/videos.xml?channel_id={CHANNEL}"/></opml>',
        ],
    ),
    "history": Parser(
        _history,
        [
            json.dumps(
                [{"titleUrl": links.watch_url(VIDEO), "subtitles": [{"name": "A"}], "details": [{"name": "b"}]}]
            ),
            f'<div class="outer-cell"><a href="{links.watch_url(VIDEO)}">A &amp; b</a></div>',
        ],
    ),
    "feed": Parser(
        _feed,
        [
            '<?xml version="1.0" encoding="UTF-8"?><feed xmlns="http://www.w3.org/2005/Atom" '
            f'xmlns:yt="http://www.youtube.com/xml/schemas/2015"><title>A</title><entry><yt:videoId>{VIDEO}</yt:videoId>'
            "<title>B</title><published>2026-01-01T09:00:00+09:00</published></entry></feed>"
        ],
    ),
    "links": Parser(
        _link,
        [
            links.watch_url(VIDEO),
            "youtube.com/playlist?list=PLa",
            "@이름/videos",
            "youtube.com/c/a",
            "file://a/b",
            "~/a",
        ],
    ),
    "times": Parser(_times, ["1:02:03.5", "83s", "2026-01-31", "2026. 1. 3.", "7d"]),
    "query": Parser(_query, ['we\'re "C++ 빵을" 日本語 a-b']),
    "translations": Parser(
        _translations, [json.dumps({"a1": "b", "corrections": {"loaf in": "c", "오븐": "d"}, "glossary": {"e": ""}})]
    ),
    "encoding": Parser(_encoding, ["Café", "안녕하세요, 오늘은 빵을 굽습니다."]),
}
