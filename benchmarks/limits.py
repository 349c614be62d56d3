"""Tries each stated limit from both sides, in a process that is capped at 3 GB of memory and 120 s of CPU."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from yt_assets import api
from yt_assets.files import explain
from yt_assets.transcripts.captions import read_subtitle_file
from yt_assets.transcripts.chunking import chunks_of
from yt_assets.transcripts.sentences import sentences_of
from yt_assets_tests.test_formats import unpack_format_1
from yt_assets_tests.youtube import srt

VIDEO, LINE = "autosubs001", "Today we are baking bread, 그리고 김치찌개도 끓입니다."


def file_of(content: str, name: str = "input.srt") -> Path:
    Path(name).write_text(content, "utf-8")
    return Path(name)


def chunked(content: str) -> object:
    return chunks_of(sentences_of(read_subtitle_file(file_of(content)).cues), [], 25)


def history(megabytes: int) -> Path:
    entry = '{"titleUrl": "https://www.youtube.com/watch?v=%011d", "title": "' + "가" * 100 + '"}'
    count = megabytes * 1_000_000 // (len((entry % 0).encode()) + 1)
    return file_of(f"[{','.join(entry % number for number in range(count))}]", "history.json")


def translate(content: str, **more: object) -> object:
    return api.subtitles_save(VIDEO, "de", {api.subtitles_next(VIDEO, "de").sentences[0].id: content, **more})


# Each limit, with a call and the values to try: first inside the limit, then past it.
LIMITS: dict[str, tuple[Callable[[int], object], list[int]]] = {
    "hours of captions": (lambda hours: chunked(srt([LINE] * (hours * 1200))), [24, 25]),
    "lines of captions": (lambda n: chunked("0:00:01.000,0:00:02.000\na\n" * (n // 2)), [300_000, 7_000_000]),
    "characters in one caption": (lambda n: chunked(srt(["bread " * (n // 6)])), [2_000_000, 90_000_000]),
    "MB of watch history": (lambda megabytes: api.import_from(history(megabytes)), [99, 101]),
    "nesting in JSON": (lambda n: api.import_from(file_of("[" * n, "history.json")), [50_000_000]),
    "characters in a query": (lambda n: api.search("빵 a" * (n // 3)), [2000, 10_000_000]),
    "search results": (lambda k: api.search("bread", k=k), [500, 10**12]),
    "characters in a summary": (lambda n: api.save_summary(VIDEO, "word " * (n // 5)), [100_000, 50_000_000]),
    "highlights": (lambda n: api.save_summary(VIDEO, "a", json.dumps([{"quote": "hot oven"}] * n)), [200, 1_000_000]),
    "characters in a translation": (lambda n: translate("Brot " * (n // 5)), [3000, 50_000_000]),
    "glossary terms": (lambda n: translate("Brot", glossary={f"t{i}": "x" for i in range(n)}), [300, 1_000_000]),
    "rows of SQL": (lambda n: api.sql(f"FROM range({n})"), [1_000_000, 10**15]),
    "items in an SQL list": (lambda n: api.sql(f"SELECT len(list(range)) FROM range({n})"), [10**6, 10**11]),
}


def attempt(name: str, value: int) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (3 * 10**9,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (120,) * 2)
    unpack_format_1(home := Path(os.environ["YT_HOME"]))
    try:
        LIMITS[name][0](value)
        verdict = "done"
    except api.YtError as error:
        verdict = f"refused: {str(explain(error, home)).splitlines()[0][:90]}"
    used = resource.getrusage(resource.RUSAGE_SELF)
    print(f"| {name} | {value:,} | {sum(used[:2]):.1f} s CPU | {used.ru_maxrss // 1024} MB | {verdict} |")


def main() -> None:
    failures = 0
    for name, (_, values) in LIMITS.items():
        for value in values:
            with tempfile.TemporaryDirectory() as scratch:
                env = os.environ | {"YT_HOME": f"{scratch}/home", "PYTHONPATH": str(Path(__file__).parents[1])}
                code = subprocess.run(
                    [sys.executable, "-m", __spec__.name, name, str(value)], cwd=scratch, env=env
                ).returncode
            if code:
                failures += 1
                print(f"| {name} | {value:,} | FAILED with {code} |", flush=True)
    sys.exit(bool(failures))


if __name__ == "__main__":
    attempt(sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else main()
