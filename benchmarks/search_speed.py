"""Search on a large library: its speed, the server's memory, and recall. `compare_all` adds the peer."""

import argparse
import asyncio
import os
import sys
import time
from pathlib import Path
from statistics import mean, median

import psutil

from benchmarks import large_library, programs
from benchmarks.ingest import PEER_SCRIPT
from benchmarks.programs import Program, compare, compare_runs, timed_call, url_of
from yt_assets import api, settings
from yt_assets.search.embedder import load_embedder
from yt_assets.search.snapshot import Snapshot, with_snapshot
from yt_assets_tests.standin.process import serving

VIDEOS, REAL_VECTORS = 10_000, 100_000


async def warm_server(program: Program, queries: list[str], urls: list[str]) -> tuple[list[float], list[float], float]:
    async with program.server() as client:
        searches = [await timed_call(client, "search", query=query) for query in queries]
        resident = max(child.memory_info().rss for child in psutil.Process().children()) / 1e6
        analyses = [await timed_call(client, "analyze_video", url=url) for url in urls]
    return searches[3:], analyses[1:], resident


def recall(snapshot: Snapshot, queries: list[str]) -> str:
    """Of the exact ten nearest, for each 25 queries: as a search finds them, and by each half of the index."""
    embedder = load_embedder(settings.load(), snapshot.manifest.model)
    vectors = [snapshot.meaning.target(embedder.query(query)) for query in queries]
    exact = [{*snapshot.scan(vector, snapshot.live_rows, 10)} for vector in vectors]
    report = []
    for name, find in (("search", snapshot.nearest), ("graph", snapshot.ann.by_graph), ("bits", snapshot.ann.by_bits)):
        shares = [len(best & {*find(v, 40)}) / 10 for v, best in zip(vectors, exact, strict=True)]
        report.append(f"{name} {', '.join(f'{mean(shares[at : at + 25]):.3f}' for at in range(0, len(shares), 25))}")
    return "; ".join(report)


def queries_for(catalogue: Path, query_sets: list[Path]) -> list[str]:
    labelled = [each["query"] for query_set in query_sets for each in programs.queries_in(query_set)[:25]]
    return [each.replace('"', "") for each in labelled or [v["title"] for v in programs.captioned(catalogue)[:100]]]


def prepare(ours: Program, catalogue: Path, queries: list[str]) -> Path:
    """Build the library unless it is there, and report recall. Returns the file of its chunks, for the peer."""
    os.environ["YT_HOME"] = ours.env["YT_HOME"]
    if not (for_peer := ours.folder.parent / "chunks.parquet").exists():
        large_library.build(catalogue, VIDEOS, REAL_VECTORS, for_peer)
    started = time.perf_counter()
    api.update_index()
    print(f"indexes brought up to date in {time.perf_counter() - started:.0f} s")
    print(f"recall@10: {with_snapshot(ours.folder, lambda snapshot: recall(snapshot, queries))}")
    return for_peer


def compare_all(peer_env: Path, catalogue: Path, folder: Path, query_sets: list[Path]) -> None:
    queries = queries_for(catalogue, query_sets)
    with serving(catalogue, latency_ms=80) as youtube:
        pair = ours, peer = programs.both(peer_env, folder, youtube.env)
        for_peer = prepare(ours, catalogue, queries)
        if not Path(peer.env["YT_STORE_PATH"]).exists():
            peer.python(PEER_SCRIPT, "load", for_peer)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path, help="a stand-in catalogue with many captions")
    parser.add_argument("folder", type=Path, help="keeps the library, which takes long to build")
    parser.add_argument("queries", type=Path, nargs="*", help="catalogues with a queries.jsonl")
    options = parser.parse_args()
    ours = Program(Path(sys.executable).parent, options.folder.resolve() / "ours")
    prepare(ours, options.catalogue, queries := queries_for(options.catalogue, options.queries))
    searches, _, resident_mb = asyncio.run(warm_server(ours, queries, []))
    print(f"warm MCP search: {median(searches) * 1000:.1f} ms, in a server of {resident_mb:.0f} MB")
    runs = [ours.cli("search", query) for query in queries[:3]]
    print(f"new process: {median(run.seconds for run in runs):.2f} s, {max(run.peak_mb for run in runs):.0f} MB")


if __name__ == "__main__":
    main()
