"""Which project a folder or a name means, and where its memory is kept."""

import hashlib
import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from yt_assets import text
from yt_assets.errors import UsageError

GLOBAL = "global"
OPT_OUT_FILE = ".yt-ai-no-memory"


class Project(NamedTuple):
    home: Path
    key: str  # `global`, a name that was typed, or a repository's name with a mark of its place

    @property
    def name(self) -> str:
        return self.key.partition("@")[0]

    @property
    def wiki(self) -> Path:
        return self.home / "memory" / "wiki" / self.key

    @property
    def history(self) -> Path:
        return self.home / "memory" / "history" / self.key

    @property
    def events(self) -> Path:
        return self.home / "memory" / "events" / self.key

    @property
    def off_switch(self) -> Path:
        return self.home / "memory" / "off" / self.key

    @property
    def scope(self) -> list["Project"]:
        """What is visible from here."""
        return list(dict.fromkeys([self, Project(self.home, GLOBAL)]))


def make_private(home: Path) -> None:
    (home / "memory").mkdir(0o700, parents=True, exist_ok=True)


def write_lock(home: Path) -> Path:
    return home / "locks" / "memory"


def checkout_of(folder: Path) -> Path | None:
    """The top of the repository or worktree. A home folder kept in git does not claim all that is under it."""
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists() and each != Path.home()), None)


def root_of(folder: Path) -> Path:
    """The same for every subfolder and worktree of a repository. Read from git's files, since git is slow to start."""
    checkout = checkout_of(folder)
    if checkout is None or (checkout / ".git").is_dir():
        return checkout or folder
    private = checkout / os.fsdecode((checkout / ".git").read_bytes()).removeprefix("gitdir:").strip()
    if not (private / "commondir").is_file():
        return checkout  # a submodule
    common = (private / os.fsdecode((private / "commondir").read_bytes()).strip()).resolve()
    return common.parent if common.name.startswith(".") else common


def of_folder(home: Path, folder: Path) -> Project:
    root = root_of(folder.resolve())
    return Project(home, f"{file_name(root.name)}@{_mark(os.path.normcase(root))}")


def set_recording(project: Project, on: bool) -> None:
    if on:
        project.off_switch.unlink(missing_ok=True)
    else:
        make_private(project.home)
        project.off_switch.parent.mkdir(exist_ok=True)
        project.off_switch.touch()


def has_opted_out(project: Project, folder: Path) -> bool:
    places = (folder, *folder.parents, root_of(folder))
    return project.off_switch.exists() or any((place / OPT_OUT_FILE).exists() for place in places)


def known(home: Path) -> list[Project]:
    keys = {path.name for part in ("wiki", "history", "events") for path in (home / "memory" / part).glob("[!.]*/")}
    return [Project(home, key) for key in sorted(keys)]


def named(home: Path, name: str) -> Project:
    """By a folder's path, a key, a repository's name or any new name. With none, the working folder's."""
    name = name.strip()
    if name in ("", ".", "..") or name.startswith(("~", "./", "../")) or Path(name).is_absolute():
        folder = Path(os.path.expanduser(name))  # noqa: PTH111 - it does not raise for an unknown user
        if not folder.is_dir():
            raise UsageError(f"{text.clean(name)} is not a folder. Give a project's folder or its name.")
        return of_folder(home, folder)
    folded, here = unicodedata.normalize("NFC", name).lower(), of_folder(home, Path())
    # Two names must never share a folder, so one that cannot be a folder's name gets a mark.
    typed = Project(home, folded if file_name(name) == folded else f"{file_name(name)}-{_mark(folded)}")
    if typed.key == GLOBAL or typed.wiki.is_dir():
        return typed
    if here.key == folded or (here.name == file_name(name) and checkout_of(Path.cwd())):
        return here
    matches = [each for each in known(home) if each.key == folded or ("@" in each.key and each.name == file_name(name))]
    if len(matches) > 1:
        raise UsageError(f"Several projects are called {name}. Choose from {', '.join(each.key for each in matches)}.")
    return matches[0] if matches else typed


def file_name(title: str) -> str:
    """Also easy to type in a shell, and free of the @ in a project's key."""
    plain = "-".join(text.file_name(re.sub(r"[@`'$;&(){}!,]", " ", title)).lower().split())
    return text.file_name(plain.encode()[:100].decode(errors="ignore").strip(".-~")).lower()


def _mark(name: str) -> str:
    return hashlib.sha256(unicodedata.normalize("NFC", name).encode(errors="replace")).hexdigest()[:8]
