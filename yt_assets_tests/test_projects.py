import hashlib
import os
import shutil
import subprocess
import time

import pytest

from yt_assets import api
from yt_assets.memory import projects
from yt_assets_tests.test_hook_privacy import ran
from yt_assets_tests.test_hooks import brief, git, hook, on_disk, repo, section  # noqa: F401

# ruff: noqa: F811


def titles(project):
    return [each.title for each in api.memory_recent(str(project))]


def to_another_disk(source, target):
    shutil.copytree(source, target)
    shutil.rmtree(source)


@pytest.mark.parametrize("move", [os.rename, to_another_disk])
def test_a_moved_repository_keeps_its_notes_and_stays_off(repo, home, tmp_path, move):
    api.memory_write("Tabs.", "Style", str(repo))
    api.memory_capture(False, str(repo))
    move(repo, moved := tmp_path / "store")
    hook("codex", "UserPromptSubmit", moved / "src", prompt="PRIVATE")
    assert titles(moved) == titles("store") == titles("shop") == ["Style"] and "PRIVATE" not in on_disk(home)
    git("init", repo)
    assert titles(repo) == []
    assert subprocess.check_output(["git", "-C", moved, "status", "--porcelain", "--ignored"]) == b"?? tests/\n"


def test_a_project_of_release_0_2_0_keeps_its_key(repo, home, tmp_path):
    key = f"shop@{hashlib.sha256(os.path.normcase(repo).encode()).hexdigest()[:8]}"
    (wiki := home / "memory/wiki" / key).mkdir(parents=True)
    (wiki / "old.md").write_text("# Old\n\nText\n")
    assert titles(repo) == ["Old"]
    assert titles(repo.rename(tmp_path / "moved")) == ["Old"] and list(api.memory_projects()) == [key]


def test_clones_and_copies_are_projects_of_their_own(repo, home, tmp_path):
    git("-C", repo, "commit", "--allow-empty", "-m", "first")
    api.memory_write("Tabs.", "Style", str(repo))
    api.memory_capture(False, str(repo))
    git("clone", repo, clone := tmp_path / "clone" / "shop")
    shutil.copytree(repo, copy := tmp_path / "copy" / "shop")
    assert titles(clone) == titles(copy) == [] and titles(repo) == ["Style"]
    assert projects.of_folder(home, copy).off_switch.exists()


def test_what_takes_a_repository_s_place_has_its_notes_until_it_turns_up(repo, tmp_path):
    api.memory_write("Tabs.", "Style", str(repo))
    moved = repo.rename(tmp_path / "moved")
    git("init", repo)
    assert titles(repo) == ["Style"]
    assert titles(moved) == ["Style"] and titles(repo) == []


def test_a_worktree_stays_with_its_moved_repository(repo, tmp_path):
    git("-C", repo, "commit", "--allow-empty", "-m", "first")
    git("-C", repo, "worktree", "add", branch := tmp_path / "branch")
    api.memory_write("Tabs.", "Style", str(branch))
    moved = repo.rename(tmp_path / "moved")
    assert titles(branch) == titles(moved) == ["Style"]
    git("-C", moved, "worktree", "repair")
    assert titles(branch) == ["Style"]


def test_a_plain_folder_is_followed_and_left_untouched(tmp_path):
    (folder := tmp_path / "a" / "thesis").mkdir(parents=True)
    api.memory_write("Cite well.", "Style", str(folder))
    moved = folder.parent.rename(tmp_path / "b") / "thesis"
    assert titles(moved) == ["Style"] and not list(moved.iterdir())
    git("init", moved)
    assert titles(moved) == ["Style"]


FRONT = "---\ntags: [db]\n---\n"


@pytest.mark.parametrize(
    "saved",
    [f"{FRONT}\n# Store\n\nFirst.\n", "---\r\ntitle: Store\r\n---\r\nFirst.\r\n", f"{FRONT}First.\n", "First.\n"],
)
def test_appending_only_adds(saved):
    (path := api.memory_write("x", "Store").path).write_bytes(saved.encode())
    assert api.memory_write("Second.", "store", append=True).status == "appended"
    newline = "\r\n" if "\r" in saved else "\n"
    assert path.read_bytes().decode() == f"{saved}{newline}Second.{newline}"


