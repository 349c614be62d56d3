import mmap
import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from yt_assets import api, file_sharing
from yt_assets.files import write_atomically
from yt_assets_tests.conftest import link
from yt_assets_tests.youtube import srt


def test_a_write_waits_for_a_reader_and_gives_up_on_a_lasting_refusal(tmp_path, monkeypatch):
    refusals, real = [PermissionError()] * 3, Path.replace

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        return real(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(file_sharing, "PATIENCE_S", 60)
    write_atomically(file := tmp_path / "jobs" / "job.json", "first")
    monkeypatch.setattr(file_sharing, "PATIENCE_S", 0)
    refusals.append(PermissionError())
    with pytest.raises(PermissionError):
        write_atomically(file, "second")
    assert [each.read_text() for each in file.parent.iterdir()] == ["first"]


def test_removing_a_link_spares_what_it_points_to(tmp_path):
    write_atomically(note := tmp_path / "vault" / "note.md", "mine")
    link(tmp_path / "link", note.parent)
    assert file_sharing.remove_if_unused(tmp_path / "link")
    assert note.exists()


def test_a_fetch_waits_for_whoever_has_one_of_its_files_open(home, tmp_path, monkeypatch):
    """As a virus scanner or a server does. The reader lets go once the fetch has had to wait."""

    def fetch(word):
        (tmp_path / f"{word}.srt").write_text(srt([f"The {word} knows."]), "utf-8")
        return api.fetch(f"{word}.srt").exit_code

    fetch("first")
    monkeypatch.setattr(file_sharing, "time", SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: reader.close()))
    for word, name in {"wombat": "library.duckdb", "quokka": "meta.json", "numbat": ".managed.json"}.items():
        with next(home.rglob(name)).open("rb") as reader:
            assert fetch(word) == 0
            assert reader.closed == (os.name == "nt")
        assert api.search(word).hits[0].title == word


def test_read_only_files_are_removed(tmp_path):
    for name in ("alone", "folder/inside"):
        write_atomically(tmp_path / name, "mine")
        (tmp_path / name).chmod(0o400)
    assert file_sharing.remove_if_unused(tmp_path / "alone") and file_sharing.remove_if_unused(tmp_path / "folder")


def test_a_mapped_file_can_be_blanked(tmp_path):
    write_atomically(path := tmp_path / "segment", "secret")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ):
        file_sharing.blank(path)
    assert path.read_bytes() == bytes(6)
