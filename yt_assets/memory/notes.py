"""Writing, finding, forgetting and restoring pages. Whatever is replaced or forgotten goes to the history first."""

import os
import re
import uuid
from contextlib import suppress
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from yt_assets import file_sharing, text
from yt_assets.errors import NotFoundError, UsageError, YtError
from yt_assets.files import locked, write_atomically
from yt_assets.memory import events, pages, projects, sessions
from yt_assets.memory.listing import stamps_of
from yt_assets.memory.pages import HANDOFFS, PINNED, SESSIONS, Page
from yt_assets.memory.projects import Project, file_name
from yt_assets.memory.redaction import redact_sure
from yt_assets.records import now

MAX_NOTE_SIZE, MAX_TITLE_SIZE = 200_000, 300
Outcome = Literal["created", "replaced", "appended", "unchanged"]


class Place(NamedTuple):
    project: Project
    name: str  # the path within the project's wiki

    @property
    def path(self) -> Path:
        return self.project.wiki / self.name

    @property
    def kind(self) -> Literal["note", "session", "handoff"]:
        return (
            "session"
            if self.name.startswith(f"{SESSIONS}/")
            else "handoff"
            if self.name.startswith(f"{HANDOFFS}/")
            else "note"
        )

    @property
    def is_pinned(self) -> bool:
        return self.name.startswith(f"{PINNED}/")


class Version(NamedTuple):
    """`file` is what was once at `place`."""

    place: Place
    file: Path

    def read(self) -> Page:
        return pages.read(self.file, self.place.path.stem)


def prepared(body: str, title: str = "") -> Page:
    """Checked, and without secrets. With no title, it is named by its first line."""
    if len(body.encode(errors="replace")) > MAX_NOTE_SIZE or len(title.encode(errors="replace")) > MAX_TITLE_SIZE:
        raise UsageError(f"A note holds {MAX_NOTE_SIZE:,} bytes at most, and its title {MAX_TITLE_SIZE}. Split it.")
    if not (body := redact_sure(text.clean_lines(body))):
        raise UsageError("The note is empty. Say what to remember.")
    front = pages.front_matter(body)
    first_line = text.shorten(text.clean(body[len(front) :].lstrip("# \n").partition("\n")[0]), 80)
    own_title = pages.parse(body, first_line).title if front else first_line
    return Page(redact_sure(text.clean(title)) or own_title or "Untitled", body)


def write(project: Project, page: Page, *, by_title: bool, append: bool, pin: bool | None) -> tuple[Place, Outcome]:
    """Only a title that the writer gave, and not one taken from the text, can replace another note."""
    projects.make_private(project.home)
    with locked(projects.write_lock(project.home)):
        others = f"{SESSIONS}/", f"{HANDOFFS}/"
        names = {title: name for name, title in _titles(project).items() if not name.startswith(others)}
        for number in count(1):
            title = page.title if number == 1 else f"{page.title} ({number})"
            old = Place(project, names[_key(title)]) if _key(title) in names else None
            before = old and pages.read(old.path)
            if by_title or not before or before.text == _as_read(Page(title, page.text)).text:
                break
        if old and before and append and by_title:
            content = _appended(pages.read_text(old.path), page.text)
        else:  # front matter is often the user's own, such as tags, and outlives the text
            front = pages.front_matter(before.text) if before and not pages.front_matter(page.text) else ""
            content = Page(title, f"{front}\n\n{page.text}".lstrip()).content
        if text.size(content) > 5 * MAX_NOTE_SIZE:
            raise UsageError(f"{title} has grown past {5 * MAX_NOTE_SIZE:,} bytes. Start another note.")
        pin = bool(old and old.is_pinned) if pin is None else pin
        place = old if old and old.is_pinned == pin else _free_place(project, f"{PINNED}/" * pin, title)
        if old and place != old:
            place.path.parent.mkdir(exist_ok=True)
            file_sharing.replace(old.path, place.path)
        if before == pages.parse(text.clean_lines(content), title):
            return place, "unchanged"
        replace(place, content)
        return place, "created" if not before else "appended" if append else "replaced"


def _as_read(page: Page) -> Page:
    return pages.parse(page.content.strip(), page.title)


def _appended(saved: str, addition: str) -> str:
    """What the file holds stays as it is."""
    newline = "\r\n" if "\r\n" in saved else "\n"
    return saved.rstrip("\r\n") + f"\n\n{addition}\n".replace("\n", newline)


def hand_off(project: Project, page: Page) -> Place:
    projects.make_private(project.home)
    place = Place(project, f"{HANDOFFS}/{now():%Y-%m-%d-%H%M%S}-{uuid.uuid4().hex[:6]}.md")
    write_atomically(place.path, Page(f"Handoff: {page.title}", page.text).content)
    return place


def replace(place: Place, content: str | bytes) -> None:
    if place.path.exists():
        _keep(place)
    write_atomically(place.path.resolve(), content)  # a note may be a link into a vault


def _keep(place: Place) -> None:
    write_atomically(place.project.history / place.name / f"{now():%Y%m%d-%H%M%S-%f}.md", place.path.read_bytes())


def _free_place(project: Project, folder: str, title: str) -> Place:
    """Not one that has another note's history, which a purge of this note would erase."""
    for number in count(1):
        place = Place(project, f"{folder}{file_name(title)}{f'-{number}' * (number > 1)}.md")
        past = (Version(place, file) for file in pages.in_folder(project.history / place.name)[:1])
        if not place.path.exists() and all(_title_of(version) == _key(title) for version in past):
            return place
    raise AssertionError


def _key(title: str) -> str:
    return text.clean(title).casefold()


