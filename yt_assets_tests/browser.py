"""The Chromium on PATH, with a stand-in where YouTube's player would be."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        arguments = [*_QUIET, "--no-proxy-server", "--autoplay-policy=no-user-gesture-required"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


def new_page(browser, **options):
    """`page.outside` lists what it asked of any other machine, and `page.problems` its errors."""
    page = browser.new_context(**{"viewport": {"width": 1280, "height": 760}, "locale": "en-GB"} | options).new_page()
    page.outside, page.problems = [], []

    def answer(route):
        page.outside.append(url := route.request.url)
        if url == "https://www.youtube.com/iframe_api":
            route.fulfill(path=Path(__file__).parent / "standin" / "iframe_api.js")
        else:
            route.fulfill(content_type="text/html", body='<html lang="en"><title>A stand-in</title>')

    page.context.route(lambda url: not url.startswith("http://localhost:"), answer)
    page.on("pageerror", lambda error: page.problems.append(str(error)))
    page.on("console", lambda said: "Content Security Policy" in said.text and page.problems.append(said.text))
    return page
