import json
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yt_assets import api
from yt_assets.memory import listing, passages, projects
from yt_assets.memory.pages import Page
from yt_assets_tests.conftest import assistant, call, cli, cli_json, json_service, refusal
from yt_assets_tests.test_hooks import KEY, hook, on_disk

NOTES = {
    "Database": "We chose PostgreSQL over MongoDB, because orders need transactions.",
    "Releases": "Ship on Tuesdays, and never before a holiday.",
    "Style": "The user prefers tabs and short functions.",
    "배포": "배포는 도커 이미지를 만든 뒤 쿠버네티스에 올린다.",
    "점심": "팀은 금요일마다 김치찌개를 먹으러 간다.",
}


@pytest.fixture
def notes():
    return {title: api.memory_write(text, title).path for title, text in NOTES.items()}


def titles(query, project="", **options):
    return [each.title for each in api.memory_query(query, project, **options).memories]


def test_the_commands(home):
    assert "1 secret" in cli("memory", "write", f"- The token is {KEY}", "--project", "Alpha").stderr
    cli("memory", "write", "-", "--title", "Tea", "--project", "alpha", stdin="Brew it at eighty degrees.")
    cli("memory", "write", "Boil it.", "--title", "tea", "--project", "alpha")
    cli("memory", "restore", "Tea", "--project", "alpha")
    best = cli_json("memory", "query", "water temperature for brewing", "--project", "alpha")[0]
    assert (best["title"], best["text"]) == ("Tea", "Brew it at eighty degrees.")
    assert (
        Path(best["path"]).read_text("utf-8")
        == "# Tea\n\nBrew it at eighty degrees.\n"
        == cli("memory", "read", best["path"]).stdout
    )
    cli("memory", "forget", best["path"])
    assert [each["text"] for each in cli_json("memory", "recent", "--project", "alpha")] == [
        "- The token is [redacted]"
    ]
    assert "no note" in cli("memory", "read", "Tea", "--project", "alpha", code=1).stderr
    assert "--all --purge" in cli("memory", "forget", "--all", code=2).stderr
    assert KEY not in on_disk(home)


@pytest.mark.parametrize("max_unindexed", [1000, 0])
def test_recall_by_meaning_and_in_korean(notes, monkeypatch, max_unindexed):
    monkeypatch.setattr("yt_assets.search.ann.MAX_UNINDEXED_ROWS", max_unindexed)
    for query, title in [
        ("which day do we deploy?", "Releases"),
        ("indentation", "Style"),
        ("쿠버네티스로 어떻게 올려?", "배포"),
        ("어떤 데이터베이스를 골랐지?", "Database"),
        ("what does the team eat for lunch", "점심"),
    ]:
        assert titles(query)[0] == title
    assert titles('"orders need"') == ["Database"] and titles('"order needs"') == []


def test_a_long_page_is_found_and_hides_no_other(notes):
    api.memory_write("The build is flaky again. " * 2000, "Log")
    assert titles("flaky")[0] == "Log" and titles("indentation")[0] == "Style"


def test_a_project_sees_its_own_and_the_global_notes():
    for project in ("C++", "C#", "global"):
        api.memory_write(f"Compile with care in {project}.", project, project)
    assert set(titles("compile", "c++")) == {"C++", "global"} and titles("compile") == ["global"]
    assert api.memory_read("global", "C#").project == "global"


def test_the_index_follows_the_files(notes):
    assert titles("MongoDB")[0] == "Database"
    notes["Database"].write_bytes(
        "# 저장소\r\n\r\n주문은 이제 에스큐엘라이트에 저장하기로 했습니다.\r\n".encode("cp949")
    )
    notes["Style"].rename(renamed := notes["Style"].with_name("Taste.MD"))
    notes["Releases"].unlink()
    (folder := renamed.parent / "mine").mkdir()
    (folder / "plain.md").write_text("No heading, only quokkas.", "utf-16")
    (folder / "picture.md").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    found = api.memory_query("에스큐엘라이트")
    assert found.memories[0].title == "저장소" and "picture.md" in found.note
    assert {each.title for each in found.memories} == {"저장소", "Style", "배포", "점심", "plain"}
    assert api.memory_write("Spaces now.", "Style").path == renamed
    assert api.memory_read("taste", version=1).text == NOTES["Style"]


