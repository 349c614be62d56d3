"""One configured, paced yt-dlp session, through which every request to YouTube goes."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from optparse import OptParseError
from typing import Any
from urllib.parse import quote, urlsplit

from yt_dlp import YoutubeDL
from yt_dlp.extractor.youtube import YoutubeIE, YoutubeTabIE
from yt_dlp.networking import Request
from yt_dlp.networking.exceptions import HTTPError, RequestError
from yt_dlp.networking.impersonate import ImpersonateTarget
from yt_dlp.options import create_parser
from yt_dlp.utils import YoutubeDLError

from yt_assets.errors import FailureKind, SourceError, UsageError
from yt_assets.files import read_text
from yt_assets.settings import Settings
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.sources.youtube.refusals import OutdatedError, classify

_FIRST_RETRY_S = 0.1
_VERSION = version("yt-dlp")  # as loaded, which an update does not change
Arguments = dict[str, list[str]]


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
        self.user_arguments = extractor_arguments(settings)
        options = {
            "logger": self.notes,
            "color": "no_color",
            "noprogress": True,
            "cachedir": str(settings.home / "cache" / "yt-dlp"),
            "socket_timeout": settings.discover_timeout_s,
            "retries": 6,  # for a whole download, however long, and each goes on where the last one stopped
            "fragment_retries": 6,
            "skip_unavailable_fragments": False,
            "extractor_retries": 2,
            "noplaylist": True,  # or a stream with several cameras is a playlist
            "retry_sleep_functions": {"http": lambda n: _FIRST_RETRY_S * 2**n},  # else an outage uses up all at once
            "proxy": webshare_url(settings) if settings.use_webshare else _plain_proxy(settings),
            "cookiesfrombrowser": (settings.cookies_browser,) if settings.cookies_browser else None,
            "cookiefile": _cookies(settings),
            "writesubtitles": True,  # or captions that need a PO token vanish without a warning
            "extractor_args": dict(self.user_arguments),
        }
        # Registering all of yt-dlp's extractors takes longer than a video's requests.
        with self.explaining_errors():
            super().__init__(options, auto_init=False)
        for extractor in (YoutubeIE, YoutubeTabIE):
            self.add_info_extractor(extractor())
        self.set_arguments("youtubetab", {"approximate_date": [""], "skip": ["authcheck"]})

    def set_arguments(self, extractor: str, ours: Arguments) -> None:
        """The user's own stay, and come first."""
        theirs = self.user_arguments.get(extractor, {})
        self.params["extractor_args"][extractor] = theirs | {key: theirs.get(key, []) + ours[key] for key in ours}

    def save_cookies(self) -> None:
        """They are a copy, and unreadable ones would fail once more on closing."""

    def urlopen(self, req: Any) -> Any:
        url = urlsplit(req if isinstance(req, str) else req.url)
        if (url.hostname or "").endswith("youtube.com") and not url.path.startswith("/feeds/"):
            self.pacer.wait_for_turn()
        return super().urlopen(req)

    def read(self, url: str, proxy: str | None = None, impersonate: bool = False) -> bytes:
        """`impersonate` looks like a browser if curl-cffi is installed, as in yt-dlp's own downloader."""
        proxies, response = {"all": proxy} if proxy else None, None
        if impersonate and self._impersonate_target_available(browser := ImpersonateTarget()):
            try:
                response = self.urlopen(Request(url, proxies=proxies, extensions={"impersonate": browser}))
            except HTTPError:
                raise
            except RequestError:
                pass  # on Windows, curl cannot open its certificates at a path outside the ANSI code page
        with response or self.urlopen(Request(url, proxies=proxies)) as response:
            content: bytes = response.read()
            return content

    def explain(self, said: object, of_known_video: bool = False) -> SourceError:
        """What yt-dlp said as an error of ours, without secrets."""
        return classify(re.sub(r"\bpot=[^&\s]+", "pot=***", self.settings.redact(str(said))), of_known_video)

    def noted(self, failure: SourceError) -> SourceError:
        """A block pauses background work, and signs of an old yt-dlp show in `status`."""
        if failure.kind is FailureKind.BLOCKED:
            self.pacer.note_block(str(failure))
        elif isinstance(failure, OutdatedError):
            self.pacer.note_failing_version(_VERSION)
        return failure

    @contextmanager
    def explaining_errors(self, of_known_video: bool = False) -> Iterator[None]:
        try:
            yield
        except YoutubeDLError as error:
            raise self.noted(self.explain(error, of_known_video)) from None


def extractor_arguments(settings: Settings) -> dict[str, Arguments]:
    if not settings.extractor_args:
        return {}
    for_each_extractor = re.split(r"\s+(?=[\w-]+:)", settings.extractor_args.get_secret_value().strip())
    try:
        options, _ = create_parser().parse_args([f"--extractor-args={each}" for each in for_each_extractor])
    except OptParseError:  # whose message repeats the value, which may hold a token
        raise UsageError(
            "YT_EXTRACTOR_ARGS must look like youtube:player_client=web,tv;formats=missing_pot, without quotes, "
            "and with a space before each further extractor. Correct it or unset it."
        ) from None
    return dict(options.extractor_args)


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
