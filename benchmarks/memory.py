"""The shared memory: recall on labelled questions, a query among 10,000 notes, the hook's cost, and lost events."""

import argparse
import asyncio
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median, quantiles

from benchmarks.programs import Program, queries_in, timed_call
from yt_assets import api
from yt_assets.memory import events, projects

SCRIPTS = Path(sys.executable).parent


def notes_in(folder: Path) -> list[dict]:
    return [json.loads(line) for line in (folder / "notes.jsonl").read_text("utf-8").splitlines()]


def spread(seconds: list[float]) -> str:
    return f"median {median(seconds) * 1000:.0f} ms, 95th percentile {quantiles(seconds, n=20)[-1] * 1000:.0f} ms"


def quality(folder: Path) -> None:
    for note in notes_in(folder):
        api.memory_write(note["text"], note["title"], note["project"])
    ranks = []
    for query in queries_in(folder):
        found = api.memory_query(query["query"], query["project"]).memories
        ranks.append(next((place for place, each in enumerate(found, 1) if each.title in query["titles"]), 99))
    print(
        f"{folder.name}: hit@1 {mean(r == 1 for r in ranks):.3f}, hit@5 {mean(r <= 5 for r in ranks):.3f}", flush=True
    )


async def speed(folder: Path, program: Program, count: int, lines_each: int) -> None:
    """Notes of consecutive lines of the set. They are all embedded, with real vectors, before the clock starts."""
    lines = [line for note in notes_in(folder) for line in note["text"].splitlines()]
    wiki, chance = projects.named(program.folder, "large").wiki, random.Random(1)
    wiki.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        start, path = chance.randrange(len(lines)), wiki / f"{number}.md"
        if not path.exists():
            path.write_text(f"# Note {number}\n\n" + "\n".join(lines[start : start + lines_each]), "utf-8")
    queries = [each["query"] for each in chance.sample(queries_in(folder), 105)]
    for state in ("indexing and embedding", "new process"):
        run = program.cli("memory", "query", queries[0], "--project", "large")
        print(f"{count:,} notes, {state}: {run.seconds:.1f} s", flush=True)
    async with program.server() as client:
        warm = [await timed_call(client, "memory_query", query=query, project="large") for query in queries]
        print(f"warm memory_query: {spread(warm[5:])}")
        writes, after = [], []
        for query in queries[:10]:
            writes.append(await timed_call(client, "memory_write", text=f"{query} {time.time()}", project="large"))
            after.append(await timed_call(client, "memory_query", query=query, project="large"))
        print(f"memory_write: {spread(writes)}; the query after it: {spread(after)}", flush=True)


def hooks(home: Path) -> None:
    (repository := home / "repository" / ".git").mkdir(parents=True)

    def send(event: str, session: str = "one", **details: object) -> float:
        payload = json.dumps(
            {"hook_event_name": event, "session_id": session, "cwd": str(repository.parent), **details}
        )
        started = time.perf_counter()
        command = [SCRIPTS / "yt-ai-hook", "--agent", "claude-code", "--home", home]
        subprocess.run(command, input=payload.encode(), stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: send("UserPromptSubmit", prompt=f"Request {number}"), range(1000)))
    recorded = events.read(*events.logs_of(projects.of_folder(home, repository.parent)))
    print(f"1,000 events from 8 processes: {len({event['prompt'] for event in recorded}):,} recorded")
    tool = {"tool_name": "Bash", "tool_input": {"command": "pytest -k key"}, "tool_response": "passed\n" * 5000}
    for name, event, details in [
        ("a prompt with a key", "UserPromptSubmit", {"prompt": f"The API token is ghp_{'a1B2c3' * 6}. 고쳐 줘. " * 20}),
        ("a tool call", "PostToolUse", tool),
        ("a start, after those 1,000 events", "SessionStart", {"session": "two"}),
    ]:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        seconds = [send(event, **details) for _ in range(30)]
        cpu_ms = (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / 30 * 1000
        print(f"the hook, {name}: {spread(seconds)}; {cpu_ms:.0f} ms of CPU", flush=True)


def main() -> None:
    parts = ["quality", "speed", "hooks"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with notes.jsonl and queries.jsonl")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    parser.add_argument("--keep", type=Path, help="keep the notes and their vectors in this folder, and use them again")
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--lines", type=int, default=2, help="in each of those notes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(options.keep or scratch).resolve()
        os.environ["YT_HOME"] = str(home)
        for folder in options.sets if "quality" in options.only else []:
            quality(folder)
        if "speed" in options.only:
            asyncio.run(speed(options.sets[0], Program(SCRIPTS, home), options.notes, options.lines))
        if "hooks" in options.only:
            hooks(Path(scratch, "hooks"))


if __name__ == "__main__":
    main()
