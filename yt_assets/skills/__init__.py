"""The playbooks, and the three forms made from them: skills, slash commands and MCP prompts."""

import json
from dataclasses import dataclass
from pathlib import Path

_FOLDER = Path(__file__).with_name("playbooks")


@dataclass(frozen=True)
class Playbook:
    name: str
    description: str
    skill: str
    argument: str = ""
    is_optional: bool = False
    is_prompt: bool = True
    appendix: str = ""  # a part that several playbooks share

    @property
    def steps(self) -> str:
        return _read(self.name)

    def prompt(self, value: str) -> str:
        given = f"\n\n{self.argument.capitalize()}: {value}" if value else ""
        return f"{_joined([self])}{given}\n"


PLAYBOOKS = [
    Playbook("summarize", "Summarize a video, with its key moments", "yt", "video"),
    Playbook("highlights", "List a video's best moments, linked to the second", "yt", "video"),
    Playbook("qa", "Answer questions about a video, or write study questions", "yt", "video"),
    Playbook("presentation", "Make a slide deck of a video, as a PDF", "yt", "video", appendix="_notation"),
    Playbook("book", "Make a book of a course or several videos, as a PDF", "yt", "videos", appendix="_notation"),
    Playbook("digest", "Summarize what the subscriptions brought", "yt", "date", is_optional=True),
    Playbook("review", "Write one essay on the threads across recent videos", "yt", "since", is_optional=True),
    Playbook("group", "Summarize several videos or a channel together", "yt", "videos"),
    Playbook("subtitle", "Make translated subtitles for a video", "youtube-subtitle", "video"),
    Playbook("memory", "Recall or record what was learned, or hand work over", "yt-agent", "request", is_optional=True),
    Playbook("config", "Show or change settings", "yt-agent", "request", is_optional=True, is_prompt=False),
    Playbook("setup", "Check the installation and follow channels", "yt-agent", is_prompt=False),
]
_SKILLS = {
    "yt": "Summarize, quote, search and answer questions about YouTube videos, and make digests, slide decks, "
    "books and highlight reels of them. Use for any YouTube link, and for questions about what the user has watched.",
    "youtube-subtitle": "Make natural, well-timed subtitles (SRT, VTT) in Korean or any language for a YouTube video "
    "or a local video, audio or subtitle file. Use when asked for subtitles, captions or 자막.",
    "yt-agent": "Operate the user's local YouTube library with the yt-ai command: fetch videos, manage subscriptions "
    "and settings, and diagnose failures. Also use to recall or save notes and handoffs that all assistants share.",
}


def skill_files(program: str = "yt-ai") -> dict[str, str]:
    """By path within a host's skills folder."""
    files = {}
    for name, description in _SKILLS.items():
        books = [book for book in PLAYBOOKS if book.skill == name]
        body = "\n\n".join([_read(f"_{name}"), _joined(books), _without_tools(program)])
        files[f"{name}/SKILL.md"] = f"---\nname: {name}\ndescription: {json.dumps(description)}\n---\n\n{body}\n"
    return files


def command_files(program: str = "yt-ai") -> dict[str, str]:
    return {
        f"yt-{book.name}.md": f"---\ndescription: {json.dumps(book.description)}\n---\n\n"
        f"{book.prompt('$ARGUMENTS' if book.argument else '')}\n{_without_tools(program)}\n"
        for book in PLAYBOOKS
    }


def _joined(books: list[Playbook]) -> str:
    appendices = dict.fromkeys(book.appendix for book in books if book.appendix)
    return "\n\n".join([*(book.steps for book in books), *map(_read, [*appendices, "_rules"])])


def _without_tools(program: str) -> str:
    return _read("_commands") + ("" if program == "yt-ai" else f"\n\nOn this machine, `yt-ai` is `{program}`.")


def _read(name: str) -> str:
    return (_FOLDER / f"{name}.md").read_text("utf-8").strip()
