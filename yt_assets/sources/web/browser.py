"""For extractors whose sites answer only what looks like a browser. curl does the connecting, under the same rule."""

import io
from typing import Any
from urllib.parse import urlsplit

from curl_cffi import CurlError, CurlOpt, Session
from curl_cffi.curl import CURL_WRITEFUNC_ERROR
from yt_dlp.networking._curlcffi import CurlCFFIRH
from yt_dlp.networking.common import Features, Response
from yt_dlp.networking.exceptions import HTTPError, TransportError, UnsupportedRequest
from yt_dlp.networking.impersonate import ImpersonateRequestHandler
from yt_dlp.utils.networking import select_proxy

from yt_assets.sources.addresses import origin_of, web_address
from yt_assets.sources.web import guard

_MOST_REDIRECTS = 10


class BrowserRH(ImpersonateRequestHandler):  # type: ignore[misc]
    _SUPPORTED_URL_SCHEMES = ("http", "https")
    _SUPPORTED_PROXY_SCHEMES = None
    _SUPPORTED_FEATURES = (Features.NO_PROXY, Features.ALL_PROXY)
    _SUPPORTED_IMPERSONATE_TARGET_MAP = CurlCFFIRH._SUPPORTED_IMPERSONATE_TARGET_MAP

    def __init__(self, allows_private: bool, **options: Any) -> None:
        super().__init__(**options)
        self._allows_private = allows_private

    def _check_extensions(self, extensions: dict[str, Any]) -> None:
        super()._check_extensions(extensions)
        if not extensions.pop("impersonate", None):
            raise UnsupportedRequest("It needs no browser")
        extensions.pop("timeout", None)

    def _send(self, request: Any) -> Any:
        url, method, body = web_address(request.url), request.method, request.data
        headers = self._get_impersonate_headers(request)
        for _ in range(_MOST_REDIRECTS):
            if url is None:
                break
            reply = self._send_once(request, method, url, headers, body)
            if reply.status not in (301, 302, 303, 307, 308):
                if not 200 <= reply.status < 300:
                    raise HTTPError(reply)
                return reply
            if reply.status < 307 and method != "HEAD":
                method, body = "GET", None
            before, url = url, web_address(reply.headers.get("Location", ""), url)
            if url and origin_of(url) != origin_of(before):
                headers = {name: each for name, each in headers.items() if name not in ("Authorization", "Cookie")}
        raise TransportError("its redirects lead nowhere")

    def _send_once(self, request: Any, method: Any, url: str, headers: dict[str, str], body: Any) -> Any:
        parts, proxy, content = urlsplit(url), select_proxy(url, self.proxies), io.BytesIO()
        host, port = parts.hostname or "", parts.port or {"http": 80, "https": 443}[parts.scheme]
        options: dict[CurlOpt, Any] = {CurlOpt.PROXY: proxy or "", CurlOpt.NOPROXY: ""}

        def collect(piece: bytes) -> int:
            return content.write(piece) if content.tell() <= guard.MAX_DOCUMENT_MB * 1e6 else CURL_WRITEFUNC_ERROR

        try:
            if not self._allows_private:
                checked = [f"[{each}]" if ":" in each else each for each in guard.public_addresses(host, port)]
                options[CurlOpt.RESOLVE] = [f"*:{port}:{','.join(checked)}"]
            session: Session[Any] = Session(cookies=self.cookiejar, curl_options=options, allow_redirects=False)
            with session:
                reply = session.request(
                    *(method, url),
                    headers=headers,
                    data=body,
                    timeout=self._calculate_timeout(request),
                    impersonate=self._SUPPORTED_IMPERSONATE_TARGET_MAP[self._get_request_target(request)],
                    content_callback=collect,
                )
        except (CurlError, OSError) as error:
            raise TransportError(str(error)) from None
        if not (self._allows_private or proxy) and guard.is_neighbour(reply.local_ip, reply.primary_ip):
            raise guard.PrivateHostError(host)
        content.seek(0)
        return Response(content, url, dict(reply.headers), reply.status_code)
