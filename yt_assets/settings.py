"""Settings and the home. The process environment wins over `./.env`, which wins over the home's `config.env`."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import time
from pathlib import Path
from typing import Annotated, Literal, get_args
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

import platformdirs
from dotenv import dotenv_values
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError

from yt_assets import file_sharing
from yt_assets.errors import UsageError
from yt_assets.home import find_home as find_home

Source = Literal["env", "project", "global", "default"]

# Marks a setting that a tool or a stranger's `.env` may change: it names no program, path, address or cloud service.
HARMLESS = object()
_LOWER = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Browser = Literal["brave", "chrome", "chromium", "edge", "firefox", "opera", "safari", "vivaldi", "whale"]
ComputeType = Literal["int8", "int8_float16", "int8_float32", "float16", "bfloat16", "float32", "auto"]


def _server_url(*schemes: str) -> AfterValidator:
    """A library that cannot parse a URL quotes it in its error, password and all."""

    def check(secret: SecretStr | None) -> SecretStr | None:
        with suppress(ValueError):
            parts = urlsplit(secret.get_secret_value() if secret else "")
            if parts.scheme in schemes and parts.port != 0 and "@" not in parts.path + parts.query + parts.fragment:
                return secret
        raise ValueError(f"it must be like {schemes[0]}://USER:PASSWORD@HOST:PORT, with / ? # in a password as %XX")

    return AfterValidator(check)


class Settings(BaseModel):
    """Each field is the variable `YT_<FIELD>`, unless it names another."""

    model_config = ConfigDict(frozen=True, alias_generator=lambda name: f"YT_{name.upper()}")

    home: Path = Field(description="The folder that holds the library. Read from the environment only.")
    model_cache: Path = Field(
        default=platformdirs.user_cache_path("yt-assets", appauthor=False) / "models",
        description="Where converted models are kept.",
    )
    downloads_dir: Path = Field(
        default=Path("downloads"), description="Where audio waits for Whisper; relative to the home."
    )
    log_file: Path = Field(default=Path("logs/common.jsonl"), description="The event log; relative to the home.")

    language: Annotated[str, _LOWER, HARMLESS] = Field(
        default="", pattern=r"^(?:[a-z]{2,3}(?:-[a-z0-9]+)?)?$", description="The language that you read, such as ko."
    )
    caption_langs: Annotated[str, HARMLESS] = Field(
        default="",
        pattern=r"^[\w, -]*$",
        description="Comma-separated languages whose human captions win over the spoken language's.",
    )
    whisper_model: str = Field(
        default="",
        description="A size (tiny to large-v3), a Hugging Face checkpoint or a folder, which then hears all speech. "
        "Blank for `small` and Parakeet on a CPU, and `large-v3-turbo` on a GPU.",
    )
    parakeet_langs: Annotated[str, _LOWER, HARMLESS] = Field(
        default="en", pattern=r"^[a-z, ]*$", description="Comma-separated languages that Parakeet hears on a CPU."
    )
    whisper_device: Annotated[Literal["auto", "cpu", "cuda"], _LOWER, HARMLESS] = Field(
        default="auto", description="`auto` takes a GPU whose libraries load."
    )
    whisper_compute_type: Annotated[ComputeType, _LOWER, HARMLESS] = Field(
        default="int8", description="The precision that Whisper runs in."
    )

    cluster_broker: Annotated[SecretStr | None, _server_url("redis", "rediss")] = Field(
        default=None, description="The workers' Redis URL. When it is set, Whisper runs on them."
    )
    cluster_database: Annotated[SecretStr | None, _server_url("postgresql", "postgres")] = Field(
        default=None, description="The workers' PostgreSQL URL."
    )
    cluster_folder: Path | None = Field(
        default=None, description="Where this machine sees the folder that it shares with the workers."
    )
    cluster_videos: Annotated[int, HARMLESS] = Field(
        default=8, ge=1, le=50, description="How many videos are under way at once when there are workers."
    )
    cluster_patience_s: Annotated[float, HARMLESS] = Field(
        default=60, ge=5, description="Seconds of silence from a worker before its video goes to another."
    )

    embedding_backend: Annotated[Literal["local", "openai"], _LOWER] = Field(
        default="local", description="`openai` sends transcripts and queries to that service."
    )
    embedding_model: str = Field(
        default="", description="Any model of the backend; blank for its default. Run `reembed` after a change."
    )
    chunk_target_s: Annotated[float, HARMLESS] = Field(
        default=25, ge=5, le=600, description="The longest stretch of speech that is searched as one, in seconds."
    )
    openai_api_key: SecretStr | None = Field(default=None, alias="OPENAI_API_KEY", description="For `openai`.")
    openai_base_url: str | None = Field(
        default=None, alias="OPENAI_BASE_URL", description="Another server that speaks OpenAI's protocol."
    )
    hf_token: SecretStr | None = Field(default=None, alias="HF_TOKEN", description="For gated Hugging Face models.")

    writer: Annotated[Literal["off", "claude", "codex", "openai"], _LOWER] = Field(
        default="off", description="A language model that writes unattended. Transcripts are sent to it."
    )
    writer_model: str = Field(default="", pattern=r"^(?:\w[\w.:/@\[\]-]*)?$", description="The writer's model.")
    writer_url: str = Field(default="http://127.0.0.1:11434/v1", description="The `openai` writer's address.")
    writer_api_key: SecretStr | None = Field(default=None, description="The `openai` writer's key, if it needs one.")
    writer_input_bytes: Annotated[int, HARMLESS] = Field(
        default=0, ge=0, description="The most text in one request; 0 means 9,000 for `openai`, else 300,000."
    )

    typesafe_api_key: SecretStr | None = Field(
        default=None, alias="TYPESAFE_API_KEY", description="For `subtitles review`."
    )
    typesafe_base_url: str | None = Field(
        default=None, alias="TYPESAFE_BASE_URL", description="Another address for that service."
    )

    cookies_browser: Annotated[Browser | None, _LOWER] = Field(
        default=None, description="Sign in to YouTube with this browser's cookies."
    )
    cookies_file: Path | None = Field(default=None, description="Sign in with this cookies.txt. It is never changed.")
    proxy: SecretStr | None = Field(default=None, description="An http, https or socks5 proxy URL for YouTube.")
    extractor_args: SecretStr | None = Field(
        default=None, description="yt-dlp's `--extractor-args`, such as `youtube:player_client=web`."
    )
    allow_private_hosts: bool = Field(
        default=False, description="Let feeds and links reach this machine and your own network."
    )
    use_webshare: bool = Field(default=False, description="Send all YouTube requests through Webshare.")
    captions_use_webshare: bool = Field(default=False, description="Send only caption requests through Webshare.")
    webshare_username: SecretStr | None = Field(
        default=None, alias="WEBSHARE_PROXY_USERNAME", description="From Webshare's proxy settings."
    )
    webshare_password: SecretStr | None = Field(
        default=None, alias="WEBSHARE_PROXY_PASSWORD", description="From Webshare's proxy settings."
    )
    requests_per_hour: Annotated[int, HARMLESS] = Field(
        default=800, ge=0, description="The pace of requests to YouTube, after a burst of a quarter of it; 0 is off."
    )

    discover_interval_s: Annotated[int, HARMLESS] = Field(
        default=3600, ge=1, description="Seconds between polls of the subscriptions."
    )
    discover_timeout_s: Annotated[float, HARMLESS] = Field(
        default=30, gt=0, description="Seconds to wait for a reply from YouTube."
    )
    digest_time: Annotated[time, HARMLESS] = Field(default=time(7), description="When the daily digest is written.")
    digest_to: SecretStr | None = Field(
        default=None, description="Where the digest is sent: Apprise URLs for mail or chat, with spaces between."
    )
    timezone: Annotated[ZoneInfo | None, HARMLESS] = Field(
        default=None, description="The time zone of dates and the digest, such as Asia/Seoul; blank for the system's."
    )
    toolsets: Annotated[str, _LOWER] = Field(
        default="", description="Comma-separated groups of tools to offer; blank for all."
    )
    mcp_port: int = Field(default=17435, ge=1, le=65535, description="Where `yt-ai up` serves MCP.")
    web_port: int = Field(default=17436, ge=1, le=65535, description="Where the library's pages are served.")
    mcp_wait_s: Annotated[float, HARMLESS] = Field(
        default=40, ge=0, le=45, description="Seconds that a tool waits for long work before it answers with a job."
    )
    worker_idle_s: Annotated[float, HARMLESS] = Field(
        default=600, ge=0, description="Seconds that the job worker keeps its models in memory after its last job."
    )
    memory_event_days: Annotated[int, HARMLESS] = Field(
        default=30, ge=1, description="Days that assistants' raw events are kept."
    )
    memory_capture_replies: bool = Field(
        default=False, description="Record the assistants' replies and their tools' error messages too."
    )
    history_runs: Annotated[int, HARMLESS] = Field(default=500, ge=1, description="How many Dagster runs are kept.")

    @property
    def zone(self) -> ZoneInfo:
        from tzlocal import get_localzone_name

        return self.timezone or ZoneInfo(get_localzone_name() or "UTC")

    @property
    def signs_in(self) -> bool:
        return bool(self.cookies_browser or self.cookies_file)

    def in_home(self, path: Path) -> Path:
        """Resolve a path setting, so that it never depends on the working folder."""
        return self.home / path.expanduser()

    def shared_folder_of(self, video_id: str) -> Path | None:
        return self.in_home(self.cluster_folder) / "yt-assets" / video_id if self.cluster_folder else None

    def redact(self, text: str) -> str:
        return redact(text, (each.get_secret_value() for each in vars(self).values() if isinstance(each, SecretStr)))


def redact(text: str, secrets: Iterable[str]) -> str:
    for secret in filter(None, secrets):
        text = text.replace(secret, "***")
        # Libraries write a URL in their own way, but its password still stands before an @.
        if found := re.search(r"://[^:/]*:(.+)@", secret):
            text = text.replace(f":{found[1]}@", ":***@").replace(f":{unquote(found[1])}@", ":***@")
    return text


FIELDS = {str(info.alias): (name, info) for name, info in Settings.model_fields.items()}


def is_harmless(key: str) -> bool:
    return key in FIELDS and HARMLESS in FIELDS[key][1].metadata


def is_secret(key: str) -> bool:
    return key in FIELDS and SecretStr in get_args(FIELDS[key][1].annotation)


_of_caller: ContextVar[dict[str, str] | None] = ContextVar("settings_of_caller", default=None)


def act_for_caller(given: dict[str, str]) -> None:
    """Add these to this thread's environment. One worker runs the jobs of callers whose settings differ."""
    _of_caller.set(given)


