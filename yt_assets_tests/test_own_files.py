"""We overwrite and delete only what we made, and a backup holds what links lead to."""

import shutil
from types import SimpleNamespace

import pytest

from yt_assets import api
from yt_assets.documents import erasing, vault
from yt_assets.library import backups, compaction
from yt_assets.library.database import open_library
from yt_assets_tests.conftest import link
from yt_assets_tests.test_formats import unpack_format_1
from yt_assets_tests.test_home import put


@pytest.fixture(autouse=True)
def library(home):
    unpack_format_1(home)


def quietly(*_):
    pass


def test_a_deck_replaces_only_its_own_unchanged_pdf(tmp_path):
    source, theirs = (
        put(tmp_path / "talk.md", "# One"),
        [put(tmp_path / "talk.pdf"), put(tmp_path / "talk.2.page-1.png")],
    )
    made = api.slides(source, preview=[1])
    assert [each.name for each in (made.path, *made.previews)] == ["talk.2.pdf", "talk.2.page-1.2.png"]
    assert api.slides(put(source, "# Two")).path == made.path
    with pytest.raises(api.UsageError, match="would overwrite"):
        api.slides(source, theirs[0])
    assert api.slides(source, "deck.pdf").path == api.slides(source, "deck.pdf").path == tmp_path / "deck.pdf"
    theirs.append(put(tmp_path / "deck.pdf"))
    with pytest.raises(api.UsageError, match="edited"):
        api.slides(source, "deck.pdf")
    assert {each.read_text() for each in theirs} == {"mine"}


def test_no_named_output_replaces_a_users_file(tmp_path):
    for name, make in {
        "a.srt": lambda out: api.subtitles_export("manualsubs1", out=out),
        "a.mp4": lambda out: api.subtitles_embed("manualsubs1", out=out),
        "a.png": lambda out: api.frame("manualsubs1", 1, out),
        "a.md": lambda out: api.compile_highlights(videos=["manualsubs1"], out=out),
    }.items():
        with pytest.raises(api.UsageError, match="would overwrite"):
            make(put(tmp_path / name))
        assert (tmp_path / name).read_text() == "mine"
    put(tmp_path / "manualsubs1.en.srt")
    assert api.subtitles_export("manualsubs1", out=tmp_path).path.name == "manualsubs1.en.2.srt"


def test_erasing_takes_a_videos_files_and_title_and_leaves_edits(home):
    api.export()
    [note] = (home / "export").rglob("*(manualsubs1).md")
    edited = [put(note), put(api.subtitles_export("manualsubs1", file_format="vtt").path)]
    edited.append(put(home / "subtitles" / "manualsubs1.my cut.mp4"))
    api.export()
    api.subtitles_export("manualsubs1")
    put(home / "frames" / "manualsubs1_3s.png")
    erasing.remove_files(home, ["manualsubs1"])
    assert set(home.rglob("*manualsubs1*")) == set(edited)
    index = (home / "export" / "Videos.md").read_text("utf-8")
    assert "Sourdough%20basics" not in index and "korean00001" in index


def test_export_reads_only_the_transcripts_that_changed(home, monkeypatch):
    assert api.export().written == 5
    read, real = [], vault.transcripts.get
    monkeypatch.setattr(vault.transcripts, "get", lambda db, video_id: read.append(video_id) or real(db, video_id))
    assert (api.export().videos, read) == (5, [])
    with open_library(home) as db:
        db.execute("INSERT INTO corrections VALUES ('cooking0002', 'risotto', 'paella')")
        db.execute("UPDATE videos SET title = 'Renamed' WHERE video_id = 'korean00001'")
    next((home / "export").rglob("*(autosubs001).md")).unlink()
    assert api.export().written == 3 and sorted(read) == ["autosubs001", "cooking0002", "korean00001"]


def test_erasing_from_a_full_disk_does_not_pass_for_done(home, monkeypatch):
    with open_library(home) as db:
        compaction.request_compaction(db)
    with monkeypatch.context() as full, pytest.raises(api.YtError, match="words stay"):
        full.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
        compaction.erase_deleted(home)
    compaction.erase_deleted(home)
    assert not compaction.compact_if_due(home)


def test_a_linked_vault_is_backed_up_and_restored_through_its_link(home, tmp_path):
    note, wiki = put(tmp_path / "vault" / "shop" / "plan.md", "old"), home / "memory" / "wiki"
    wiki.mkdir(parents=True)
    links = {wiki / "shop": note.parent, note.with_name("up"): tmp_path, wiki / "gone": tmp_path / "unplugged"}
    for path, target in links.items():
        link(path, target)
    made = backups.make(home, tmp_path / "backup", quietly)
    assert [each.name for each in (made.path / "memory").rglob("*") if each.is_file()] == ["plan.md"]
    assert made.broken_links == [wiki / "gone"]
    put(note, "new")
    aside = backups.restore(home, made.path, True, quietly).replaced
    assert (note.read_text(), (aside / "memory/wiki/shop/plan.md").read_text()) == ("old", "new")
    assert (wiki / "shop").is_symlink()
    note.parents[1].rename(tmp_path / "elsewhere")
    backups.restore(home, made.path, True, quietly)
    assert (wiki / "shop" / "plan.md").read_text() == "old" and not note.exists()
