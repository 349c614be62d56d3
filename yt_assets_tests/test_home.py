"""Where the home is, who may read it, and its move out of a checkout."""

import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from yt_assets import api, file_sharing
from yt_assets import home as homes
from yt_assets.library import parquet, relocation
from yt_assets_tests.conftest import link, not_on_windows
from yt_assets_tests.test_formats import unpack_format_1

NOTE = "memory/wiki/global/메모.md"
posix = not_on_windows("Windows has no permission bits")


def put(path, content="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, "utf-8")
    return path


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file() and each.parent.name != "locks")
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in files}


@pytest.fixture
def places(tmp_path, monkeypatch):
    """A checkout's `data/` with a library in it, and the user's data folder."""
    old, new = tmp_path / "checkout" / "data", tmp_path / "share" / "yt-assets"
    monkeypatch.delenv("YT_HOME")
    monkeypatch.setattr(homes, "CHECKOUT_DATA", old)
    monkeypatch.setattr(homes, "default_home", lambda: new)
    unpack_format_1(old)
    put(old / NOTE)
    put(old.with_name("workspace.yaml"))
    return old, new


@posix
def test_the_home_is_the_users_data_folder_even_in_a_checkout(tmp_path, monkeypatch):
    monkeypatch.delenv("YT_HOME")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(homes, "CHECKOUT_DATA", put(tmp_path / "checkout" / "workspace.yaml").with_name("data"))
    put(homes.default_home() / "stray.txt").parent.chmod(0o755)
    assert homes.find_home().stat().st_mode & 0o777 == 0o700
    shown = homes.find_home().relative_to(tmp_path).as_posix()
    assert shown in (".local/share/yt-assets", "Library/Application Support/yt-assets")


def test_a_checkouts_home_moves_once_and_the_users_files_stay(places, tmp_path):
    old, new = places
    mine = {name: put(old / name).read_bytes() for name in ("sample.m4a", "index/topics.md", "downloads/talk.mp4")}
    put(tmp_path / "vault" / "a.md")
    link(old / "memory" / "wiki" / "shop", Path("../../../../vault"))
    before = contents(old)
    assert homes.find_home() == old
    assert str(new) in relocation.move_out_of_checkout()
    assert contents(old) == mine and contents(new) | mine == before
    assert (new / "memory" / "wiki" / "shop" / "a.md").exists() and len(api.list_videos()) == 6
    assert homes.find_home() == homes.find_home(str(old)) == new and not homes.is_left_in_checkout()


def test_a_move_to_another_file_system_survives_a_kill_at_every_step(places, monkeypatch):
    old, new = places
    before, steps = contents(old), count()

    def until_killed(action):
        def act(*arguments):
            if next(steps) == last:
                raise KeyboardInterrupt
            return action(*arguments)

        return act

    def refuse(*_):
        raise OSError("Invalid cross-device link")

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    for name in ("replace", "remove_if_unused"):
        monkeypatch.setattr(file_sharing, name, until_killed(getattr(file_sharing, name)))
    for last in count():  # noqa: B007
        steps = count()
        try:
            relocation.move_out_of_checkout()
            break
        except KeyboardInterrupt:
            assert before.items() <= contents(homes.find_home()).items()
    assert last > 3 and before.items() <= contents(new).items() and not contents(old)


def test_the_move_waits_for_a_running_server(places):
    old, new = places
    waits = [sys.executable, "-c", "print(flush=True); input()", "yt-ai-mcp"]
    with subprocess.Popen(waits, cwd=old.parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        assert str(server.pid) in relocation.move_out_of_checkout() and homes.find_home() == old
        server.communicate(b"\n")
    assert relocation.move_out_of_checkout().startswith("Moved") and homes.find_home() == new


def test_of_two_libraries_neither_is_lost_but_an_empty_one_gives_way(places, monkeypatch):
    old, new = places
    with monkeypatch.context() as installed:
        installed.setenv("YT_HOME", str(new))
        api.status()
    other = put(new / NOTE, "another")
    assert "two libraries" in relocation.move_out_of_checkout()
    assert (homes.find_home(), homes.find_home(str(old)), other.read_text()) == (new, old, "another")
    other.unlink()
    assert relocation.move_out_of_checkout().startswith("Moved") and len(api.list_videos()) == 6


@posix
def test_new_and_old_homes_are_private_and_the_users_folder_keeps_its_modes(tmp_path):
    for name in ("old", "shared"):
        unpack_format_1(tmp_path / name)
    mine = [put(tmp_path / "shared" / name) for name in ("index/topics.md", "books/novel.pdf")]
    mine += [each.parent for each in mine] + [tmp_path / "shared"]
    ours = [put(tmp_path / "shared" / "index" / "manifest.jsonl"), tmp_path / "shared" / "library.duckdb"]
    ours += [tmp_path / "shared" / "digests", tmp_path / "old"]
    for path in mine + ours:
        path.chmod(0o755)
    for name in ("new", "old", "shared"):
        homes.find_home(str(tmp_path / name))
    assert {path.stat().st_mode & 0o777 for path in mine} == {0o755}
    assert {path.stat().st_mode & 0o777 for path in [*ours, tmp_path / "new"]} == {0o700}


POSIX_NAMES = [] if os.name == "nt" else ["what? now", "a*b", "md:a.csv?x=1"]


@pytest.mark.parametrize("name", ["a [1] {c}", "50% #1; x=y", *POSIX_NAMES])
def test_any_name_will_do_for_a_home_or_a_backup(tmp_path, monkeypatch, name):
    monkeypatch.setenv("YT_HOME", str(tmp_path / name))
    unpack_format_1(tmp_path / name)
    api.like("korean00001")
    assert api.sql("SELECT count(*) FROM videos").rows == [[6]]
    parquet_folder = api.backup(tmp_path / f"{name} backup").path / "library"
    assert parquet.load(parquet_folder, tmp_path / name / "library.restoring") == 6
    assert {each.name for each in tmp_path.iterdir()} == {name, f"{name} backup"}
