"""The digest's own words, in English and Korean. A reader of any other language gets English."""

from dataclasses import dataclass
from datetime import date

from yt_assets import text

_PHRASES = {
    "title": ("Digest for {}", "{} 다이제스트"),
    "total": ("{videos}, {length} in all.", "새 영상 {count:,}개, 모두 {length}."),
    "nothing": ("Nothing new from your subscriptions.", "구독한 채널에 새 영상이 없습니다."),
    "nothing_yet": ("Nothing is ready yet.", "아직 준비된 영상이 없습니다."),
    "on_its_way": ("{:,} more on the way.", "{:,}개는 준비 중입니다."),
    "picks": ("Start here", "먼저 볼 영상"),
    "all": ("New videos", "새 영상"),
    "others": ("From other channels", "그 밖의 채널"),
    "liked": ("Close to “{}”, which you liked.", "좋아요를 누른 “{}” 영상과 주제가 가깝습니다."),
    "kept": ("Close to “{}”, where you kept a passage.", "구절을 저장한 “{}” 영상과 주제가 가깝습니다."),
    "noted": ("Close to “{}”, which your notes cite.", "노트에 인용한 “{}” 영상과 주제가 가깝습니다."),
    "channel": ("You have liked or watched others from {}.", "즐겨 보는 {} 채널의 새 영상입니다."),
    "theme": ("The most typical of the day's {1} videos on “{0}”.", "“{0}” 영상 {1}개 가운데 가장 대표적입니다."),
    "start_at": ("Start at {}", "{}부터 보기"),
    "more_chapters": ("All {} chapters", "챕터 {}개 모두 보기"),
    "more_summary": ("More", "더 보기"),
    "more": ("{:,} more", "외 {:,}개"),
    "on_the_way": ("On the way", "준비 중"),
    "trouble": ("Needs a look", "확인 필요"),
    "waiting": ("They join this digest if it is made again today, or else the next.",
                "오늘 다이제스트를 다시 만들면 여기에, 아니면 다음 다이제스트에 실립니다."),
    "retried": ("It will be tried again.", "나중에 다시 시도합니다."),
    "paused": ("Background work is paused until {}.", "{}까지 백그라운드 작업을 쉽니다."),
    "unreadable": ("Could not be polled: {}.", "새 영상을 확인하지 못했습니다: {}."),
    "minutes": ("{} min", "{}분"),
    "hours": ("{} h {} min", "{}시간 {}분"),
}  # fmt: skip


@dataclass(frozen=True)
class Wording:
    language: str  # "en" or "ko"

    def __call__(self, phrase: str, *values: object, **named: object) -> str:
        return _PHRASES[phrase][self.language == "ko"].format(*values, **named)

    def day(self, day: date) -> str:
        if self.language == "ko":
            return f"{day.year}년 {day.month}월 {day.day}일 {'월화수목금토일'[day.weekday()]}요일"
        return f"{day:%A}, {day.day} {day:%B %Y}"

    def short_day(self, day: date) -> str:
        return f"{day.month}월 {day.day}일" if self.language == "ko" else f"{day.day} {day:%b}"

    def length(self, seconds: float) -> str:
        hours, minutes = divmod(max(round(seconds / 60), 1), 60)
        return self("hours", hours, minutes) if hours else self("minutes", minutes)


def wording_for(language: str) -> Wording:
    return Wording("ko" if text.base_language(language) == "ko" else "en")
