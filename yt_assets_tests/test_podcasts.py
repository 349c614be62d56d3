"""Podcasts and other sites, through the real yt-dlp, on servers of our own."""

import gzip
import json
import os
import re
from contextlib import closing

import av
import pytest
from yt_dlp.extractor.common import InfoExtractor
from yt_dlp.networking import Request
from yt_dlp.networking.impersonate import ImpersonateTarget

from yt_assets import api, settings
from yt_assets.errors import SourceError, UsageError, YtError
from yt_assets.ingest import requests, stages
from yt_assets.ingest.discovery import poll_subscriptions
from yt_assets.library.subscriptions import Overrides
from yt_assets.records import link_to, no_progress
from yt_assets.sources import addresses
from yt_assets.sources.podcasts.feeds import parse_feed
from yt_assets.sources.registry import Sources
from yt_assets.sources.resolver import stored_video
from yt_assets.sources.web import guard, media, session
from yt_assets_tests.conftest import cli, json_service, need, word_counts
from yt_assets_tests.standin import certificates
from yt_assets_tests.websites import VTT, feed, item, make_film, stay_on_loopback, transcript, website

TOKEN, FILE_TOKEN = "Zk3vQ9x7LmN2pR8sT4wY", "b7Hq2Lx9Wc4Vn6Ms1Kd8"


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    need("ffmpeg")
    return make_film(tmp_path_factory.mktemp("film"))


@pytest.fixture
def site(monkeypatch):
    stay_on_loopback(monkeypatch)
    monkeypatch.setenv("YT_ALLOW_PRIVATE_HOSTS", "true")
    with website() as running:
        yield running


@pytest.fixture
def quick_embedding(monkeypatch):
    with json_service(word_counts) as address:
        for name, value in {
            "YT_EMBEDDING_BACKEND": "openai",
            "OPENAI_API_KEY": "no-real-key",
            "OPENAI_BASE_URL": address,
        }.items():
            monkeypatch.setenv(name, value)
        yield


def polled():
    return poll_subscriptions(settings.load(), no_progress, background=False, deep=False, overrides=Overrides())


def queued(address, limit=None):
    current = settings.load()
    requested = requests.request(current, Sources(current), [address], limit)
    for outcome in requested.unreadable:
        raise SourceError(outcome.failure.kind, f"{outcome.video_id}: {outcome.message}")
    return [stored_video(current.home, each) for each in requested.ids]


def downloaded(video, method="auto"):
    with closing(Sources(current := settings.load())) as sources:
        return stages.download(current, sources.of(video), video, method, no_progress)


def test_a_podcast_from_subscribing_to_deleting(home, site, film, quick_embedding):
    chapters = [{"startTime": 0, "title": "Hello"}, {"startTime": 2, "title": "Hidden", "toc": False}]
    extra = transcript("/1.vtt") + transcript("/1.html", "text/html") + "<podcast:chapters url='/1.json'/>"
    site |= film | {"/1.vtt": VTT.format("sourdough"), "/1.json": json.dumps({"chapters": chapters})}
    site["/rss"] = feed(
        *(item("old", days=30), item("trailer", duration="45"), item("new", "/film.mp4", extra)),
        extra="<itunes:image href='/cover.png'/>",
    )
    [followed] = api.subscribe(f"{site.url}/rss")
    [episode] = api.discover().videos
    assert (followed.kind, followed.title, episode.channel) == ("podcast", "Bread Radio", "Bread Radio")
    assert re.fullmatch("pod-[0-9a-f]{16}", episode.video_id)
    assert [each.status for each in api.fetch_pending().results] == ["ok"]
    assert "/film.mp4" not in site.asked()
    [[link, chapter]] = api.sql("SELECT link, chapter FROM sentences WHERE text LIKE '%sourdough%'").rows
    assert (link, chapter) == (f"{site.url}/film.mp4#t=3", "Hello")
    assert api.show(link).video.video_id == episode.video_id
    assert api.frame(link, 3).path.read_bytes().startswith(b"\x89PNG")
    with av.open(str(home / "cache" / "thumbnails" / f"{episode.video_id}.jpg")) as picture:
        assert next(picture.decode(video=0)).width == 320
    api.digest()
    assert all("Episode new" in file.read_text("utf-8") for file in [*(home / "digests").iterdir()][:2])
    site.asked()
    assert queued(episode.video_id) == queued(link) and api.subscribe(followed.subscription_id, shorts=True)[0].shorts
    assert not site.requests and len(api.channel_list(followed.subscription_id)) == 3
    api.unsubscribe(f"{site.url}/rss")
    api.delete(episode.video_id)
    assert not [file for name in ("digests", "feeds", "frames", "cache/thumbnails") for file in (home / name).iterdir()]


