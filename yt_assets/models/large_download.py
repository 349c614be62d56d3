"""Downloads a file of gigabytes from Hugging Face, whose own client can neither resume one nor be cancelled."""

import shutil
from http import HTTPStatus
from pathlib import Path

from yt_assets import file_sharing
from yt_assets.errors import YtError
from yt_assets.files import sha256_of
from yt_assets.records import Progress

_TIMEOUT_S = 60


def download_large(name: str, revision: str, target: Path, size: int, sha256: str, progress: Progress) -> None:
    """A public repository's file of `target`'s name. What an earlier call left in `target` is kept."""
    from huggingface_hub import get_session, hf_hub_url

    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("ab") as file:
        if (missing := size - file.tell()) > 0:
            if shutil.disk_usage(target.parent).free < (needed := missing + size // 2):  # and room to convert it
                raise YtError(f"{name} needs {needed / 1e9:.1f} GB in {target.parent.parent}. Free some space.")
            url = hf_hub_url(name, target.name, revision=revision)
            headers = {"Range": f"bytes={file.tell()}-"}
            with get_session().stream("GET", url, headers=headers, timeout=_TIMEOUT_S, follow_redirects=True) as reply:
                if reply.raise_for_status().status_code != HTTPStatus.PARTIAL_CONTENT:
                    file.truncate(file.seek(0))
                for chunk in reply.iter_bytes(2**20):
                    file.write(chunk)
                    progress(f"downloading {name} ({size / 1e9:.1f} GB, once)", file.tell(), size)
    if sha256_of(target) != sha256:
        file_sharing.remove(target)
        raise YtError(f"The download of {name} was damaged. It starts again next time.")
