"""Asks the real YouTube, with your cookies, proxy and extractor arguments. The suite leaves this file out.

pytest -n0 yt_assets_tests/live_youtube.py
"""

from itertools import islice

import av
import pytest

from yt_assets import settings
from yt_assets.doctor.youtube import WELL_KNOWN_VIDEO
from yt_assets.errors import FailureKind, SourceError
from yt_assets.media.stills import stills
from yt_assets.records import no_progress
from yt_assets.sources.youtube import listings, tracks, video
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.links import ChannelLink
from yt_assets.sources.youtube.media import YouTubeStreams
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.transcripts.captions import parse_captions


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """Made before a test's own settings hide the user's. Only the home is a new one."""
    yours = settings.load()
    cookies = yours.cookies_file and yours.in_home(yours.cookies_file)
    current = yours.model_copy(update={"home": tmp_path_factory.mktemp("live"), "cookies_file": cookies})
    with Connection(current, Pacer(current)) as connection:
        yield connection


@pytest.fixture(scope="module")
def info(live):
    return video.look_up(live, WELL_KNOWN_VIDEO)


def test_metadata(info):
    found = video.metadata_of(info)
    assert found.title and found.channel and found.channel_id and found.published and found.duration_s


def test_captions(live, info):
    track = tracks.choose_track(info, ["en"], lambda: "en")
    cues = parse_captions(video.download_captions(live, info, track).decode())
    assert len(" ".join(cue.text for cue in cues).split()) > 20


def test_sound(live, info, tmp_path):
    with av.open(str(YouTubeStreams(live, WELL_KNOWN_VIDEO, info).sound(tmp_path, no_progress))) as sound:
        assert sum(frame.samples / frame.rate for frame in sound.decode(audio=0)) > 1


def test_a_frame(live):
    assert stills(YouTubeStreams(live, WELL_KNOWN_VIDEO).seekable_picture(720), [1])


def test_a_channels_feed_and_page_agree(live, info):
    in_feed = {entry.video.video_id for entry in listings.read_feed(live, info["channel_id"]).entries}
    on_page = listings.list_videos(live, ChannelLink(f"channel/{info['channel_id']}")).entries
    assert in_feed & {entry.video.video_id for entry in islice(on_page, 20)}


def test_a_video_that_never_existed_fails_for_good(live):
    with pytest.raises(SourceError) as caught:
        video.look_up(live, "aaaaaaaaaaA")
    assert caught.value.kind is FailureKind.PERMANENT
