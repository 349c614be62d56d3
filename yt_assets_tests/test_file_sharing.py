from pathlib import Path

import pytest

from yt_assets import file_sharing
from yt_assets.files import write_atomically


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
    (link := tmp_path / "link").symlink_to(note.parent, target_is_directory=True)
    assert file_sharing.remove_if_unused(link)
    assert note.exists()
