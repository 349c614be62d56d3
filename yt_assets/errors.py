"""Errors whose message is meant for the user: each names the cause and the next step."""

from enum import StrEnum


class FailureKind(StrEnum):
    BLOCKED = "blocked"
    RETRY = "retry"
    NOT_YET = "not_yet"
    NEEDS_ACCESS = "needs_access"
    PERMANENT = "permanent"

    @property
    def exit_code(self) -> int:
        return {FailureKind.BLOCKED: 3, FailureKind.NEEDS_ACCESS: 4}.get(self, 1)


class YtError(Exception):
    """The operation could not be done."""

    exit_code = 1


class UsageError(YtError):
    """The request itself is wrong."""

    exit_code = 2


class NotFoundError(YtError):
    """The library holds no such thing."""


class CancelledError(YtError):
    """The caller stopped the work. A `Watcher` raises it from `progress`."""


class PostponedError(YtError):
    """The video was not tried, and goes on waiting."""


class SourceError(YtError):
    """A video, listing or file could not be read."""

    def __init__(self, kind: FailureKind, message: str) -> None:
        super().__init__(message)
        self.kind = kind
        self.exit_code = kind.exit_code


class NoCaptionsError(SourceError):
    """Only captions were asked for, and the video has none."""

    def __init__(self) -> None:
        super().__init__(
            FailureKind.PERMANENT,
            "There are no captions in the spoken language, and only captions were asked for. "
            "Fetch it again without that option to have its speech recognized.",
        )
