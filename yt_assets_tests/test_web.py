"""The library's pages, over HTTP and in a real Chromium. YouTube's player is a stand-in."""

import json
import re
import shutil
import signal
import subprocess
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
from axe_playwright_python.sync_playwright import Axe
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from mcp_bridge import subtitle_tools
from yt_assets import addresses, api, settings, web
from yt_assets.api import browsing, watching
from yt_assets.hosts.launch import server_token
from yt_assets.serve import pages
from yt_assets.web.app import create_app
from yt_assets.web.rendering import korean
from yt_assets_tests.browser import chromium, new_page
from yt_assets_tests.conftest import SCRIPTS, cli, eventually, free_port, isolate, json_service, need, word_counts
from yt_assets_tests.talks import TALKS
from yt_assets_tests.websites import VTT, feed, item, stay_on_loopback, transcript, website
from yt_assets_tests.youtube import SAMPLE, srt, write_example

HOSTILE = '<img src=x onerror="window.ran=1"> {{7*7}} & "so" on'
SPOKEN = [
    "We run it on cooper netties, which is over there.",
    "The logs are over there too.",
    f"Never paste {HOSTILE}.",
    "Then cooper netties restarts it.",
    "That is all for today.",
]
KOREAN = [
    "쿠버네티스에서 돌려요.",
    "로그도 거기 있어요.",
    "붙여 넣지 마세요.",
    "그러면 다시 시작돼요.",
    "오늘은 여기까지예요.",
]
expect.set_options(timeout=60_000)  # the machine may be busy


@pytest.fixture(scope="module")
def stocked(standin, tmp_path_factory):
    """A home with a local video that is translated, and a subscription's videos in a digest."""
    need("ffmpeg")
    folder = tmp_path_factory.mktemp("stocked")
    picture = ["-f", "lavfi", "-i", "testsrc=size=160x90:rate=5", "-i", SAMPLE, "-t", "15", "-pix_fmt", "yuv420p"]
    subprocess.run(["ffmpeg", "-v", "error", *picture, "-g", "5", film := folder / "배포 talk.mp4"], check=True)
    film.with_suffix(".srt").write_text(srt([each.replace("<img", "< img") for each in SPOKEN]), "utf-8")
    write_example(standin.folder)
    channel = standin.open_channel("nightsky", title=f"Sky {HOSTILE}")
    standin.publish(
        standin.talk("astronomy01", TALKS["astronomy01"], channel=channel, title=HOSTILE, description=HOSTILE),
        standin.talk("korean00001", TALKS["korean00001"], "ko", channel=channel, title="집밥 한 끼"),
    )
    with json_service(word_counts) as address, pytest.MonkeyPatch.context() as patch:
        isolate(patch, folder / "home")
        config = f"YT_EMBEDDING_BACKEND=openai\nOPENAI_BASE_URL={address}\nOPENAI_API_KEY=key\n"
        settings.config_file().write_text(config)
        api.subscribe("@nightsky")
        api.discover()
        api.fetch_pending()
        film_id = api.fetch([str(film), "private0001"]).results[0].video_id
        sentences = api.subtitles_next(film_id, "ko").sentences
        api.subtitles_save(film_id, "ko", {each.id: words for each, words in zip(sentences, KOREAN, strict=True)})
        markdown = f"**Planets.** {HOSTILE} <script>window.ran=1</script> ![a](http://example.org/a) [x](javascript:1)"
        highlights = [{"quote": "rings of Saturn", "label": HOSTILE}]
        api.save_summary("astronomy01", markdown, highlights, [{"q": HOSTILE, "a": HOSTILE}])
        api.keep("astronomy01", "fastest winds", f"</textarea>{HOSTILE}")
        api.digest()
        yield SimpleNamespace(home=folder / "home", film=film, id=film_id)


@pytest.fixture
def film(stocked, home):
    shutil.copytree(stocked.home, home, ignore=shutil.ignore_patterns("dagster"), dirs_exist_ok=True)
    return stocked.id


@pytest.fixture
def server():
    with ExitStack() as running:
        running.enter_context(pages.serving(current := settings.load(), create_app()))
        yield SimpleNamespace(url=api.page_link().rstrip("/"), token=server_token(current), stop=running.close)


@pytest.fixture
def client(server):
    with httpx2.Client(base_url=server.url, trust_env=False, timeout=120) as made:
        made.get("/", params={"token": server.token})
        yield made


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, server):
    opened = new_page(browser, base_url=server.url)
    opened.set_default_timeout(120_000)
    opened.goto(f"/static/icon.svg?token={server.token}")
    yield opened
    opened.context.close()
    assert not opened.problems


