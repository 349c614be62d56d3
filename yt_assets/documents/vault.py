"""A folder of Markdown notes that Obsidian opens: one for each video, in a folder for each channel, and an index."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from yt_assets.documents.rendering import render, was_written, write_unless_edited
from yt_assets.library.summaries import Summary
from yt_assets.records import Span, Video
from yt_assets.text import file_name

_ID_IN_NAME = re.compile(r".* \(([\w-]+)\)\.md")


@dataclass(frozen=True)
class Note:
    video: Video
    lang: str | None
    summary: Summary | None
    paragraphs: list[Span]


@dataclass(frozen=True)
class Vault:
    path: Path
    videos: int
    written: int
    kept: list[Path]  # edited notes. The newer text went into a numbered file beside each


def write_vault(folder: Path, notes: Iterable[Note]) -> Vault:
    """A note is known by the id in its name, so it may be renamed or moved within the folder."""
    paths = _notes_in(folder)
    count, written, kept = 0, 0, []
    for note in notes:
        video, count = note.video, count + 1
        usual = folder / file_name(video.channel or "Files") / f"{file_name(video.name)} ({video.video_id}).md"
        path = paths.setdefault(video.video_id, usual)
        content = render("note.md.jinja", **vars(note), properties=_properties(note))
        if not was_written(path, content):
            written += 1
            kept += [path] * (write_unless_edited(path, content) != path)
    listed = sorted(path.relative_to(folder) for path in paths.values())
    if not was_written(folder / "Videos.md", index := render("vault.md.jinja", paths=listed)):
        write_unless_edited(folder / "Videos.md", index)
    return Vault(folder, count, written, kept)


def _notes_in(folder: Path) -> dict[str, Path]:
    # Obsidian's own bin is the hidden folder .trash.
    shown = (path for path in sorted(folder.rglob("*).md")) if "/." not in f"/{path.relative_to(folder).as_posix()}")
    return {named[1]: path for path in shown if (named := _ID_IN_NAME.fullmatch(path.name))}


def _properties(note: Note) -> dict[str, str]:
    """As JSON, which is YAML that no title can break out of."""
    video = note.video
    known = {"title": video.title, "video_id": video.video_id, "channel": video.channel, "url": video.url}
    more = {"published": video.published_at, "duration_s": video.duration_s, "lang": note.lang, "tags": ["youtube"]}
    return {name: json.dumps(value, ensure_ascii=False) for name, value in (known | more).items() if value}
