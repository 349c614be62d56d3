"""Which project a folder or a name means, and where its memory is kept."""

import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from yt_assets import file_sharing, text
from yt_assets.errors import UsageError
from yt_assets.memory import identity
from yt_assets.memory.identity import checkout_of, root_of

GLOBAL = "global"
OPT_OUT_FILE = ".yt-ai-no-memory"


class Project(NamedTuple):
    home: Path
    key: str  # `global`, a name that was typed, or a repository's name with a hash of where it was first seen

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
        return identity.off_switch(self.home, self.key)

    @property
    def scope(self) -> list["Project"]:
        """What is visible from here."""
        return list(dict.fromkeys([self, Project(self.home, GLOBAL)]))


def make_private(home: Path) -> None:
    (home / "memory").mkdir(0o700, parents=True, exist_ok=True)


def write_lock(home: Path) -> Path:
    return home / "locks" / "memory"


def of_folder(home: Path, folder: Path) -> Project:
    root = root_of(folder.resolve())
    return Project(home, identity.key_of(home, root, file_name(root.name)))


def set_recording(project: Project, on: bool) -> None:
    if on:
        if (root := identity.root_for(project.home, project.key)) and has_opt_out_file(root):
            raise UsageError(f"A file {OPT_OUT_FILE} in or above {root} keeps recording off. Delete it first.")
        file_sharing.remove(project.off_switch)
    else:
        make_private(project.home)
        project.off_switch.parent.mkdir(exist_ok=True)
        project.off_switch.touch()


def has_opt_out_file(folder: Path) -> bool:
    return any((place / OPT_OUT_FILE).exists() for place in (folder, *folder.parents, root_of(folder)))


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
    folded, plain = unicodedata.normalize("NFC", name).lower(), file_name(name)
    # Two names must never share a folder, so one that cannot be a folder's name gets a hash.
    typed = Project(home, folded if plain == folded else f"{plain}-{identity.short_hash(folded)}")
    if typed.key == GLOBAL or typed.wiki.is_dir():
        return typed
    if checkout_of(here := Path.cwd()) and file_name(root_of(here).name) == plain:
        return of_folder(home, here)
    # A repository that was renamed answers to both of its names.
    names = {record.key: file_name(Path(record.root).name) for record in identity.records(home).values()}
    if folded in names:
        return Project(home, folded)
    repositories = (each for each in known(home) if "@" in each.key)
    matches = [each for each in repositories if each.key == folded or plain in (each.name, names.get(each.key))]
    if len(matches) > 1:
        raise UsageError(f"Several projects are called {name}. Choose from {', '.join(each.key for each in matches)}.")
    return matches[0] if matches else typed


def file_name(title: str) -> str:
    """Also easy to type in a shell, and free of the @ in a project's key."""
    plain = "-".join(text.file_name(re.sub(r"[@`'$;&(){}!,]", " ", title)).lower().split())
    return text.file_name(plain.encode()[:100].decode(errors="ignore").strip(".-~")).lower()
