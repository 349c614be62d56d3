"""Kills the CLI, MCP servers and the daemon at random points, and checks after each kill that nothing is lost.

200 kills take about a quarter of an hour. A failure leaves its home behind, and names it.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import pytest

from yt_assets_tests.conftest import isolate, json_service, word_counts
from yt_assets_tests.kills.harness import Harness
from yt_assets_tests.standin.process import serving
from yt_assets_tests.youtube import YouTube, write_example

PLAN = {
    "ingest": 40, "refetch": 12, "summary": 20, "rating": 16, "translation": 20, "note": 14, "upkeep": 16,
    "rebuild": 10, "reembed": 16, "migration": 16, "conversion": 5, "restore": 6, "server": 6, "daemon": 3,
}  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=sum(PLAN.values()))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=PLAN, default=list(PLAN))
    options = parser.parse_args()
    total = sum(PLAN[kind] for kind in options.only)
    plan = {kind: max(round(PLAN[kind] * options.kills / total), 1) for kind in options.only}
    scratch = Path(tempfile.mkdtemp(prefix="faults-"))
    print(f"working in {scratch}", flush=True)
    (catalogue := scratch / "catalogue").mkdir()
    write_example(catalogue)
    with serving(catalogue) as running, json_service(word_counts) as url, pytest.MonkeyPatch.context() as patch:
        isolate(patch, home := scratch / "내 home")
        for name, value in running.env.items():
            patch.setenv(name, value)
        harness = Harness(home, YouTube(**vars(running)), url, options.seed)
        for number, kind in enumerate(harness.kill(plan), 1):
            print(number, kind, flush=True)
    held = harness.promises
    print(f"{harness.kills.total()} kills and no fault: {dict(harness.kills)}")
    print(
        f"kept {len(held.videos)} videos, {sum(map(len, held.summaries.values()))} summaries, {len(held.ratings)} "
        f"ratings, {len(held.translations)} translated sentences and {len(held.notes)} notes"
    )
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
