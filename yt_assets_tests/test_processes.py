import os
import subprocess
import sys
import time

import psutil

from yt_assets import processes
from yt_assets.serve import job_queue
from yt_assets_tests.conftest import EXE, eventually

# It plays `yt-ai up`, with a code server, a job worker and the daemon's watch.
UP = f"""
import subprocess, sys, time
from yt_assets import processes

def start(code, *words):
    child = subprocess.Popen([sys.executable, "-c", code, *words], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    child.stdout.readline()
    return processes.name_of(child.pid)

wait = "import time; print(flush=True); time.sleep(600)"
watch = '''
import sys, time
from yt_assets.serve import daemon
sleep = time.sleep
time.sleep = lambda seconds: (setattr(time, "sleep", sleep), print(flush=True))
daemon.end_with(sys.argv[1])
'''
print(start(wait), start(wait, "{job_queue.WORKER_MODULE}"), start(watch, processes.name_of()), sep=",")
print(processes.name_of(), flush=True)
time.sleep(600)
"""


def process_named(name):
    return psutil.Process(int(name.split()[0]))


def test_a_killed_up_leaves_only_the_job_worker():
    with subprocess.Popen([sys.executable, "-c", UP], stdout=subprocess.PIPE, text=True) as up:
        code_server, worker, daemon = up.stdout.readline().strip().split(",")
        process_named(up.stdout.readline()).kill()
    try:
        eventually(lambda: not processes.is_alive(code_server) and not processes.is_alive(daemon), 60)
        assert processes.is_alive(worker)
    finally:
        for name in filter(processes.is_alive, (code_server, worker, daemon)):
            process_named(name).kill()


def test_a_process_is_known_to_others_and_after_the_clock_is_set(monkeypatch):
    name, booted, now = processes.name_of(), psutil.boot_time(), time.time
    ask = f"from yt_assets import processes; assert processes.is_alive('{name}')"
    subprocess.run([sys.executable, "-c", ask], check=True)
    monkeypatch.setattr(time, "time", lambda: now() + 60)
    monkeypatch.setattr(psutil._psplatform, "boot_time", lambda: booted + 60)
    assert processes.is_alive(name) and not processes.is_alive(f"{os.getpid()} 1")


def test_no_program_is_taken_from_the_working_folder(tmp_path, monkeypatch):
    (program := tmp_path / f"ffmpeg{EXE}").touch(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join(["", "."]))
    assert processes.find_program("ffmpeg") is None
    monkeypatch.setenv("PATH", str(tmp_path))
    assert processes.find_program("ffmpeg") == str(program)
