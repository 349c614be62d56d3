import pytest
from hypothesis import given
from hypothesis import strategies as st

from yt_assets import settings
from yt_assets.errors import UsageError
from yt_assets.sources.registry import Sources
from yt_assets.sources.youtube.links import ChannelLink, PlaylistLink, VideoLink, parse_link

ID, CHANNEL, LIST = "-aB_3456789", "UCYO_jab_esuFRV4b17AJtAw", "PLZHQObOWTQDPD3MizzM2xVFitgF8hE_ab"


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        " https://www.youtube.com/watch?v={} ",
        "http://youtube.com/watch?feature=share&v={}&t=1m3s",
        f"https://www.youtube.com/watch?v={{}}&list={LIST}&index=2",
        "HTTPS://WWW.YOUTUBE.COM/watch?v={}#t=3",
        "youtube.com/watch?v={}",
        "https://m.youtube.com/watch?v={}",
        "https://music.youtube.com/watch?v={}",
        "https://youtu.be/{}?si=abc&t=4",
        f"youtu.be/{{}}?list={LIST}",
        "https://www.youtube.com/shorts/{}",
        "https://www.youtube.com/live/{}?feature=share",
        "https://www.youtube.com/v/{}",
        "//www.youtube-nocookie.com/embed/{}",
    ],
)
def test_video_forms(form):
    assert parse_link(form.format(ID)) == VideoLink(ID)


@pytest.mark.parametrize(
    ("typed", "link"),
    [
        ("@3blue1brown", ChannelLink("@3blue1brown")),
        ("https://www.youtube.com/@%EC%8A%88%EC%B9%B4/videos", ChannelLink("@슈카", "videos")),
        ("youtube.com/@name/featured", ChannelLink("@name")),
        (CHANNEL, ChannelLink(f"channel/{CHANNEL}")),
        (f"https://www.youtube.com/feeds/videos.xml?channel_id={CHANNEL}", ChannelLink(f"channel/{CHANNEL}")),
        ("https://www.youtube.com/user/old", ChannelLink("user/old")),
        (LIST, PlaylistLink(LIST)),
        (f"https://www.youtube.com/playlist?list={LIST}", PlaylistLink(LIST)),
        (f"https://www.youtube.com/embed/videoseries?list={LIST}", PlaylistLink(LIST)),
    ],
)
def test_list_forms(typed, link):
    assert parse_link(typed) == link


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "talk.mp4",
        "ftp://a.example/talk.mp4",
        "https://www.youtube.com/",
        f"youtube.com/watch?v=short&list={LIST}",
        "http://[",
    ],
)
def test_anything_else_is_a_usage_error(typed):
    with pytest.raises(UsageError, match="neither"):
        Sources(settings.load()).accepting(typed)


def test_a_look_alike_is_not_youtube():
    assert Sources(settings.load()).accepting(f"https://youtube.com.example/watch?v={ID}").name != "youtube"


def test_a_file_wins_over_an_id(tmp_path):
    (file := tmp_path / "programming").touch()
    sources = Sources(settings.load())
    assert sources.accepting("programming").name == sources.accepting(file.as_uri()).name == "files"


@given(st.text())
def test_any_text_after_the_host_gives_a_link_or_none(rest):
    assert isinstance(parse_link(f"https://youtube.com/{rest}"), VideoLink | ChannelLink | PlaylistLink | None)
