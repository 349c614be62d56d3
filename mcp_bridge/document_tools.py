"""Tools for documents and media. They write only under the home."""

import re
from pathlib import PurePosixPath
from typing import Literal

from mcp_bridge import waiting
from mcp_bridge.registry import Json, tool
from yt_assets import api, settings
from yt_assets.text import file_name


def _choice(since: str, max_minutes: float, query: str, videos: str) -> Json:
    named = videos.replace(",", " ").split()
    return {"since": since or None, "max_minutes": max_minutes, "query": query or None, "videos": named}


def _in_home(out: str, folder: str) -> str | None:
    """Only the last part of a path counts."""
    return str(settings.load().home / folder / file_name(PurePosixPath(out.replace("\\", "/")).name)) if out else None


@tool("documents", "reads")
def compile(since: str = "", max_minutes: float = 20, query: str = "", videos: str = "", cursor: str = "") -> Json:
    """Linked highlight clips within max_minutes: the best matches of query, or of the videos (comma-separated ids),
    or of those published since a date (default today)."""
    waiting.settle()
    return waiting.run("compile_highlights", cursor, **_choice(since, max_minutes, query, videos))


@tool("documents", "fetches")
def supercut(since: str = "", max_minutes: float = 20, query: str = "", videos: str = "", out: str = "") -> Json:
    """Cut compile's clips into one labelled video. out: a name ending in .mp4."""
    waiting.settle()
    return waiting.run("supercut", **_choice(since, max_minutes, query, videos), out=_in_home(out, "supercuts"))


@tool("documents", "fetches")
def frame(video_id: str, at: str = "", out: str = "") -> Json:
    """See a video's picture at a time such as 1:23. Without at, see all its distinct slides, four to a row, in the
    order of the times returned."""
    if not at:
        return waiting.run("frames", video=api.absolute(video_id))
    taken = api.frame(video_id, at, _in_home(out, "frames"))
    return {**api.to_plain(taken), "images": [taken.path]}


@tool("documents", "fetches")
def render(kind: Literal["slides", "book"], name: str, markdown: str = "", chapter: int = 1, look: str = "") -> Json:
    """Save Markdown as a deck (--- between slides) or as one chapter of a book, and make the PDF. Cite with
    `> [exact words](quote:ID)`, which is checked and timed, and `![caption](frame:ID@1:23)`. look: pages to see."""
    pages = [int(number) for number in re.findall(r"[0-9]{1,5}", look)]
    return waiting.run("render", kind=kind, name=name, markdown=markdown, chapter=chapter, preview=pages)
