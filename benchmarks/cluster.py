"""What it costs to send a video to a worker: CPU time of each part of the engine, on loopback."""

import os
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import psutil

from yt_assets import settings
from yt_assets.records import no_progress
from yt_assets.speech.decoding import RATE
from yt_assets.speech.transcriber import Transcriber
from yt_assets_tests import servers
from yt_assets_tests.conftest import free_port
from yt_assets_tests.recordings import SPEECH, VIDEO, lecture

VIDEOS = 12


def cpu_seconds() -> dict[str, float]:
    """By program. PostgreSQL starts a process for each connection."""
    spent = {each.name(): sum(each.cpu_times()[:4]) for each in psutil.Process().children()}
    return {"home": time.process_time()} | spent


def send(paths: Sequence[Path]) -> tuple[float, dict[str, float]]:
    before, started = cpu_seconds(), time.perf_counter()
    for path in paths:
        video = replace(VIDEO, video_id=path.stem)
        Transcriber(settings.load()).transcribe(path, video, path.with_suffix(""), no_progress)
    return time.perf_counter() - started, {name: spent - before[name] for name, spent in cpu_seconds().items()}


def show(work: str, spent: dict[str, float], per: float) -> None:
    print(f"{work}:", ", ".join(f"{name} {seconds / per:.3f} s" for name, seconds in spent.items()))


def main() -> None:
    with tempfile.TemporaryDirectory() as name, servers.postgres() as database, servers.redis(free_port()) as broker:
        scratch = Path(name)
        os.environ.update(YT_CLUSTER_DATABASE=database, YT_CLUSTER_BROKER=broker, YT_CLUSTER_FOLDER=name)
        os.environ.update(YT_HOME=str(scratch / "home"), YT_WHISPER_MODEL="tiny")
        short = [lecture(scratch / f"short{number}.wav", tellings=1) for number in range(VIDEOS + 1)]
        with servers.worker(scratch / "worker", os.environ):
            send(short[:1])
            seconds, spent = send(short[1:])
            show("For each video of 20 s, Whisper included", {"elapsed": seconds} | spent, VIDEOS)
            seconds, spent = send([lecture(scratch / "lecture.wav", tellings=80)])
            del spent["yt-ai"]  # that is Whisper
            show("For each minute of sound", spent, 80 * (len(SPEECH) / RATE + 4) / 60)


if __name__ == "__main__":
    main()