def lines_of(video_id, lang=None):
    return watching.watch(video_id, lang).lines


def test_nothing_answers_without_the_token(film, server, client):
    described = client.get("/openapi.json").json()["paths"]
    calls = [(method, re.sub(r"{\w+}", film, path)) for path, methods in described.items() for method in methods]
    others = ["/", "/library", "/search?q=x", "/add", f"/watch/{film}", "/openapi.json", "/static/app.js", "/?token=é"]
    assert len(calls) > 15
    with httpx2.Client(base_url=server.url, trust_env=False) as stranger:
        for method, path in calls + [("get", each) for each in others]:
            assert stranger.request(method, path).status_code == 401, path
        trade = stranger.get(f"{server.url}//watch/{film}?t=3&token={server.token}")
    assert trade.headers["location"] == f"/watch/{film}?t=3"
    cookie = trade.headers["set-cookie"]
    assert "SameSite=strict" in cookie and "HttpOnly" in cookie and server.token not in cookie
    for foreign in ({"Host": "example.org"}, {"Origin": "http://localhost:1"}, {"Origin": "null"}):
        assert client.delete(f"/api/videos/{film}", headers=foreign).status_code == 403
    assert "youtube" not in client.get(f"/watch/{film}").headers["content-security-policy"]
    link = subtitle_tools.subtitles_export(film, "ko")["watch"]
    assert link == f"{server.url}/watch/{film}?to=ko" and KOREAN[0] in client.get(link).text


def test_media_comes_by_id_in_ranges_and_only_while_it_is_the_same_file(film, stocked, client):
    content, address = stocked.film.read_bytes(), f"/api/videos/{film}/media"
    part = client.get(address, headers={"Range": "bytes=100-199"})
    assert (part.status_code, part.content, part.headers["content-type"]) == (206, content[100:200], "video/mp4")
    for other in ("astronomy01", "..%2Ftoken", stocked.film.name):
        assert client.get(f"/api/videos/{other}/media").status_code == 404
    try:
        stocked.film.write_text("something private")
        assert "another file" in client.get(address).json()["error"]
    finally:
        stocked.film.write_bytes(content)


def test_lists_filters_and_wrong_addresses(film, client):
    def listed(query):
        return set(re.findall(r'data-video="([^"]+)"', client.get(f"/library?{query}").text))

    client.patch("/api/videos/korean00001", json={"later": True})
    assert listed("") == {film, "astronomy01", "korean00001", "private0001"}
    assert listed("lang=ko") == listed("only=later") == {"korean00001"}
    assert listed("only=kept") == {"astronomy01"} and listed("only=recommended") == {film}
    assert not listed("until=2001-01-01") and not listed("page=99999999999999999999") and not listed("channel='")
    assert "astronomy01" in client.get("/").text and "astronomy01" not in client.get("/?day=2026-01-02").text
    for path, status in {
        "/watch/nothing": 404,
        "/library?since=soon": 400,
        f"/watch/{film}?t=x": 400,
        "/x": 404,
    }.items():
        reply = client.get(path)
        assert reply.status_code == status and "cannot be shown" in reply.text


@pytest.mark.parametrize(
    ("query", "passage", "words"),
    [
        ("the running planets", "The planet runs, unplanned.", ["planet", "runs"]),
        ("김치찌개 파", "오늘은 김치찌개를 Python으로, 파를 양파와", ["김치찌개", "파"]),
        ("python c++", "Python으로 C++ C", ["Python", "C++"]),
    ],
)
def test_matched_words_are_marked(query, passage, words):
    assert [piece for piece, is_match in browsing.marked(passage, query) if is_match] == words


def test_weak_matches_are_set_apart_and_another_spelling_is_marked(film, client, monkeypatch):
    [hit] = api.search("Neptune", mode="fts", k=1).hits
    hits = [replace(hit, match="weak", text="Far off."), replace(hit, spelling="Neptune")]
    monkeypatch.setattr(api, "search", lambda *arguments, **options: api.Found(hits))
    strong, weak = client.get("/search?q=넵튠").text.split("Only loosely related")
    assert "<mark>Neptune</mark>" in strong and "Far off." not in strong and "Far off." in weak