def environment() -> dict[str, str]:
    """The settings that the environment gives."""
    return {key: os.environ[key] for key in FIELDS if key in os.environ} | (_of_caller.get() or {})


@dataclass
class _Project:
    file: Path | None = None


_project = _Project()


def read_project_file(path: Path | None) -> None:
    """Make this process heed a `.env`. Only the CLI does: servers start in strangers' repositories."""
    _project.file = path


def config_file() -> Path:
    return find_home() / "config.env"


def raw_values() -> dict[str, tuple[str, Source]]:
    """Each setting that is not blank, with the place that it comes from."""
    project = _read(_project.file) if _project.file else {}
    layers: list[tuple[Source, dict[str, str | None]]] = [
        ("global", _read(config_file()) | {"YT_HOME": None}),
        ("project", {key: value for key, value in project.items() if is_harmless(key)}),
        ("env", dict(environment())),
    ]
    return {key: (value, source) for source, layer in layers for key in FIELDS if (value := layer.get(key))}


def _read(path: Path) -> dict[str, str | None]:
    if not path.is_file():
        return {}
    with file_sharing.retrying(lambda: path.open(encoding="utf-8-sig", errors="replace")) as stream:
        return dotenv_values(stream=stream, interpolate=False)


def parse(values: dict[str, str]) -> Settings:
    try:
        return Settings.model_validate(values | {"YT_HOME": find_home()})
    except ValidationError as error:
        problem = error.errors()[0]
        key = problem["loc"][0]
        cause = problem["msg"].removeprefix("Value error, ")
        raise UsageError(f"{key}: {cause}. Correct it with `yt-ai config set {key} VALUE`.") from None


def user_zone() -> ZoneInfo:
    return load().zone


def load() -> Settings:
    return parse({key: value for key, (value, _) in raw_values().items()})
