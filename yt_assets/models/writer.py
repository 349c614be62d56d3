"""The optional language model that writes unattended. It reads strangers' words, so its tools are off."""

import json
import shutil
import subprocess
import tempfile
from typing import Any

from yt_assets import text
from yt_assets.errors import UsageError, YtError
from yt_assets.settings import Settings

_TIMEOUT_S = 900
_CODEX_FEATURES = (
    "shell_tool unified_exec apps plugins remote_plugin tool_suggest browser_use computer_use image_generation "
    "multi_agent view_image sleep_tool goals hooks worktrees code_mode_host"
)
_ARGUMENTS = {
    "claude": ["--print", "--tools", "", "--strict-mcp-config", "--safe-mode", "--no-session-persistence"],
    "codex": [
        *("exec", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral", "--ignore-user-config"),
        *("-c", 'web_search="disabled"', "-c", "agents.enabled=false"),
        *(word for feature in _CODEX_FEATURES.split() for word in ("-c", f"features.{feature}=false")),
    ],
}


class Writer:
    def __init__(self, settings: Settings) -> None:
        if settings.writer == "off":
            raise UsageError("No writer is set. Choose one with `yt-ai config set YT_WRITER claude|codex|openai`.")
        self._settings = settings
        self.name = ":".join(filter(None, [settings.writer, settings.writer_model]))
        # Ollama's default context is 4,096 tokens, and it drops what does not fit without a word.
        self.max_input_size = settings.writer_input_bytes or (9_000 if settings.writer == "openai" else 300_000)

    def ask_for_object(self, prompt: str) -> dict[str, Any]:
        """The first JSON object in the reply, since models like to wrap it in prose or a fence."""
        reply = self._ask_service(prompt) if self._settings.writer == "openai" else self._ask_program(prompt)
        try:
            found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))[0]
        except ValueError:
            raise YtError(f"The writer did not answer in JSON: {text.shorten(text.clean(reply), 120)}") from None
        return found

    def _ask_program(self, prompt: str) -> str:
        name, model = self._settings.writer, self._settings.writer_model
        if not (program := shutil.which(name)):
            raise YtError(f"The writer `{name}` is not on PATH. Install it and sign in, or unset YT_WRITER.")
        command = [program, *_ARGUMENTS[name], *(["--model", model] if model else [])]
        with tempfile.TemporaryDirectory() as empty:
            try:
                done = subprocess.run(
                    command, input=prompt.encode(), capture_output=True, cwd=empty, timeout=_TIMEOUT_S
                )
            except subprocess.TimeoutExpired:
                raise YtError(f"The writer `{name}` gave no answer in {_TIMEOUT_S} s.") from None
        if done.returncode:
            said = text.clean((done.stderr.strip() or done.stdout).decode(errors="replace").strip().rpartition("\n")[2])
            raise YtError(f"The writer `{name}` failed ({text.shorten(said, 200)}). Check that it is signed in.")
        return done.stdout.decode(errors="replace")

    def _ask_service(self, prompt: str) -> str:
        from openai import APIError, OpenAI

        settings = self._settings
        if not settings.writer_model:
            raise UsageError("The `openai` writer needs a model's name. Set YT_WRITER_MODEL.")
        key = settings.writer_api_key.get_secret_value() if settings.writer_api_key else "unused"
        try:
            with OpenAI(api_key=key, base_url=settings.writer_url, timeout=_TIMEOUT_S) as client:
                reply = client.chat.completions.create(
                    model=settings.writer_model,
                    messages=[{"role": "user", "content": prompt}],
                    response_format={"type": "json_object"},
                )
        except APIError as error:
            raise YtError(f"The writer failed ({cause_of(error)}). Check YT_WRITER_URL, its model and key.") from None
        return "".join(choice.message.content or "" for choice in reply.choices)


def cause_of(error: Exception) -> str:
    """For OpenAI's errors, whose own message may quote the key."""
    return f"{type(error).__name__} {getattr(error, 'status_code', '')}".strip()
