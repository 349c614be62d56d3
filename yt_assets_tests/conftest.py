import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
import zlib
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import certifi
import hypothesis
import mcp
import pytest

from yt_assets_tests.standin.process import serving
from yt_assets_tests.youtube import YouTube, write_example

SCRIPTS = Path(sys.executable).parent
EXE = ".exe" if os.name == "nt" else ""
QUESTION_MARK = "" if os.name == "nt" else "?"  # for a file's name
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=120, database=None)
hypothesis.settings.load_profile("seeded")


def not_on_windows(reason):
    return pytest.mark.skipif(os.name == "nt", reason=reason)


def link(path, target):
    try:
        path.symlink_to(target, target_is_directory=(path.parent / target).is_dir())
    except OSError:
        if os.name != "nt":
            raise
    if not path.is_symlink():
        pytest.skip("on Windows, links need a privilege")


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("YT_TESTS_ALLOW_NO_SKIP") and not item.get_closest_marker("may_skip"):
        report.outcome = "failed"
    return report


def isolate(patch, home):
    """None of the developer's own settings reach a test, apart from where models are cached."""
    for name in list(os.environ):
        if name.startswith(("YT_", "OPENAI_", "TYPESAFE_", "WEBSHARE_", "DAGSTER_HOME")) and name not in (
            "YT_MODEL_CACHE",
            "YT_TESTS_ALLOW_NO_SKIP",
        ):
            patch.delenv(name)
    patch.setenv("YT_HOME", str(home))
    patch.setenv("YT_REQUESTS_PER_HOUR", "0")
    patch.setenv("YT_MCP_PORT", str(free_port()))
    patch.setenv("YT_WEB_PORT", str(free_port()))
    patch.setenv("YT_WHISPER_MODEL", "tiny")
    patch.setenv("YT_WORKER_IDLE_S", "5")  # every test has a home, and so a worker, of its own


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "내 home's"
    isolate(monkeypatch, folder)
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture(scope="session")
def standin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogue")
    write_example(folder)
    with serving(folder) as running, pytest.MonkeyPatch.context() as patch:
        for name, value in running.env.items():
            patch.setenv(name, value)
        patch.setattr(certifi, "where", lambda: running.env["SSL_CERT_FILE"])
        yield YouTube(**vars(running))


@pytest.fixture
def youtube(standin):
    write_example(standin.folder)
    standin.forget_requests()
    yield standin
    assert not {"crash", "unknown", "refused"} & set(standin.kinds())


@pytest.fixture
def anyio_backend():
    return "asyncio"


def cli(*arguments, code=0, stdin=None):
    done = subprocess.run([SCRIPTS / "yt-ai", *map(str, arguments)], capture_output=True, encoding="utf-8", input=stdin)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stderr
    return done


def cli_json(*arguments, code=0):
    return json.loads(cli(*arguments, "--json", code=code).stdout)


@asynccontextmanager
async def assistant(**env):
    """A real MCP client on a real `yt-ai-mcp`."""
    launch = mcp.StdioServerParameters(command=str(SCRIPTS / f"yt-ai-mcp{EXE}"), env=os.environ | env)
    async with mcp.Client(launch) as client:
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    reply = json.loads(result.content[0].text)
    assert result.structured_content in (reply, None)
    return reply


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def eventually(condition, seconds=400):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.25)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def json_service(answer):
    """A local server whose `answer(body, headers)` gives a status and a JSON reply. Yields its address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if self.headers["Content-Encoding"] == "zstd":  # TypeSafe's client, from Python 3.14
                from compression import zstd

                body = zstd.decompress(body)
            status, reply = answer(json.loads(body), self.headers)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def word_counts(asked, headers=None):
    """An `answer` for OpenAI's embedding protocol, whose vectors count the words."""
    vectors = [[0.0] * 384 for _ in asked["input"]]
    for vector, words in zip(vectors, asked["input"], strict=True):
        for word in words.split():
            vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return 200, {"data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]}
