"""Reading and changing settings."""

import os
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, get_args, get_origin

from dotenv import set_key, unset_key
from pydantic import SecretStr

from yt_assets import settings
from yt_assets.errors import NotFoundError, UsageError
from yt_assets.files import locked

MASK = "********"


@dataclass(frozen=True)
class Setting:
    key: str
    value: str
    source: settings.Source
    is_set: bool
    secret: bool
    description: str
    choices: list[str] | None


@dataclass(frozen=True)
class Changed:
    setting: Setting
    written_to: Path
    scope: Literal["global", "project"]
    warning: str | None

    def json_fields(self) -> dict[str, object]:
        warning = {"warning": self.warning} if self.warning else {}
        return vars(self.setting) | {"written_to": self.written_to, "scope": self.scope} | warning


def config_path() -> Path:
    """The home's `config.env`."""
    return settings.config_file()


def config_list(*, reveal: bool = False) -> list[Setting]:
    """Every setting, with its value and where that comes from. Secrets are masked unless `reveal`."""
    values = settings.raw_values()
    return [_describe(key, values, reveal) for key in settings.FIELDS]


def config_get(key: str, *, reveal: bool = False) -> Setting:
    """One setting."""
    return _describe(_known(key), settings.raw_values(), reveal)


def config_set(key: str, value: str, *, project: bool = False, trusted: bool = True) -> Changed:
    """Store a setting in the home, or in `./.env`. There, or when not `trusted`, only harmless ones are taken."""
    key = _changeable(key, trusted and not project)
    if not value.isprintable():
        raise UsageError(f"The value of {key} must be one line of text.")
    if key in ("YT_COOKIES_FILE", "YT_WHISPER_MODEL", "YT_EMBEDDING_MODEL") and "/" in value and Path(value).exists():
        value = str(Path(value).resolve())
    elif key == "YT_COOKIES_FILE" and value:
        value = str(Path(value).expanduser().resolve())
    settings.parse({key: value} if value else {})
    return _change(key, value, project)


def config_unset(key: str, *, project: bool = False, trusted: bool = True) -> Changed:
    """Return a setting to its default."""
    return _change(_changeable(key, trusted), None, project)


def _change(key: str, value: str | None, project: bool) -> Changed:
    file = (Path(".env") if project else settings.config_file()).resolve()  # or a link would be replaced
    with locked(settings.find_home() / "locks" / "config"):
        os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
        if not project:
            file.chmod(0o600)
        if value is not None:
            set_key(file, key, value)
        elif key in file.read_text("utf-8", "replace"):
            unset_key(file, key)
    setting, scope = config_get(key), "project" if project else "global"
    warning = None
    if setting.source not in (scope, "default", "global"):
        warning = f"{key} is also set in {'the environment' if setting.source == 'env' else './.env'}, which wins."
    elif key.startswith("YT_EMBEDDING_"):
        warning = "Search keeps its present model until `yt-ai reembed` has run."
    return Changed(setting, file, "project" if project else "global", warning)


def _known(key: str) -> str:
    if (upper := key.strip().upper()) in settings.FIELDS:
        return upper
    hint = "".join(f" Did you mean {close}?" for close in get_close_matches(upper, settings.FIELDS, 1))
    raise NotFoundError(f"unknown setting: {key}.{hint} `yt-ai config list` shows them all.")


def _changeable(key: str, trusted: bool) -> str:
    key = _known(key)
    if key == "YT_HOME":
        raise UsageError("YT_HOME says where the settings are kept, so it can be set only in the environment.")
    if not trusted and not settings.is_harmless(key):
        raise UsageError(
            f"{key} names a program, path, address, secret or cloud service, so it is set only for the whole home "
            f"and only from a terminal: yt-ai config set {key} VALUE"
        )
    return key


def _describe(key: str, values: dict[str, tuple[str, settings.Source]], reveal: bool) -> Setting:
    _, info = settings.FIELDS[key]
    kinds = [info.annotation, *get_args(info.annotation)]
    secret = SecretStr in kinds
    choices = next((list(get_args(kind)) for kind in kinds if get_origin(kind) is Literal), None)
    default = settings.find_home() if key == "YT_HOME" else info.default
    shown = "" if default is None else str(default).lower() if isinstance(default, bool) else str(default)
    value, source = values.get(key, (shown, "default"))
    masked = MASK if secret and value and not reveal else value
    return Setting(key, masked, source, source != "default", secret, info.description or "", choices)
