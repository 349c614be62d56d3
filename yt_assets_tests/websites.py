"""Podcast hosts and video sites of our own, on loopback."""

import os
import re
import socket
import subprocess
import threading
import zlib
from contextlib import contextmanager
from datetime import timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from yt_assets.records import now

VTT = "WEBVTT\n\n00:00.500 --> 00:02.000\nWelcome to the show.\n\n00:03.000 --> 00:05.000\nToday we talk about {}.\n"
_TYPES = {"html": "text/html", "mp4": "video/mp4", "mp3": "audio/mpeg", "m3u8": "application/vnd.apple.mpegurl"}


class Website(dict):
    """By path: content, or a status with its headers."""

    def __init__(self):
        self.requests, self.takes_ranges, self.url = [], True, ""

    def asked(self):
        paths = [path for path, _, _ in self.requests]
        self.requests.clear()
        return paths


@contextmanager
def website(tls=None):
    site = Website()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = urlsplit(self.path).path
            found, body = site.get(path, (404, {})), b""
            if isinstance(found, tuple):
                status, headers, body = (*found, b"")[:3]
            else:
                status, body = 200, found.encode() if isinstance(found, str) else found
                kind = _TYPES.get(path.rpartition(".")[2], "application/octet-stream")
                headers = {"ETag": f'"{zlib.crc32(body)}"', "Content-Type": kind}
                if self.headers["If-None-Match"] == headers["ETag"]:
                    status, body = 304, b""
                elif site.takes_ranges and (part := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")):
                    start, end = int(part[1]), min(int(part[2] or len(body)), len(body) - 1)
                    headers["Content-Range"] = f"bytes {start}-{end}/{len(body)}"
                    status, body = 206, body[start : end + 1]
            site.requests.append((self.path, status, self.headers))
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

        def handle_error(self, *arguments):
            """A client may hang up once it has seen enough."""

    with Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        site.url = f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()


def stay_on_loopback(patch, names=None):
    """No proxy, and no name leads anywhere but to loopback or to what `names` gives for it."""
    real = socket.getaddrinfo

    def look_up(host, port, *arguments, **options):
        if address := (names or {}).get(host):
            return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address() if callable(address) else address, port))]
        if host != "127.0.0.1":
            raise socket.gaierror("no such name")
        return real(host, port, *arguments, **options)

    patch.setattr(socket, "getaddrinfo", look_up)
    for name in [each for each in os.environ if each.lower().endswith("_proxy")]:
        patch.delenv(name)
    patch.setenv("no_proxy", "unused.test")  # or the system's own settings would count


def item(guid, enclosure="/audio.mp3", extra="", days=1, title=None, duration="30:00"):
    return (
        f"<item><title>{title or f'Episode {guid}'}</title><guid isPermaLink='false'>{guid}</guid>"
        f"<pubDate>{format_datetime(now().replace(minute=0, second=0) - timedelta(days=days))}</pubDate>"
        f"<itunes:duration>{duration}</itunes:duration><enclosure url='{enclosure}' type='audio/mpeg'/>{extra}</item>"
    )


def transcript(url, kind="text/vtt"):
    return f"<podcast:transcript url='{url}' type='{kind}'/>"


def feed(*items, title="Bread Radio", extra=""):
    return (
        "<?xml version='1.0' encoding='UTF-8'?><rss version='2.0' "
        "xmlns:podcast='https://podcastindex.org/namespace/1.0' "
        f"xmlns:itunes='http://www.itunes.com/dtds/podcast-1.0.dtd'><channel><title>{title}</title>{extra}"
        f"{''.join(items)}</channel></rss>"
    )


def make_film(folder):
    """Six seconds as one file, as HLS and as DASH, and a large cover. By path."""
    inputs = ["-f", "lavfi", "-i", "testsrc=d=6:s=160x90:r=5", "-f", "lavfi", "-i", "sine=d=6"]
    copy = ["-i", "film.mp4", "-c", "copy"]
    (folder / "film.vtt").write_text(VTT.format("yeast"))
    for arguments in (
        [*inputs, "-pix_fmt", "yuv420p", "-g", "5", "film.mp4"],
        [*copy, "-hls_time", "2", "-hls_playlist_type", "vod", "film.m3u8"],
        [*copy, "-seg_duration", "2", "film.mpd"],
        ["-i", "film.vtt", *copy, "-c:s", "mov_text", "subtitled.mp4"],
        ["-f", "lavfi", "-i", "testsrc=s=1400x1400", "-frames:v", "1", "cover.png"],
    ):
        subprocess.run(["ffmpeg", "-v", "error", *arguments], cwd=folder, check=True)
    return {f"/{file.name}": file.read_bytes() for file in folder.iterdir()}
