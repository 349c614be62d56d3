"""Addresses that the library must not hold, since SQL reads all of it. `feeds/` is backed up, and `private/` is not."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from yt_assets import file_sharing
from yt_assets.files import write_atomically

_FOLDERS = {True: "private", False: "feeds"}


@dataclass(frozen=True)
class Address:
    key: str  # the id of a feed, or of a video whose link has a password or a token
    url: str = field(repr=False)
    is_private: bool
    former: list[str] = field(default_factory=list)  # the ids that its other addresses would have had
    first_title: str = ""


def get(home: Path, key: str) -> Address | None:
    return next(filter(None, (_read(home / folder / f"{key}.json") for folder in _FOLDERS.values())), None)


def find(home: Path, key: str) -> Address | None:
    """Also by a former id."""
    everything = (_read(file) for folder in _FOLDERS.values() for file in (home / folder).glob("feed-*.json"))
    return get(home, key) or next((each for each in everything if each and key in each.former), None)


def keep(home: Path, address: Address) -> None:
    if address != get(home, address.key):
        write_atomically(home / _FOLDERS[address.is_private] / f"{address.key}.json", json.dumps(vars(address)), 0o600)
        file_sharing.remove(home / _FOLDERS[not address.is_private] / f"{address.key}.json")


def forget(home: Path, keys: set[str]) -> None:
    for folder in _FOLDERS.values():
        for file in (home / folder).glob("*.json"):
            if file.stem in keys and _read(file):
                file_sharing.remove(file)


def _read(file: Path) -> Address | None:
    with suppress(FileNotFoundError, ValueError, TypeError):
        return Address(**json.loads(file_sharing.read_bytes(file)))
    return None