def test_front_matter_stays_at_the_top():
    path = api.memory_write(f"{FRONT}\nFirst.", "Store").path
    assert path.read_text() == f"{FRONT}\n# Store\n\nFirst.\n"
    api.memory_write("Second.", "Store")
    assert path.read_text() == f"{FRONT}\n# Store\n\nSecond.\n"
    assert api.memory_write("Second.", "Store").status == "unchanged"
    assert api.memory_write("---\ntitle: Own\n---\nText").title == "Own"
    assert api.memory_write("---\ntitle: Own\n---\nText", 'A: "b"').title == 'A: "b"'


def test_purging_leaves_what_is_not_ours(tmp_path):
    wiki = api.memory_write("One", "One").path.parent
    api.memory_write("Two", "Two")
    theirs = {wiki / ".two.md.swp", wiki / "picture.png"}
    for path in theirs:
        path.touch()
    api.memory_forget("One", purge=True)
    api.memory_purge_project()
    assert set(wiki.iterdir()) == theirs


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_links_into_a_vault_are_respected(tmp_path):
    path = api.memory_write("One", "One").path
    path.symlink_to(path.rename(linked := tmp_path / "one.md") and linked)
    api.memory_write("More", "One", append=True)
    assert path.is_symlink() and linked.read_text().endswith("More\n")
    path.parent.symlink_to(path.parent.rename(tmp_path / "vault"))
    with pytest.raises(api.UsageError, match="Nothing was erased"):
        api.memory_purge_project()
    assert path.exists()


def test_a_handoff_waits_for_a_session_that_reads_it(repo):
    api.memory_handoff("Finish the migration.", str(repo))
    assert "1 waiting" in brief(repo, "fork", "claude-code", source="fork")
    shown = hook("cursor", "sessionStart", repo, "c", cursor_version="3")
    assert "Finish the migration." in shown and "memory_handoff_accept" in shown
    assert "now claimed" in brief(repo, "closed at once", source="startup")
    hook("codex", "SessionEnd", repo, "closed at once")
    assert "now claimed" in brief(repo, "reader", source="startup")
    hook("codex", "UserPromptSubmit", repo, "reader", prompt="What time is it?")
    hook("codex", "SessionEnd", repo, "reader")
    assert api.memory_handoff_accept(str(repo)) is None
    assert "Finish the migration." in brief(repo)


def test_handoffs_of_one_name_are_all_kept(repo, home):
    (folder := projects.of_folder(home, repo).wiki / "handoffs").mkdir(parents=True)
    for said in ("First", "Second"):
        (folder / "next.md").write_text(said)
        assert api.memory_handoff_accept(str(repo)).text == said
    assert {path.read_text() for path in folder.glob("claimed/*")} == {"First", "Second"}


def test_unfinished_work_survives_trivial_sessions(repo):
    def session(name, prompt, todos=None):
        time.sleep(0.02)
        hook("codex", "UserPromptSubmit", repo, name, prompt=prompt)
        if todos:
            steps = [{"step": step, "status": status} for step, status in todos.items()]
            hook("codex", "PostToolUse", repo, name, tool_name="update_plan", tool_input={"plan": steps})
        hook("codex", "Stop", repo, name)

    session("work", "Fix the total", {"Round once": "completed", "Add a test": "pending"})
    ran(repo, "pytest tests/test_cart.py", failed=True, session="work", agent="codex")
    for number in range(5):
        session(f"question {number}", f"What is a monad, part {number}?")
        ran(repo, f"grep -{'abcde'[number]} monad", failed=True, session=f"question {number}", agent="codex")
    api.memory_write("Migrate the orders table.", "Open steps", str(repo))
    told = brief(repo)
    assert section(told, "What was asked") == ["- What is a monad, part 4?"]
    assert "- Asked: Fix the total\n- Open: Add a test\n- Failed: pytest tests/test_cart.py (failed)" in told
    assert "Migrate the orders table." in told and "save it and its reason with memory_write" in told

    session("finish", "Go on", {"Add a test": "completed"})
    ran(repo, "pytest tests/test_cart.py", session="finish", agent="codex")
    api.memory_forget("Open steps", str(repo))
    assert not [part for part in ("Add a test", "test_cart", "Migrate") if part in brief(repo)]
