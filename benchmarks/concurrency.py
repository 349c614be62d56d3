"""A backfill under `yt-ai up`, four MCP servers that search and write, and CLI calls, all at once."""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

import anyio
import mcp

from benchmarks.programs import Program, timed_call
from yt_assets_tests.conftest import free_port
from yt_assets_tests.standin.process import serving
from yt_assets_tests.talks import TALKS
from yt_assets_tests.youtube import YouTube, write_example

LINES = [line for lines in TALKS.values() for line in lines]
_FIRST_VIDEOS, _VIDEOS_PER_MINUTE, _THINKING_S = 20, 100, 0.5
chance = random.Random(0)


async def assist(client: mcp.Client, ids: list[str], until: float, searches: list[float], writes: list[float]) -> None:
    """One call in ten is a write."""
    while time.monotonic() < until:
        await anyio.sleep(chance.expovariate(1 / _THINKING_S))
        if chance.random() < 0.9:
            searches.append(await timed_call(client, "search", query=chance.choice(LINES)))
            continue
        words, video_id = " ".join(chance.sample(LINES, 3)), chance.choice(ids)
        tool, arguments = chance.choice(
            [("like", {}), ("dislike", {}), ("save_summary", {"summary_md": words})],
        )
        writes.append(await timed_call(client, tool, video_id=video_id, **arguments))


def use_the_cli(program: Program, ids: list[str], until: float, calls: list[float]) -> None:
    while time.monotonic() < until:
        video_id = chance.choice(ids)
        commands = [["status"], ["list", "-n", 5], ["show", video_id], ["like", video_id], ["sql", "FROM summaries"]]
        calls.append(program.cli(*chance.choice([*commands, ["search", chance.choice(LINES)]])).seconds)
        time.sleep(3)


async def measure(program: Program, ids: list[str], minutes: float) -> None:
    first, (searches, writes, calls) = ids[:_FIRST_VIDEOS], ([], [], [])
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(program.server()) for _ in range(4)]
        for client in clients:
            await timed_call(client, "search", query="warm")
        idle = statistics.median([await timed_call(clients[0], "search", query=line) for line in LINES * 2])
        (history := program.folder / "history.json").write_text(
            json.dumps([{"titleUrl": f"https://youtu.be/{each}"} for each in ids])
        )
        program.cli("import", history)
        command = [program.scripts / "yt-ai", "up", "--port", str(free_port())]
        up = stack.enter_context(subprocess.Popen(command, env=program.env, stdout=subprocess.DEVNULL))
        stack.callback(up.terminate)

        def state() -> dict:
            query = "SELECT count(*) FILTER (stage = 'embedded') AS done, count(failure_kind) AS failed FROM videos"
            return json.loads(program.cli("sql", query, "--json").output)[0]

        while (before := state())["done"] == _FIRST_VIDEOS and up.poll() is None:
            await anyio.sleep(3)
        until = time.monotonic() + minutes * 60
        async with anyio.create_task_group() as group:  # the first error of any kind ends the run
            for client in clients:
                group.start_soon(assist, client, first, until, searches, writes)
            group.start_soon(anyio.to_thread.run_sync, use_the_cli, program, first, until, calls)
        after = state()
    assert not after["failed"] and after["done"] > before["done"], after
    median, p99 = statistics.median(searches), statistics.quantiles(searches, n=100, method="inclusive")[98]
    print(f"no error in {after['done'] - before['done']} ingests, {len(writes)} writes and {len(calls)} CLI calls")
    print(f"idle search: median {idle * 1000:.0f} ms")
    print(f"{len(searches)} searches: median {median * 1000:.0f} ms, p99 {p99 * 1000:.0f} ms, {p99 / idle:.1f}× idle")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    minutes = parser.parse_args().minutes
    ids = [f"load{number:07}" for number in range(_FIRST_VIDEOS + int((minutes + 1) * _VIDEOS_PER_MINUTE))]
    with tempfile.TemporaryDirectory() as scratch:
        (catalogue := Path(scratch, "catalogue")).mkdir()
        write_example(catalogue)
        with serving(catalogue, latency_ms=80) as running:
            youtube = YouTube(**vars(running))
            youtube.publish(*(youtube.talk(each, chance.choices(LINES, k=100)) for each in ids))
            env = running.env | {"YT_MCP_PORT": str(free_port())}
            program = Program(Path(sys.executable).parent, Path(scratch, "home"), env)
            program.cli("fetch", *ids[:_FIRST_VIDEOS])
            anyio.run(measure, program, ids, minutes)


if __name__ == "__main__":
    main()
