"""A folder of Markdown notes that Obsidian opens: one for each video, in a folder for each channel, and an index."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from yt_assets import file_sharing
from yt_assets.documents.rendering import render
from yt_assets.files import write_atomically
from yt_assets.library import made_files, summaries, transcripts, viewing
from yt_assets.library.database import open_library
from yt_assets.records import Progress, Video
from yt_assets.text import file_name
from yt_assets.transcripts.sentences import paragraphs_of

# With the number of a newer text that was written beside an edited note.
_ID_IN_NAME = re.compile(r".* \((?P<id>[\w-]+)\)(?P<number>\.\d+)?\.md")
_INDEX = "Videos.md"
_VIDEOS_PER_READ = 10
# Changes whenever a video's transcript, corrections, summary or kept passages do.
_VERSIONS = """SELECT video_id, concat(transcripts.created_at, summarized_at, corrected, kept) FROM transcripts
    LEFT JOIN (SELECT video_id, concat(max(created_at), count(*)) AS summarized_at FROM summaries GROUP BY ALL)
    USING (video_id)
    LEFT JOIN (SELECT video_id, list((heard, meant) ORDER BY heard)::VARCHAR AS corrected FROM corrections GROUP BY ALL)
    USING (video_id)
    LEFT JOIN (SELECT video_id, list((text, note) ORDER BY passage_id)::VARCHAR AS kept FROM passages GROUP BY ALL)
    USING (video_id)"""


@dataclass(frozen=True)
class Vault:
    path: Path
    videos: int
    written: int
    kept: list[Path]  # edited notes. The newer text went into a numbered file beside each


def write_vault(home: Path, folder: Path, videos: Sequence[Video], progress: Progress) -> Vault:
    """A note is known by the id in its name, so it may be renamed or moved within the folder."""
    paths, written, kept = _notes_by_id(folder), 0, []
    with open_library(home) as db:
        versions = dict(db.execute(_VERSIONS).fetchall())
    videos = [video for video in videos if video.video_id in versions]
    stamps = _Stamps(home, folder, versions)
    stale = [video for video in videos if not stamps.is_current(video, paths.get(video.video_id))]
    for start in range(0, len(stale), _VIDEOS_PER_READ):
        progress("exporting", start, len(stale))
        with open_library(home) as db:
            read = [
                (video, transcript, summaries.latest(db, video.video_id), viewing.passages(db, video.video_id))
                for video in stale[start : start + _VIDEOS_PER_READ]
                if (transcript := transcripts.get(db, video.video_id))
            ]
        for video, transcript, summary, passages in read:
            usual = folder / file_name(video.channel or "Files") / f"{file_name(video.name)} ({video.video_id}).md"
            path = paths.setdefault(video.video_id, usual)
            content = render(
                "note.md.jinja",
                video=video,
                summary=summary,
                passages=passages,
                paragraphs=paragraphs_of(transcript.cues),
                properties=_properties(video, transcript.lang),
            )
            if not made_files.began_as(path, content):
                written += 1
                kept += [path] * (made_files.write_sealed(path, content) != path)
            stamps.mark_current(video, path)
    stamps.save()
    _write_index(folder, paths)
    return Vault(folder, len(videos), written, kept)


def remove_notes(folder: Path, ids: Sequence[str]) -> None:
    """Those that nobody edited, and their titles in the index."""
    for path, named in list(_notes_in(folder)):
        if named["id"] in ids and made_files.has_intact_seal(path):
            file_sharing.remove(path)
            with suppress(OSError):
                path.parent.rmdir()
    if indexes := [path for path in folder.glob("Videos*.md") if made_files.has_intact_seal(path)]:
        for path in indexes:
            if re.fullmatch(r"Videos\.\d+", path.stem):
                file_sharing.remove(path)
        _write_index(folder, {key: path for key, path in _notes_by_id(folder).items() if key not in ids})


class _Stamps:
    """What each note was last written from, so that an unchanged one needs no reading of its transcript."""

    def __init__(self, home: Path, folder: Path, versions: dict[str, str]) -> None:
        self._file = home / "cache" / "exports" / f"{_short_hash(folder)}.json"
        self._versions, self._release = versions, version("yt-assets")
        self._known: dict[str, str] = {}
        with suppress(OSError, ValueError):
            self._known = json.loads(file_sharing.read_bytes(self._file))

    def is_current(self, video: Video, path: Path | None) -> bool:
        return path is not None and self._known.get(_short_hash(video.video_id)) == self._stamp(video, path)

    def mark_current(self, video: Video, path: Path) -> None:
        self._known[_short_hash(video.video_id)] = self._stamp(video, path)

    def save(self) -> None:
        write_atomically(self._file, json.dumps(self._known))

    def _stamp(self, video: Video, path: Path) -> str:
        return _short_hash((self._release, video, self._versions[video.video_id], path.lstat().st_mtime_ns))


def _short_hash(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _write_index(folder: Path, paths: dict[str, Path]) -> None:
    index = render("vault.md.jinja", paths=sorted(path.relative_to(folder) for path in paths.values()))
    if not made_files.began_as(folder / _INDEX, index):
        made_files.write_sealed(folder / _INDEX, index)


def _notes_by_id(folder: Path) -> dict[str, Path]:
    return {named["id"]: path for path, named in _notes_in(folder) if not named["number"]}


def _notes_in(folder: Path) -> Iterator[tuple[Path, re.Match[str]]]:
    for path in sorted(folder.rglob("*.md")):
        # Obsidian's own bin is the hidden folder .trash.
        if (named := _ID_IN_NAME.fullmatch(path.name)) and "/." not in f"/{path.relative_to(folder).as_posix()}":
            yield path, named


def _properties(video: Video, lang: str | None) -> dict[str, str]:
    """As JSON, which is YAML that no title can break out of."""
    known = {"title": video.title, "video_id": video.video_id, "channel": video.channel, "url": video.url}
    more = {"published": video.published_at, "duration_s": video.duration_s, "lang": lang, "tags": ["youtube"]}
    own = {"watched": video.watched, "later": video.later}
    return {name: json.dumps(value, ensure_ascii=False) for name, value in (known | more | own).items() if value}
