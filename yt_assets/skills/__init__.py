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

    @property
    def steps(self) -> str:
        return _read(self.name)

    def prompt(self, value: str) -> str:
        given = f"\n\n{self.argument.capitalize()}: {value}" if value else ""
        return f"{self.steps}\n\n{_read('_rules')}{given}\n"


PLAYBOOKS = [
    Playbook("summarize", "Summarize a video, with its key moments", "yt", "video"),
    Playbook("highlights", "List a video's best moments, linked to the second", "yt", "video"),
    Playbook("qa", "Answer questions about a video, or write study questions", "yt", "video"),
    Playbook("digest", "Summarize what the subscriptions brought", "yt", "date", is_optional=True),
    Playbook("review", "Write one essay on the threads across recent videos", "yt", "since", is_optional=True),
    Playbook("group", "Summarize several videos or a channel together", "yt", "videos"),
    Playbook("subtitle", "Make translated subtitles for a video", "youtube-subtitle", "video"),
    Playbook("config", "Show or change settings", "yt-agent", "request", is_optional=True, is_prompt=False),
    Playbook("setup", "Check the installation and follow channels", "yt-agent", is_prompt=False),
]
_SKILLS = {
    "yt": "Summarize, quote, search and answer questions about YouTube videos, and write digests and reviews of "
    "subscriptions. Use for any YouTube link, and for questions about what the user has watched.",
    "youtube-subtitle": "Make natural, well-timed subtitles (SRT, VTT) in Korean or any language for a YouTube video "
    "or a local video, audio or subtitle file. Use when asked for subtitles, captions or 자막.",
    "yt-agent": "Operate the user's local YouTube library with the yt-ai command: fetch videos, manage subscriptions "
    "and settings, and diagnose failures.",
}


def skill_files(program: str = "yt-ai") -> dict[str, str]:
    """By path within a host's skills folder."""
    files = {}
    for name, description in _SKILLS.items():
        parts = [_read(f"_{name}"), *(book.steps for book in PLAYBOOKS if book.skill == name), _read("_rules")]
        body = "\n\n".join([*parts, _without_tools(program)])
        files[f"{name}/SKILL.md"] = f"---\nname: {name}\ndescription: {json.dumps(description)}\n---\n\n{body}\n"
    return files


def command_files(program: str = "yt-ai") -> dict[str, str]:
    return {
        f"yt-{book.name}.md": f"---\ndescription: {json.dumps(book.description)}\n---\n\n"
        f"{book.prompt('$ARGUMENTS' if book.argument else '')}\n{_without_tools(program)}\n"
        for book in PLAYBOOKS
    }


def _without_tools(program: str) -> str:
    return _read("_commands") + ("" if program == "yt-ai" else f"\n\nOn this machine, `yt-ai` is `{program}`.")


def _read(name: str) -> str:
    return (_FOLDER / f"{name}.md").read_text("utf-8").strip()
