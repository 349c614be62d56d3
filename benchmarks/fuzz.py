"""Fuzzes each of our parsers with atheris: `uv run --with atheris python -m benchmarks.fuzz`."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["yt_assets"]):
    from yt_assets_tests.parsers import ODD, PARSERS


def fuzz(name: str, seconds: int, scratch: Path) -> None:
    (corpus := scratch / "corpus").mkdir()
    for number, example in enumerate(PARSERS[name].examples):
        (corpus / str(number)).write_text(example, "utf-8")
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in ODD if len(word) < 16)
    (scratch / "words").write_text("".join(f'"{word}"\n' for word in escaped))
    limits = [f"-max_total_time={seconds}", "-timeout=20", "-rss_limit_mb=1024", "-max_len=2000", "-seed=1"]
    places = [f"-dict={scratch / 'words'}", f"-artifact_prefix={scratch}/"]
    atheris.Setup(
        [sys.argv[0], str(corpus), *limits, *places],
        lambda content: PARSERS[name].survives(content.decode(errors="replace"), scratch / "input"),
    )
    atheris.Fuzz()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=10, help="for each parser")
    parser.add_argument("--parser", choices=PARSERS, help="fuzz only this one, and show the fuzzer's own output")
    parser.add_argument("--scratch", type=Path, help="where its inputs go")
    options = parser.parse_args()
    if options.parser:
        fuzz(options.parser, options.seconds, options.scratch or Path(tempfile.mkdtemp()))
    failures = 0
    for name in PARSERS:  # libFuzzer ends its process, so each gets its own
        with tempfile.TemporaryDirectory() as scratch:
            own = ["--parser", name, "--seconds", str(options.seconds), "--scratch", scratch]
            done = subprocess.run([sys.executable, "-m", __spec__.name, *own], capture_output=True, errors="replace")
            if runs := re.search(r"Done (\d+) runs", done.stderr):
                print(f"| {name} | {int(runs[1]):,} inputs | no fault |", flush=True)
            else:
                failures += 1
                inputs = [file.read_bytes() for file in Path(scratch).glob("*-*")]
                print(f"| {name} | failed on {inputs}\n{done.stdout[-1500:] or done.stderr[-1500:]}", flush=True)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
