"""Runs the stand-in in a process of its own, for tests and benchmarks."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .messages import Json


@dataclass
class StandIn:
    folder: Path
    state: Path
    env: dict[str, str]

    def requests(self) -> list[Json]:
        return [json.loads(line) for line in (self.state / "requests.jsonl").read_text().splitlines()]

    def forget_requests(self) -> None:
        (self.state / "requests.jsonl").write_text("")


@contextmanager
def serving(folder: Path, latency_ms: float = 0) -> Iterator[StandIn]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as state:  # Windows frees its log late
        options = [str(folder), "--state", state, "--latency-ms", str(latency_ms), "--print-env"]
        command = [sys.executable, "-m", __package__, *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as server:
            try:
                assert server.stdout and server.stdout.readline(), "the stand-in did not start"
                yield StandIn(folder, Path(state), json.loads((Path(state) / "env.json").read_text()))
            finally:
                server.terminate()
