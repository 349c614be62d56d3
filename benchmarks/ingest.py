"""Captioned videos from link to searchable, and the everyday commands on the library that this makes."""

import asyncio
import tempfile
from pathlib import Path

from benchmarks import programs
from benchmarks.programs import Program, compare, compare_runs, timed_call, url_of
from yt_assets_tests.standin.process import serving

PEER_SCRIPT = Path(__file__).with_name("peer_script.py")
QUERIES = ["how do neural networks learn", "advice for hiring a first product manager", "eigenvalues", "sine waves"]


async def warm_server(program: Program, urls: list[str]) -> tuple[list[float], list[float], list[float]]:
    async with program.server() as client:
        first = await timed_call(client, "search", query="what is a derivative")
        await timed_call(client, "analyze_video", url=urls[0])
        await timed_call(client, "search", query="an assistant's next step")
        five = sum([await timed_call(client, "analyze_video", url=url) for url in urls[1:6]])
        await asyncio.sleep(10)  # for the last ones' embedding, which is no part of a search
        searches = [await timed_call(client, "search", query=f"{query} {n}") for n in range(10) for query in QUERIES]
    return [first], [five], searches


def compare_all(peer_env: Path, catalogue: Path, batch_size: int) -> None:
    videos = programs.captioned(catalogue)
    batch, others = videos[:batch_size], videos[batch_size:] if videos[batch_size + 9 :] else videos
    singles = [url_of(video) for video in sorted(others, key=lambda video: abs(video["duration"] - 1200))[:10]]
    with tempfile.TemporaryDirectory() as scratch, serving(catalogue, latency_ms=80) as youtube:
        pair = programs.both(peer_env, Path(scratch, "small"), youtube.env)
        compare_runs("First video, empty home", *([each.cli("fetch", "--captions-only", singles[0])] for each in pair))
        runs, requests = [], []
        for each in pair:
            youtube.forget_requests()
            runs.append([each.cli("fetch", "--captions-only", url) for url in singles[1:4]])
            requests.append(f"{len(youtube.requests()) / 3:.0f}")
        compare_runs("One 20-minute video, new process", *runs, f"{' / '.join(requests)} requests")
        for command in (["search", QUERIES[0]], ["status"], ["list"], ["show", singles[0][-11:]]):
            compare_runs(f"`{command[0]}`, new process", *([each.cli(*command) for _ in range(3)] for each in pair))
        timings = [asyncio.run(warm_server(each, singles[4:])) for each in pair]
        names = ("MCP: first search", "MCP: five `analyze_video` calls, no pause", "MCP: warm search")
        for name, ours, peers in zip(names, *timings, strict=True):
            compare(name, ours, peers)
        if batch:
            ours, peer = programs.both(peer_env, Path(scratch, "batch"), youtube.env)
            urls, hours = list(map(url_of, batch)), sum(video["duration"] for video in batch) / 3600
            runs = [ours.cli("fetch", *urls)], [peer.python(PEER_SCRIPT, "fetch", *urls)]
            compare_runs(f"{len(batch)} videos, {hours:.0f} hours", *runs)
