"""A yt-dlp session for everything but YouTube. It has none of YouTube's cookies, proxy or pace."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from yt_dlp import YoutubeDL
from yt_dlp.networking import Request
from yt_dlp.networking.exceptions import HTTPError
from yt_dlp.utils import GeoRestrictedError, UnsupportedError, YoutubeDLError

from yt_assets import text
from yt_assets.errors import FailureKind, SourceError
from yt_assets.settings import Settings
from yt_assets.sources.addresses import host_of, hosts_only
from yt_assets.sources.web.guard import GuardedRH, PrivateHostError, RefusedError, Reply


class MissingError(SourceError):
    """The server has nothing at that address."""


class _Silence:
    """yt-dlp's logger. Its messages quote addresses."""

    def debug(self, message: str) -> None:
        """What matters is raised too."""

    warning = error = debug


class Session(YoutubeDL):  # type: ignore[misc]
    def __init__(self, settings: Settings, with_extractors: bool = False) -> None:
        self.settings = settings
        options = {
            "logger": _Silence(),
            "color": "no_color",
            "noprogress": True,
            "cachedir": str(settings.home / "cache" / "yt-dlp"),
            "socket_timeout": settings.discover_timeout_s,
            "retries": 4,
            "fragment_retries": 4,
            "retry_sleep_functions": {"http": lambda n: 0.1 * 2**n},
            "skip_unavailable_fragments": False,
            "noplaylist": True,  # a video inside a list means that video
            "writesubtitles": True,  # or many extractors do not look for them
            "writeautomaticsub": True,
            "format": "b*",
            "ignore_no_formats_error": True,
            # Each would hand an address to another program, which knows nothing of the guard.
            "check_formats": False,
            "ffmpeg_location": os.path.join(os.devnull, "ffmpeg"),  # noqa: PTH118
        }
        super().__init__(options, auto_init=with_extractors and "no_verbose_header")

    def build_request_director(self, handlers: Any, preferences: Any = None) -> Any:
        ours: list[Any] = [GuardedRH]
        if any(each.RH_KEY == "CurlCFFI" for each in handlers):
            from yt_assets.sources.web.browser import BrowserRH  # curl-cffi is an extra of yt-dlp's

            ours.append(BrowserRH)
        return super().build_request_director([partial(each, self.settings.allow_private_hosts) for each in ours])

    def process_subtitles(self, *offered: Any) -> None:
        """We choose the track. yt-dlp would fail on one that has no language."""

    def open(self, address: str, headers: dict[str, str] | None = None) -> Reply:
        reply: Reply = self.urlopen(Request(address, headers=headers))
        return reply

    def read(self, address: str, headers: dict[str, str] | None = None) -> bytes:
        with explaining_errors(address), self.open(address, headers) as reply:
            return bytes(reply.read())


@contextmanager
def explaining_errors(address: str) -> Iterator[None]:
    """The message names the host, and no more of any address."""
    try:
        yield
    except YoutubeDLError as error:
        raise _explained(error, host_of(address)) from None


def _explained(error: Exception, host: str) -> SourceError:
    causes = list(_causes(error))

    def find(kind: type) -> Any:
        return next((each for each in causes if isinstance(each, kind)), None)

    if refusal := find(RefusedError):
        is_private = isinstance(refusal, PrivateHostError)
        return SourceError(FailureKind.NEEDS_ACCESS if is_private else FailureKind.PERMANENT, str(refusal))
    if find(UnsupportedError):
        return SourceError(FailureKind.PERMANENT, f"That page of {host} has no video, sound or feed that can be found.")
    if re.search("ffmpeg|DRM", str(error)):
        return SourceError(FailureKind.PERMANENT, "It is protected, or is streamed in a way that cannot be read.")
    said = re.sub(r"^(?:ERROR: )*(?:\[[\w:.]+\] (?:\S+: )?)?", "", hosts_only(text.clean(str(error))))
    said = text.shorten(re.split(r" \(caused by|; please report|\.? (?:Use|You might want to use) ", said)[0], 240)
    status = refused.status if (refused := find(HTTPError)) else None
    if status in (404, 410):
        return MissingError(FailureKind.PERMANENT, f"{host} does not have it (HTTP {status}). Check the address.")
    if status in (401, 402, 403) or find(GeoRestrictedError) or "--cookies" in str(error):
        cause = f"HTTP {status}" if status else said
        return SourceError(FailureKind.NEEDS_ACCESS, f"{host} refuses it ({cause}). Cookies are for YouTube alone.")
    return SourceError(FailureKind.RETRY, f"{host} could not be read ({said.rstrip('.')}). Try again later.")


def _causes(error: Any) -> Iterator[BaseException]:
    seen = []
    while isinstance(error, BaseException) and error not in seen:
        yield error
        seen.append(error)
        wrapped = getattr(error, "exc_info", None) or (None, None)
        error = getattr(error, "cause", None) or wrapped[1] or error.__context__
