"""Asks the user's own Claude Code or Codex, in an empty folder and without tools."""

import os
import subprocess
import tempfile
import tomllib
from pathlib import Path

import tomlkit

from yt_assets import text
from yt_assets.errors import YtError
from yt_assets.processes import find_program
from yt_assets.settings import Settings

_CODEX_FEATURES = (
    "shell_tool unified_exec apps plugins remote_plugin tool_suggest browser_use computer_use image_generation "
    "multi_agent view_image sleep_tool goals hooks worktrees code_mode_host"
)
_ARGUMENTS = {
    "claude": ["--print", "--tools", "", "--strict-mcp-config", "--safe-mode", "--no-session-persistence"],
    "codex": [
        *("exec", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral", "--ignore-user-config"),
        *("-c", 'web_search="disabled"', "-c", "agents.enabled=false", "-c", "analytics.enabled=false"),
        *(word for feature in _CODEX_FEATURES.split() for word in ("-c", f"features.{feature}=false")),
    ],
}
_CODEX_CONNECTION = ("cli_auth_credentials_store", "model", "model_provider", "openai_base_url", "chatgpt_base_url")


def ask(settings: Settings, prompt: str, timeout_s: int) -> str:
    name, model = settings.writer, settings.writer_model
    if not (program := find_program(name)):
        raise YtError(f"The writer `{name}` is not on PATH. Install it and sign in, or unset YT_WRITER.")
    options, secrets = _codex_connection() if name == "codex" else ([], {})
    with tempfile.TemporaryDirectory() as empty:
        try:
            done = subprocess.run(
                [program, *_ARGUMENTS[name], *options, *(["--model", model] if model else [])],
                input=prompt.encode(),
                capture_output=True,
                cwd=empty,
                env=os.environ | secrets,
                timeout=timeout_s,
            )
        except subprocess.TimeoutExpired:
            raise YtError(f"The writer `{name}` gave no answer in {timeout_s} s.") from None
    if done.returncode:
        # Claude Code prints the cause as its answer. Codex ends its log with it, in one line or several.
        log = (done.stdout.strip() or done.stderr.strip()).decode(errors="replace")
        said = log.rpartition("\nERROR:" if "\nERROR:" in log else "\n")[2]
        raise YtError(f"The writer `{name}` failed with code {done.returncode}: {text.shorten(text.clean(said), 300)}")
    return done.stdout.decode(errors="replace")


def _codex_connection() -> tuple[list[str], dict[str, str]]:
    """The options and variables that give back the login and the provider.

    The user's configuration is ignored because it may add tools, but it also says how to reach the model.
    """
    file = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    try:
        config = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
    except ValueError as error:
        raise YtError(f"{file} is not valid TOML ({error}).") from None
    kept = {key: config[key] for key in _CODEX_CONNECTION if key in config}
    secrets = {}
    if provider := config.get("model_providers", {}).get(config.get("model_provider")):
        # Other users can read a command line, so the provider's secrets go by the environment.
        if token := provider.pop("experimental_bearer_token", None):
            secrets[provider.setdefault("env_key", "YT_CODEX_TOKEN")] = token
        for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
            provider.setdefault("env_http_headers", {})[header] = variable = f"YT_CODEX_HEADER_{number}"
            secrets[variable] = value
        kept["model_providers"] = table = tomlkit.inline_table()
        table[config["model_provider"]] = provider
    return [word for key, value in kept.items() for word in ("-c", f"{key}={tomlkit.item(value).as_string()}")], secrets