def _title_of(version: Version) -> str:
    with suppress(OSError, YtError):
        return _key(version.read().title)
    return ""


@lru_cache(100_000)
def _title_at(wiki: str, name: str, stamp: str) -> str:
    with suppress(OSError, YtError):
        return _key(pages.read(Path(wiki, name)).title)
    return ""


def _titles(project: Project) -> dict[str, str]:
    """By page. Files are read only when their stamp is new."""
    wiki = str(project.wiki)
    return {name: _title_at(wiki, name, stamp) for name, stamp in stamps_of(project).items()}


def at_path(project: Project, wanted: str) -> Place | None:
    """The place that a whole path names, in any project."""
    wikis = project.wiki.parent
    if Path(wanted).is_relative_to(wikis) and len(parts := Path(wanted).relative_to(wikis).parts) > 1:
        return None if ".." in parts else Place(Project(project.home, parts[0]), "/".join(parts[1:]))
    return None


def _is_called(name: str, key: str) -> bool:
    file = (folded := _key(name)).rpartition("/")[2]
    return key in (folded, file, file.rpartition(".")[0])


def find(project: Project, wanted: str) -> Place | None:
    """By path, title or file name: in the project, or else among the global notes."""
    if place := at_path(project, wanted):
        return place if place.name in stamps_of(place.project) else None
    key = _key(wanted)
    for each in project.scope:
        titles = _titles(each)
        names = [name for name in titles if key and titles[name] == key] or [n for n in titles if _is_called(n, key)]
        if len(names) > 1:
            paths = ", ".join(str(each.wiki / name) for name in names[:5])
            raise UsageError(f"Several notes are called that. Give one path: {paths}")
        if names:
            return Place(each, names[0])
    return None


def get(project: Project, wanted: str) -> Place:
    if place := find(project, wanted):
        return place
    raise _not_found(project, wanted)


def _not_found(project: Project, wanted: str) -> NotFoundError:
    shown = text.shorten(text.clean(wanted), 200)
    return NotFoundError(f"{project.key} has no note {shown!r}. Give a title or path from a query, or its project.")


def _kept_in(project: Project) -> list[Version]:
    files = (file for file in project.history.rglob("[0-9]*.md") if file.is_file())
    return [Version(Place(project, file.parent.relative_to(project.history).as_posix()), file) for file in files]


def trace(project: Project, wanted: str) -> tuple[Place | None, list[Version]]:
    """A note, if it still exists, and its earlier versions, newest first, under whatever file name they had."""
    named = at_path(project, wanted)
    place, key = find(project, wanted), _key(wanted)
    for each in [named.project] if named else project.scope:
        here = place if place and place.project == each else None
        kept = {version: _title_of(version) for version in _kept_in(each)}
        if here:
            names, titles = {here.name}, {_title_of(Version(here, here.path))}
        else:
            called = [v for v in kept if v.place == named or (key and kept[v] == key) or _is_called(v.place.name, key)]
            names, titles = {version.place.name for version in called}, {kept[version] for version in called}
        names |= {version.place.name for version, title in kept.items() if title in titles - {""}}
        if names:
            versions = sorted((v for v in kept if v.place.name in names), key=lambda v: v.file.name, reverse=True)
            return here, versions
    raise _not_found(project, wanted)


def forget(project: Project, wanted: str) -> Place:
    with locked(projects.write_lock(project.home)):
        place = get(project, wanted)
        _keep(place)
        _remove(place)
        return place


def purge(project: Project, wanted: str) -> Place:
    """Erase a note, forgotten or not, with all its versions."""
    with locked(projects.write_lock(project.home)):
        place, versions = trace(project, wanted)
        for each in {version.place for version in versions}:
            file_sharing.remove(each.project.history / each.name)
        for each in filter(None, {place, *(v.place for v in versions if not v.place.path.exists())}):
            _remove(each)
            for draft in each.path.parent.glob(f".*.md.{'[0-9a-f]' * 8}"):  # what a killed write left
                file_sharing.remove(draft)
        return place or versions[0].place


def purge_project(project: Project) -> None:
    """Files that are not pages, such as pictures, are the user's, and stay."""
    if project.wiki.resolve().parent != project.wiki.parent.resolve():
        raise UsageError(f"{project.wiki} links to a folder of your own. Nothing was erased. Remove the link first.")
    with locked(projects.write_lock(project.home)):
        for folder in (project.history, project.events):
            file_sharing.remove(folder)
        for parent, _, names in os.walk(project.wiki, topdown=False):
            for name in names:
                if pages.is_page(name) or re.fullmatch(r"\..*\.md\.[0-9a-f]{8}", name):
                    file_sharing.remove(Path(parent, name))
            with suppress(OSError):
                Path(parent).rmdir()


def _remove(place: Place) -> None:
    """A session's events go too, or they would bring its page back. The page may have been renamed."""
    title = _title_of(Version(place, place.path))
    file_sharing.remove(place.path)
    for log in events.logs_of(place.project):
        is_loose = not sessions.page_of(place.project, log).exists()
        if is_loose and (log.stem == place.path.stem or _key(sessions.Session(events.read(log)).page().title) == title):
            events.remove(log)


def chosen(versions: list[Version], number: int) -> Version:
    if not 1 <= number <= len(versions):
        raise NotFoundError(f"That note has {text.counted(len(versions), 'earlier version')}, so there is no {number}.")
    return versions[number - 1]


def restore(project: Project, wanted: str, number: int) -> Place:
    """What it replaces goes to the history in turn."""
    with locked(projects.write_lock(project.home)):
        place, versions = trace(project, wanted)
        version = chosen(versions, number)
        replace(place := place or versions[0].place, version.file.read_bytes())
        return place