def test_a_watched_folder_shows_each_change_at_once(home, monkeypatch):
    monkeypatch.setattr(listing, "_WORTH_WATCHING", 0)
    wiki = api.memory_write("First").path.parent
    project = projects.named(home, "")
    assert listing.stamps_of(project) is listing.stamps_of(project)
    for change, names in [
        (lambda: (wiki / "b.md").write_text("b"), {"first.md", "b.md"}),
        (lambda: (wiki / "b.md").write_text("edited"), {"first.md", "b.md"}),
        (lambda: (wiki / "b.md").rename(home / "away.md"), {"first.md"}),
        (lambda: ((wiki / "sub").mkdir(), (wiki / "first.md").rename(wiki / "sub/a.md")), {"sub/a.md"}),
        (lambda: (wiki / "sub/c.md").write_text("c"), {"sub/a.md", "sub/c.md"}),
        (lambda: (wiki / "sub").rename(wiki / "moved"), {"moved/a.md", "moved/c.md"}),
        (lambda: (wiki / "moved/c.md").unlink(), {"moved/a.md"}),
        (lambda: (wiki / "moved").rename(home / "trash"), set()),
        (lambda: (home / "trash").rename(wiki / "back"), {"back/a.md"}),
        (lambda: shutil.rmtree(wiki), set()),
    ]:
        before = listing.stamps_of(project)
        change()
        assert (after := listing.stamps_of(project)).keys() == names and after != before


def test_damaged_indexes_are_built_again(notes, home):
    titles("tabs")
    for damaged in ("vectors.sqlite", "meta.json", "*manifest.jsonl"):
        for file in (home / "cache/memory").rglob(damaged):
            file.write_bytes(b"nonsense" * 100)
        assert cli_json("memory", "query", "indentation")[0]["title"] == "Style"


def test_without_a_model_words_still_match(notes, monkeypatch):
    def unavailable(*_):
        raise api.YtError("There is no network.")

    monkeypatch.setattr("yt_assets.memory.corpus.load_embedder", unavailable)
    found = api.memory_query("PostgreSQL")
    assert [each.title for each in found.memories] == ["Database"] and "no network" in found.note


def test_names_links_and_cited_videos(notes, tmp_path):
    api.memory_write("The user cache and the id of the loader live elsewhere.", "Scattered")
    api.memory_write("It is slow: see user_id_cache.", "Exact")
    assert titles("user_id_cache")[0] == "Exact"
    assert titles("oven timer outage")[1:2] != ["점심"]
    api.memory_write("The oven timer outage was explained in [[점심|this]].", "Outage")
    assert titles("oven timer outage")[:2] == ["Outage", "점심"]
    api.memory_write("Worth it: https://youtu.be/dQw4w9WgXcQ?t=3.", "Watch")
    assert titles("https://www.youtube.com/watch?v=dQw4w9WgXcQ")[0] == "Watch"


def test_videos_come_beside_notes(notes, youtube):
    api.fetch("manualsubs1")
    api.memory_write("Try this on Sunday: https://youtu.be/manualsubs1", "Weekend")
    note, moment = api.memory_query("hot oven", videos=True).memories[:2]
    assert (note.title, moment.kind) == ("Weekend", "moment") and moment.path.endswith("manualsubs1&t=6s")
    assert {each.kind for each in api.memory_query("hot oven").memories} == {"note"}


def test_writers_at_once_lose_nothing():
    def write(number):
        api.memory_write(f"version {number}", "Replaced")
        api.memory_write(f"line {number}", "Log", append=True)
        api.memory_write(f"Same first line\n{number}")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(24)))
    versions = [api.memory_read("Replaced"), *api.memory_history("Replaced")]
    assert len({each.text for each in versions}) == len(api.memory_read("Log").text.split("\n\n")) == 24
    assert len(api.memory_recent(limit=99)) == 26


def test_an_acknowledged_note_survives_a_kill():
    script = "from yt_assets import api\nfor n in range(9999): api.memory_write(str(n), 'Count'); print(n)"
    with subprocess.Popen([sys.executable, "-uc", script], stdout=subprocess.PIPE, text=True) as writer:
        acknowledged = {writer.stdout.readline().strip() for _ in range(15)}
        writer.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    api.memory_write("Afterwards", "Count")
    assert acknowledged <= {each.text for each in api.memory_history("Count")}