def test_a_quiet_feed_costs_one_conditional_request(site, tmp_path):
    site |= {f"/{number}": feed(item("1"), title=f"Show {number}") for number in range(20)}
    (tmp_path / "list.txt").write_text("\n".join(site.url + path for path in site))
    assert len(api.subscribe("list.txt")) == len(set(polled().new_ids)) == 20
    site.asked()
    assert polled().new_ids == [] and [status for _, status, _ in site.requests] == [304] * 20
    site["/3"] = feed(item("1"), item("2"), item("0", days=20), title="Show 3")
    assert len(polled().new_ids) == 1
    api.subscribe(f"{site.url}/3", since="30d")  # new rules need the whole feed again
    assert len(polled().new_ids) == 1


@pytest.mark.parametrize("move", ["redirect", "tag", "by hand"])
def test_an_episode_outlasts_its_addresses(home, site, move):
    site["/old"] = feed(item("1", "/a.mp3"))
    api.subscribe(f"{site.url}/old")
    [video_id] = polled().new_ids
    site["/new"] = feed(item("1", "/b.mp3", title="Retitled"), title="Bread Radio" if move == "by hand" else "Renamed")
    if move == "by hand":
        api.unsubscribe("Bread Radio")
        api.subscribe(f"{site.url}/new")
        assert polled().new_ids == [video_id]
    else:
        tag = f"<itunes:new-feed-url>{site.url}/new</itunes:new-feed-url>"
        site["/old"] = (301, {"Location": "/new"}) if move == "redirect" else feed(item("1", "/a.mp3"), extra=tag)
        assert polled().new_ids == []
    del site["/old"]
    site.asked()
    assert not polled().problems and site.asked() == ["/new"]
    assert stored_video(home, video_id).url == f"{site.url}/b.mp3"
    api.subscribe(f"{site.url}/new")
    assert len(api.subscriptions()) == 1


def test_a_feed_cannot_change_the_links_of_another(home, site):
    guid = "0b1c2d3e-0b1c-2d3e-4f50-0b1c2d3e4f50"
    site |= {"/honest": feed(item(guid, "/a.mp3")), "/other": feed(title="Other")}
    api.subscribe([f"{site.url}/honest", f"{site.url}/other"])
    [video_id] = polled().new_ids
    site["/other"] = feed(item(guid, "/elsewhere.mp3"), title="Other")
    assert polled().new_ids == [] and stored_video(home, video_id).url == f"{site.url}/a.mp3"


def test_the_best_readable_transcript_is_taken_and_else_the_recording(site, film):
    words = [{"startTime": 1, "endTime": 2, "body": "Hello there."}]
    site |= {"/t.json": json.dumps({"segments": words}), "/t.vtt": VTT, "/page": "<html>Gone</html>"}
    site["/audio.mp3"] = film["/film.mp4"]
    site["/rss"] = feed(
        item("1", extra=transcript("/t.json", "application/json") + transcript("/t.vtt"), days=1),
        item("2", extra=transcript("/page", "application/json") + transcript("/t.vtt"), days=2),
        item("3", extra=transcript("/missing.vtt"), days=3),
        item("4", "/page", days=4),
    )
    *good, bad = queued(f"{site.url}/rss")
    assert [downloaded(each).download.path.suffix for each in good] == [".json", ".vtt", ".media"]
    assert [each.title for each in queued(f"{site.url}/rss", limit=1)] == ["Episode 1"]
    with pytest.raises(SourceError, match="in place of a recording"):
        downloaded(bad)


