"""Which files of a folder are recordings and subtitles, and which of them belong together."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_OTHER_DATA_TOO = (".xml", ".json")
_SUBTITLES_ONLY = (".srt", ".vtt", ".sbv", ".smi", ".sami", ".ass", ".ssa", ".ttml", ".dfxp", ".json3")
SUBTITLE_SUFFIXES = (*_SUBTITLES_ONLY, *_OTHER_DATA_TOO)
# Those with a picture come first, since they also give frames and reels.
_RECORDING_SUFFIXES = tuple(
    f".{suffix}"
    for suffix in "mp4 mkv webm mov m4v avi wmv asf flv mpg mpeg ts m2ts mts ogv 3gp "  # noqa: SIM905
    "m4a m4b mp3 aac wav flac ogg oga opus wma aif aiff amr caf mka".split()
)
# What players allow between a recording's name and a subtitle file's suffix: `talk.en-US.sdh.srt`.
_TAGS = re.compile(r"(?:\.(?:[a-z]{2,3}(?:[-_][a-z0-9]{2,8}){0,2}|default|transcript|english|korean))*")


def is_subtitle_file(path: Path) -> bool:
    return path.suffix.lower() in SUBTITLE_SUFFIXES


def may_be_other_data(path: Path) -> bool:
    return path.suffix.lower() in _OTHER_DATA_TOO


def subtitles_beside(recording: Path) -> list[Path]:
    """The one with the shortest name first."""
    stem = _folded(recording.stem)
    alike = _siblings(recording, stem)
    own = (each for each in alike if is_subtitle_file(each) and stem in map(_stem_of, _owners(each, alike)))
    return sorted(own, key=lambda each: (len(each.stem), SUBTITLE_SUFFIXES.index(each.suffix.lower()), each.name))


def recording_beside(subtitles: Path) -> Path | None:
    return next(iter(_owners(subtitles, _siblings(subtitles, _folded(subtitles.name).split(".")[0]))), None)


def _owners(subtitles: Path, siblings: list[Path]) -> list[Path]:
    """`talk.en.srt` is for `talk.en.mp4` if there is one, and else for `talk.mp4`."""
    stem = _stem_of(subtitles)
    owners = [
        each
        for each in siblings
        if each.suffix.lower() in _RECORDING_SUFFIXES
        and stem.startswith(_stem_of(each))
        and _TAGS.fullmatch(stem.removeprefix(_stem_of(each)).removeprefix(each.suffix.lower()))
    ]
    longest = max((len(_stem_of(each)) for each in owners), default=0)
    nearest = (each for each in owners if len(_stem_of(each)) == longest)
    return sorted(nearest, key=lambda each: _RECORDING_SUFFIXES.index(each.suffix.lower()))


def _siblings(path: Path, start: str) -> list[Path]:
    with suppress(OSError), os.scandir(path.parent) as entries:  # a folder may let us read a file, and list none
        return sorted(Path(each) for each in entries if _folded(each.name).startswith(start) and each.is_file())
    return []


def _stem_of(path: Path) -> str:
    return _folded(path.stem)


def _folded(name: str) -> str:
    """A Mac may spell the same Korean name in two ways."""
    return unicodedata.normalize("NFC", name).lower()


def videos_in(folder: Path, home: Path) -> Iterator[Path]:
    """Its recordings, and the subtitle files that have none, with its subfolders'. Hidden ones are left out."""
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and Path(parent, name) != home)
        for path in (Path(parent, name) for name in sorted(names) if name[0] != "."):
            stands_alone = is_subtitle_file(path) and not may_be_other_data(path) and not recording_beside(path)
            if (stands_alone or path.suffix.lower() in _RECORDING_SUFFIXES) and path.is_file():
                yield path
