"""Opens audio and video files for reading."""

from pathlib import Path
from typing import Any

import av
from av.container import InputContainer


def open_container(source: Any) -> InputContainer:
    """`source` is a path or a seekable file. A playlist that poses as a recording cannot reach the network."""
    return av.open(str(source) if isinstance(source, Path) else source, "r", options={"protocol_whitelist": "file"})
