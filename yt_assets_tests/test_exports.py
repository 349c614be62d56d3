import json

import pytest

from yt_assets.errors import SourceError
from yt_assets.sources.youtube.exports import read_subscriptions, read_watch_history

ONE, TWO = "UC" + "a" * 22, "UC" + "-b" * 11
EXPECTED = [(ONE, "빵집, 그리고 오븐"), (TWO, "Second")]
URL = "http://www.youtube.com/channel/"
CSV = f'채널 ID,채널 URL,채널 제목\n{ONE},{URL}{ONE},"빵집, 그리고 오븐"\n{TWO},{URL}{TWO},Second\n\n'
FEED = "https://www.youtube.com/feeds/videos.xml?channel_id="


@pytest.mark.parametrize(
    "content",
    [
        CSV.encode(),
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.encode("cp949"),
        f"My channels;;\n;;\nTitel;Kanal-ID\n빵집, 그리고 오븐;{ONE}\nSecond;{TWO}".encode(),
        f"{ONE}\t{URL}{ONE}\t빵집, 그리고 오븐\n{TWO}\t{URL}{TWO}\tSecond".encode("utf-16"),
        json.dumps(
            [
                {"snippet": {"channelId": "UC" + "0" * 22, "title": t, "resourceId": {"channelId": i}}}
                for i, t in EXPECTED
            ]
        ).encode(),
        json.dumps(
            {
                "subscriptions": [
                    {"url": "https://soundcloud.com/x"},
                    *({"url": URL + i, "name": t} for i, t in EXPECTED),
                ]
            }
        ).encode(),
        "".join(
            [
                '<?xml version="1.0" encoding="UTF-16"?><opml><body><outline xmlUrl="https://example.org/feed">',
                *(f'<outline text="{title}" xmlUrl="{FEED}{channel}"/>' for channel, title in EXPECTED),
                "</outline></body></opml>",
            ]
        ).encode("utf-16"),
    ],
)
def test_every_export_gives_the_same_channels(tmp_path, content):
    (file := tmp_path / "export").write_bytes(content)
    assert [(link.channel_id, title) for link, title in read_subscriptions(file)] == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2", "no YouTube channel"),
        ('[{"snippet"', "damaged"),
        ("<opml>", "damaged"),
        (f"{URL}UCshort", "line 1"),
    ],
)
def test_bad_exports(tmp_path, content, cause):
    (file := tmp_path / "export").write_text(content)
    with pytest.raises(SourceError, match=cause):
        read_subscriptions(file)


def test_a_watch_history_without_adverts_and_repeats(tmp_path):
    watch = "https://www.youtube.com/watch?v="
    entries = [
        {"titleUrl": f"{watch}aaaaaaaaaaa"},
        {"titleUrl": f"{watch}advert00000", "details": [{"name": "From Google Ads"}]},
        {"title": "Watched a video that has been removed"},
        {"titleUrl": f"{watch}bbbbbbbbbbb"},
        {"titleUrl": f"{watch}aaaaaaaaaaa"},
    ]
    (tmp_path / "a.json").write_text(json.dumps(entries))
    (tmp_path / "a.html").write_text(
        "".join(
            f'<div class="outer-cell"><a href="{entry.get("titleUrl")}">A title</a>'
            f'<div class="mdl-typography--caption">{entry.get("details")}</div></div>'
            for entry in entries
        )
    )
    for name in ("a.json", "a.html"):
        assert [video.video_id for video in read_watch_history(tmp_path / name)] == ["a" * 11, "b" * 11]
