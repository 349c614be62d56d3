"""Runs commands on a disk with less and less room. Linux only: `unshare -rm python -m benchmarks.full_disk`.

Each must succeed or name the cause, and once there is room again nothing may be lost.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from yt_assets_tests.conftest import isolate
from yt_assets_tests.kills.commands import run, succeed
from yt_assets_tests.kills.promises import Promises
from yt_assets_tests.youtube import srt

FREE_KB = [0, 16, 100, 300, 1000, 3000]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        (disk := Path(scratch, "disk")).mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100m", "none", disk], check=True)
        try:
            isolate(patch, disk / "home")
            fill_and_free(disk, Path(scratch))
        finally:
            subprocess.run(["umount", "--lazy", disk], check=True)


def fill_and_free(disk: Path, scratch: Path) -> None:
    promises, filler = Promises(disk / "home"), disk / "filler"

    def talk(name: object) -> Path:
        (file := scratch / f"{name}.srt").write_text(srt([f"This is talk {name}."]))
        return file

    first = succeed("fetch", talk("first")).output.split()[1]
    for free_kb in FREE_KB:
        doomed = succeed("fetch", talk(f"doomed{free_kb}")).output.split()[1]
        commands = [
            ["search", "--fts", "talk"],
            ["save-summary", first, f"With {free_kb} kB."],
            ["fetch", talk(free_kb)],
            ["memory", "write", f"Note {free_kb} kB.", "--project", "disk"],
            ["backup", disk / f"backup{free_kb}"],
            ["delete", doomed],
        ]
        for command in commands:
            filler.unlink(missing_ok=True)
            with filler.open("wb") as file:
                os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - free_kb * 1024)
            ended = run(*command)
            is_named = "is full" in ended.errors or "No space left" in ended.errors
            assert "Traceback" not in ended.errors and (ended.code == 0 or is_named), f"{command}: {ended}"
            if ended.code == 0 and command[0] == "save-summary":
                promises.summaries[first].append(command[2])
            if ended.code == 0 and command[0] == "memory":
                promises.notes.append(command[2])
            if ended.code == 0 and command[0] == "fetch":
                assert ended.output.split()[1] in succeed("list").output
            print(
                f"| {free_kb} kB | {command[0]} | {ended.errors.strip()[-150:] if ended.code else 'done'} |", flush=True
            )
        filler.unlink()
        succeed("fetch-pending")
        promises.check()
    print("Nothing was lost.")


if __name__ == "__main__":
    main()
