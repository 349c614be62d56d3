"""A file that downloads only what is read."""

import io
from typing import Any

_FIRST_BLOCK, _LARGEST_BLOCK = 256 * 1024, 1024 * 1024


class RemoteFile(io.RawIOBase):
    def __init__(self, size: int | None) -> None:
        self._position, self._size = 0, size
        self._start, self._block = 0, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END and self._size is None:
            self._fetch(0, 1)
        self._position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size or 0}[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._size is not None and self._position >= self._size:
            return 0
        offset = self._position - self._start
        if not 0 <= offset < len(self._block):
            # Little after a jump, which may be followed by another, and ever more while the reading goes on.
            length = min(2 * len(self._block), _LARGEST_BLOCK) if offset == len(self._block) else 0
            self._start, self._block, offset = self._position, self._fetch(self._position, max(length, _FIRST_BLOCK)), 0
        content = self._block[offset : offset + len(buffer)]
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)

    def _fetch(self, start: int, length: int) -> bytes:
        """Downloads this part, and sets `_size`."""
        raise NotImplementedError
