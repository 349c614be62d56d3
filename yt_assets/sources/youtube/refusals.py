"""Sorts yt-dlp's errors into kinds. YouTube gives only prose, so this is the one place that matches on wording."""

import re

from yt_assets import text
from yt_assets.errors import FailureKind, SourceError
from yt_assets.sources.youtube.updating import update_advice

_SIGN_IN = "with YT_COOKIES_BROWSER or YT_COOKIES_FILE"
_NETWORK = "YouTube could not be read ({said}). Check the network and any proxy, and try again."
_OUTDATED = "YouTube has probably changed in a way that this yt-dlp does not know ({said}). {update}"
_REFUSED = "YouTube refused the download ({said}). Try again later. If it lasts: {update}"
_UNKNOWN = "YouTube could not be read ({said}). Check the network and any proxy. If it lasts: {update}"
_GONE = "It is unavailable: removed, or it never existed ({said}). Check the link."


class OutdatedError(SourceError):
    """A newer yt-dlp is the likely cure."""


# In this order: rate limits and an old yt-dlp also give "Video unavailable", and bot, age and privacy checks all say
# "Sign in".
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
    (
        r"\bSSL|\bTLS\b|\bConnection \w|IncompleteRead|bytes read|timed out|curl: \(|resolve (?:host|')|to proxy",
        FailureKind.RETRY,
        _NETWORK,
    ),
    (
        "needs to be reloaded|Error code: 15[23]|Failed to extract any player response|Unable to extract"
        "|not available on this app|latest version of YouTube|no longer supported in this application"
        "|No video formats found|Requested format is not available|challenge solving failed",
        FailureKind.RETRY,
        _OUTDATED,
    ),
    ("This content isn.t available|HTTP Error 403", FailureKind.RETRY, _REFUSED),
    ("processing this video", FailureKind.NOT_YET, "YouTube is still processing it. Fetch it again later."),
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
    (
        "is restricted.*administrator",
        FailureKind.NEEDS_ACCESS,
        "The administrator of this network or Google account restricts it. Use another network or account.",
    ),
    (
        "requires payment|Premium members|Music Premium",
        FailureKind.NEEDS_ACCESS,
        f"It must be paid for ({{said}}). Sign in to an account that has it, {_SIGN_IN}.",
    ),
    (
        "Login details are needed|Please sign in",
        FailureKind.NEEDS_ACCESS,
        f"It needs a signed-in account. Sign in {_SIGN_IN}.",
    ),
    (
        "Could not copy Chrome cookie database|decrypt with DPAPI",
        FailureKind.RETRY,
        "The cookies of Chrome and Edge cannot be read on Windows. "
        "Set YT_COOKIES_BROWSER to firefox, or export a cookies.txt and set YT_COOKIES_FILE.",
    ),
    (
        "failed to load cookies|cookies database|Cookies file must|format cookies file|decrypt",
        FailureKind.RETRY,
        "The cookies could not be read ({said}). Check YT_COOKIES_BROWSER, or that YT_COOKIES_FILE is a cookies.txt.",
    ),
    (
        "DRM protected|live stream recording is not available",
        FailureKind.PERMANENT,
        "YouTube does not let it be downloaded ({said}).",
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
        _GONE,
    ),
]


def classify(error_text: str, of_known_video: bool = False) -> SourceError:
    """A video that is known to exist is never gone for good, and neither are its files."""
    said = re.sub(r"^(?:ERROR: )*(?:\[[\w:]+\] (?:\S+: )?)?", "", text.clean(error_text))
    said = re.split(r" \(caused by|; please report", said)[0].rstrip(".")
    kind, message = next(
        ((kind, message) for pattern, kind, message in _RULES if re.search(pattern, said, re.I)),
        (FailureKind.RETRY, _UNKNOWN),
    )
    if of_known_video and message == _GONE:
        kind, message = FailureKind.RETRY, _REFUSED
    error = OutdatedError if message in (_OUTDATED, _REFUSED) else SourceError
    return error(kind, message.format(said=text.shorten(said, 240), update=update_advice()))
