"""The optional language model that writes unattended. It reads strangers' words, so its tools are off."""

import json
import re
from typing import Any

from yt_assets import text
from yt_assets.errors import UsageError, YtError
from yt_assets.models import writer_programs
from yt_assets.settings import Settings

_TIMEOUT_S = 900
# Reasoning models on some servers put their thoughts before the answer.
_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


class Writer:
    def __init__(self, settings: Settings) -> None:
        if settings.writer == "off":
            raise UsageError("No writer is set. Choose one with `yt-ai config set YT_WRITER claude|codex|openai`.")
        self._settings = settings
        self.name = ":".join(filter(None, [settings.writer, settings.writer_model]))
        # Question and answer must fit into 4,096 tokens, the default context of Ollama and LM Studio.
        self.max_input_size = settings.writer_input_bytes or (9_000 if settings.writer == "openai" else 300_000)

    def ask_for_object(self, prompt: str) -> dict[str, Any]:
        """The first JSON object in the reply, since models like to wrap it in prose or a fence."""
        if self._settings.writer == "openai":
            from yt_assets.models.writer_service import ask
        else:
            ask = writer_programs.ask
        reply = _THOUGHTS.sub("", ask(self._settings, prompt, _TIMEOUT_S))
        try:
            found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))[0]
        except ValueError:
            raise YtError(f"The writer did not answer in JSON: {text.shorten(text.clean(reply), 120)}") from None
        return found


def cause_of(error: Exception) -> str:
    """For OpenAI's errors, whose own message may quote the key."""
    return f"{type(error).__name__} {getattr(error, 'status_code', '')}".strip()
