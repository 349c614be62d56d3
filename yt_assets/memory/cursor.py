"""Recovers the payloads that Cursor garbles on Windows.

Cursor saves a payload as UTF-8 in the temporary folder, and has PowerShell pipe it to the hook. PowerShell reads it in
the system's code page, which on a Korean system loses bytes for good, closing quotes among them.
"""

import re
import time
from contextlib import suppress
from pathlib import Path

from yt_assets.memory.pages import modified

_IDS = re.compile(rb'"(?:hook_event_name|conversation_id|generation_id|tool_use_id)": ?"[\w-]*')
_MAX_AGE_S = 60


def original(body: bytes, temporary: Path, code_page: str) -> bytes:
    """Cursor's own file of this event. Without one, the conversion is undone if it lost nothing."""
    ids = _IDS.findall(body)
    for file in sorted(temporary.glob("cursor-hook-payload-*.json"), key=modified, reverse=True):
        with suppress(OSError):
            if ids and modified(file) > time.time() - _MAX_AGE_S and _IDS.findall(saved := file.read_bytes()) == ids:
                return saved
    with suppress(UnicodeError):
        # Windows passes the bytes that its code page lacks through as control characters.
        undone = (
            bytes([ord(letter)]) if letter < "\xa0" else letter.encode(code_page) for letter in body.decode("utf-8-sig")
        )
        return b"".join(undone).decode().encode()
    return body
