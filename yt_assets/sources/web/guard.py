"""Sends yt-dlp's requests, to public hosts only. Each connection goes to the very address that was checked."""

import ipaddress
import logging
import re
import socket
import time
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from urllib3.util.connection import create_connection
from yt_dlp.networking.common import Features, RequestHandler, Response
from yt_dlp.networking.exceptions import HTTPError, RequestError, TransportError
from yt_dlp.utils.networking import select_proxy

MAX_DOCUMENT_MB = 50  # of a feed, a page, a transcript or a picture, once unpacked
_DOCUMENT_S = 300
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
logging.getLogger("urllib3").setLevel(logging.ERROR)  # its warnings quote whole addresses


class RefusedError(RequestError):  # type: ignore[misc]
    """By a rule of ours. yt-dlp does not try such a request again."""


class PrivateHostError(RefusedError):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"{host} is on this machine or a private network, and only public hosts are read. "
            "To allow it, run `yt-ai config set YT_ALLOW_PRIVATE_HOSTS true` in a terminal."
        )


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        carried = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        return is_public(str(carried)) if carried else ip in _GLOBAL_UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast


def is_neighbour(ours: str, theirs: str) -> bool:
    """This machine may have a public address, and with IPv6 so has every device at home."""
    return ipaddress.ip_address(theirs) in ipaddress.ip_network((ours, 64 if ":" in ours else 32), strict=False)


def public_addresses(host: str, port: int | None) -> list[str]:
    found = [str(each[4][0]) for each in socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)]
    # curl or a proxy may read a number such as 0177.1 as another address than this system does.
    is_ambiguous = re.fullmatch(r"(?:.*\.)?(?:0x[0-9a-f]*|\d+)\.?", host, re.I) and host not in found
    if is_ambiguous or not all(map(is_public, found)):
        raise PrivateHostError(host)
    return found


def _connect(connection: urllib3.connection.HTTPConnection) -> socket.socket:
    failure = OSError("it has no address")
    for address in public_addresses(connection.host, connection.port):
        try:
            opened = create_connection((address, connection.port), connection.timeout, None, connection.socket_options)
        except OSError as error:
            failure = error
            continue
        if is_neighbour(opened.getsockname()[0], opened.getpeername()[0]):
            opened.close()
            raise PrivateHostError(connection.host)
        return opened
    raise failure


def _guarded(pool: Any) -> type:
    connection = type(pool.ConnectionCls.__name__, (pool.ConnectionCls,), {"_new_conn": _connect})
    return type(pool.__name__, (pool,), {"ConnectionCls": connection})


_GUARDED_POOLS = {"http": _guarded(urllib3.HTTPConnectionPool), "https": _guarded(urllib3.HTTPSConnectionPool)}


class _Adapter(requests.adapters.HTTPAdapter):
    """Called for the first request and again for each redirect."""

    def __init__(self, proxies: dict[str, str], allows_private: bool) -> None:
        super().__init__()
        self._proxies, self._allows_private = proxies, allows_private
        if not allows_private:
            self.poolmanager.pool_classes_by_scheme = _GUARDED_POOLS

    def send(self, request: Any, **options: Any) -> requests.Response:  # type: ignore[override]
        # The system's proxy is the user's own choice, and may be private. It does the connecting, so we check the name.
        if (proxy := select_proxy(request.url, self._proxies)) and not self._allows_private:
            public_addresses(urlsplit(request.url).hostname or "", None)
        options["proxies"] = {"all": proxy} if proxy else {}
        reply = super().send(request, **options)
        if reply.is_redirect:
            reply.raw.close()  # or its body would be read, however long
        return reply


class Reply(Response):  # type: ignore[misc]
    def __init__(self, reply: requests.Response) -> None:
        super().__init__(reply.raw, reply.url, reply.headers, reply.status_code, reply.reason)
        self.has_moved = bool(reply.history) and all(each.is_permanent_redirect for each in reply.history)

    def read(self, amt: int | None = None) -> bytes:
        try:
            return self._rest() if amt is None or amt < 0 else bytes(self.fp.read(amt, decode_content=True))
        except (urllib3.exceptions.HTTPError, OSError) as error:
            raise TransportError(_root_cause(error)) from None

    def _rest(self) -> bytes:
        content, deadline = bytearray(), time.monotonic() + _DOCUMENT_S
        while piece := self.fp.read1(1 << 20, decode_content=True):
            content += piece
            if len(content) > MAX_DOCUMENT_MB * 1_000_000:
                raise RefusedError(f"It is over the limit of {MAX_DOCUMENT_MB} MB for a feed, a page or a transcript.")
            if time.monotonic() > deadline:
                raise TimeoutError("timed out")
        return bytes(content)


class GuardedRH(RequestHandler):  # type: ignore[misc]
    _SUPPORTED_URL_SCHEMES = ("http", "https")
    _SUPPORTED_PROXY_SCHEMES = None  # `requests` says which it cannot use
    _SUPPORTED_FEATURES = (Features.NO_PROXY, Features.ALL_PROXY)

    def __init__(self, allows_private: bool, **options: Any) -> None:
        super().__init__(**options)
        self._session, adapter = requests.Session(), _Adapter(self.proxies, allows_private)
        self._session.trust_env = False  # or it would send the passwords in .netrc
        self._session.cookies = self.cookiejar
        for scheme in self._SUPPORTED_URL_SCHEMES:
            self._session.mount(f"{scheme}://", adapter)

    def _check_extensions(self, extensions: dict[str, Any]) -> None:
        for harmless in ("timeout", "legacy_ssl", "keep_header_casing"):
            extensions.pop(harmless, None)

    def _send(self, request: Any) -> Reply:
        options = {"headers": self._get_headers(request), "timeout": self._calculate_timeout(request), "stream": True}
        try:
            reply = Reply(self._session.request(request.method, request.url, data=request.data, **options))
        except (urllib3.exceptions.HTTPError, OSError, ValueError) as error:
            raise TransportError(_root_cause(error)) from None
        if not 200 <= reply.status < 300:
            raise HTTPError(reply)
        if "Content-Length" not in reply.headers and any(name.lower().startswith("icy-") for name in reply.headers):
            reply.close()
            raise RefusedError("It is a radio stream, which never ends.")
        return reply

    def close(self) -> None:
        self._session.close()


def _root_cause(error: BaseException) -> str:
    """The errors around it quote the address, which may be a secret."""
    while (cause := error.__cause__ or error.__context__) is not None:
        error = cause
    return type(error).__name__ if isinstance(error, ValueError) and not isinstance(error, OSError) else str(error)
