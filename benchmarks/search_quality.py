"""Search on labelled queries. A hit is in the right video, and its first 60 seconds overlap the labelled span."""

import json
import os
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks import programs
from benchmarks.ingest import PEER_SCRIPT
from yt_assets import api
from yt_assets_tests.standin.process import serving

MODES = ("hybrid", "vector", "fts")
# Model-labelled, from the talks' titles and subjects: each question with the talks that should answer it.
KOREAN_QUESTIONS = Path(__file__).with_name("korean_questions.jsonl")


def answers(query: dict, hit: dict) -> bool:
    if "term" in query:
        return bool(re.search(query["term"], hit["text"], re.I))
    if "video_ids" in query:
        return hit["video_id"] in query["video_ids"]
    overlaps = hit["start_s"] < query["end_s"] and min(hit["end_s"], hit["start_s"] + 60) > query["start_s"]
    return hit["video_id"] == query["video_id"] and overlaps


def report(name: str, queries: list[dict], results: list[list[dict]]) -> None:
    """A line for each kind of term, or each pair of languages."""
    groups = defaultdict(list)
    for query, hits in zip(queries, results, strict=True):
        rank = next((place for place, hit in enumerate(hits[:10], 1) if answers(query, hit)), float("inf"))
        group = f"{query['asked']} on {query['spoken']}" if "asked" in query else query.get("kind", "")
        groups[group].append((rank, query, hits))
    for group, own in sorted(groups.items()):
        figures = {"MRR@10": mean(1 / rank for rank, _, _ in own)}
        figures |= {f"hit@{k}": mean(rank <= k for rank, _, _ in own) for k in (1, 3, 5)}
        if "start_s" in queries[0]:
            figures["first link lands"] = mean(
                any(
                    h["video_id"] == q["video_id"] and q["start_s"] - 10 <= h["start_s"] <= q["end_s"] for h in hits[:1]
                )
                for _, q, hits in own
            )
        print(name, group, ", ".join(f"{label} {figure:.3f}" for label, figure in figures.items()), flush=True)


def found(queries: list[dict], mode: str = "hybrid") -> list[list[dict]]:
    return [api.to_plain(api.search(query["query"], mode=mode).hits) for query in queries]


def report_weak(name: str, results: list[list[dict]]) -> None:
    share = mean(all(hit["match"] == "weak" for hit in hits) for hits in results)
    print(f"{name}: only weak results for {share:.1%} of {len(results)}", flush=True)


def fetch(home: Path, folder: Path, videos: list[dict]) -> None:
    with serving(folder) as youtube:
        programs.Program(Path(sys.executable).parent, home, youtube.env).cli("fetch", *map(programs.url_of, videos))
    os.environ["YT_HOME"] = str(home)


def score_set(home: Path, folder: Path, others: list[Path]) -> None:
    fetch(home, folder, programs.videos_in(folder))
    queries = programs.queries_in(folder)
    results = {mode: found(queries, mode) for mode in MODES}
    for mode in MODES:
        report(f"{folder.name:13}{mode:7}", queries, results[mode])
    report_weak(f"{folder.name}, its own questions", results["hybrid"])
    for other in others:
        asked = programs.queries_in(other)
        report_weak(f"{folder.name}, questions of {other.name}", found(asked[:: len(asked) // 100 + 1]))


def score_peer(peer_env: Path, model: str, folder: Path) -> None:
    queries = programs.queries_in(folder)
    with tempfile.TemporaryDirectory() as scratch, serving(folder) as youtube:
        _, peer = programs.both(peer_env, Path(scratch), youtube.env | {"YT_EMBEDDING_MODEL": model})
        peer.python(PEER_SCRIPT, "fetch", *map(programs.url_of, programs.videos_in(folder)))
        results = json.loads(peer.python(PEER_SCRIPT, "search", *(each["query"] for each in queries)).output)
    report(f"{folder.name:13}peer   ", queries, results)


def score_korean_questions(home: Path, talks: Path, bilingual: Path) -> None:
    """The library has the English talks that they are about, and Korean talks on nearby subjects."""
    queries = [json.loads(line) for line in KOREAN_QUESTIONS.read_text("utf-8").splitlines()]
    asked_about = {video_id for query in queries for video_id in query["video_ids"]}
    fetch(home, talks, [video for video in programs.videos_in(talks) if video["id"] in asked_about])
    fetch(home, bilingual, [video for video in programs.videos_in(bilingual) if video["captions"][0]["lang"] == "ko"])
    for mode in MODES:
        report(f"questions    {mode:7}", queries, found(queries, mode))
    report_weak("Korean questions", found(queries))


def main() -> None:
    parser = programs.parser(__doc__)
    parser.add_argument("catalogues", type=Path, nargs="*", help="stand-in catalogues with a queries.jsonl")
    parser.add_argument("--with-peer", metavar="MODEL", help="also score the peer, with this embedding model")
    parser.add_argument("--keep", type=Path, help="keep the libraries in this folder, and use them again")
    parser.add_argument("--together", action="store_true", help="add each set to one library, with --keep")
    parser.add_argument("--weak", action="store_true", help="also ask each library the other sets' questions")
    parser.add_argument("--korean-questions", type=Path, nargs=2, metavar=("TALKS", "BILINGUAL"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        homes = Path(options.keep or scratch)
        for folder in options.catalogues:
            others = [each for each in options.catalogues if options.weak and each != folder]
            score_set(homes / ("all" if options.together else folder.name), folder, others)
            if options.with_peer:
                score_peer(options.peer, options.with_peer, folder)
        if options.korean_questions:
            score_korean_questions(homes / "questions", *options.korean_questions)


if __name__ == "__main__":
    main()
