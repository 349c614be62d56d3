"""How quickly the library's pages answer, on a copy of a large home such as `search_speed` builds."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx2
import psutil

from yt_assets import api, settings
from yt_assets.library.database import open_library, value
from yt_assets_tests.browser import chromium, new_page
from yt_assets_tests.youtube import SAMPLE, srt

QUERIES = ["how to hire", "neural network", "product market fit", "푸리에 변환", "sine wave", "data engineer career"]
# From a keystroke to the frame that shows its results.
TYPING = """(query) => new Promise((resolve) => {
    const [input, start] = [document.querySelector(".ask input"), performance.now()];
    const shown = () => requestAnimationFrame(() => resolve(performance.now() - start));
    document.addEventListener("refreshed", shown, {once: true});
    input.value = query;
    input.dispatchEvent(new Event("input", {bubbles: true}));
})"""
SCROLLING = """async () => {
    const [box, frames] = [document.querySelector("#lines"), []];
    for (let last = await new Promise(requestAnimationFrame); frames.length < 180; box.scrollTop += 120) {
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - last);
        last = now;
    }
    return frames;
}"""
# How far the video is past a subtitle's start when that shows.
LATENESS = """async () => {
    const [video, line] = ["video", "#subtitles .spoken"].map((each) => document.querySelector(each));
    const cues = await (await fetch(video.src.replace("media", "cues"))).json();
    const late = [];
    new MutationObserver(() => {
        const cue = cues.find((each) => each[0] > 1 && each[2] === line.textContent);
        if (cue) late.push((video.currentTime - cue[0]) * 1000);
    }).observe(line, {childList: true});
    await video.play();
    await new Promise((resolve) => (video.onended = resolve));
    return late;
}"""


def add_talks(folder: Path) -> tuple[str, str]:
    """Three hours of the library's own sentences, and a short recording with a subtitle every two seconds."""
    with open_library(settings.load().home) as db:
        sql = "SELECT list(text) FROM (SELECT unnest(sentences, max_depth := 2) FROM chunks LIMIT 2160)"
        (long := folder / "long.srt").write_text(srt(value(db, sql), seconds=5), "utf-8")
    short = Path(shutil.copy(SAMPLE, folder / "short.m4a"))
    short.with_suffix(".srt").write_text(srt([f"This is sentence number {n}." for n in range(7)], 2), "utf-8")
    first, second = api.fetch([str(long), str(short)]).results
    return first.video_id, second.video_id


def row(name: str, times_ms: list[float], note: str = "") -> None:
    print(f"| {name} | {median(times_ms):.0f} ms | {max(times_ms):.0f} ms | {note} |", flush=True)


def measure_answers(link: str, server: psutil.Process, paths: list[str]) -> None:
    """A page's first answer is among them, and is mostly the worst."""
    with httpx2.Client(base_url=link.partition("/?")[0], trust_env=False, timeout=300) as client:
        client.get(link)
        client.get("/search?q=warm")
        for path in paths:
            times, before = [], sum(server.cpu_times()[:2])
            for query in QUERIES:
                start = time.perf_counter()
                client.get(path.replace("QUERY", query)).raise_for_status()
                times.append((time.perf_counter() - start) * 1000)
            cpu_ms = (sum(server.cpu_times()[:2]) - before) / len(times) * 1000
            row(f"`{path}`", times, f"{cpu_ms:.0f} ms of CPU on average")


def measure_browser(link: str, long_id: str, short_id: str) -> None:
    with chromium() as browser:
        page = new_page(browser, base_url=link.partition("/?")[0])
        page.goto(link.replace("/?", "/search?"))
        row("A keystroke to its results", [page.evaluate(TYPING, f"{query} now") for query in QUERIES])
        times = []
        for _ in range(3):
            page.goto(f"/watch/{long_id}?t=5400")
            times.append(
                page.evaluate("new Promise((resolve) => requestAnimationFrame(() => resolve(performance.now())))")
            )
        row("Opening a three-hour transcript", times)
        row("A frame while it scrolls", page.evaluate(SCROLLING))
        page.goto(f"/watch/{short_id}")
        row("A subtitle after its time", page.evaluate(LATENESS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="it is copied, and not changed")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["YT_HOME"] = str(shutil.copytree(parser.parse_args().home, Path(scratch) / "home"))
        long_id, short_id = add_talks(Path(scratch))
        ordinary = [video.video_id for video in api.list_videos(limit=12, offset=10)]
        for video_id in ordinary[:10]:
            api.mark(video_id, rating=1, position_s=60)
        command = [Path(sys.executable).with_name("yt-ai"), "open", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                link = server.stdout.readline().strip()
                print(f"| {sum(api.status().counts.values()):,} videos | Median | Worst | |\n| --- | --- | --- | --- |")
                lists = [f"/library{each}" for each in ("", "?page=150", "?lang=en&only=liked", "?only=recommended")]
                searches = ["/search?q=QUERY", "/search?q=QUERY&liked=on"]
                paths = [*searches, "/", *lists, "/add", f"/watch/{ordinary[-1]}", f"/watch/{long_id}"]
                measure_answers(link, psutil.Process(server.pid), paths)
                measure_browser(link, long_id, short_id)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
