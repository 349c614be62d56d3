"""Makes the README's pictures in `docs/pictures`, from a talk of our own. It needs ffmpeg, Chromium and a Korean font.

Run it as `python -m scripts.pictures`.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from yt_assets import api, settings
from yt_assets.hosts.launch import server_token
from yt_assets.serve import pages
from yt_assets.web.app import create_app
from yt_assets_tests.browser import chromium, new_page
from yt_assets_tests.talks import TALKS
from yt_assets_tests.youtube import srt

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
SPOKEN = TALKS["astronomy01"] + TALKS["astronomy02"] + TALKS["astronomy03"]
KOREAN = [
    "오늘 밤에는 작은 망원경으로 외행성을 볼게요.",
    "목성은 가장 큰 행성이고, 위성 네 개는 쉽게 보여요.",
    "토성의 고리는 수많은 얼음 조각으로 되어 있어요.",
    "천왕성은 옆으로 누운 채 태양을 돌아요.",
    "해왕성에는 태양계에서 가장 빠른 바람이 불어요.",
    "혜성은 태양에 가까워질 때만 꼬리가 생겨요.",
    "별은 중심에서 수소가 헬륨으로 융합해서 빛나요.",
    "무거운 별은 연료가 떨어지면 초신성으로 폭발해요.",
    "그 자리에는 중성자별이나 블랙홀이 남기도 해요.",
    "우리 은하에는 수천억 개의 별과 그 행성이 있어요.",
    "달은 언제나 같은 면을 지구로 향해요.",
    "망원경으로는 소행성과 혜성이 남긴 구덩이가 보여요.",
    "태양과 달과 지구가 한 줄로 서면 식이 일어나요.",
]
_RINGS = "".join(
    f'<ellipse rx="{radius}" ry="{radius / 4.2}" fill="none" stroke="{colour}" stroke-width="{width}"/>'
    for radius, width, colour in [(225, 9, "#8d7a5c"), (270, 15, "#d9c39a"), (325, 8, "#a8946f")]
)
_STARS = "".join(f'<circle cx="{n**3 % 1279}" cy="{n**2 * 7 % 719}" r="{0.6 + n % 3 / 2}"/>' for n in range(20, 150))
SATURN = f"""<body style="margin: 0"><svg viewBox="0 0 1280 720" style="display: block; background: #0c1120">
<linearGradient id="bands" x2="0" y2="1"><stop stop-color="#f3dfb2"/><stop offset=".3" stop-color="#dcb77c"/>
<stop offset=".45" stop-color="#ecd3a0"/><stop offset="1" stop-color="#5d4526"/></linearGradient>
<clipPath id="near"><rect x="-400" width="800" height="200"/></clipPath><g fill="#aab6d6">{_STARS}</g>
<g transform="translate(640 280) rotate(-14)">{_RINGS}<circle r="150" fill="url(#bands)"/>
<g clip-path="url(#near)">{_RINGS}</g></g></svg>"""
DECK = """## What the rings are

> [The rings of Saturn are made of countless pieces of water ice.](quote:{id})
>
> 토성의 고리는 수많은 얼음 조각으로 되어 있어요.

- A small telescope is enough to see them

![Saturn](frame:{id}@0:13)
"""


def make_talk(folder: Path) -> str:
    with chromium() as browser:
        canvas = new_page(browser, viewport={"width": 1280, "height": 720})
        canvas.set_content(SATURN)
        canvas.screenshot(path=(still := folder / "saturn.png"))
    inputs = ["-loop", "1", "-r", "1", "-i", still, "-f", "lavfi", "-i", "anullsrc", "-t", str(6 * len(SPOKEN))]
    film = folder / "The night sky through a small telescope.mp4"
    subprocess.run(["ffmpeg", "-v", "error", *inputs, "-pix_fmt", "yuv420p", film], check=True)
    film.with_suffix(".srt").write_text(srt(SPOKEN, seconds=6), "utf-8")
    video_id = api.fetch_one(str(film))
    sentences = api.subtitles_next(video_id, "ko").sentences
    api.subtitles_save(video_id, "ko", {each.id: words for each, words in zip(sentences, KOREAN, strict=True)})
    api.keep(video_id, "the fastest winds in the solar system", "Faster than sound?")
    api.mark(video_id, rating=1, position_s=14)
    return video_id


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["YT_HOME"] = str(Path(scratch) / "home")
        video_id = make_talk(Path(scratch))
        (deck := Path(scratch) / "The night sky.md").write_text(DECK.format(id=video_id), "utf-8")
        shutil.copyfile(api.slides(deck, preview=[1]).previews[0], PICTURES / "deck.png")
        with pages.serving(current := settings.load(), create_app()), chromium() as browser:
            for name, locale in [("watch", "en-GB"), ("watch.ko", "ko-KR")]:
                page = new_page(browser, locale=locale, device_scale_factor=1.5)
                page.goto(api.page_link(video_id, to="ko", token=server_token(current)))
                page.wait_for_selector(".has-picture ~ #subtitles .translated:not(:empty)")
                page.wait_for_timeout(3000)  # for the browser's spinner to go
                page.screenshot(path=PICTURES / f"{name}.png")


if __name__ == "__main__":
    main()
