import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from markdown_it import MarkdownIt

from yt_assets import api
from yt_assets.documents import descriptions, rendering
from yt_assets.documents.markup import to_html
from yt_assets.documents.standalone import standalone_quotes
from yt_assets.documents.themes import themes_of
from yt_assets.records import Chapter, Chunk, Span
from yt_assets.search.embedder import unit
from yt_assets.search.terms import terms_of
from yt_assets_tests.conftest import cli, need

SUBJECT = "Support vector machines draw the widest street between two classes."
KOREAN = "이번 논문의 핵심은 구독 서비스의 이탈을 예측하는 방법입니다."
USUAL = "We are a small team that makes a video about statistics every week."


def described(title="A talk", description="", chapters=()):
    listed = [Chapter(60 * at, each) for at, each in enumerate(chapters)]
    return SimpleNamespace(name=title, title=title, description=description, chapters=listed)


@pytest.mark.parametrize(
    ("description", "about"),
    [
        (f"{SUBJECT}\n\nSlides: https://e.example/s\nMusic by someone whose name is rather long.", SUBJECT),
        (
            f"Want a better pillow tonight? Go to https://e.example\nThe first one is free for life.\n{SUBJECT}",
            SUBJECT,
        ),
        (f"{USUAL}\n{SUBJECT} Please subscribe for more. #ml #svm", SUBJECT),
        (f"{KOREAN}\n구독과 좋아요는 큰 힘이 됩니다. 알림 설정도 해 주세요.", KOREAN),
        (
            "0:00 An introduction to the whole subject\n1:00 The rest\n\nFOLLOW THE CHANNEL IN ALL THE PLACES",
            None,
        ),
    ],
)
def test_a_description_loses_its_plugs(description, about):
    repeated = descriptions.boilerplate_of([description, f"Another subject.\n{USUAL}"])
    assert descriptions.about(described(description=description), repeated) == about


def test_only_chapters_that_name_a_subject_are_shown():
    video = described(chapters=["Intro", "Introduction: Pavlov", "Sponsor", "Bells", "Bells", "마무리"])
    assert descriptions.telling_chapters(video) == [Chapter(60, "Pavlov"), Chapter(180, "Bells")]


def test_only_quotes_that_stand_alone_are_shown():
    said = [
        "So in this video I'll show how a kernel lets one straight line separate two tangled spirals.",
        "Now you have all these notes, and this kernel is a thing that we saw over there earlier.",
        "A kernel is a function that measures how alike two points would be in a larger space.",
        "This video is sponsored by Corn, and a Corn kernel is a snack for every function and space.",
    ]
    chunks = [Chunk([Span(10 * at, 10 * at + 9, each)]) for at, each in enumerate(said)]
    quotes = standalone_quotes("Kernels", chunks, terms_of("kernel function space"))
    assert [each.text for each in quotes] == ["In" + said[0][5:], said[2]]
    assert standalone_quotes("Kernels", chunks[1::2], ["kernel"]) == []


def test_a_theme_is_a_subject_that_like_videos_have_in_their_titles():
    titles = ["Linear algebra, part 1", "More Linear algebra, part 2", "Rust, part 3", "Borrowing, part 4"]
    titles += ["양자화를 알아보자", "양자화의 한계를 알아보자", "Linear algebra as a band name"]
    spoken = [set(terms_of(each)) for each in ["algebra"] * 2 + ["borrow"] * 2 + ["양자화"] * 2 + ["guitar"]]
    topics = unit(np.eye(4, dtype=np.float32)[[0, 0, 1, 1, 2, 2, 3]])
    found = themes_of([described(each) for each in titles], topics, spoken)
    assert found == {"Linear algebra": [0, 1], "양자화": [4, 5]}


def test_markdown_is_the_same_on_a_page_and_in_a_file():
    source = "**베이즈 정리(Bayes' theorem)**는 $a<b$ 이고 $5 and $10"
    assert "<strong>베이즈 정리(Bayes' theorem)</strong>는 <math" in to_html(source)
    assert "<mo>&lt;</mo>" in to_html(source) and "$5 and $10" in to_html(source)
    in_file = rendering._tame(source)
    assert "<strong>" in MarkdownIt().render(in_file) and r"$a\lt b$" in in_file


@pytest.mark.parametrize(
    "source",
    [
        "<img src=x onerror=go()> ![a](x.png) [a](javascript:go()) [b](file:///etc) [c](/delete)",
        r"$\href{javascript:go()}{x}$ $\style{color:red}{y}$ $\text{<img src=x>}$ $\frac{<img src=x>$",
    ],
)
def test_markdown_is_inert(source):
    assert not any(each in to_html(source) for each in ("<img", "href=", "style="))


def test_frames_of_a_file_need_no_fetch_and_no_sound(tmp_path):
    need("ffmpeg")
    clip = tmp_path / "silent.mp4"
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc=d=3:s=160x90:r=5", clip], check=True)
    assert api.frame(str(clip), 1).path.read_bytes().startswith(b"\x89PNG") and api.frames(str(clip)).frames
    assert not api.status().waiting and not any(api.status().counts.values())
    with pytest.raises(api.UsageError, match="after the end"):
        api.frame(str(clip), 60)
    clip.write_text("Not a video.")
    with pytest.raises(api.UsageError, match="not a video"):
        api.frames(str(clip))


def test_help_has_every_command_in_a_section():
    shown = cli("--help").stdout
    assert "Follow channels:\n  subscribe" in shown and "Other:" not in shown
