"""Times each command and tool on a copy of a library: a new process for a command, a warm server for a tool."""

import argparse
import asyncio
import json
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.programs import Program, timed_call

QUERY = "how to give feedback"
REPEATS = 3


def _commands(video: str) -> list[list[object]]:
    reading = ["status", "list", "list --json", "recommend", "subscriptions", "config list", "install --list"]
    return [
        *(each.split() for each in reading),
        ["show", video],
        ["transcript", video],
        ["search", QUERY],
        ["search", QUERY, "--fts"],
        ["search", QUERY, "--lang", "en"],
        ["compile", "--since", "9999d"],
        ["compile", "--query", QUERY],
        ["sql", "SELECT count(*) FROM videos"],
        ["subtitles", "next", video, "--to", "ko"],
        ["subtitles", "export", video],
        ["like", video],
        ["save-summary", video, "A summary."],
        ["memory", "write", "A note on feedback.", "--title", "Feedback"],
        ["memory", "query", QUERY],
        ["memory", "read", "Feedback"],
        ["memory", "recent"],
        ["memory", "brief"],
        ["digest"],
        ["fetch-pending"],
    ]


def _tools(video: str) -> list[tuple[str, dict[str, Any]]]:
    return [
        *((name, {}) for name in ("status", "list_videos", "recommend", "config_list", "digest")),
        *((name, {"video_id": video}) for name in ("show", "like", "subtitles_export")),
        ("analyze_video", {"url": video}),
        ("search", {"query": QUERY}),
        ("compile", {"since": "9999d"}),
        ("compile", {"query": QUERY}),
        ("subtitles_next", {"video_id": video, "to": "ko"}),
        ("save_summary", {"video_id": video, "summary_md": "A summary."}),
        ("render", {"kind": "slides", "name": "deck", "markdown": "# A deck"}),
        ("memory_write", {"text": "Another note.", "title": "Another", "project": "global"}),
        ("memory_query", {"query": QUERY, "project": "global"}),
        ("memory_read", {"note": "Another", "project": "global"}),
    ]


def _show(name: str, seconds: list[float]) -> None:
    print(f"| {name} | {seconds[0]:.2f} s | {median(seconds[1:]):.2f} s |", flush=True)


async def _time_tools(program: Program, video: str) -> None:
    async with program.server() as client:
        for name, arguments in _tools(video):
            seconds = [await timed_call(client, name, **arguments) for _ in range(REPEATS)]
            _show(f"{name}({', '.join(arguments)})", seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a home with English videos. It is not changed")
    parser.add_argument("--only-tools", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        program = Program(Path(sys.executable).parent, shutil.copytree(options.home, Path(scratch, "home")))
        video = json.loads(program.cli("search", QUERY, "--lang", "en", "--json").output)[0]["video_id"]
        print("| Work | First | Again |\n| --- | --- | --- |")
        for command in [] if options.only_tools else _commands(video):
            name = " ".join(str(word) for word in command if word not in (video, QUERY))
            _show(f"yt-ai {name}", [program.cli(*command).seconds for _ in range(REPEATS)])
        asyncio.run(_time_tools(program, video))
        print(f"| yt-ai backup | {program.cli('backup', Path(scratch, 'backup')).seconds:.2f} s | |")


if __name__ == "__main__":
    main()
