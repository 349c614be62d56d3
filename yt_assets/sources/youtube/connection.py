"""One configured, paced yt-dlp session, through which every request to YouTube goes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, urlsplit

from yt_dlp import YoutubeDL
from yt_dlp.extractor.youtube import YoutubeIE, YoutubeTabIE
from yt_dlp.networking import Request
from yt_dlp.utils import YoutubeDLError

from yt_assets.errors import FailureKind, UsageError
from yt_assets.files import read_text
from yt_assets.settings import Settings
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.sources.youtube.refusals import classify

_FIRST_RETRY_S = 0.1


class _Notes:
    """yt-dlp's logger. Some outcomes are only ever reported as a message."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def debug(self, message: str) -> None:
        """Progress chatter."""

    def warning(self, message: str) -> None:
        self.warnings.append(message)

    error = debug  # the exception says the same


class Connection(YoutubeDL):  # type: ignore[misc]
    def __init__(self, settings: Settings, pacer: Pacer) -> None:
        self.settings, self.pacer, self.notes = settings, pacer, _Notes()
        options = {
            "logger": self.notes,
            "color": "no_color",
            "noprogress": True,
            "cachedir": str(settings.home / "cache" / "yt-dlp"),
            "socket_timeout": settings.discover_timeout_s,
            "retries": 6,  # for a whole download, however long, and each goes on where the last one stopped
            "extractor_retries": 2,
            "retry_sleep_functions": {"http": lambda n: _FIRST_RETRY_S * 2**n},  # else an outage uses up all at once
            "proxy": webshare_url(settings) if settings.use_webshare else _plain_proxy(settings),
            "cookiesfrombrowser": (settings.cookies_browser,) if settings.cookies_browser else None,
            "cookiefile": _cookies(settings),
            "writesubtitles": True,  # or captions that need a PO token vanish without a warning
            "extractor_args": {"youtubetab": {"approximate_date": [""], "skip": ["authcheck"]}},
        }
        # Registering all of yt-dlp's extractors takes longer than a video's requests.
        with self.explaining_errors():  # which reads the cookies
            super().__init__(options, auto_init=False)
        for extractor in (YoutubeIE, YoutubeTabIE):
            self.add_info_extractor(extractor())

    def save_cookies(self) -> None:
        """They are a copy, and unreadable ones would fail once more on closing."""

    def urlopen(self, req: Any) -> Any:
        url = urlsplit(req if isinstance(req, str) else req.url)
        if (url.hostname or "").endswith("youtube.com") and not url.path.startswith("/feeds/"):
            self.pacer.wait_for_turn()
        return super().urlopen(req)

    def read(self, url: str, proxy: str | None = None) -> bytes:
        with self.urlopen(Request(url, proxies={"all": proxy} if proxy else None)) as response:
            content: bytes = response.read()
            return content

    @contextmanager
    def explaining_errors(self, of_known_video: bool = False) -> Iterator[None]:
        """Turn yt-dlp's errors into ours, without secrets, and pause background work on a block."""
        try:
            yield
        except YoutubeDLError as error:
            failure = classify(self.settings.redact(str(error)), of_known_video)
            if failure.kind is FailureKind.BLOCKED:
                self.pacer.note_block(str(failure))
            raise failure from None


def webshare_url(settings: Settings) -> str:
    if not (settings.webshare_username and settings.webshare_password):
        raise UsageError("Webshare is turned on without WEBSHARE_PROXY_USERNAME and WEBSHARE_PROXY_PASSWORD. Set both.")
    user = quote(settings.webshare_username.get_secret_value().removesuffix("-rotate"), safe="")
    return f"http://{user}-rotate:{quote(settings.webshare_password.get_secret_value(), safe='')}@p.webshare.io:80"


def _plain_proxy(settings: Settings) -> str | None:
    return settings.proxy.get_secret_value() if settings.proxy else None


def _cookies(settings: Settings) -> io.StringIO | None:
    """A copy, because yt-dlp rewrites the file that it is given, and processes would race to do so."""
    if not settings.cookies_file:
        return None
    path = settings.in_home(settings.cookies_file)
    if not path.is_file():
        raise UsageError(f"YT_COOKIES_FILE names {path}, which does not exist. Correct it or unset it.")
    return io.StringIO(read_text(path), newline=None)
