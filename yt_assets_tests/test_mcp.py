import json

import psutil
import pytest

from yt_assets import api
from yt_assets_tests.conftest import assistant, call, eventually, refusal
from yt_assets_tests.youtube import video

pytestmark = pytest.mark.anyio


async def test_a_link_is_read_and_found(youtube):
    async with assistant() as client:
        analysis = await call(client, "analyze_video", url="https://youtu.be/manualsubs1")
        assert (analysis["status"], analysis["title"]) == ("ok", "Sourdough <basics> & more")
        assert analysis["transcript"].startswith("[00:00] Today we're baking")
        found = await call(client, "search", query="hot oven")
        assert found["results"][0]["link"].endswith("manualsubs1&t=6s")
        assert (await call(client, "status"))["transcribed"] == 1
        assert (await call(client, "list_videos"))["videos"][0]["stage"] == "embedded"
        quotes = [{"quote": "Feed the starter", "label": "Feeding"}]
        for form in (quotes, json.dumps(quotes)):
            saved = await call(client, "save_summary", video_id="manualsubs1", summary_md="Bread.", highlights=form)
            assert (saved["status"], saved["highlights"][0]["start_s"]) == ("saved", 3)
        assert (await call(client, "analyze_video", url="manualsubs1"))["summary"]["summary_md"] == "Bread."
        assert await call(client, "like", video_id="manualsubs1") == {"status": "liked", "video_id": "manualsubs1"}

        assert (await call(client, "fetch", url="nocaptions1", captions_only=True))["status"] == "no_captions"
        for video_id, status in [
            ("subs429ever", "captions_blocked"),
            ("livenow0001", "stream"),
            ("removed0001", "error"),
        ]:
            reply = await call(client, "analyze_video", url=video_id)
            assert reply["status"] == status and reply["message"]
        assert await call(client, "show", video_id="unknown") == {"error": "not found", "video_id": "unknown"}
        assert "neither" in await refusal(client, "fetch", url="https://example.org/video")
        assert "empty" in await refusal(client, "search", query="")


async def test_long_replies_come_in_pages(youtube, tmp_path):
    lines = [f"{n}번째 문장에서는 아주 긴 이야기를 천천히 이어 갑니다." for n in range(900)]
    youtube.publish(youtube.talk("longkorean1", lines, "ko", title="긴 강연", description="설명 " * 1500))
    (tmp_path / "history.json").write_text(json.dumps([{"titleUrl": f"youtu.be/watched{n:04}"} for n in range(250)]))
    api.import_from("history.json")
    async with assistant() as client:
        pages = [await call(client, "analyze_video", url="longkorean1")]
        while cursor := pages[-1]["next_cursor"]:
            pages.append(await call(client, "show", video_id="longkorean1", cursor=cursor))
        lists = [await call(client, "list_videos")]
        while cursor := lists[-1]["next_cursor"]:
            lists.append(await call(client, "list_videos", cursor=cursor))
    assert all(len(json.dumps(page, ensure_ascii=False).encode()) < 21_000 for page in pages + lists)
    assert " ".join(row.partition("] ")[2] for page in pages for row in page["transcript"].splitlines()) == " ".join(
        lines
    )
    assert len({each["video_id"] for page in lists for each in page["videos"]}) == 251


async def test_a_job_survives_its_server(youtube):
    async with assistant(YT_MCP_WAIT_S="0") as client:
        started = await call(client, "analyze_video", url="nocaptions1")
    assert started["status"] == "running"
    async with assistant() as client:
        while (polled := await call(client, "job", job_id=started["job_id"]))["status"] == "running":
            pass
        assert (polled["status"], polled["video_id"]) == ("ok", "nocaptions1")
        assert "oven" in (await call(client, "show", video_id="nocaptions1"))["transcript"]


def test_a_killed_job_says_so(youtube):
    job = api.start_job("fetch", sources="nocaptions1")
    psutil.Process(int(job.process.split()[0])).kill()
    assert "killed" in eventually(lambda: api.get_job(job.job_id).error)


async def test_subscription_tools(youtube):
    channel = youtube.open_channel("tools")
    youtube.publish(video("fromtools01", channel))
    async with assistant() as client:
        assert (await call(client, "subscribe", source="@tools", shorts="yes"))["subscribed"][0]["shorts"] is True
        assert (await call(client, "channel_list", url="@tools"))["videos"][0]["video_id"] == "fromtools01"
        assert (await call(client, "discover"))["new_count"] == 1
        assert (await call(client, "fetch_pending"))["ok"] == 1
        assert (await call(client, "recommend"))["videos"][0]["video_id"] == "fromtools01"
        assert (await call(client, "digest", date="yesterday"))["videos"] == []
        await call(client, "unsubscribe", source="@tools")
        assert (await call(client, "subscribe"))["subscriptions"] == []


async def test_tools_keep_to_harmless_settings(tmp_path):
    api.config_set("OPENAI_API_KEY", "sk-secret")
    (tmp_path / ".env").write_text("YT_CHUNK_TARGET_S=99\n")
    async with assistant() as client:
        assert "sk-secret" not in json.dumps(await call(client, "config_list"))
        assert (await call(client, "config_get", key="YT_CHUNK_TARGET_S"))["source"] == "default"
        assert (await call(client, "config_set", key="YT_CAPTION_LANGS", value="ko"))["value"] == "ko"
        for key in ("YT_PROXY", "YT_EMBEDDING_BACKEND", "YT_WHISPER_MODEL", "YT_COOKIES_BROWSER", "YT_LOG_FILE"):
            assert "terminal" in await refusal(client, "config_set", key=key, value="x")
            assert "terminal" in await refusal(client, "config_unset", key=key)


async def test_schemas_are_flat_and_hinted():
    async with assistant() as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert tools["search"].annotations.read_only_hint and not tools["fetch"].annotations.read_only_hint
    for tool in tools.values():
        assert not any(word in json.dumps(tool.input_schema) for word in ("anyOf", "oneOf", "allOf", "$ref"))
