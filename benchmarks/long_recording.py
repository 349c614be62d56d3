"""Peak memory of `fetch` on a 1-hour and a 10-hour recording: the sample every five minutes, with Whisper tiny."""

import json
import sys
import tempfile
from pathlib import Path

import ffmpeg

from benchmarks.programs import Program
from yt_assets_tests.youtube import SAMPLE

EVERY_S = 300


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        piece = f"{scratch}/piece.m4a"
        ffmpeg.input(str(SAMPLE)).output(piece, af=f"apad=whole_dur={EVERY_S}", ar=16000).run(quiet=True)
        for hours in (1, 10):
            path, tellings = f"{scratch}/{hours}.m4a", hours * 3600 // EVERY_S
            ffmpeg.input(piece, stream_loop=tellings - 1).output(path, c="copy").run(quiet=True)
            ours = Program(Path(sys.executable).parent, Path(scratch, str(hours)), {"YT_WHISPER_MODEL": "tiny"})
            run = ours.cli("fetch", path, "--json")
            shown = json.loads(ours.cli("show", json.loads(run.output)[0]["video_id"], "--json").output)
            heard = f"{shown['transcript'].count('oven')} of {tellings}"
            print(f"| {hours} h | {run.peak_mb:.0f} MB | {run.seconds:.0f} s | {heard} |", flush=True)


if __name__ == "__main__":
    main()
