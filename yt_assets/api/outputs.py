"""Where a made file goes."""

from pathlib import Path

from yt_assets.errors import UsageError
from yt_assets.library import made_files


def output_path(home: Path, out: str | Path | None, usual: Path, suffixes: str) -> Path:
    """`out`, or `usual`'s name within it if it is a folder, or else `usual`.

    Someone else's file is refused if `out` names it. Otherwise `made_files.write` takes a numbered name beside it.
    """
    if not out:
        return usual
    if (target := Path(out).expanduser().resolve()).is_dir():
        return target / usual.name
    if suffixes and target.suffix.lower() not in suffixes.split():
        raise UsageError(f"The output must end in {' or '.join(suffixes.split())}, unlike {target.name}.")
    if not made_files.may_replace(home, target):
        if made_files.is_fetched(home, target):
            raise UsageError(f"That would overwrite {target}, the original of a video in the library. Choose another.")
        raise UsageError(
            f"That would overwrite {target}, which was edited or not made here. Choose another path, or remove it."
        )
    return target
