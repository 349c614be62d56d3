"""Runs yt-assets and the peer against the stand-in, and prints each row's times, their ratio and peak memory."""

from pathlib import Path

from benchmarks import ingest, programs, search_speed, speech

parser = programs.parser(__doc__)
parser.add_argument("catalogues", type=Path, nargs="+", help="stand-in catalogues: with captions, or with speech")
parser.add_argument("--batch", type=int, default=30, help="how many videos to fetch at once")
parser.add_argument("--large", type=Path, help="also compare on 300,000 chunks, built in this folder and kept there")
parser.add_argument("--queries", type=Path, nargs="+", default=[], help="folders with a queries.jsonl, for --large")
options = parser.parse_args()

print("| Work | yt-assets | Peer | Ratio | Peak memory, and notes |\n| --- | --- | --- | --- | --- |")
for catalogue in map(Path.resolve, options.catalogues):
    if programs.captioned(catalogue):
        ingest.compare_all(options.peer, catalogue, options.batch)
        if options.large:
            search_speed.compare_all(options.peer, catalogue, options.large.resolve(), options.queries)
    speech.compare_all(options.peer, catalogue)
