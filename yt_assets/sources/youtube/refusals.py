"""Sorts yt-dlp's errors into kinds. YouTube gives only prose, so this is the one place that matches on wording."""

import re

from yt_assets import text
from yt_assets.errors import FailureKind, SourceError

_SIGN_IN = "with YT_COOKIES_BROWSER or YT_COOKIES_FILE"
UPDATE_YT_DLP = "Update yt-dlp (`uv sync --upgrade-package yt-dlp` in a checkout) and try again."
_OTHERWISE = "YouTube could not be read ({said}). Check the network and any proxy, and try again."

# In this order: a rate limit also says "Video unavailable", and bot, age and privacy checks all say "Sign in".
_RULES = [
    (
        "not a bot|captcha",
        FailureKind.BLOCKED,
        f"YouTube's bot check blocked this address. Wait, sign in {_SIGN_IN}, or set YT_PROXY.",
    ),
    (
        "try again later|HTTP Error 429|IP is likely being blocked",
        FailureKind.BLOCKED,
        "YouTube is rate-limiting this address (429, too many requests). Try again in an hour, or set YT_PROXY.",
    ),
    (
        "unable to (?:write data|open for writing|rename file)",
        FailureKind.RETRY,
        "The download could not be saved ({said}). Check the disk.",
    ),
    # A broken connection may say "terminated" or "decryption failed".
    (r"\bSSL|\bTLS\b|\bConnection \w|IncompleteRead|bytes read|timed out", FailureKind.RETRY, _OTHERWISE),
    (
        "Premieres in|live event will begin|Premiere will begin",
        FailureKind.NOT_YET,
        "It is an upcoming live stream or premiere ({said}). Fetch it again once it has ended.",
    ),
    ("confirm your age|age-restricted", FailureKind.NEEDS_ACCESS, f"It is age-restricted. Sign in {_SIGN_IN}."),
    (
        "members-only|channel's members",
        FailureKind.NEEDS_ACCESS,
        f"It is members-only. Sign in as a member of the channel, {_SIGN_IN}.",
    ),
    (
        "Private video|(?:video|playlist) is private",
        FailureKind.NEEDS_ACCESS,
        f"It is private. Sign in to an account that may see it, {_SIGN_IN}.",
    ),
    ("in your country", FailureKind.NEEDS_ACCESS, "It is not available in your country. Set YT_PROXY."),
    ("Login details are needed", FailureKind.NEEDS_ACCESS, f"It needs a signed-in account. Sign in {_SIGN_IN}."),
    (
        "failed to load cookies|cookies database|Cookies file must|format cookies file|decrypt",
        FailureKind.RETRY,
        "The cookies could not be read ({said}). Check YT_COOKIES_BROWSER, or that YT_COOKIES_FILE is a cookies.txt.",
    ),
    (
        "No video formats found|Requested format is not available|challenge solving failed",
        FailureKind.RETRY,
        f"YouTube offered no usable audio ({{said}}). {UPDATE_YT_DLP}",
    ),
    (
        "HTTP Error 403",
        FailureKind.RETRY,
        f"YouTube refused the download (403). Try again later. If it lasts: {UPDATE_YT_DLP}",
    ),
    (
        r"HTTP Error 5\d\d",
        FailureKind.RETRY,
        "YouTube had an error of its own ({said}). Try again later.",
    ),
    (
        "removed|terminated|Video unavailable|video is unavailable|no longer available|does not exist|does not have a"
        "|HTTP Error 404",
        FailureKind.PERMANENT,
        "It is unavailable: removed, or it never existed ({said}). Check the link.",
    ),
]


def classify(error_text: str, of_known_video: bool = False) -> SourceError:
    """A file of a video that YouTube has just described is never gone for good."""
    said = re.sub(r"^(?:ERROR: )*(?:\[[\w:]+\] (?:\S+: )?)?", "", text.clean(error_text))
    said = text.shorten(re.split(r" \(caused by|; please report", said)[0].rstrip("."), 240)
    kind, message = next(
        ((kind, message) for pattern, kind, message in _RULES if re.search(pattern, said, re.I)),
        (FailureKind.RETRY, _OTHERWISE),
    )
    if of_known_video and kind is FailureKind.PERMANENT:
        kind, message = FailureKind.RETRY, _OTHERWISE
    return SourceError(kind, message.format(said=said))
