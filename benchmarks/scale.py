"""Times everyday commands on synthetic libraries of 5,000 and 100,000 videos, with three chunks each."""

import argparse
import os
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.programs import Program
from yt_assets import settings
from yt_assets.library import chunks
from yt_assets.library.database import open_library
from yt_assets.search.embedder import chosen_model, unit
from yt_assets_tests.youtube import BREAD, srt

_ROWS = """
CREATE TEMP MACRO id(n) AS printf('big%08d', n);
CREATE TEMP MACRO said(n) AS array_to_string(['w' || hash(n, i) % (1 + hash(i, n) % 20000) FOR i IN range(40)], ' ');
INSERT INTO videos
    (video_id, url, title, channel, published, duration_s, origin, stage, added_at, embedded_at, revision)
    SELECT id(n), 'https://www.youtube.com/watch?v=' || id(n), left(said(-n), 50), 'Channel ' || n % 300, day, 75,
        'request', 'embedded', day, day, uuid()
    FROM (SELECT range AS n, TIMESTAMP '2020-01-01' + to_minutes(n) AS day FROM range({0}));
INSERT INTO transcripts SELECT video_id, 'human captions', 'en', 3, 75, added_at FROM videos;
INSERT INTO chunks SELECT nextval('chunk_ids'), id(range // 3), 'speech', range % 3 AS place, NULL,
    [(place * 25, place * 25 + 25, said(range))], NULL FROM range({0} * 3);
INSERT INTO cue_pages (video_id, page, cues)
SELECT video_id, 0, list((s.start_s, s.end_s, s.text, []) ORDER BY position)
    FROM (SELECT *, sentences[1] AS s FROM chunks) GROUP BY video_id ORDER BY video_id;
DROP MACRO id; DROP MACRO said"""


def fill(home: Path, count: int) -> None:
    os.environ["YT_HOME"] = str(home)
    model, random = chosen_model(settings.load()), np.random.default_rng(0)
    with open_library(home) as db:
        db.execute(_ROWS.format(count))
        for start in range(0, count, 10_000):
            numbers = range(start, min(start + 10_000, count))
            vectors = unit(random.standard_normal((len(numbers) * 3, 384), np.float32))
            ids = [*range(start * 3 + 1, numbers.stop * 3 + 1)]
            chunks.add_vectors(db, [f"big{number:08}" for number in numbers], model, ids, vectors)
        chunks.activate_model(db, model)
    from yt_assets.defs.instance import open_instance
    from yt_assets.defs.videos import partitions

    partitions.register(open_instance(home), home, [f"big{number:08}" for number in range(count)])
    # This seems to be building HNSW, which has a benchmark of its own, so no command starts that.


def measure(program: Program, scratch: Path) -> dict[str, str]:
    (file := scratch / "talk.srt").write_text(srt(BREAD))
    commands = {
        "build the indexes": ["search", "--fts", "w7"],
        "status": ["status"],
        "list -n 20": ["list", "-n", 20],
        "show": ["show", "big00000500"],
        "search --fts": ["search", "--fts", "w7 w900"],
        "like": ["like", "big00000500"],
        "save-summary": ["save-summary", "big00000500", "A summary."],
        "fetch": ["fetch", file],
        "sql": ["sql", "SELECT count(*) FROM videos"],
        "backup": ["backup", f"{program.folder}-backup"],
    }
    figures = {}
    for name, arguments in commands.items():
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        run = program.cli(*arguments)
        cpu_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        figures[name] = f"{run.seconds:.1f} s ({cpu_s:.1f} s CPU), {run.peak_mb:.0f} MB"
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, nargs="+", default=[5_000, 100_000])
    sizes, columns = parser.parse_args().videos, []
    for count in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            fill(home := Path(scratch, "home"), count)
            columns.append(measure(Program(Path(sys.executable).parent, home), Path(scratch)))
    print("| |", " | ".join(f"{count:,} videos" for count in sizes), "|")
    for name in columns[0]:
        print("|", name, "|", " | ".join(column[name] for column in columns), "|")


if __name__ == "__main__":
    main()
