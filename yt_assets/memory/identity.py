"""Which project a folder belongs to, wherever it has been moved.

A key is made from the place where a project was first seen. The folder is known again by a random id in its `.git`
folder or, without one, by its number in the file system. `memory/places/ID` holds that id's key and last place.
"""

import hashlib
import json
import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from yt_assets import file_sharing

ID_FILE = "yt-assets-id"


class Record(NamedTuple):
    key: str
    root: str


def checkout_of(folder: Path) -> Path | None:
    """The top of the repository or worktree. A home folder kept in git does not claim all that is under it."""
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists() and each != Path.home()), None)


def root_of(folder: Path) -> Path:
    """The same for every subfolder and worktree of a repository. Read from git's files, since git is slow to start."""
    checkout = checkout_of(folder)
    if checkout is None or (checkout / ".git").is_dir():
        return checkout or folder
    private = _git_folder(checkout)
    if (private / "commondir").is_file():
        common = (private / os.fsdecode((private / "commondir").read_bytes()).strip()).resolve()
    elif private.parent.name == "worktrees" and not private.exists():  # its repository has been moved
        common = private.parents[1].resolve()
    else:
        return checkout  # a submodule
    return common.parent if common.name.startswith(".") else common


def key_of(home: Path, root: Path, name: str) -> str:
    """`name` starts the key of a project that is new."""
    first_key = f"{name}@{short_hash(os.path.normcase(root))}"
    if not root.is_dir():
        return next((record.key for record in records(home).values() if record.root == str(root)), first_key)
    known = _read(home, _id_of(root, create=True))
    if known and known.root == str(root):
        return known.key
    from yt_assets.files import locked

    try:
        with locked(home / "locks" / "memory-places"):
            return _register(home, root, name, first_key)
    except OSError:  # a read-only home can still be read
        return known.key if known else first_key


def records(home: Path) -> dict[str, Record]:
    """By id."""
    found = ((file.name, _read(home, file.name)) for file in sorted((home / "memory" / "places").glob("[!.]*")))
    return {folder_id: record for folder_id, record in found if record}


def root_for(home: Path, key: str) -> Path | None:
    return next((Path(record.root) for record in records(home).values() if record.key == key), None)


def off_switch(home: Path, key: str) -> Path:
    return home / "memory" / "off" / key


def short_hash(name: str) -> str:
    return hashlib.sha256(unicodedata.normalize("NFC", name).encode(errors="replace")).hexdigest()[:8]


def _register(home: Path, root: Path, name: str, first_key: str) -> str:
    folder_id, everything = _id_of(root), records(home)
    known = everything.get(folder_id)
    if not known:
        # A repository that is cloned again in its place goes on with the project. One that moved away took its key.
        here = next((record.key for record in everything.values() if record.root == str(root)), None)
        is_taken = any(record.key == first_key for record in everything.values())
        key = here or (f"{name}@{short_hash(folder_id)}" if is_taken else first_key)
    elif (before := Path(known.root)).is_dir() and before.samefile(root):
        key = known.key
    elif before.is_dir() and _id_of(before) == folder_id:  # a copy, since the original is still there
        file_sharing.remove(_git_folder(root) / ID_FILE)
        folder_id = _id_of(root, create=True)
        key = _split_off(home, known.key, f"{name}@{short_hash(folder_id)}")
    else:
        key = known.key
        for other_id, other in everything.items():
            if other == known and other_id != folder_id:  # it took the place meanwhile
                own_key = _split_off(home, key, f"{key.partition('@')[0]}@{short_hash(other_id)}")
                _write(home, other_id, other._replace(key=own_key))
    _write(home, folder_id, Record(key, str(root)))
    return key


def _split_off(home: Path, key: str, new_key: str) -> str:
    """Where recording was off, it stays off."""
    if off_switch(home, key).exists():
        off_switch(home, new_key).touch()
    return new_key


def _git_folder(root: Path) -> Path:
    entry = root / ".git"
    if entry.is_file():
        return root / os.fsdecode(entry.read_bytes()).removeprefix("gitdir:").strip()
    return entry if entry.is_dir() else root  # a bare repository is its own


def _id_of(root: Path, *, create: bool = False) -> str:
    git = _git_folder(root)
    with suppress(OSError):
        if (git / "HEAD").is_file() and (git / "objects").is_dir():
            if create and not os.path.lexists(git / ID_FILE):
                with suppress(FileExistsError), (git / ID_FILE).open("xb") as file:
                    file.write(os.urandom(16).hex().encode())
            if re.fullmatch(rb"[0-9a-f]{32}", found := (git / ID_FILE).read_bytes()):
                return found.decode()
    # A deleted folder's number is given out again. Where the system has no time of birth, the name must agree.
    status = root.stat()
    return f"{status.st_ino:x}-{short_hash(str(getattr(status, 'st_birthtime', root.name) if status.st_ino else root))}"


def _read(home: Path, folder_id: str) -> Record | None:
    with suppress(OSError, ValueError, TypeError):
        return Record(*json.loads(file_sharing.read_bytes(home / "memory" / "places" / folder_id)))
    return None


def _write(home: Path, folder_id: str, record: Record) -> None:
    from yt_assets.files import write_atomically

    (home / "memory").mkdir(0o700, parents=True, exist_ok=True)
    write_atomically(home / "memory" / "places" / folder_id, json.dumps(record))