def test_forgetting_pinning_and_purging(notes, home):
    api.memory_write("Zanzibar one", "Xylophone", "global")
    api.memory_write("Zanzibar two", "Xylophone", "global", pin=True)
    assert titles("zanzibar")[0] == titles("zanzibar", "other")[0] == "Xylophone"
    api.memory_forget("xylophone")
    assert "Xylophone" not in titles("zanzibar") and api.memory_brief() == ""
    api.memory_restore("Xylophone")
    assert "Zanzibar two" in api.memory_brief()
    hook("codex", "PostToolUse", Path.cwd(), tool_name="Bash", tool_input={"command": "yt-ai memory write Zanzibar"})
    api.memory_forget("Xylophone", purge=True)
    everything = (on_disk(home) + " ".join(map(str, home.rglob("*")))).lower()
    assert "zanzibar" not in everything and "xylophon" not in everything
    with pytest.raises(api.NotFoundError):
        api.memory_restore("Xylophone")
    assert titles("indentation")[0] == "Style"
    api.memory_purge_project()
    assert "postgresql" not in on_disk(home).lower() and titles("tabs") == []


def test_bad_input_reaches_nothing_outside_the_wiki(home, notes):
    (home / "secret.md").write_text("Not a note")
    wiki = notes["Style"].parent
    for note in ("../../../secret.md", str(home / "secret.md"), str(wiki / "../../../secret.md"), "", "*"):
        for operation in (api.memory_read, api.memory_forget, api.memory_restore):
            with pytest.raises(api.NotFoundError):
                operation(note)
    for name in ("a/../../b", "con", "-", "x" * 300, "\0"):
        assert api.memory_write("Text", name, name).path.resolve().parents[1] == wiki.parent
    for text in (" \n", "x" * 200_001):
        with pytest.raises(api.UsageError):
            api.memory_write(text)


@given(st.text("ab .#\n가。", max_size=60), st.integers(1, 40))
def test_passages_hold_every_word(piece, times):
    found = passages.passages_of(Page("T", piece * times))
    letters = [letter for each in found for letter in each.text if letter in "ab가"]
    assert letters == [letter for letter in piece * times if letter in "ab가"]


def test_the_writer_consolidates_when_asked(monkeypatch):
    asked = []

    def answer(body, headers):
        asked.append(body["messages"][0]["content"])
        drafts = {"notes": [{"title": "Rounding", "text": f"Round once. {KEY}"}, "nonsense"]}
        return 200, {"choices": [{"message": {"role": "assistant", "content": json.dumps(drafts)}}]}

    api.memory_write("By hand.", "Rounding")
    hook("codex", "UserPromptSubmit", Path.cwd(), prompt="Fix the rounding")
    with pytest.raises(api.UsageError, match="No writer"):
        api.memory_consolidate()
    with json_service(answer) as address:
        for name, value in {"": "openai", "_URL": address, "_MODEL": "m"}.items():
            monkeypatch.setenv(f"YT_WRITER{name}", value)
        [note] = api.memory_consolidate()
        assert api.memory_consolidate() == []
    assert note.text.startswith("By hand.\n\nRound once. [redacted]\n\nFrom [[") and "Fix the rounding" in asked[0]


@pytest.mark.anyio
async def test_two_assistants_share_one_memory():
    long = "긴 이야기를 이어 갑니다.\n" * 1200 + "끝"
    async with assistant() as first, assistant() as second:
        tools = [tool for tool in (await first.list_tools()).tools if tool.name.startswith("memory_")]
        listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
        assert len(tools) == 6 and len(json.dumps(listed, separators=(",", ":"))) < 2400
        await call(first, "memory_write", text=NOTES["Database"], title="Database")
        [found] = (await call(second, "memory_query", query="why not MongoDB?"))["results"]
        assert (found["title"], found["text"]) == ("Database", NOTES["Database"])
        assert (await call(second, "memory_write", text=long, title="Database"))["status"] == "replaced"
        parts = [await call(first, "memory_read", note=found["path"])]
        while cursor := parts[-1]["next_cursor"]:
            parts.append(await call(first, "memory_read", note="Database", cursor=cursor))
        assert len(parts) > 1 and "".join(part["text"] for part in parts) == long
        assert "not scope" in await refusal(first, "memory_write", text="Misplaced", scope="global")
        await call(first, "memory_forget", note="Database")
        assert "no note" in await refusal(second, "memory_read", note="Database")
        assert (await call(second, "memory_query", query="MongoDB"))["results"] == []
        assert (await call(second, "memory_read", note="Database", version=2))["text"] == NOTES["Database"]
        await call(first, "memory_handoff", text="Next: add an index.")
        assert (await call(second, "memory_handoff_accept"))["handoff"]["text"] == "Next: add an index."
        assert (await call(first, "memory_handoff_accept"))["handoff"] is None