def test_a_new_episode_waits_for_its_recording_and_for_its_feed(site):
    site["/rss"] = feed(item("new"), item("old", days=30))
    episodes = queued(f"{site.url}/rss")

    def failure(episode):
        with pytest.raises(SourceError) as raised:
            downloaded(episode)
        return raised.value.kind

    assert list(map(failure, episodes)) == ["retry", "permanent"]
    del site["/rss"]
    assert list(map(failure, episodes)) == ["retry", "retry"]


def test_feeds_as_they_are_really_written():
    live = "<podcast:liveItem><title>On air</title><enclosure url='/stream' type='audio/mpeg'/></podcast:liveItem>"
    notes = "<description><![CDATA[<p>빵 &amp; 버터</p><script>x</script>]]></description>"
    written = feed(item("1", "/한 편 (1).mp3", notes, title="Q&A&nbsp;시간", duration="1:02:03"), extra=live)
    read = parse_feed(("\n" + written.replace("UTF-8", "EUC-KR")).encode("euc-kr"), "https://host.test/a/rss")
    [episode] = read.episodes
    assert (read.title, episode.title, episode.duration_s) == ("Bread Radio", "Q&A 시간", 3723)
    assert episode.enclosure == "https://host.test/%ED%95%9C%20%ED%8E%B8%20%281%29.mp3"
    assert episode.description.startswith("빵 & 버터") and "<" not in episode.description
    with pytest.raises(SourceError, match="cut short"):
        parse_feed(written.encode()[:-60], "https://host.test/")
    with pytest.raises(SourceError, match="not a podcast"):
        parse_feed(feed(item("1", "file:///talk.mp3"), item("2", "javascript:x")).encode(), "https://host.test/")


@pytest.mark.parametrize(
    ("address", "extra"),
    [("{}/rss?auth=TOKEN", ""), ("{}/TOKEN/rss", ""), ("user", ""), ("{}/rss", "<itunes:block>Yes</itunes:block>")],
)
def test_a_private_feeds_links_lead_to_its_page(site, address, extra):
    address = site.url.replace("//", f"//me:{TOKEN}@") + "/rss" if address == "user" else address.format(site.url)
    written = feed(item("1", f"/{FILE_TOKEN}.mp3", "<link>https://show.test/1</link>"), extra=extra)
    site |= {"/rss": written, f"/{TOKEN}/rss": written, f"/{FILE_TOKEN}.mp3": b"ID3"}
    [episode] = queued(address.replace("TOKEN", TOKEN))
    assert episode.url == "https://show.test/1" and downloaded(episode).download.path.read_bytes() == b"ID3"
    assert all(bool(headers["Authorization"]) == ("@" in address) for _, _, headers in site.requests)


