import inspect
import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import asynccontextmanager, contextmanager, suppress

import anyio
import mcp
import pytest
import uvicorn

from mcp_bridge import memory_tools, registry, server, waiting
from yt_assets import api
from yt_assets.serve import jobs, loopback
from yt_assets_tests.conftest import SCRIPTS, assistant, call, eventually, refusal
from yt_assets_tests.test_jobs import held_job
from yt_assets_tests.youtube import video

pytestmark = pytest.mark.anyio


async def all_pages(client, tool, **arguments):
    """As the skill says: the same call again, with `next_cursor` as `cursor`."""
    pages = [await call(client, tool, **arguments)]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(await call(client, tool, **arguments, cursor=cursor))
    assert all(len(json.dumps(page, ensure_ascii=False).encode()) < 21_000 for page in pages)
    return pages


@contextmanager
def shared_server():
    """The address of the HTTP server that `yt-ai up` serves."""
    with loopback.listen(0) as listener, pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory_tools.serving, "is_shared", True)  # so that it is put back
        patch.setattr(server, "_warm_up_soon", lambda: None)
        web = uvicorn.Server(uvicorn.Config(server.http_app(), log_level="error", timeout_graceful_shutdown=1))
        (thread := threading.Thread(target=web.run, args=[[listener]])).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            web.should_exit = True
            thread.join()


@asynccontextmanager
async def shared_assistant():
    with shared_server() as url:
        async with mcp.Client(url) as client:
            yield client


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
        assert "neither" in await refusal(client, "fetch", url="no such video")
        assert "empty" in await refusal(client, "search", query="")


async def test_long_replies_come_in_pages(youtube, tmp_path):
    lines = [f"{n}번째 문장에서는 아주 긴 이야기를 천천히 이어 갑니다." for n in range(900)]
    youtube.publish(youtube.talk("longkorean1", lines, "ko", title="긴 강연", description="설명 " * 1500))
    (tmp_path / "history.json").write_text(json.dumps([{"titleUrl": f"youtu.be/watched{n:04}"} for n in range(250)]))
    api.import_from("history.json")
    async with assistant() as client:
        pages = await all_pages(client, "analyze_video", url="longkorean1")
        assert (await all_pages(client, "show", video_id="longkorean1"))[1:] == pages[1:]
        assert len(await all_pages(client, "search", query="문장에서는", k=500)) > 1
        lists = await all_pages(client, "list_videos")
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


async def test_subscription_tools(youtube):
    channel = youtube.open_channel("tools")
    youtube.publish(video("fromtools01", channel), video("fromtools02", channel))
    async with assistant() as client:
        assert (await call(client, "subscribe", source="@tools", shorts="yes"))["subscribed"][0]["shorts"] is True
        assert (await call(client, "channel_list", url="@tools"))["videos"][0]["video_id"].startswith("fromtools")
        assert (await call(client, "discover"))["new_count"] == 2
        assert await call(client, "queue", drop="fromtools02") == {"dropped": 1}
        assert [each["video_id"] for each in (await call(client, "queue"))["videos"]] == ["fromtools01"]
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


async def test_every_long_reply_continues_in_the_tool_that_gave_it(home, monkeypatch):
    words = "A sentence that stands alone. " * 12
    moment = {"label": words, "quote": words}
    rows = [
        {"video_id": f"video{n:06}", "title": words, "status": "ok", "failure": None, "description": "", "tags": ""}
        for n in range(200)
    ]
    results = {
        "fetch": {"results": rows},
        "fetch_pending": {"results": rows},
        "discover": {"videos": rows, "problems": [], "polled": 1},
        "subscribe": rows,
        "digest": {"videos": [row | {"moments": [moment]} for row in rows], "unfinished": []},
        "compile_highlights": {"clips": [row | {"label": words, "text": words} for row in rows], "note": None},
    }
    started = []

    def start_job(operation, **arguments):
        started.append(operation)
        job = jobs.Job(f"{len(started):012}", operation, {}, "", "done", result=results[operation])
        job.save()
        return job

    monkeypatch.setattr(jobs, "start_job", start_job)
    calls = {"fetch": {"url": "@long"}, "subscribe": {"source": "@long"}, "job": {"job_id": f"{1:012}"}}
    async with mcp.Client(server.build()) as client:
        for tool in ("fetch", "fetch_pending", "discover", "subscribe", "digest", "compile", "job"):
            pages = await all_pages(client, tool, **calls.get(tool, {}))
            listed = [row for page in pages for value in page.values() if isinstance(value, list) for row in value]
            assert len(pages) > 1 and [row["video_id"] for row in listed] == [row["video_id"] for row in rows]
            assert json.dumps(listed[0]).count(words) == 1 + (tool in ("digest", "compile"))  # the title, and a moment
        assert "next_cursor" in await refusal(client, "digest", cursor="20")
    assert started == list(results)
    for tool in registry.TOOLS:
        if re.search(r"paged\(|next_cursor", inspect.getsource(tool.function)):
            assert "cursor" in inspect.signature(tool.function).parameters


