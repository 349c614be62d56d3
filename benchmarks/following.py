"""Polling 100 quiet channels, and the real daemon catching up on 200 uploads."""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.programs import Program
from yt_assets import api
from yt_assets_tests.standin.process import serving
from yt_assets_tests.youtube import YouTube, ago, video, write_example


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_example(folder := Path(scratch))
        with serving(folder, latency_ms=80) as running:
            youtube = YouTube(**vars(running))
            ours = Program(Path(sys.executable).parent, folder / "home", youtube.env | {"YT_DISCOVER_INTERVAL_S": "5"})
            os.environ["YT_HOME"] = ours.env["YT_HOME"]
            channels = [youtube.open_channel(f"channel{n}") for n in range(100)]
            old = (video(f"old{n:08}", channels[n % 100], published=ago(days=30 + n)) for n in range(1500))
            youtube.publish(*old)
            (folder / "channels.csv").write_text("\n".join(channels))
            ours.cli("subscribe", folder / "channels.csv")
            ours.cli("discover")
            youtube.forget_requests()
            print(f"100 quiet channels: {ours.cli('discover').seconds:.1f} s, {dict(Counter(youtube.kinds()))}")

            youtube.publish(*(video(f"new{n:08}", channels[0], published=ago(minutes=30 * n)) for n in range(200)))
            youtube.edit(lambda catalogue: catalogue["channels"][-3].update(faults={"feed_500": True}))
            started = time.perf_counter()
            with subprocess.Popen([ours.scripts / "yt-ai", "up", "--port", "3117"], env=ours.env) as up:
                while (done := api.status().counts.get("transcribed", 0)) < 200 and time.perf_counter() - started < 900:
                    time.sleep(2)
                up.terminate()
            print(f"{done} of 200 uploads, behind a failing feed, arrived in {time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    main()