@given(st.text("ab 가나東.'", max_size=12))
def test_marking_changes_no_text(passage):
    assert "".join(piece for piece, _ in browsing.marked(passage, "ab 가나 東")) == passage


def test_a_correction_changes_one_place_or_all_and_retyping_undoes_it(film):
    first, second, *_ = original = lines_of(film)
    file = api.subtitles_export(film).path
    exported = file.read_text("utf-8")
    for line, typed, everywhere, places in [
        (second, "The logs are over here too.", False, 1),
        (second, "Logs are over there too.", False, 1),
        (second, "The logs are over there too. Yes!", False, 1),
        (second, "The logs are there too.", False, 1),
        (first, first.spoken.replace("cooper netties", "Kubernetes"), False, 1),
        (first, first.spoken.replace("cooper netties", "Kubernetes"), True, 2),
    ]:
        assert watching.correct(film, line.id, typed, everywhere=everywhere) == places
        changed = [
            now.spoken for now, before in zip(lines_of(film), original, strict=True) if now.spoken != before.spoken
        ]
        assert changed[0] == typed and len(changed) == places
        assert file.read_text("utf-8").count("Kubernetes") == places * ("Kubernetes" in typed)
        assert bool(api.search("Kubernetes", mode="fts", video=film, k=1).hits) >= ("Kubernetes" in typed)
        watching.correct(film, line.id, line.spoken, everywhere=everywhere)
        assert lines_of(film) == original and file.read_text("utf-8") == exported


def test_every_phrase_has_its_korean():
    templates = "".join(each.read_text("utf-8") for each in (Path(web.__file__).parent / "templates").iterdir())
    used = {match[2] for match in re.finditer(r"""\b_\((["'])(.+?)\1[,)]""", templates)}
    notes = Path(api.__file__).with_name("searching.py").read_text("utf-8")
    assert used == {english for english in korean() if english in used or english not in notes}
    for english, translated in korean().items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", translated))


def test_open_serves_until_stopped_and_up_takes_over(film, home):
    assert "not found" in cli("open", "nothing", "--no-browser", code=1).stderr
    command = [SCRIPTS / "yt-ai", "open", film, "--at", "0:07", "--port", str(port := free_port()), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as first, ExitStack() as up:
        try:
            link = first.stdout.readline().strip()
            assert link == f"http://localhost:{port}/watch/{film}?t=7&token={server_token(settings.load())}"
            assert 'data-start="7.0"' in httpx2.get(link, trust_env=False, follow_redirects=True, timeout=60).text
            assert cli("open", "--no-browser").stdout.startswith(f"http://localhost:{port}/?token=")
            up.enter_context(pages.serving_when_free(settings.load(), create_app))
        finally:
            first.send_signal(signal.SIGTERM)
        eventually(lambda: addresses.port_of(home, "pages") == settings.load().web_port)


def test_watching_a_local_video(film, page):
    def time():
        return page.evaluate("document.querySelector('video').currentTime")

    page.goto(f"/watch/{film}?to=ko")
    page.get_by_text(SPOKEN[1]).click()
    expect(page.locator("#subtitles .translated")).to_have_text(KOREAN[1])
    page.keyboard.press("Space")
    assert page.evaluate("document.querySelector('video').paused")
    page.evaluate("document.querySelector('video').currentTime = 10")
    expect(page.locator("#lines [aria-current]")).to_contain_text(SPOKEN[3])
    expect(page.locator("#subtitles .spoken")).to_have_text(SPOKEN[3])
    page.keyboard.press("a")
    page.keyboard.press("Space")
    assert 6 <= time() < 9
    page.keyboard.press("s")
    eventually(lambda: time() > 6.3)
    page.keyboard.press("Space")
    eventually(lambda: api.show(film).video.position_s == pytest.approx(time(), abs=0.2))
    stopped = time()

    page.get_by_role("button", name="한국어").last.click()
    page.reload()
    eventually(lambda: time() == pytest.approx(stopped, abs=0.2))
    expect(page.locator("#lines .spoken").first).to_be_hidden()
    page.keyboard.press("g")
    page.keyboard.type("요")
    expect(page.locator("#find output")).to_have_text("1 / 5")
    page.get_by_text("Subtitle files").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="SRT").nth(1).click()
    assert KOREAN[4] in Path(download.value.path()).read_text("utf-8")

    page.select_option("#rate", "2")
    page.get_by_text(KOREAN[2]).last.click()
    expect(page.locator("[data-mark=watched]")).to_have_attribute("aria-pressed", "true")
    assert not page.outside