def test_a_private_feeds_tokens_are_in_one_file(home, site, quick_embedding, monkeypatch):
    monkeypatch.setenv("YT_WORKER_IDLE_S", "0")
    address = f"{site.url}/{TOKEN}/rss"
    notes = f"<link>{site.url}/p/{TOKEN}</link><description>Yours: {address} ({FILE_TOKEN})</description>"
    site["/t.vtt"] = VTT.format("rye")
    site[f"/{TOKEN}/rss"] = feed(
        item("1", f"/1.mp3?k={FILE_TOKEN}", notes + transcript(f"/t.vtt?k={FILE_TOKEN}")),
        item("2", f"/missing.mp3?k={FILE_TOKEN}"),
    )
    job = api.get_job(api.start_job("subscribe", sources=[address, f"{address}/gone"]).job_id, 120)
    assert job.state == "done" and "404" in json.dumps(job.result)
    said = [job, api.discover(), fetched := api.fetch([address, f"{address}/gone"])]
    assert sorted(each.status for each in fetched.results) == ["failed", "failed", "ok"]
    site[f"/{TOKEN}/rss"] = (302, {"Location": f"/{TOKEN}/rss"})
    said += [polled().problems[0], api.digest(), api.subscriptions(), api.backup(home / "copy"), api.export()]
    said += [api.sql(f"FROM library.{table}") for table in ("videos", "subscriptions", "state")]
    secret = re.compile(f"{TOKEN}|{FILE_TOKEN}".encode())
    assert not secret.search(repr(said).encode())
    [kept] = [file for file in home.rglob("*") if file.is_file() and secret.search(file.read_bytes())]
    assert kept.parent.name == "private" and (os.name == "nt" or kept.stat().st_mode & 0o077 == 0)


def test_youtubes_cookies_proxy_and_pace_stay_with_youtube(home, site, tmp_path, monkeypatch):
    (tmp_path / "cookies.txt").write_text("# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t0\tSID\tmine\n")
    site |= {"/rss": feed(item("1")), "/a.mp3": b"ID3"}
    with website() as proxy:
        given = {"YT_COOKIES_FILE": str(tmp_path / "cookies.txt"), "YT_PROXY": proxy.url, "YT_REQUESTS_PER_HOUR": "1"}
        for name, value in given.items():
            monkeypatch.setenv(name, value)
        assert queued(f"{site.url}/rss") and queued(f"{site.url}/a.mp3")
    assert not (proxy.requests or any(each[2]["Cookie"] for each in site.requests) or (home / "pacing.json").exists())


def test_size_limits(home, site, monkeypatch):
    monkeypatch.setattr(guard, "MAX_DOCUMENT_MB", 1)
    monkeypatch.setattr(media, "MAX_DOWNLOAD_GB", 0.001)
    site["/packed"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(feed(extra=" " * 3_000_000).encode()))
    site |= {"/rss": feed(item("1")), "/audio.mp3": bytes(2_000_000)}
    with pytest.raises(SourceError, match="limit of 1 MB"):
        api.subscribe(f"{site.url}/packed")
    with pytest.raises(SourceError, match=r"limit of 0\.001 GB"):
        downloaded(*queued(f"{site.url}/rss"))
    assert not list((home / "downloads").iterdir())


