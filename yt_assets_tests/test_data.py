"""Backup, restore, sql and delete, on the library of format 1."""

import json
import os
import threading
from contextlib import suppress

import dagster as dg
import pytest

from yt_assets import api
from yt_assets.defs.instance import open_instance
from yt_assets.files import sha256_of
from yt_assets.library import compaction, copies, database, parquet, sql
from yt_assets.library.database import open_library
from yt_assets.library.migrations import MIGRATIONS
from yt_assets.library.views import VIEWS
from yt_assets.search import indexing
from yt_assets.serve import jobs
from yt_assets_tests.conftest import cli, cli_json
from yt_assets_tests.test_formats import assert_whole, unpack_format_1
from yt_assets_tests.youtube import BREAD, ROOT, srt


@pytest.fixture(autouse=True)
def library(home):
    unpack_format_1(home)


def put(path, content="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, "utf-8")
    return path


def rows_of(home):
    with open_library(home) as db:
        return {table: db.execute(f"FROM {table}").fetchall() for (table,) in db.execute("SHOW TABLES").fetchall()}


def test_a_backup_comes_back_whole_and_holds_no_secret(home, tmp_path, monkeypatch):
    notes = ["memory/wiki/global/메모.md", "slides/a.pdf", "books/b.epub", "reviews/c.md", "groups/d.md"]
    for name in notes:
        put(home / name, name)
    api.config_set("OPENAI_API_KEY", "sk-very-secret")
    put(home / "token", "sk-very-secret")
    target = tmp_path / "it's [a] 백업" / "day=1"
    assert cli_json("backup", target)["videos"] == 6
    assert not [file for file in target.rglob("*.*") if b"very-secret" in file.read_bytes()]
    monkeypatch.setenv("YT_HOME", str(other := tmp_path / "other"))
    api.status()  # an empty library is not in the way
    assert cli_json("restore", target) == {"videos": 6, "files": 8, "replaced": None}
    assert rows_of(other) == rows_of(home)
    assert [(other / name).read_text("utf-8") for name in notes] == notes
    assert len(open_instance(other).get_materialized_partitions(dg.AssetKey("embedded"))) == 5
    assert_whole(other)


def test_restore_replaces_nothing_unasked_and_keeps_what_it_replaces(home, tmp_path):
    note = put(home / "memory" / "wiki" / "note.md", "old")
    api.backup(tmp_path / "backup")
    with pytest.raises(api.UsageError, match="exists already"):
        api.backup(tmp_path / "backup")
    with pytest.raises(api.UsageError, match="itself backed up"):
        api.backup(home / "digests" / "backup")
    api.like("korean00001")
    put(note, "new")
    later, before = put(note.with_name("later.md")), rows_of(home)
    with pytest.raises(api.YtError, match="force option"):
        api.restore(tmp_path / "backup")
    assert (rows_of(home), note.read_text("utf-8")) == (before, "new")
    aside = api.restore(tmp_path / "backup", force=True).replaced
    assert (note.read_text("utf-8"), later.exists()) == ("old", True)
    assert (rows_of(aside), (aside / "memory" / "wiki" / "note.md").read_text("utf-8")) == (before, "new")
    assert {hit.video_id for hit in api.search("요리", liked=True).hits} == {"manualsubs1"}
    os.truncate(home / "library.duckdb", 5000)
    assert api.restore(tmp_path / "backup", force=True).videos == 6


@pytest.mark.parametrize("damage", ["cut", "missing", "unfinished", "escaping"])
def test_a_damaged_backup_changes_nothing(home, tmp_path, damage):
    folder, before = api.backup(tmp_path / "backup").path, rows_of(home)
    contents = json.loads((folder / "backup.json").read_text("utf-8"))
    contents["sha256"]["digests/../config.env"] = sha256_of(put(folder / "config.env"))
    {
        "cut": lambda: os.truncate(folder / "library" / "chunks.parquet", 100),
        "missing": (folder / "digests" / "2027-01-02.md").unlink,
        "unfinished": (folder / "backup.json").unlink,
        "escaping": lambda: put(folder / "backup.json", json.dumps(contents)),
    }[damage]()
    with pytest.raises(api.YtError, match=r"damaged|no backup\.json"):
        api.restore(folder, force=True)
    assert rows_of(home) == before and not (home / "config.env").exists()


def test_a_backup_is_migrated_by_a_later_release_and_refused_by_an_earlier(home, tmp_path, monkeypatch):
    api.backup(tmp_path / "old")
    with monkeypatch.context() as later:
        for module in (database, parquet):
            later.setattr(module, "MIGRATIONS", [*MIGRATIONS, "ALTER TABLE glossary RENAME term TO word"])
            later.setattr(module, "FORMAT_VERSION", len(MIGRATIONS) + 1)
        api.restore(tmp_path / "old", force=True)
        assert api.sql("SELECT word FROM library.glossary").rows == [["starter"]]
        api.backup(tmp_path / "new")
    with pytest.raises(api.YtError, match="Upgrade"):
        api.restore(tmp_path / "new", force=True)


def test_a_copy_is_consistent_while_the_library_changes(home, monkeypatch):
    monkeypatch.setattr(copies, "_BLOCKS_PER_TURN", 4)
    done = threading.Event()

    def write():
        while not done.is_set():
            with open_library(home) as db:
                db.execute("UPDATE videos SET attempts = attempts + 1 WHERE video_id = 'korean00001'")
                db.execute("INSERT INTO glossary VALUES ('korean00001', 'en', uuid(), 'x')")

    (writer := threading.Thread(target=write)).start()
    try:
        query = """SELECT attempts, (SELECT count(*) - 1 FROM library.glossary) FROM library.videos
            WHERE video_id = 'korean00001'"""
        pairs = [api.sql(query).rows[0] for _ in range(4)]
    finally:
        done.set()
        writer.join()
    assert all(first == second for first, second in pairs) and pairs[-1][0] > pairs[0][0]


def test_the_documented_views_and_examples():
    api.keep("manualsubs1", "Feed the starter")
    manual = (ROOT / "docs" / "data.md").read_text("utf-8")
    for name in VIEWS:
        table = api.sql(f"FROM {name}")
        documented = next(line for line in manual.splitlines() if line.startswith(f"| `{name}` |"))
        assert table.rows and ", ".join(table.columns) in documented
    for example in [line.split('"')[1] for line in manual.splitlines() if line.startswith('yt-ai sql "')]:
        assert api.sql(example).rows
    assert cli_json("sql", "SELECT link FROM highlights") == [
        {"link": "https://www.youtube.com/watch?v=manualsubs1&t=3s"}
    ]
    query = "SELECT title, 'a' || chr(27) || '[2J' || chr(10) || 'b' AS t FROM videos WHERE title LIKE '집%'"
    assert cli("sql", "-", stdin=query).stdout == "title\tt\n집밥 한 끼\ta[2J b\n"
    odd = api.sql("SELECT 1.5 a, 'nan'::DOUBLE a, TIMESTAMPTZ '2026-01-01 09:00:00+09' c, {k: [1.5]} d")
    assert odd.records() == [{"a": 1.5, "a_": "nan", "c": "2026-01-01T00:00:00+00:00", "d": {"k": [1.5]}}]


def test_sql_changes_nothing_and_touches_no_file(home, tmp_path, monkeypatch):
    secret, before = put(tmp_path / "secret.txt"), rows_of(home)
    monkeypatch.setattr(sql, "MAX_ROWS", 10)
    for query in [
        "DELETE FROM library.videos",
        "SELECT 1; DROP VIEW videos",
        "COPY videos TO 'out.csv'",
        "EXPLAIN ANALYZE COPY videos TO 'out.csv'",
        "EXPORT DATABASE 'out'",
        "ATTACH 'out.duckdb'",
        "SET enable_external_access = true",
        "PRAGMA profiling_output = 'out.json'",
        "SELECT nextval('library.chunk_ids')",
        f"FROM read_text('{secret}')",
        "FROM query('COPY videos TO ''out.csv''')",
        "FROM range(10000000000000)",
        "FROM nowhere",
        "",
    ]:
        with pytest.raises(api.UsageError):
            api.sql(query)
    for query in [
        "FROM enable_logging(storage = 'file', storage_path = 'out'), (SELECT write_log('x'))",
        "FROM enable_profiling(format := 'json', save_location := 'out.json')",
    ]:
        with suppress(api.UsageError):
            api.sql(query)
    assert rows_of(home) == before and set(tmp_path.iterdir()) == {home, secret}
    assert not list((home / "cache" / "copies").iterdir())


def test_a_query_that_is_under_way_blocks_nobody(home):
    with copies.open_copy(home, {}) as db:
        db.execute("FROM library.videos, range(1000000000000)").fetchone()
        with open_library(home, wait=False) as library:
            library.execute("UPDATE videos SET rating = 1")


def test_delete_leaves_nothing_in_any_index_or_derived_file(youtube, home):
    channel = youtube.open_channel("pair")
    youtube.publish(
        youtube.talk("-doomed0001", ["Quokkas are zyzzyva marsupials."], title="Zyzzyva", channel=channel),
        youtube.talk("spared00001", ["Wombats dig long tunnels."], channel=channel),
    )
    api.subscribe(channel)
    api.discover()
    job = api.get_job(api.start_job("fetch", sources=["-doomed0001", "spared00001"]).job_id, 300)
    api.save_summary("-doomed0001", "All about zyzzyva.")
    with open_library(home) as db:
        db.execute("UPDATE videos SET digest_day = DATE '2027-01-03' WHERE channel_id = ?", [channel])
    digest = api.digest("2027-01-03").path
    api.subtitles_export("-doomed0001")
    edited = put(api.subtitles_export("-doomed0001", file_format="vtt").path)
    api.export()
    kept = [edited, put(home / "export" / "Notes (-doomed0001).md"), put(home / "frames" / "spared00001_1s.jpg")]
    for name in ("frames/{}_1s.jpg", "cache/moments/{}.json", "downloads/{}/audio-0123abcd.m4a", "subtitles/{}.ko.mp4"):
        put(home / name.format("-doomed0001"), "zyzzyva")
    manifest = indexing.update(home)
    first_row = next(each.first_row for each in manifest.entries if each.info.video_id == "-doomed0001")
    vector = manifest.vectors()[first_row].copy()
    traces = [b"yzzyva", b"uokka", vector.tobytes(), vector.astype("<f4").tobytes()]

    def files_with_traces():
        stored = (file for file in home.rglob("*") if file.relative_to(home).parts[0] != "locks")
        return {
            file
            for file in stored
            if file.is_file() and ("doomed" in file.name or any(trace in file.read_bytes() for trace in traces))
        }

    assert {file.relative_to(home).parts[0] for file in files_with_traces()} >= {
        "index",
        "digests",
        "export",
        "dagster",
    }
    api.delete("-doomed0001")
    assert files_with_traces() == set(kept[:2]) and kept[2].exists()
    assert "spared00001" in digest.read_text("utf-8") and "deleted" in jobs.get_job(job.job_id).error
    assert api.search("wombat").hits[0].video_id == "spared00001" and not api.discover().videos


def test_compaction_shrinks_the_file_and_keeps_every_row(home):
    before = rows_of(home)
    assert not compaction.compact_if_due(home)
    for statement in (
        "CREATE TABLE filler AS SELECT random() FROM range(3000000)",
        "INSERT INTO state VALUES ('a', 'b')",
    ):
        with open_library(home) as db:
            db.execute(statement)
    with open_library(home) as db:
        db.execute("CREATE TABLE later AS SELECT random() FROM range(100000); DROP TABLE filler")
    size = (home / "library.duckdb").stat().st_size
    assert compaction.compact_if_due(home) and (home / "library.duckdb").stat().st_size < size / 3
    assert {table: rows for table, rows in rows_of(home).items() if table in before} == before | {
        "state": [*before["state"], ("a", "b")]
    }
    assert_whole(home)


def test_a_fetched_file_is_known_by_its_content(tmp_path):
    file = put(tmp_path / "talk.srt", srt(BREAD))
    assert api.transcribed_id(str(file)) is None
    video_id = api.fetch_one("talk.srt")
    assert api.transcribed_id("talk.srt") == api.transcribed_id(video_id) == video_id
    assert api.transcribed_id(str(put(tmp_path / "copy.srt", srt(BREAD)))) == video_id
    assert api.transcribed_id(str(put(file, srt(BREAD[:2])))) is None
    assert api.delete(video_id) == [video_id] and file.exists()
