"""A second opinion from TypeSafe's Jev. It sends the text to that service, and never edits."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil

from typesafe_sdk import Choice, ChoiceAnswer, TypeSafeClient, TypeSafeError

from yt_assets.errors import UsageError, YtError
from yt_assets.records import Progress
from yt_assets.settings import Settings
from yt_assets.subtitles.script import Script

_WINDOW, _CONTEXT, _MIN_CONFIDENCE = 8, 2, 0.7
_CONCERNS = {
    "omission": "leave out something that the source says",
    "addition": "say something that the source does not",
    "meaning_change": "change the source's meaning, such as a negation, a number, or who does what",
    "flow": "read unnaturally, or fail to connect with the rows before and after",
    "terminology": "depart from the glossary, or render one term in different ways",
}
_QUESTIONS = {
    name: Choice(
        instructions=f"Judge only the rows in `target`; the others are context. Does their translation {concern}?",
        criteria={"clear": "It does not.", "issue": "It does.", "uncertain": "The text does not settle it."},
    )
    for name, concern in _CONCERNS.items()
}


@dataclass(frozen=True)
class Flag:
    ids: list[str]
    start_s: float
    end_s: float
    concern: str
    verdict: str
    confidence: float


def windows(count: int) -> list[range]:
    """Of even length, so that none is a stub."""
    parts = ceil(count / _WINDOW)
    return [range(index * count // parts, (index + 1) * count // parts) for index in range(parts)]


def review(settings: Settings, script: Script, progress: Progress) -> list[Flag]:
    if not settings.typesafe_api_key:
        raise UsageError("A review needs TYPESAFE_API_KEY, and sends the subtitles to TypeSafe. `check` needs neither.")
    script.require_complete()
    rows = [
        {
            "id": each.id,
            "start": each.start_s,
            "end": each.end_s,
            "source": each.text,
            "translation": script.text_of(each),
        }
        for each in script.sentences
    ]

    def judge(window: range) -> list[Flag]:
        state = {
            "languages": {"source": script.source_lang, "translation": script.lang},
            "before": rows[max(window.start - _CONTEXT, 0) : window.start],
            "target": rows[window.start : window.stop],
            "after": rows[window.stop : window.stop + _CONTEXT],
            "glossary": script.glossary,
        }
        answers = client.system_one(state, _QUESTIONS).answers  # type: ignore[arg-type]
        own = script.sentences[window.start : window.stop]
        return [Flag([each.id for each in own], own[0].start_s, own[-1].end_s, *doubt) for doubt in _doubts(answers)]

    flags, every = [], windows(len(rows))
    key = settings.typesafe_api_key.get_secret_value()
    try:
        with (
            TypeSafeClient(api_key=key, base_url=settings.typesafe_base_url, timeout=45) as client,
            ThreadPoolExecutor(4) as pool,
        ):
            for done, found in enumerate(pool.map(judge, every), 1):
                flags += found
                progress("reviewing", done, len(every))
    except TypeSafeError as error:
        raise YtError(f"The review failed ({type(error).__name__}). Check TYPESAFE_API_KEY and the network.") from None
    return flags


def _doubts(answers: Mapping[str, object]) -> Iterator[tuple[str, str, float]]:
    for concern in _CONCERNS:
        answer = answers.get(concern)
        if not isinstance(answer, ChoiceAnswer):
            yield concern, "uncertain", 0.0
        elif answer.probabilities.get(answer.choice, 0) < max(answer.probabilities.values(), default=0):
            yield concern, "uncertain", answer.confidence  # its choice and its probabilities disagree
        elif answer.choice != "clear" or answer.confidence < _MIN_CONFIDENCE:
            yield concern, "issue" if answer.choice == "issue" else "uncertain", answer.confidence
