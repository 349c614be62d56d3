import mmap
from pathlib import Path

import pytest

from yt_assets import file_sharing
from yt_assets.files import write_atomically
from yt_assets_tests.conftest import link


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
