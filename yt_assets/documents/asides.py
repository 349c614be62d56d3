"""Recognises what a video says beside its subject: sponsor reads, greetings and pleas to subscribe."""

import re
from collections.abc import Sequence

from yt_assets.records import Span

_READ_S = 75  # how long a sponsor read usually runs
_SPONSOR_OPENING = re.compile(
    r"brought to you by|sponsored by|(?:today's|this week's|our|episode's|video's) sponsors?|for sponsoring"
    r"|word from our"
    r"|유료 ?광고|(?:협찬|후원|지원)(?:을|으로|받)\S* ?(?:받아|제작)|광고를 포함|スポンサー|の提供で|赞助",
    re.I,
)
_OFFER = re.compile(
    r"(?:promo|discount|coupon|use) code|\w(?:\.| dot )(?:com|io|org|ai|co|dev|app) ?(?:/|slash)|\d+ ?(?:%|percent) off"
    r"|free trial|links? (?:is |are )?(?:in the|down) (?:video )?(?:description|below)|patreon"
    r"|할인 ?(?:코드|쿠폰)|더보기란|고정 ?댓글",
    re.I,
)
_COURTESY = re.compile(
    r"^\W*(?:hi|hello|hey|good (?:morning|evening))\b|\bwelcome (?:back|to)\b|\bmy name is\b|\b(?:my|special) guest\b"
    r"|\bthank(?:s| you)\b.{0,30}\b(?:watching|listening|having|joining|being here|coming)|\bsee you\b"
    r"|\bsubscribe\b|like button|the bell\b|leave a (?:comment|review|rating)"
    r"|in (?:this|today's|the next) (?:video|episode)"
    r"|안녕하(?:세요|십니까)|반갑습니다|구독|좋아요|알림 ?설정|감사합니다"
    r"|다음 (?:영상|시간)에|チャンネル登録|こんにちは|大家好|订阅",
    re.I,
)
_PLEA = re.compile(
    r"^\W*(?:please )?(?:follow|support|join|check out|visit|buy) "
    r"(?:(?:us|me)\b(?! (?:as|for a))|our|my|th(?:e|is) (?:channel|show))"
    r"|^\W*(?:please )?(?:subscribe|sign up|donate)\b|special thanks|\baffiliate link"
    r"|구독(?:과|,| 좋아요|해| 부탁|하기)|좋아요[와,]|멤버십 ?가입|(?<!\w)문의",
    re.I,
)
_SIDE_CHAPTER = re.compile(r"\b(?:sponsors?|ads?|advert\w*|outro|patrons?|credits)\b|광고|협찬", re.I)


def is_side_chapter(title: str | None) -> bool:
    return bool(title and len(title) < 40 and _SIDE_CHAPTER.search(title))


def is_plug(sentence: str) -> bool:
    """For what is written under a video."""
    return any(each.search(sentence) for each in (_SPONSOR_OPENING, _OFFER, _PLEA))


def asides_in(sentences: Sequence[Span]) -> set[Span]:
    return sponsor_reads(sentences) | {sentence for sentence in sentences if _COURTESY.search(sentence.text)}


def sponsor_reads(sentences: Sequence[Span]) -> set[Span]:
    """A sponsor read runs from its announcement to its last offer; an offer alone taints what leads up to it."""
    offers = [sentence.end_s for sentence in sentences if _OFFER.search(sentence.text)]
    reads = [(end_s - 20, end_s + 5) for end_s in offers]
    for sentence in sentences:
        if _SPONSOR_OPENING.search(sentence.text):
            closing = [end_s for end_s in offers if 0 < end_s - sentence.start_s < 2 * _READ_S]
            reads.append((sentence.start_s, max(closing, default=sentence.start_s + _READ_S)))
    return {sentence for sentence in sentences if any(start <= sentence.start_s < end for start, end in reads)}
