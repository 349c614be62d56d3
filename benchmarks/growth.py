"""Compares the library file with its data after single-video ingests and three re-embeds. It takes some minutes.

Each video is a 10-minute subtitle file that goes through the five stages' own transactions, without Dagster. The
vectors come from a local service that makes them up, so that they cost no time and do not compress.
"""

import argparse
import base64
import os
import random
import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from yt_assets import settings
from yt_assets.ingest.batch import Batch
from yt_assets.ingest.requests import request
from yt_assets.library import compaction
from yt_assets.library.database import FILE_NAME, open_library
from yt_assets.records import Watcher
from yt_assets.search import embedding
from yt_assets.sources.registry import Sources
from yt_assets.speech.transcriber import Transcriber
from yt_assets_tests.conftest import json_service
from yt_assets_tests.youtube import srt

_vectors = np.random.default_rng(0)


def made_up(asked: dict, headers: object) -> tuple[int, dict]:
    encoded = (base64.b64encode(_vectors.standard_normal(384, np.float32)).decode() for _ in asked["input"])
    return 200, {"data": [{"index": index, "embedding": vector} for index, vector in enumerate(encoded)]}


def report(when: str, home: Path) -> None:
    """Its data is what the same rows take in a file that is written in one go."""
    with tempfile.TemporaryDirectory() as scratch:
        fresh = Path(shutil.copy(home / FILE_NAME, scratch))
        with open_library(fresh.parent) as db:
            compaction.request_compaction(db)
        compaction.compact_if_due(fresh.parent)
        size, data = (file.stat().st_size / 1e6 for file in (home / FILE_NAME, fresh))
    print(f"| {when} | {size:.1f} MB | {data:.1f} MB | {size / data:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, default=1000)
    count, words = parser.parse_args().videos, random.Random(0)
    vocabulary = ["".join(words.choices("etaoinshrdlu", k=words.randint(2, 8))) for _ in range(5000)]
    with tempfile.TemporaryDirectory() as scratch, json_service(made_up) as url:
        home, file = Path(scratch, "home"), Path(scratch, "talk.srt")
        os.environ.update(YT_HOME=str(home), YT_EMBEDDING_BACKEND="openai", OPENAI_BASE_URL=url)
        print("| After | File | Data | Ratio |")
        for number in range(1, count + 1):
            file.write_text(srt([" ".join(words.choices(vocabulary, k=14)) + "." for _ in range(100)], seconds=6))
            sources = Sources(current := settings.load())
            embed = partial(embedding.make_searchable, current)
            ids = request(current, sources, [str(file)]).ids
            list(Batch(current, sources, Transcriber(current), embed, Watcher()).run(ids))
            if number in (count // 10, count // 2, count):
                report(f"{number:,} ingests", home)
        for number in (1, 2, 3):
            os.environ["YT_EMBEDDING_MODEL"] = f"model-{number}"
            embedding.reembed(settings.load())
            report(f"re-embed {number}", home)


if __name__ == "__main__":
    main()
