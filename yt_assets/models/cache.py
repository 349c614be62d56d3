"""Downloads a model once, converts it once, and publishes the result atomically."""

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from yt_assets import file_sharing
from yt_assets.errors import YtError
from yt_assets.files import explain, locked, write_atomically
from yt_assets.settings import Settings

_SIZES = "sizes.json"


def prepared(settings: Settings, name: str, recipe: str, build: Callable[[Path], None]) -> Path:
    """The folder of `name` as converted by `recipe`. `build` fills it when it is missing or damaged."""
    folder = _folder(settings, name, recipe)
    if _is_whole(folder):
        return folder
    with locked(folder.with_name(f"{folder.name}.lock")):
        if not _is_whole(folder):
            draft = folder.with_name(f"{folder.name}.draft")
            for leftover in (draft, folder):
                file_sharing.remove(leftover)
            draft.mkdir()
            try:
                build(draft)
                sizes = {file.relative_to(draft).as_posix(): file.stat().st_size for file in draft.rglob("*.*")}
                write_atomically(draft / _SIZES, json.dumps(sizes))
                file_sharing.replace(draft, folder)
            except YtError:
                raise
            except Exception as error:  # each converter has errors of its own for a file that is cut short
                raise YtError(explain(error, draft) or str(unavailable(name, error))) from error
            finally:
                file_sharing.remove_if_unused(draft)
    return folder


def is_prepared(settings: Settings, name: str, recipe: str) -> bool:
    return _is_whole(_folder(settings, name, recipe))


def _folder(settings: Settings, name: str, recipe: str) -> Path:
    readable = re.sub(r"[^\w.-]+", "-", name)[-60:].strip("-.")
    identity = hashlib.sha256(f"{name} {recipe}".encode()).hexdigest()[:10]
    return settings.in_home(settings.model_cache) / f"{readable}-{identity}"


def _is_whole(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / _SIZES).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False


def download(settings: Settings, name: str, patterns: list[str], revision: str | None = None) -> Path:
    """The folder that holds the matching files of a Hugging Face repository. A local folder is itself."""
    if (local := Path(name).expanduser()).is_absolute() and local.is_dir():
        return local
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns, **hub_arguments(settings)))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise unavailable(name, error) from error


def hub_arguments(settings: Settings) -> dict[str, Any]:
    """For any call that may reach the hub."""
    from huggingface_hub import constants

    # Behind a mirror this may be set to decades, and the HTTP client overflows above 24 days.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 86400)
    return {"token": settings.hf_token.get_secret_value() if settings.hf_token else None}


def unavailable(name: str, error: Exception) -> YtError:
    cause = str(error).strip().partition("\n")[0]
    return YtError(
        f"The model {name} could not be loaded ({cause}). Check its name or full path, and the network. "
        "If its download is damaged, remove it with `hf cache rm`."
    )
