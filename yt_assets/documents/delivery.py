"""Sends a digest through Apprise, once to each address, as much of it as the service takes."""

import hashlib
import logging
import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING

from yt_assets import days, text
from yt_assets.documents import digest_page
from yt_assets.documents.digest_page import DigestPage
from yt_assets.documents.rendering import digest_title, render_digest
from yt_assets.files import locked
from yt_assets.library import deliveries
from yt_assets.library.database import open_library
from yt_assets.records import now
from yt_assets.settings import Settings

if TYPE_CHECKING:
    from apprise import Apprise

_TRIED_FOR = timedelta(days=3)
_MAIL_SIZE = 90_000  # Gmail clips a message at 102 KB
_TIMEOUT_S = 60


@dataclass(frozen=True)
class Sending:
    service: str  # the address's scheme, which is no secret
    error: str | None


def send(settings: Settings, day: date, *, asked: bool = False, scheduled: bool = False) -> list[Sending]:
    """To the addresses that lack it. Unless `asked`, only today's, from its time on, if it has something to tell.

    A `scheduled` one goes even if the machine slept into another day while it waited.
    One that is asked for before its time does not count, so the morning's still comes.
    """
    if not (addresses := _addresses(settings)):
        return []
    with locked(settings.home / "locks" / "delivery"):
        with open_library(settings.home) as db:
            page = digest_page.read(db, day, settings.language)
            tried = {each.address: each for each in deliveries.since(db, day) if each.day == day}
        is_time = now() >= datetime.combine(day, settings.digest_time, settings.zone)
        is_news = bool(page.cards or page.failed or page.unreadable) and (scheduled or day == days.today())
        sendings = []
        for key, address in addresses.items():
            if tried[key].is_sent if key in tried else not (asked or (is_time and is_news)):
                continue
            if is_time:
                with open_library(settings.home) as db:
                    deliveries.begin(db, day, key)
            sendings.append(Sending(_service(address), _notify(address, page)))
            with open_library(settings.home) as db:
                deliveries.end(db, day, key, sendings[-1].error)
    return sendings


def failures(settings: Settings, day: date) -> list[Sending]:
    addresses = _addresses(settings)
    with open_library(settings.home) as db:
        failed = [each for each in deliveries.since(db, day) if each.day == day and each.error]
    return [Sending(_service(addresses[each.address]), each.error) for each in failed if each.address in addresses]


def day_to_retry(settings: Settings) -> date | None:
    if not (addresses := _addresses(settings)):
        return None
    with open_library(settings.home) as db:
        tried = deliveries.since(db, days.today() - _TRIED_FOR)
    return next((each.day for each in tried if each.address in addresses and each.is_due), None)


def _addresses(settings: Settings) -> dict[str, str]:
    given = settings.digest_to.get_secret_value().split() if settings.digest_to else []
    return {hashlib.sha256(each.encode()).hexdigest()[:8]: each for each in given}


def _service(address: str) -> str:
    found = re.match(r"([a-z0-9]+)://", address)
    return found[1] if found else "an address"


def _notify(address: str, page: DigestPage) -> str | None:
    """Returns why it failed."""
    from apprise import Apprise, AppriseAsset  # it takes half a second

    logging.getLogger("apprise").propagate = False  # its warnings may quote the address
    notifier = Apprise(
        asset=AppriseAsset(app_id="yt-assets", app_desc="yt-assets", image_url_mask="", image_url_logo="")
    )
    if not notifier.add([address]):
        return "YT_DIGEST_TO has an address that Apprise cannot read."
    body_format, body = _message(notifier, page)
    result = notifier.notify(body, digest_title(page), body_format=body_format, timeout=_TIMEOUT_S)
    if result:
        return None
    said = " ".join(dict.fromkeys(entry.message for entry in result.logs())) or "The service did not take it."
    # Any part of an address may be a token.
    for part in sorted(re.findall(r"[^:/@?&=]{4,}", address.partition("://")[2]), key=len, reverse=True):
        said = said.replace(part, "***")
    return text.shorten(text.clean(said), 300)


def _message(notifier: "Apprise", page: DigestPage) -> tuple[str, str]:
    """Mail gets the page. Chat gets plain text, which Apprise escapes for each service."""
    from apprise import OverflowMode

    service = notifier[0]
    if service.resolve_format("html") == "html" and service.body_maxlen >= 32_768:
        service.overflow_mode = OverflowMode.UPSTREAM
        return "html", _longest(lambda count: render_digest("html", page, max_cards=count), page, _MAIL_SIZE)
    service.overflow_mode = OverflowMode.TRUNCATE  # for one that does not even take the first line
    room = int(0.85 * service.body_maxlen) - text.size(digest_title(page))  # escapes take the rest
    return "text", _longest(lambda count: render_digest("txt", page, max_cards=count), page, room)


def _longest(render: Callable[[int], str], page: DigestPage, max_size: int) -> str:
    counts = range(len(page.cards) + 1)
    return render(max(bisect_right(counts, max_size, key=lambda count: text.size(render(count))) - 1, 0))