def test_a_list_names_what_it_could_not_use(youtube, tmp_path, monkeypatch):
    monkeypatch.setenv("YT_ALLOW_PRIVATE_HOSTS", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with website() as site:
        site["/rss"] = feed(item("1"))
        lines = ["https://www.youtube.com/@workshop", "youtube.com/@closeddown", "see later", f"{site.url}/rss"]
        (tmp_path / "list.txt").write_text("\n".join([*lines, f"{site.url}/gone?auth={TOKEN}"]))
        done = cli("subscribe", "list.txt", code=1)
    assert sorted(each.kind for each in api.subscriptions()) == ["channel", "podcast"]
    assert all(each in done.stderr for each in ("@closeddown", "line 3", "404")) and TOKEN not in done.stderr


def test_an_opml_file_gives_its_podcasts(site, tmp_path):
    site |= {"/rss": feed(item("1")), "/blog": feed("<item><title>A post</title></item>")}
    channel = "https://www.youtube.com/feeds/videos.xml?channel_id=UC" + "a" * 22
    lines = {"Bread": f"{site.url}/rss", "A blog": f"{site.url}/blog", "Tools": channel}
    outlines = "".join(f'<outline text="{title}" xmlUrl="{address}"/>' for title, address in lines.items())
    (tmp_path / "all.opml").write_text(f"<opml><body>{outlines}</body></opml>")
    followed = api.subscribe("all.opml")
    assert [each.title for each in followed] == ["Bread Radio", "Tools"]
    assert [(each.title, "not a podcast" in each.message) for each in followed.failed] == [("A blog", True)]


@pytest.mark.parametrize("name", ["3blue1brown", "veritasium", "조코딩"])
def test_a_bare_name_suggests_its_handle(name):
    with pytest.raises(UsageError, match=f"give @{name}"):
        api.subscribe(name)


def test_a_page_with_a_video_and_subtitles(home, site, film, quick_embedding):
    track = "<track kind='subtitles' srclang='ko' src='/ko.srt'>"
    site |= film | {"/talk.html": f"<html><title>A talk</title><video src='/film.mp4'>{track}</video></html>"}
    site["/ko.srt"] = "1\n00:00:01,000 --> 00:00:04,000\n안녕하세요. 오늘은 빵을 굽는 방법을 이야기합니다.\n".encode(
        "cp949"
    )
    [outcome] = api.fetch(f"{site.url}/talk.html").results
    assert outcome.status == "ok" and outcome.title == "A talk"
    assert api.sql("SELECT lang, text LIKE '안녕하세요%' FROM transcripts").rows == [["ko", True]]
    reel = api.supercut(query="빵을 굽는")
    assert len(reel.rendered) == 1 and not reel.failed


@pytest.mark.parametrize("path", ["/film.mp4", "/film.m3u8", "/film.mpd", "/moved", "no ranges"])
def test_a_link_to_a_recording(site, film, path):
    site |= film | {"/moved": (302, {"Location": "/film.mp4?expires=1"})}
    site.takes_ranges, path = path != "no ranges", path.replace("no ranges", "/film.mp4")
    [video] = queued(site.url + path)
    assert link_to(video.url, 4) == f"{site.url}{path}#t=4"
    with av.open(str(downloaded(video).download.path)) as sound:
        assert sum(frame.samples for frame in sound.decode(audio=0)) > 5.9 * 44100
    assert api.frame(video.video_id, 2).path.read_bytes() != api.frame(video.video_id, 4).path.read_bytes()


def test_a_subtitle_track_inside_a_linked_file(site, film):
    site |= film
    [video] = queued(f"{site.url}/subtitled.mp4")
    assert "about yeast" in downloaded(video).download.path.read_text("utf-8")


def test_a_links_token_is_not_stored(site, film):
    site |= film
    [video] = queued(f"{site.url}/film.mp4?author=me&token={TOKEN}")
    assert video.url == f"{site.url}/film.mp4?author=me"
    assert TOKEN not in repr([video, downloaded(video)]) and TOKEN in site.asked()[-1]


def test_a_page_with_several_videos_or_none(site):
    site |= {"/a.mp4": b"first", "/b.mp4": b"second", "/empty.html": "<html>Words</html>"}
    site["/two.html"] = "<html><title>Two</title><video src='/a.mp4'></video><video src='/b.mp4'></video></html>"
    site["/embed.html"] = "<html><iframe src='https://www.youtube.com/embed/autosubs001'></iframe></html>"
    assert [downloaded(each).download.path.read_bytes() for each in queued(f"{site.url}/two.html")] == [
        b"first",
        b"second",
    ]
    assert [(each.video_id, each.source) for each in queued(f"{site.url}/embed.html")] == [("autosubs001", "youtube")]
    with pytest.raises(SourceError, match="no video, sound or feed"):
        queued(f"{site.url}/empty.html")


def test_a_sites_own_extractor_and_its_list(site, monkeypatch):
    has_ids = True

    class TalkIE(InfoExtractor):
        _VALID_URL, _RETURN_TYPE = r"http://[^/]+/talks/(?P<id>\d+)", "video"

        def _real_extract(self, url):
            return self._download_json(url, None) | {"id": self._match_id(url), "url": f"{site.url}/a.mp4"}

    class TalksIE(InfoExtractor):
        _VALID_URL = r"http://[^/]+/talks$"

        def _real_extract(self, url):
            entries = (self.url_result(f"{url}/{key}", TalkIE, key if has_ids else None) for key in map(str, range(99)))
            return self.playlist_result(entries)

    def add_ours(downloader):
        for extractor in (TalkIE, TalksIE):
            downloader.add_info_extractor(extractor())

    monkeypatch.setattr(session.Session, "add_default_info_extractors", add_ours)
    tracks = {lang: [{"url": f"{site.url}/{lang}.vtt"}] for lang in ("de", "en-US", "fr")}
    talk = {"title": "One", "language": "en", "subtitles": tracks, "uploader": "Bakers", "upload_date": "20250102"}
    site |= {"/talks": "<html>", "/talks/1": json.dumps(talk), "/en-US.vtt": VTT, "/de.vtt": VTT}
    _, second = queued(f"{site.url}/talks", limit=2)
    assert site.asked() == ["/talks"] and queued(f"{site.url}/talks/1?from=home")[0].video_id == second.video_id
    has_ids = False  # so each is looked up, and the first is gone
    assert queued(f"{site.url}/talks", limit=2)[1].video_id == second.video_id
    receipt = downloaded(second)
    assert (receipt.metadata.title, receipt.metadata.channel, receipt.download.lang) == ("One", "Bakers", "en")


@pytest.mark.parametrize(
    "address",
    ["0.0.0.0", "127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"],
)
def test_the_address_rule(address):
    """It opens no connection."""
    high, low = (bytes(map(int, address.split(".")))[start : start + 2].hex() for start in (0, 2))
    forms = [address, f"::ffff:{address}", f"::{address}", f"64:ff9b::{address}", f"2002:{high}:{low}::"]
    assert not any(map(guard.is_public, [*forms, "::1", "::", "fe80::1%eth0", "fd00::1", "fec0::1", "ff02::1"]))
    assert all(map(guard.is_public, ["93.184.216.34", "2606:2800:220::1", "64:ff9b::93.184.216.34"]))
    assert guard.is_neighbour("2606:1:2:3::4", "2606:1:2:3::9") and not guard.is_neighbour("2606:1:2:3::4", "2606:1::4")


@pytest.fixture
def hosts(monkeypatch):
    """Two servers on loopback. The rule is told that the first one's name stands for a public address."""
    answers = []
    names = {"public.test": lambda: answers.pop(0) if answers else "public", "public": "127.0.0.1"}
    stay_on_loopback(monkeypatch, names | {"inside.test": "127.0.0.1"})
    monkeypatch.setattr(guard, "is_public", lambda address, rule=guard.is_public: address == "public" or rule(address))
    monkeypatch.setattr(guard, "is_neighbour", lambda ours, theirs: False)
    with website() as public, website() as inside:
        public.url, public.answers = public.url.replace("127.0.0.1", "public.test"), answers
        yield public, inside
    assert not inside.requests


def test_no_address_reaches_a_private_host(hosts):
    public, inside = hosts
    public["/hop"] = (302, {"Location": inside.url})
    for address in (inside.url, inside.url.replace("127.0.0.1", "inside.test"), f"{public.url}/hop"):
        for operation in (api.subscribe, api.channel_list, queued):
            with pytest.raises(SourceError, match="YT_ALLOW_PRIVATE_HOSTS"):
                operation(address)
    assert not settings.is_harmless("YT_ALLOW_PRIVATE_HOSTS")


def test_https_checks_the_name_and_the_address(hosts, tmp_path, monkeypatch):
    tls, authority = certificates.issue(["public.test", "inside.test"])
    with website(tls) as secure:
        secure["/rss"] = feed(item("1"))
        address = secure.url.replace("127.0.0.1", "public.test") + "/rss"
        with pytest.raises(SourceError, match="certificate"):
            api.subscribe(address)
        (tmp_path / "authority.pem").write_text(authority)
        monkeypatch.setattr("requests.adapters.DEFAULT_CA_BUNDLE_PATH", str(tmp_path / "authority.pem"))
        assert api.subscribe(address)[0].title == "Bread Radio"
        with pytest.raises(SourceError, match="private network"):
            api.subscribe(address.replace("public", "inside"))


def test_a_name_is_checked_at_each_connection(hosts):
    public, _ = hosts
    public["/rss"] = feed(item("1"))
    public.answers += ["public", "127.0.0.1"]
    api.subscribe(f"{public.url}/rss")
    assert public.answers == ["127.0.0.1"]  # it did not ask again in order to connect
    assert "private network" in polled().problems[0].message and public.asked() == ["/rss"]


def test_nothing_in_a_feed_or_a_page_reaches_a_private_host(hosts, film):
    public, inside = hosts
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n{{}}#EXTINF:2,\n{inside.url}/0.ts\n#EXT-X-ENDLIST\n"
    extra = f"{transcript(inside.url)}<podcast:chapters url='{inside.url}'/><itunes:image href='{inside.url}'/>"
    moved = f"<itunes:new-feed-url>{inside.url}</itunes:new-feed-url>"
    public |= {
        "/rss": feed(item("1", inside.url, extra), item("2", "/hop"), item("3", "/a.m3u8"), extra=moved),
        "/hop": (307, {"Location": inside.url}),
        "/page.html": f"<html><video src='{inside.url}/a.mp4'><track src='{inside.url}/a.vtt'></video></html>",
        "/a.m3u8": playlist.format(""),
        # yt-dlp would leave this kind of encryption to ffmpeg.
        "/b.m3u8": playlist.format(f'#EXT-X-KEY:METHOD=SAMPLE-AES,URI="{inside.url}/key"\n'),
    }
    videos = [video for path in ("/rss", "/page.html", "/a.m3u8", "/b.m3u8") for video in queued(public.url + path)]
    assert len(videos) == 6
    for video in videos:
        for operation in (downloaded, lambda video: api.frame(video.video_id, 1)):
            with pytest.raises(YtError, match="cannot be read" if "b.m3u8" in video.url else "private network"):
                operation(video)


def test_a_request_that_looks_like_a_browsers_is_guarded_too(hosts, monkeypatch):
    public, inside = hosts
    public |= {
        "/": (302, {"Location": "/a", "Set-Cookie": "seen=1"}),
        "/a": "Hello",
        "/hop": (302, {"Location": inside.url}),
    }
    verdicts = iter([True, True, True, False])
    monkeypatch.setattr(guard, "is_public", lambda address: next(verdicts))
    public.answers += ["127.0.0.1"] * 3  # curl itself could not look this name up

    def read(path):
        with session.Session(settings.load()) as web, session.explaining_errors(public.url):
            return web.urlopen(Request(public.url + path, extensions={"impersonate": ImpersonateTarget()})).read()

    assert read("/") == b"Hello" and public.requests[-1][2]["Cookie"] == "seen=1"
    with pytest.raises(SourceError, match="private network"):
        read("/hop")


def test_the_systems_proxy_is_used_for_public_hosts_only(hosts, monkeypatch):
    public, inside = hosts
    with website() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        proxy |= {"/rss": feed(item("1")), "/hop": (302, {"Location": inside.url})}
        api.subscribe(f"{public.url}/rss")
        with pytest.raises(SourceError, match="private network"):
            api.subscribe(f"{public.url}/hop")
    assert proxy.asked() == [f"{public.url}/rss", f"{public.url}/hop"] and not public.requests


def test_which_addresses_count_as_private():
    public = ["feeds.a.test/54nAGcIl", "a.test/?feed=podcast", "a.test/show-about-the-year-1865/rss?format=rss"]
    private = ["a.test/rss/show?u=12", "a.test/private/7.rss", "me:pw@a.test/rss", f"a.test/{TOKEN}"]
    assert [each for each in public + private if addresses.looks_private(f"https://{each}")] == private
