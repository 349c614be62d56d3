"""Web addresses from strangers, and the secrets that a user's own may hold."""

import hashlib
import re
from contextlib import suppress
from urllib.parse import parse_qsl, quote, unquote, urljoin, urlsplit

_APP_SCHEME = re.compile(r"^(?:feed|itpc|pcast|podcast):(?://)?", re.I)  # of "subscribe" buttons
_YOUTUBE = re.compile(r"(?:^|\.)(?:youtube(?:-nocookie|kids)?\.com|youtu\.be)\.?$")
_ADDRESS = re.compile(r"\b[a-z]+://[^\s\"'<>]+", re.I)
# A UUID, or a long run of letters with a digit or several capitals in it.
_TOKEN = re.compile(
    r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
    r"|(?=[a-zA-Z]*\d|(?:[a-z]*[A-Z]){5})[0-9a-zA-Z]{14,}"
)
_SECRET_NAME = re.compile("(?:auth|token|key|secret|pass|password|pwd|sig|signature|session|credential)$", re.I)
_PRIVATE_WORD = re.compile(r"\b(?:private|premium|members?|subscribers?|access|auth|token|key|secret)\b", re.I)
_PLAIN_PARAMETERS = ("format", "feed", "id")


def web_address(typed: str, base: str = "") -> str | None:
    """As http or https, and safe inside Markdown and HTML. None for anything else."""
    with suppress(ValueError):
        address = urljoin(base, typed.strip().strip("<>")) if typed.strip() else ""
        if (bare := _APP_SCHEME.sub("", address)) != address:
            address = bare if "://" in bare[:8] else f"https://{bare}"
        parts = urlsplit(address)
        host = (parts.hostname or "").encode("idna").decode()
        if parts.scheme in ("http", "https") and re.fullmatch(r"[\w.:-]+", host) and parts.port != 0:
            user = quote(parts.netloc.rpartition("@")[0], safe="%:")
            place = (f"[{host}]" if ":" in host else host) + (f":{parts.port}" if parts.port else "")
            path, query, fragment = (quote(each, safe="%/:?=&@+,;$!*") for each in parts[2:])
            return f"{parts.scheme}://{user}{'@' * bool(user)}{place}{path or '/'}" + "".join(
                mark + each for mark, each in (("?", query), ("#", fragment)) if each
            )
    return None


def outside_youtube(typed: str) -> str | None:
    address = web_address(typed)
    return address if address and not _YOUTUBE.search(host_of(address)) else None


def host_of(address: str) -> str:
    return urlsplit(address).hostname or ""


def origin_of(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def has_credentials(address: str) -> bool:
    return without_credentials(address) != address


def without_credentials(address: str) -> str:
    parts = urlsplit(address)
    query = "&".join(each for each in parts.query.split("&") if not _SECRET_NAME.search(each.partition("=")[0]))
    plain = parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query)
    return address if plain == parts else plain.geturl()


def looks_private(address: str) -> bool:
    """Nothing marks a feed's address as personal, so whatever could be a token counts as one."""
    parts = urlsplit(address)
    return bool(
        has_credentials(address)
        or any(name not in _PLAIN_PARAMETERS for name, _ in parse_qsl(parts.query, keep_blank_values=True))
        or _PRIVATE_WORD.search(f"{parts.netloc}{parts.path}")
        or (_TOKEN.search(f"{parts.path}?{parts.query}") and "/public/" not in parts.path)
    )


def secrets_in(address: str) -> set[str]:
    """The pieces by which the same token would be known in another address."""
    parts = urlsplit(address)
    pieces = [parts.password or "", *(value for _, value in parse_qsl(parts.query)), *_TOKEN.findall(parts.path)]
    pieces += [each for each in parts.path.split("/") if re.search(r"\d", each) and len(each) >= 8]
    return {form for each in [parts.path, *pieces] if len(each) >= 6 for form in (each, unquote(each))}


def shown(typed: str) -> str:
    """What was typed, fit for a message."""
    address = outside_youtube(typed)
    if address and not looks_private(address):
        return typed
    return hosts_only(address or typed)


def hosts_only(message: str) -> str:
    """With each address outside YouTube cut down to its host."""

    def cut(found: re.Match[str]) -> str:
        if (address := web_address(found[0])) and not outside_youtube(address):
            return found[0]
        return f"{origin_of(address)}/…" if address else "…"

    return _ADDRESS.sub(cut, message)


def id_from(prefix: str, *parts: object) -> str:
    """Fit for a file name on any system and for a partition key. Its parts cannot be read from it."""
    return f"{prefix}-{hashlib.sha256(chr(0).join(map(str, parts)).encode(errors='replace')).hexdigest()[:16]}"