def test_keeping_and_correcting_lose_nothing_typed(film, page, server):
    page.goto(f"/watch/{film}?to=ko")
    page.evaluate("""() => {
        const words = document.querySelectorAll("#lines .spoken");
        getSelection().setBaseAndExtent(words[0].firstChild, 38, words[1].firstChild, 8);
    }""")
    page.locator("#selected").get_by_text("Keep").click()
    page.keyboard.type("ask the team\n")
    expect(page.locator("#kept-count")).to_have_text("1")
    [kept] = api.show(film).passages
    assert (kept.text, kept.note, kept.start_s, kept.end_s) == ("over there. The logs", "ask the team", 0, 6)

    file = api.subtitles_export(film, "ko").path
    page.keyboard.press("t")
    page.keyboard.type(" 정말로요.\n")
    expect(page.locator("#lines .translated").first).to_have_text(f"{KOREAN[0]} 정말로요.")
    assert "정말로요" in file.read_text("utf-8") and api.search("정말로요", mode="fts").hits
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#lines .translated").first).to_have_text(KOREAN[0])

    page.keyboard.press("e")
    page.locator(".editor textarea").fill(typed := "Too long. " * 20)
    page.keyboard.press("Enter")
    expect(page.locator(".editor output")).to_contain_text("a few words at a time")
    server.stop()
    page.keyboard.press("Enter")
    expect(page.locator(".editor output")).to_contain_text("nothing was saved")
    expect(page.locator(".editor textarea")).to_have_value(typed)


def test_a_search_result_opens_youtubes_player_at_its_second(film, page):
    page.goto("/search")
    page.keyboard.type("Neptune winds")
    expect(page.locator(".hit mark").nth(1)).to_have_text("winds")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**/watch/astronomy01*")
    eventually(lambda: page.evaluate("window.standIn?.player?.getPlayerState() === 1"))
    page.keyboard.press("Space")
    page.evaluate("standIn.player.seekTo(25)")
    expect(page.locator("#subtitles .spoken")).to_contain_text("Neptune")
    assert "start=24&" in page.locator("iframe").get_attribute("src")
    frame, bar = (page.locator(each).bounding_box() for each in ("iframe", "#subtitles"))
    assert bar["y"] >= frame["y"] + frame["height"] - 0.5 and frame["height"] >= 200
    assert {each.split("/")[2] for each in page.outside} == {"www.youtube.com", "www.youtube-nocookie.com"}
    page.go_back()
    expect(page.locator(".ask input")).to_have_value("Neptune winds")
    expect(page.locator(".hit").first).to_contain_text("Neptune")

    page.add_init_script("window.standIn = {error: 150}")
    page.goto("/watch/astronomy01")
    expect(page.locator("#trouble")).to_contain_text("does not allow", use_inner_text=True)
    page.locator("#lines").get_by_text("rings of Saturn").click()
    expect(page.locator("#trouble a")).to_have_attribute("href", "https://www.youtube.com/watch?v=astronomy01&t=12s")


def test_a_podcast_plays_without_its_address(film, page, monkeypatch):
    stay_on_loopback(monkeypatch)
    monkeypatch.setenv("YT_ALLOW_PRIVATE_HOSTS", "true")
    with website() as site:
        site |= {"/one.mp3": SAMPLE.read_bytes(), "/one.vtt": VTT.format("tides")}
        site["/feed"] = feed(item("one", f"{site.url}/one.mp3", transcript(f"{site.url}/one.vtt")))
        [episode] = api.fetch(f"{site.url}/feed").results
        page.goto(f"/watch/{episode.video_id}?t=3")
        eventually(lambda: page.evaluate("document.querySelector('video').currentTime") > 3.2)
    assert not page.outside


