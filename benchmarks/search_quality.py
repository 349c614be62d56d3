"""Search on labelled queries. A hit is in the right video, and its first 60 seconds overlap the labelled span."""

import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks import programs
from benchmarks.ingest import PEER_SCRIPT
from yt_assets import api
from yt_assets_tests.standin.process import serving


def report(name: str, queries: list[dict], results: list[list[dict]]) -> None:
    def rank(query: dict, hits: list[dict]) -> float:
        for place, hit in enumerate(hits[:10], 1):
            overlaps = hit["start_s"] < query["end_s"] and min(hit["end_s"], hit["start_s"] + 60) > query["start_s"]
            if hit["video_id"] == query["video_id"] and overlaps:
                return place
        return float("inf")

    ranks = list(map(rank, queries, results))
    landed = mean(
        any(hit["video_id"] == q["video_id"] and q["start_s"] - 10 <= hit["start_s"] <= q["end_s"] for hit in hits[:1])
        for q, hits in zip(queries, results, strict=True)
    )
    figures = mean(1 / r for r in ranks), mean(r == 1 for r in ranks), mean(r <= 5 for r in ranks), landed
    print(name, "MRR@10 {:.3f}, hit@1 {:.3f}, hit@5 {:.3f}, first link lands {:.3f}".format(*figures), flush=True)


def main() -> None:
    parser = programs.parser(__doc__)
    parser.add_argument("catalogues", type=Path, nargs="+", help="stand-in catalogues with a queries.jsonl")
    parser.add_argument("--with-peer", metavar="MODEL", help="also score the peer, with this embedding model")
    parser.add_argument("--keep", type=Path, help="keep the libraries in this folder, and use them again")
    parser.add_argument("--together", action="store_true", help="add each set to one library, with --keep")
    options = parser.parse_args()
    for folder in options.catalogues:
        queries, urls = programs.queries_in(folder), list(map(programs.url_of, programs.videos_in(folder)))
        with tempfile.TemporaryDirectory() as scratch, serving(folder) as youtube:
            ours = programs.Program(
                Path(sys.executable).parent,
                Path(options.keep or scratch, "all" if options.together else folder.name),
                youtube.env,
            )
            ours.cli("fetch", *urls)
            os.environ["YT_HOME"] = str(ours.folder)
            for mode in ("hybrid", "vector", "fts"):
                found = [api.to_plain(api.search(query["query"], mode=mode).hits) for query in queries]
                report(f"{folder.name:13}{mode:7}", queries, found)
            if options.with_peer:
                _, peer = programs.both(
                    options.peer, Path(scratch), youtube.env | {"YT_EMBEDDING_MODEL": options.with_peer}
                )
                peer.python(PEER_SCRIPT, "fetch", *urls)
                found = json.loads(peer.python(PEER_SCRIPT, "search", *(q["query"] for q in queries)).output)
                report(f"{folder.name:13}peer   ", queries, found)


if __name__ == "__main__":
    main()
