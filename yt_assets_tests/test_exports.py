import json
import zipfile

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
    assert [(url[-24:], title) for url, title in read_subscriptions(file).entries if "youtube" in url] == EXPECTED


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


def test_takeouts_zip_in_any_language(tmp_path):
    with zipfile.ZipFile(file := tmp_path / "takeout.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Takeout/YouTube 및 YouTube Music/채널/채널.csv", f"채널 ID,제목\nUC{'0' * 22},Mine\n")
    with pytest.raises(SourceError, match="no list of subscriptions"):
        read_subscriptions(file)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Takeout/YouTube 및 YouTube Music/구독정보/구독정보.csv", CSV)
    export = read_subscriptions(file)
    assert ([(url[-24:], title) for url, title in export.entries], export.unusable) == (EXPECTED, [])


def test_freetube_and_invidious(tmp_path):
    channels = [{"id": channel, "name": title} for channel, title in EXPECTED]
    profiles = [{"_id": "allChannels", "subscriptions": channels}, {"_id": "x", "subscriptions": channels[:1]}]
    (tmp_path / "a.db").write_text("".join(json.dumps(each) + "\n" for each in profiles))
    (tmp_path / "a.json").write_text(json.dumps({"subscriptions": [ONE, TWO], "watch_history": []}))
    assert [(url[-24:], title) for url, title in read_subscriptions(tmp_path / "a.db").entries] == EXPECTED
    assert [url[-24:] for url, _ in read_subscriptions(tmp_path / "a.json").entries] == [ONE, TWO]


def test_a_typed_list_gives_every_link_and_names_the_other_lines(tmp_path):
    lines = [
        "# Mine",
        "- https://www.youtube.com/@one",
        "youtube.com/@two (good, but long)",
        "",
        "1. @three and [four](https://youtube.com/four).",
        "https://www.youtube.com/@ครัวบ้านสวน, youtube.com/@हिंदी",
        "some bread channel",
        "https://youtu.be/aaaaaaaaaaa",
        "https://www.youtube.com/feeds/videos.xml?user=five",
        "팟캐스트:https://example.org/feed?a=1,2",
        f"{URL}UCshort",
    ]
    (file := tmp_path / "list.md").write_text("\n".join(lines), "utf-8")
    export = read_subscriptions(file)
    assert [url.removeprefix("https://www.youtube.com/") for url, _ in export.entries] == [
        *("@one", "@two", "@three", "four", "@ครัวบ้านสวน", "@हिंदी", "user/five", "https://example.org/feed?a=1,2")
    ]
    assert export.unusable == [f"line {number}: {lines[number - 1]}" for number in (7, 8, 11)]


def test_an_opml_file_gives_its_podcasts_too(tmp_path):
    (file := tmp_path / "a.opml").write_text(
        '<opml><body><outline text="All"><outline text="Q&A" xmlUrl="https://example.org/rss?a=1&b=2"/>'
        '<outline text="Lost"/></outline></body></opml>'
    )
    export = read_subscriptions(file)
    assert (export.entries, export.unusable) == ([("https://example.org/rss?a=1&b=2", "Q&A")], ["entry 3: Lost"])
