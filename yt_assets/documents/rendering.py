"""Renders templates in which strangers' text stays text."""

import re
from base64 import b64encode
from datetime import date
from functools import cache
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from yt_assets import text
from yt_assets.documents import markup
from yt_assets.documents.digest_page import DigestPage
from yt_assets.documents.wording import Wording
from yt_assets.records import Video, link_to

# With Obsidian's tags, comments and highlights.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-]|(?<=\s)#(?=\w|\s*$)|[%=](?=[%=])|(?<=[%=])[%=]")
_FORMULA = re.compile(r"\$\$[^$]+\$\$|\$(?=\S)[^$\n]*[^\s$]\$(?!\d)")


def escape_markdown(value: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.clean(str(value)))


def _tame(markdown: str) -> str:
    """A summary keeps its formatting, but may have been steered: no HTML, and no image that loads by itself."""
    without_headings = re.sub(r"^ {0,3}#{1,6} +(.*)$", r"**\1**", markdown, flags=re.M)
    without_fences = re.sub(r"^[ >]*(?:```|~~~).*$", "", without_headings, flags=re.M)
    with_formulas = _FORMULA.sub(lambda found: found[0].replace("<", r"\lt "), markup.mend_emphasis(without_fences))
    return re.sub(
        r"\\*(<(?=[A-Za-z/!?%])|!(?=\[))", lambda found: "&lt;" if found[1] == "<" else "&#33;", with_formulas
    )


def _address(url: str) -> str:
    """A feed chooses its episodes' addresses, so one may be a script or hold a bracket."""
    is_followable = url.lower().startswith(("https://", "http://", "file:"))
    return quote(url, safe="%/:?#@!$&*+,;=") if is_followable else "#"


def _without_mentions(value: str) -> str:
    """In a chat, `@everyone` and `<!channel>` would call people, and `[a](b)` may hide a link."""
    return re.sub(r"[@<]|\](?=\()", rf"\g<0>{markup.INVISIBLE}", text.clean(value))


def _lead(markdown: str) -> tuple[str, str]:
    """A summary's first paragraph, and the rest."""
    found = re.search(r"(?<=[.!?。])\n\n|(?<=[.!?。])\n(?=[-*] )", markdown)
    return (markdown[: found.start()], markdown[found.end() :]) if found else (markdown, "")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("yt_assets.documents"),
        autoescape=lambda name: bool(name and ".html" in name),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "md": escape_markdown,
        "tame": _tame,
        "as_html": markup.to_html,
        "lead": _lead,
        "chat": _without_mentions,
        "address": _address,
        "timestamp": text.timestamp,
        "counted": text.counted,
        "at": lambda url, seconds: _address(link_to(url, seconds)),
        "base64": lambda content: b64encode(content).decode(),
    }
    return templates


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values).rstrip() + "\n"


def render_digest(kind: str, page: DigestPage, **extras: object) -> str:
    """`extras` are `thumbnails`, `pauses` with their `zone`, and `max_cards`."""
    say, cards = Wording(page.language), page.cards

    def facts(video: Video) -> str:
        known = [video.channel, say.length(video.duration_s) if video.duration_s else None]
        published = date.fromisoformat(video.published_at or str(page.day))
        if (page.day - published).days > 1:  # that it is new goes without saying
            known.append(say.short_day(published) if published.year == page.day.year else str(published))
        return " · ".join(filter(None, known))

    related = [card.reason.related for card in cards if card.reason and card.reason.related]
    named = [*(card.video for card in cards), *related, *page.ready, *page.waiting, *page.failed]
    values = {"page": page, "say": say, "facts": facts, "title": digest_title(page), "total": digest_total(page)}
    # `delete` finds a video's digests by these, whatever its address is like.
    marks = " ".join(sorted({f"v={video.video_id}" for video in named}))
    defaults: dict[str, object] = {"thumbnails": {}, "pauses": [], "max_cards": None, "marks": marks}
    return render(f"digest.{kind}.jinja", **values | defaults | extras)


def digest_title(page: DigestPage) -> str:
    say = Wording(page.language)
    return say("title", say.day(page.day))


def digest_total(page: DigestPage) -> str:
    say, count, coming = Wording(page.language), len(page.cards), len(page.ready + page.waiting)
    length = say.length(sum(card.video.duration_s or 0 for card in page.cards))
    total = say("total", videos=text.counted(count, "new video"), count=count, length=length)
    nothing = say("nothing_yet" if coming or page.failed or page.unreadable else "nothing")
    return (total if count else nothing) + (f" {say('on_its_way', coming)}" if coming else "")
