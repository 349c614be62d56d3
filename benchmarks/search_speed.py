"""Search and adding a video on a large library, and the HNSW index's recall."""

import asyncio
import os
import time
from pathlib import Path
from statistics import mean, median

import psutil

from benchmarks import large_library, programs
from benchmarks.ingest import PEER_SCRIPT
from benchmarks.programs import Program, compare, compare_runs, timed_call, url_of
from yt_assets import api, settings
from yt_assets.search import hnsw
from yt_assets.search.embedder import load_embedder
from yt_assets.search.snapshot import Snapshot, with_snapshot
from yt_assets_tests.standin.process import serving

VIDEOS, REAL_VECTORS = 10_000, 100_000


async def warm_server(program: Program, queries: list[str], urls: list[str]) -> tuple[list[float], list[float], float]:
    async with program.server() as client:
        searches = [await timed_call(client, "search", query=query) for query in queries]
        resident = max(child.memory_info().rss for child in psutil.Process().children()) / 1e6
        analyses = []
        for url in urls:
            analyses.append(await timed_call(client, "analyze_video", url=url))
            await asyncio.sleep(3)
    return searches[3:], analyses[1:], resident


def recall(snapshot: Snapshot, queries: list[str]) -> str:
    """Of the exact ten nearest, for each 25 queries: by the HNSW graph, by the signs, and by both."""
    vectors = list(map(load_embedder(settings.load(), snapshot.manifest.model).query, queries))
    exact = [{*snapshot.scan(vector, snapshot.live_rows, 10)} for vector in vectors]
    report = []
    reader = hnsw.reader(hnsw.current_file(snapshot.manifest))
    for name, finder in (("HNSW", reader), ("both", snapshot), ("signs", snapshot)):
        reader.is_worth_asking = name != "signs"
        shares = [len(best & {*finder.nearest(v, 40)}) / 10 for v, best in zip(vectors, exact, strict=True)]
        report.append(f"{name} {', '.join(f'{mean(shares[at : at + 25]):.3f}' for at in range(0, len(shares), 25))}")
    hnsw.reader.cache_clear()
    return "; ".join(report)


def compare_all(peer_env: Path, catalogue: Path, folder: Path, query_sets: list[Path]) -> None:
    labelled = [each["query"] for query_set in query_sets for each in programs.queries_in(query_set)[:25]]
    queries = [each.replace('"', "") for each in labelled or [v["title"] for v in programs.captioned(catalogue)[:100]]]
    with serving(catalogue, latency_ms=80) as youtube:
        pair = ours, peer = programs.both(peer_env, folder, youtube.env)
        os.environ["YT_HOME"] = ours.env["YT_HOME"]
        if not (for_peer := folder / "chunks.parquet").exists():
            large_library.build(catalogue, VIDEOS, REAL_VECTORS, for_peer)
            peer.python(PEER_SCRIPT, "load", for_peer)
        started = time.perf_counter()
        api.update_index()
        print(f"indexes brought up to date in {time.perf_counter() - started:.0f} s")
        print(f"recall@10: {with_snapshot(ours.folder, lambda snapshot: recall(snapshot, queries))}")
        stored = {video.video_id for video in api.list_videos()}
        fresh = (video for video in programs.captioned(catalogue) if video["id"] not in stored)
        urls = [url_of(video) for video in sorted(fresh, key=lambda video: abs(video["duration"] - 1200))[:8]]
        (searches, analyses, our_mb), (peer_searches, peer_analyses, peer_mb) = (
            asyncio.run(warm_server(each, queries, urls[4:])) for each in pair
        )
        compare("300,000 chunks: warm MCP search", searches, peer_searches, f"{our_mb:.0f} / {peer_mb:.0f} MB")
        compare("300,000 chunks: warm `analyze_video`", analyses, peer_analyses)
        compare_runs(
            "300,000 chunks: `search`, new process",
            *([each.cli("search", query) for query in queries[:3]] for each in pair),
        )
        empty = Program(ours.scripts, folder / f"empty-{time.time():.0f}", youtube.env)
        large_s, empty_s = (median([each.cli("fetch", url).seconds for url in urls[:4]][1:]) for each in (ours, empty))
        print(f"adding a video: {large_s:.2f} s, against {empty_s:.2f} s in a nearly empty library")
