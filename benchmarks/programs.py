"""The two programs under test, each with a library of its own, and how they are timed."""

import argparse
import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import mcp
import platformdirs
import psutil

PEER = "yt-mem-ai[mcp]==0.6.3"


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    output: str


@dataclass
class Program:
    """Both programs have the same commands, tools and settings."""

    scripts: Path
    folder: Path
    extra_env: dict[str, str] = field(default_factory=dict)

    @property
    def env(self) -> dict[str, str]:
        self.folder.mkdir(parents=True, exist_ok=True)
        homes = dict.fromkeys(("YT_HOME", "YT_MEM_AI_HOME"), str(self.folder))
        fixed = {"YT_STORE_PATH": str(self.folder / "lance"), "YT_REQUESTS_PER_HOUR": "0", "HF_HUB_OFFLINE": "1"}
        # Neither may find the other's JavaScript runtime.
        others = (each for each in os.get_exec_path() if Path(each) != Path(sys.executable).parent)
        fixed["PATH"] = os.pathsep.join([str(self.scripts), *others])
        return {**os.environ, **homes, **fixed, **self.extra_env}

    def cli(self, *arguments: object) -> Run:
        return self._run("yt-ai", *arguments)

    def python(self, *arguments: object) -> Run:
        return self._run("python", *arguments)

    def _run(self, script: str, *arguments: object) -> Run:
        command, env = [self.scripts / script, *map(str, arguments)], self.env
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            started = time.perf_counter()
            process = subprocess.Popen(command, env=env, cwd=self.folder, stdout=output, stderr=errors)
            peak = [0]
            threading.Thread(target=_watch_memory, args=(psutil.Process(process.pid), peak), daemon=True).start()
            status = process.wait()
            seconds = time.perf_counter() - started
            output.seek(0), errors.seek(0)
            if status:
                raise SystemExit(f"{command} failed:\n{errors.read()[-2000:]}")
            return Run(seconds, peak[0] / 1e6, output.read())

    @asynccontextmanager
    async def server(self) -> AsyncIterator[mcp.Client]:
        launch = mcp.StdioServerParameters(command=str(self.scripts / "yt-ai-mcp"), env=self.env, cwd=self.folder)
        with open(os.devnull, "w") as quiet:  # noqa: PTH123
            async with mcp.Client(mcp.stdio_client(launch, errlog=quiet)) as client:
                yield client


def _watch_memory(process: psutil.Process, peak: list[int]) -> None:
    with suppress(psutil.Error):
        while True:
            peak[0] = max(peak[0], process.memory_info().rss)
            time.sleep(0.05)


async def timed_call(client: mcp.Client, tool: str, **arguments: Any) -> float:
    started = time.perf_counter()
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return time.perf_counter() - started


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    default = platformdirs.user_cache_path("yt-assets", appauthor=False) / "peer"
    made.add_argument("--peer", type=Path, default=default, help="the peer's environment; made if missing")
    return made


def both(peer_env: Path, scratch: Path, env: dict[str, str]) -> tuple[Program, Program]:
    """Ours and the peer, both with their bytecode compiled, as an install leaves it."""
    for package in ("yt_assets", "mcp_bridge"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    if not (peer_env / "bin" / "yt-ai").exists():
        subprocess.run(["uv", "venv", "--clear", peer_env], check=True)
        subprocess.run(["uv", "pip", "install", "--compile-bytecode", "-p", peer_env, PEER], check=True)
        download = "from sentence_transformers import SentenceTransformer as S; S('all-MiniLM-L6-v2')"
        subprocess.run([peer_env / "bin" / "python", "-c", download], check=True)
    return Program(Path(sys.executable).parent, scratch / "ours", {**env}), Program(
        peer_env / "bin", scratch / "peer", {**env}
    )


def videos_in(folder: Path) -> list[dict[str, Any]]:
    return json.loads((folder / "catalogue.json").read_bytes())["videos"]


def captioned(folder: Path) -> list[dict[str, Any]]:
    return [video for video in videos_in(folder) if video.get("captions")]


def queries_in(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / "queries.jsonl").read_text("utf-8").splitlines()]


def url_of(video: dict[str, Any]) -> str:
    return f"https://www.youtube.com/watch?v={video['id']}"


def compare(work: str, ours: list[float], peers: list[float], note: str = "") -> None:
    """Print the medians and their ratio."""
    our, peer = statistics.median(ours), statistics.median(peers)
    shown = (f"{seconds * 1000:.1f} ms" if seconds < 0.2 else f"{seconds:.2f} s" for seconds in (our, peer))
    print("|", work, "|", " | ".join(shown), f"| {peer / our:.1f}× | {note} |", flush=True)


def compare_runs(work: str, ours: list[Run], peers: list[Run], note: str = "") -> None:
    memory = " / ".join(f"{max(run.peak_mb for run in runs):.0f}" for runs in (ours, peers))
    compare(work, [run.seconds for run in ours], [run.seconds for run in peers], f"{memory} MB{note and '; '}{note}")