@pytest.mark.parametrize("over", ["stdio", "http"])
async def test_cancelling_a_call_stops_its_job(home, over):
    running = held_job()
    async with assistant() if over == "stdio" else shared_assistant() as client:
        await call(client, "config_list")
        with anyio.move_on_after(2):
            await client.call_tool("job", {"job_id": running.job.job_id})
        await anyio.to_thread.run_sync(eventually, running.job.file("cancel").exists, 30)
        running.run(lambda job, watcher: watcher.overall("working", 0, 1))
        assert (await call(client, "job", job_id=running.job.job_id))["status"] == "cancelled"


async def test_closing_the_server_during_a_call_does_not_cancel_its_job():
    running = held_job()
    asked = {"name": "job", "arguments": {"job_id": running.job.job_id}}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "host", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": asked},
        {"id": 3, "method": "ping"},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([SCRIPTS / "yt-ai-mcp"], env=os.environ | {"YT_MCP_WAIT_S": "2"}, **pipes) as process:
        print(*(json.dumps({"jsonrpc": "2.0"} | each) for each in messages), sep="\n", file=process.stdin, flush=True)
        assert [json.loads(process.stdout.readline())["id"] for _ in range(2)] == [1, 3]
        process.communicate()
    assert not running.job.file("cancel").exists()


def test_stopping_the_shared_server_during_a_call_does_not_cancel_its_job(monkeypatch):
    running, is_waiting = held_job(), threading.Event()
    monkeypatch.setattr(waiting, "wait_s", lambda: is_waiting.set() or 3)

    async def ask():
        with suppress(Exception):
            async with mcp.Client(url) as client:
                await client.call_tool("job", {"job_id": running.job.job_id})

    with shared_server() as url:
        (host := threading.Thread(target=anyio.run, args=[ask])).start()
        assert is_waiting.wait(60)
    host.join()
    time.sleep(0.3)
    assert not running.job.file("cancel").exists()


async def test_a_job_is_cancelled_by_its_id_and_an_expired_one_holds_up_nothing(monkeypatch):
    monkeypatch.setenv("YT_MCP_WAIT_S", "0")
    running = held_job()
    waiting.handed_over.add("0123456789ab")
    async with mcp.Client(server.build()) as client:
        await call(client, "job", job_id=running.job.job_id, cancel=True)
        running.run(lambda job, watcher: watcher.overall("working", 0, 1))
        assert (await call(client, "job", job_id=running.job.job_id))["status"] == "cancelled"
        assert (await call(client, "search", query="bread", mode="fts"))["results"] == []


async def test_a_reply_with_pictures_has_no_structured_content_to_hide_them(tmp_path):
    (sheet := tmp_path / "sheet.jpg").write_bytes(b"picture")
    running = held_job("frames")
    running.run(lambda job, watcher: {"frames": [{"ts": "00:01"}], "sheet_path": str(sheet)})
    async with mcp.Client(server.build()) as client:
        result = await client.call_tool("job", {"job_id": running.job.job_id})
    assert result.structured_content is None and [each.type for each in result.content] == ["text", "image"]
    assert json.loads(result.content[0].text)["times"] == ["00:01"]


async def test_a_scope_or_reveal_that_cannot_be_honoured_is_refused():
    setting = {"key": "YT_CAPTION_LANGS"}
    async with mcp.Client(server.build()) as client:
        assert "Nothing was changed" in await refusal(client, "config_set", **setting, value="ko", scope="project")
        assert not api.config_get(**setting).is_set
        assert (await call(client, "config_set", **setting, value="ko", scope="global"))["scope"] == "global"
        assert "Nothing was changed" in await refusal(client, "config_unset", **setting, scope="project")
        assert (await call(client, "config_get", **setting, reveal=False))["value"] == "ko"
        assert "never reveals" in await refusal(client, "config_list", reveal=True)


@pytest.mark.parametrize(
    ("program", "too_heavy"),
    [
        ("from mcp_bridge import server; server.build()", {"duckdb"}),
        ("from yt_assets.cli import main; sys.argv[1:] = ['status']; main()", {"mcp"}),
    ],
)
def test_starting_imports_nothing_heavy(program, too_heavy):
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {program}"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"dagster", "yt_dlp", "onnxruntime", "tantivy", "av", "typst", "openai", *too_heavy} & set(loaded)
