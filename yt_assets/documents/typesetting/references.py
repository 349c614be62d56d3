"""Checks and fills in what a document refers to: quotes, moments, frames, figures and formulas."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from yt_assets import text
from yt_assets.documents import frames
from yt_assets.documents.quotes import QuoteFinder
from yt_assets.documents.typesetting.markdown import Document, Node, node, plain, walk
from yt_assets.errors import UsageError, YtError
from yt_assets.library import transcripts, videos
from yt_assets.library.database import open_library
from yt_assets.records import Progress, Video, link_to
from yt_assets.settings import Settings

MAX_PICTURES, MAX_PICTURE_MB = 500, 30
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
_NOTATION = re.compile(r"(quote|video|frame):([^@]*)(?:@(.*))?", re.I)
_PROBLEMS_SHOWN = 20


class Resolver:
    """Pictures are copied into `folder`, which is all that Typst may read."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self._settings, self._folder = settings, folder
        self.cited: dict[str, Video] = {}
        self.pictures: dict[str, str] = {}  # where each file in the folder is mentioned
        self.quotes = 0
        self._finders: dict[str, QuoteFinder] = {}
        self._frames: dict[str, list[tuple[float, str]]] = {}
        self._problems: list[str] = []

    def resolve(self, documents: Sequence[Document], progress: Progress) -> None:
        """Reports all problems together, and fetches frames only when there is none."""
        for document in documents:
            for each in walk(document.blocks):
                with self._noting(place := f"{document.path.name}:{each['line']}"):
                    self._resolve(each, document.path.parent, place)
        self._raise_problems(UsageError)
        for done, (video_id, wanted) in enumerate(self._frames.items()):
            progress("fetching frames", done, len(self._frames))
            with self._noting(self.pictures[wanted[0][1]]):
                taken = frames.frames_at(self._settings, self.cited[video_id], [at_s for at_s, _ in wanted], "jpg")
                for frame, (_, name) in zip(taken, wanted, strict=True):
                    (self._folder / name).write_bytes(frame.path.read_bytes())
        self._raise_problems(YtError)

    @contextmanager
    def _noting(self, place: str) -> Iterator[None]:
        try:
            yield
        except YtError as error:
            self._problems.append(f"{place}: {error}")
            if len(self._problems) == _PROBLEMS_SHOWN:
                self._raise_problems(UsageError)

    def _raise_problems(self, kind: type[YtError]) -> None:
        if self._problems:
            raise kind("\n".join(self._problems))

    def _resolve(self, each: Node, home_of_file: Path, place: str) -> None:
        if each["kind"] == "math":
            from yt_assets.documents.typesetting.mathematics import formula

            each["tree"] = formula(each["text"])
        elif each["kind"] in ("link", "image") and (notation := _NOTATION.fullmatch(unquote(each["target"]))):
            self._cite(each, notation[1].lower(), self._video(notation[2]), notation[3], place)
        elif each["kind"] == "image":
            suffix, content = (".svg", each["drawing"].encode()) if "drawing" in each else _figure(home_of_file, each)
            (self._folder / self._name_picture(each, suffix, place)).write_bytes(content)
        elif each["kind"] == "link" and not re.match("(?:https?://|mailto:)", each["target"], re.I):
            each["kind"] = "span"

    def _cite(self, each: Node, what: str, video: Video, typed_time: str | None, place: str) -> None:
        at_s = text.parse_timestamp(typed_time or "")
        if (what == "frame") != (each["kind"] == "image") or (at_s is None and (typed_time or what == "frame")):
            raise UsageError("Write [words](quote:ID), [words](video:ID@1:23) or ![caption](frame:ID@1:23).")
        if what == "quote":
            at_s = self._verify(each, video, at_s)
        elif at_s is not None:
            frames.check_time(video, at_s)
        if what == "frame":
            self._frames.setdefault(video.video_id, []).append((at_s or 0, self._name_picture(each, ".jpg", place)))
        else:
            each["kind"] = "quote" if what == "quote" else "moment"
        link, ts = (video.url, "") if at_s is None else (link_to(video.url, at_s), text.timestamp(at_s))
        each["source"] = {"title": video.name, "ts": ts, "link": link}

    def _verify(self, quote: Node, video: Video, near_s: float | None) -> float:
        if video.video_id not in self._finders:
            with open_library(self._settings.home) as db:
                if (transcript := transcripts.get(db, video.video_id)) is None:
                    raise UsageError(f"{video.video_id} has no transcript yet. Fetch it first.")
            self._finders[video.video_id] = QuoteFinder(transcript.cues)
        written = re.sub(r'^["“„«「](.*)["”“»」]$', r"\1", plain(quote["children"]).strip())
        passage = self._finders[video.video_id].cite(written, near_s)
        if passage.text != plain(quote["children"]):
            quote["children"] = [node("text", quote["line"], text=passage.text)]
        self.quotes += 1
        return passage.start_s

    def _video(self, video_id: str) -> Video:
        if video_id not in self.cited:
            with open_library(self._settings.home) as db:
                self.cited[video_id] = videos.get(db, video_id)
        return self.cited[video_id]

    def _name_picture(self, image: Node, suffix: str, place: str) -> str:
        if len(self.pictures) >= MAX_PICTURES:
            raise UsageError(f"A document may have at most {MAX_PICTURES} pictures.")
        image["file"] = name = f"picture-{len(self.pictures)}{suffix}"
        self.pictures[name] = place
        return name


def _figure(folder: Path, image: Node) -> tuple[str, bytes]:
    named = unquote(image["target"])
    if re.match(r"[A-Za-z][\w+.-]+:|//", named):
        raise UsageError(f"Pictures are not downloaded. Save {text.shorten(named, 80)} beside the document.")
    path = (folder / text.clean(named)).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise UsageError(f"{named} is outside the document's folder. Copy it there.")
    if path.suffix.lower() not in _PICTURE_SUFFIXES or not path.is_file():
        raise UsageError(f"There is no picture {named}. It must be one of {', '.join(_PICTURE_SUFFIXES)}.")
    if path.stat().st_size > MAX_PICTURE_MB * 1_000_000:
        raise UsageError(f"{named} is over the limit of {MAX_PICTURE_MB} MB.")
    return path.suffix.lower(), path.read_bytes()
