"""Recommendations for someone with two interests, beside yt-mem-ai's rule: likeness to the mean of what was liked.

A channel stands for an interest. Both rules get the same vectors, so that only the rules are compared.
"""

import argparse
import os
import random
import sys
import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks import programs
from yt_assets import api
from yt_assets.library import videos
from yt_assets.library.database import open_library
from yt_assets.search.embedder import unit
from yt_assets.search.snapshot import with_snapshot
from yt_assets_tests.standin.process import serving


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path, help="a stand-in catalogue with several channels")
    folder = parser.parse_args().catalogue
    by_channel: dict[str, list[str]] = {}
    for video in sorted(programs.videos_in(folder), key=lambda each: abs(each["duration"] - 900)):
        by_channel.setdefault(video["channel"], []).append(video["id"])
    by_channel = {channel: ids[:14] for channel, ids in by_channel.items() if len(ids) >= 14}
    channel_of = {video_id: channel for channel, ids in by_channel.items() for video_id in ids}
    with tempfile.TemporaryDirectory() as scratch, serving(folder) as youtube:
        home = Path(scratch)
        programs.Program(Path(sys.executable).parent, home, youtube.env).cli("fetch", *channel_of)
        os.environ["YT_HOME"] = scratch
        means = with_snapshot(
            home, lambda s: {key: s.vectors_at(each.rows).mean(axis=0) for key, each in s.by_id.items()}
        )
        shares: dict[str, list[Counter[str]]] = {"ours": [], "one centroid": []}
        for main_interest, other in [*combinations(by_channel, 2), *combinations(reversed(by_channel), 2)]:
            chance = random.Random(main_interest + other)
            liked = [*chance.sample(by_channel[main_interest], 3), chance.choice(by_channel[other])]
            with open_library(home) as db:
                for video_id in channel_of:
                    videos.rate(db, video_id, int(video_id in liked))
            centroid = np.mean([means[video_id] for video_id in liked], axis=0)
            by_centroid = sorted(means.keys() - {*liked}, key=lambda key: -unit(means[key]) @ centroid)[:10]
            for name, ids in zip(
                shares, ([each.video.video_id for each in api.recommend(10)], by_centroid), strict=True
            ):
                roles = {main_interest: "main", other: "other"}
                shares[name].append(Counter(roles.get(channel_of[video_id], "neither") for video_id in ids))
    for name, counts in shares.items():
        relevant, both = (
            mean(1 - c["neither"] / 10 for c in counts),
            mean(min(c["main"], c["other"]) >= 2 for c in counts),
        )
        print(f"{name}: {relevant:.0%} of the top 10 from a liked channel; two or more of each for {both:.0%} of users")


if __name__ == "__main__":
    main()