def test_adding_marking_and_deleting(film, page, youtube, home, tmp_path):
    page.goto("/add")
    expect(page.locator(".item.failed")).to_contain_text("rivate")
    page.locator(".paste input").fill("no link")
    page.get_by_role("button", name="Subscribe", exact=True).click()
    expect(page.locator(".paste output")).to_contain_text("no link")
    expect(page.locator(".paste input")).to_have_value("no link")
    page.locator("#rules-1").click()
    page.get_by_label("Title has").fill("comet")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#rules-1")).to_contain_text("comet")

    (history := tmp_path / "watch-history.json").write_text(json.dumps([{"titleUrl": "https://youtu.be/autosubs001"}]))
    (broken := tmp_path / "broken.mp4").write_text("no film")
    (captions := tmp_path / "회의.srt").write_text(srt(TALKS["cooking0002"]))
    page.locator(".drop input").set_input_files([history, broken, captions, shutil.copy(SAMPLE, tmp_path / "회의.m4a")])
    expect(page.locator("#upload")).to_contain_text("broken.mp4")
    expect(page.locator("#drop-autosubs001")).to_be_visible()
    page.locator("#activity").get_by_role("link", name="회의").click()
    expect(page.locator("#lines")).to_contain_text("risotto")
    assert sorted(each.name for each in home.glob("uploads/*/*")) == ["회의.m4a", "회의.srt"]

    page.goto("/add")
    page.locator("#drop-autosubs001").click()
    expect(page.locator("#drop-autosubs001")).to_have_count(0)
    youtube.publish(youtube.talk("private0001", TALKS["astronomy03"], title="Public now"))
    page.locator("#retry-private0001").click()
    expect(page.locator("#activity").get_by_role("link", name="Public now")).to_be_visible()

    page.goto("/library")
    card = page.locator(".card", has_text="회의")
    card.get_by_role("button", name="Later").click()
    expect(page.locator("#lists")).to_contain_text("Later 1")
    card.get_by_role("button", name="Delete").click()
    page.keyboard.press("Enter")  # on Cancel
    assert len(api.list_videos(only="later")) == 1
    card.get_by_role("button", name="Delete").click()
    page.locator("dialog .primary").click()
    expect(card).to_have_count(0)
    assert not api.list_videos(only="later") and not list(home.glob("uploads/*"))


def test_the_writer_translates_from_the_page(film, page, monkeypatch):
    def answer(body, headers):
        reply = dict.fromkeys(re.findall(r'"id": "(\w+)"', body["messages"][-1]["content"]), "A stew.")
        return 200, {"choices": [{"message": {"content": json.dumps(reply | {"summary_md": "About a stew."})}}]}

    with json_service(answer) as address:
        for name, value in {"YT_WRITER": "openai", "YT_WRITER_URL": address, "YT_WRITER_MODEL": "m"}.items():
            monkeypatch.setenv(name, value)
        page.goto("/watch/korean00001")
        page.get_by_role("button", name="Translate").click()
        expect(page.locator("#subtitles .translated")).to_have_text("A stew.")
        page.get_by_role("link", name="Summary").click()
        page.get_by_role("button", name="Summarize").click()
        expect(page.locator("#summary")).to_contain_text("About a stew.")


def test_subtitles_that_people_wrote_are_offered(film, youtube, client):
    api.fetch("manualsubs1")
    assert "People wrote Deutsch subtitles" in client.get("/watch/manualsubs1?to=de").text
    assert client.post("/api/videos/manualsubs1/human-translation", json={"to": "de"}).json() == {"done": 3, "total": 3}
    assert "Heute backen wir" in client.get("/api/videos/manualsubs1/cues?lang=de").text


def test_a_link_from_another_site_opens_and_an_empty_library_says_what_to_do(page, server):
    page.context.route(
        "http://chat.test/",
        lambda route: route.fulfill(content_type="text/html", body=f'<a href="{server.url}">go</a>'),
    )
    page.goto("http://chat.test/")
    page.get_by_text("go").click()
    expect(page.locator(".welcome")).to_contain_text("Your library is empty")
    page.get_by_role("button", name="한국어").click()
    expect(page.locator(".welcome")).to_contain_text("보관함이 비어 있습니다")


@pytest.mark.parametrize(("language", "theme", "width"), [("en", "light", 1280), ("ko", "dark", 360)])
def test_every_page_is_accessible_and_inert(film, page, monkeypatch, language, theme, width):
    monkeypatch.setenv("YT_LANGUAGE", language)
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 760})
    watched = [f"/watch/{film}", "/watch/astronomy01?tab=summary", "/watch/astronomy01?tab=kept"]
    for path in ["/", "/library", "/search?q=paste+planet", "/add", *watched]:
        page.goto(path)
        found = Axe().run(page, options={"resultTypes": ["violations"], "iframes": False, "preload": False})
        assert not [(each["id"], each["nodes"][0]["html"]) for each in found.response["violations"]], path
        assert "window.ran=1" in page.locator("main").text_content(), path
        assert not page.locator("main :is([onerror], script:not([src]), a[href^=javascript], img[src^=http])").count()
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
