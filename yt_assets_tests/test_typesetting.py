import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from yt_assets import api
from yt_assets.documents.typesetting import markdown, outlines
from yt_assets.documents.typesetting.mathematics import formula
from yt_assets_tests.conftest import assistant, call, cli, cli_json, link, need, refusal
from yt_assets_tests.talks import TALKS

FIGURE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 40"><text x="5" y="20">Orbit</text>{}</svg>'
DECK = """\
# Planets
A tour.
---
## 행성 **고리(ring)**는 얼음
- Кольца Сатурна cost $5 and $10
- #panic() `#read("deck.md")` $\\frac{a}{\\text{#panic()}}$ <!-- a note -->

> [The rings of Saturn … pieces of water ice](quote:astronomy01)

```
---
```

---
![Sky](frame:astronomy01@0:01)

He says [neptune has the fastests winds in the solar system](quote:astronomy01),
and [돼지고기를 냄비](quote:korean00001).
"""


@pytest.fixture
def talks(youtube):
    need("ffmpeg")
    need("fc-match")
    hostile = '#panic("title") *$x$* <b>'
    youtube.publish(
        youtube.talk("astronomy01", TALKS["astronomy01"], title=hostile),
        youtube.talk("korean00001", TALKS["korean00001"], "ko", title="집밥"),
    )
    api.fetch(["astronomy01", "korean00001"])
    youtube.forget_requests()


def written(name, content, encoding="utf-8"):
    (path := Path(name)).parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode(encoding))
    return path


def pages_of(path):
    return ["".join(page.extract_text().replace("\u2060", "").split()) for page in PdfReader(path).pages]


def links_of(path):
    notes = (note.get_object() for page in PdfReader(path).pages for note in page.get("/Annots", []))
    return {
        note["/A"]["/URI"].rpartition("=" if "&" not in note["/A"]["/URI"] else "v=")[2]
        for note in notes
        if "/A" in note
    }


def test_a_deck_has_timed_quotes_frames_and_only_text(talks, youtube):
    made = cli_json("slides", written("deck.md", DECK), "--out", "deck.pdf", "--preview", 2)
    assert (made["pages"], made["quotes"], made["warnings"]) == (3, 3, [])
    cover, second, third = pages_of("deck.pdf")
    assert cover == "PlanetsAtour."
    assert second.startswith('행성고리(ring)는얼음•КольцаСатурнаcost$5and$10•#panic()#read("deck.md")')
    assert "anote" not in second and '#panic("title")*$x$*<b>' in second and "---" in second
    assert "Neptunehasthefastestwinds" in third  # the speaker's words, not the writer's
    assert links_of("deck.pdf") == {"astronomy01&t=12s", "astronomy01&t=24s", "astronomy01&t=1s", "korean00001&t=6s"}
    assert len(PdfReader("deck.pdf").pages[2].images) == 1
    assert Path(made["previews"][0]).read_bytes().startswith(b"\x89PNG")

    youtube.forget_requests()
    for encoding, space in (("utf-8-sig", "\xa0"), ("utf-16", " "), ("cp949", " ")):
        saved = written("saved.md", DECK.replace("\n", "\r\n").replace(" ", space), encoding)
        assert pages_of(api.slides(saved).path) == [cover, second, third]
    assert not youtube.requests()


def test_every_fault_is_reported_with_its_line_and_no_file_is_made(talks, tmp_path):
    written("secret.svg", FIGURE.format(""))
    lines = [
        "\n---\ntitle: Faults\n---\n# Faults\n",
        "text\n[Jupiter is not the largest planet](quote:astronomy01)\n",
        "![](../secret.svg) ![](link.svg)\n",
        f"![]({tmp_path / 'secret.svg'}) ![](https://example.org/a.png)\n",
        "$\\nosuch$ $\\def\\a{\\a}\\a$ [x](quote:unknown0001) ![](frame:astronomy01@9:99:99)\n",
        "[Neptune has the fastest winds … Jupiter is the largest planet](quote:astronomy01)",
    ]
    deck = written("in/deck.md", "\n".join(lines))
    link(Path("in/link.svg"), tmp_path / "secret.svg")
    problems = cli("slides", deck, code=2).stderr.removeprefix("error: ").splitlines()
    expected = [(8, 'at 00:06, is: "Jupiter is the largest planet'), *[(10, "outside")] * 2, (12, "outside")]
    expected += [(12, "not downloaded"), (14, "nosuch"), (14, "macro"), (14, "not found"), (14, "after the end")]
    for problem, (line, words) in zip(problems, [*expected, (16, "in order")], strict=True):
        assert problem.startswith(f"deck.md:{line}: ") and words in problem
    for inner in (f'<image href="{tmp_path}/secret.svg" width="9" height="9"/>', "<broken"):
        with pytest.raises(api.UsageError, match=r"deck\.md:3: The picture cannot be used"):
            api.slides(written("in/deck.md", f"# A\n\n```svg\n{FIGURE.format(inner)}\n```"))
    assert not list(Path("in").glob("*.pdf"))


def test_an_overflowing_slide_is_reported_and_whole():
    points = "".join(f"- Point {number}.\n" for number in range(40))
    done = cli("slides", written("long.md", f"## Short\n\nText\n\n---\n\n## Long\n\n{points}\n{'x' * 400}"))
    assert "long.md:7: Slide 2 is" in done.stderr and "Slide 1" not in done.stderr
    everything = "".join(pages_of("long.pdf"))
    assert all(f"Point{number}." in everything for number in range(40)) and everything.count("x") == 401


def test_a_book_has_contents_chapters_a_glossary_and_its_videos(talks):
    written("course/orbit.svg", FIGURE.format(""))
    written(
        "course/2.md", "---\ntitle: Sky Notes\n---\n# Rings\n\n## Ice\n\nRing\n: Ice in orbit.\n\n![One](orbit.svg)"
    )
    written(
        "course/10.md", "# Winds\n\n$$v^2 = \\sqrt{x}$$\n\n> [the fastest winds](quote:astronomy01)\n\nGale\n: Wind."
    )
    cover, contents, rings, winds, glossary, videos = pages_of(cli_json("book", "course")["path"])
    assert cover == "SkyNotes"
    assert contents.replace(".", "") == "Contents1Rings311Ice32Winds4Glossary5Videos62"
    assert "Figure1:One" in rings and "𝑣2=√" in winds
    assert glossary.startswith("GlossaryGale→4Wind.Ring→3Iceinorbit.")
    assert "watch?v=astronomy01" in videos


@pytest.mark.anyio
async def test_an_assistant_renders_under_the_home_and_sees_pages(talks, home):
    async with assistant() as client:
        deck = await client.call_tool("render", {"kind": "slides", "name": "../x", "markdown": DECK, "look": "1, 3"})
        await call(client, "render", kind="book", name="책", markdown="# 첫째\n\n글입니다.")
        book = await call(client, "render", kind="book", name="책", markdown="# 둘째\n\n글.\n\n용어\n: 뜻", chapter=2)
        wrong = await refusal(client, "render", kind="slides", name="y", markdown="[Pluto is hot](quote:astronomy01)")
        (home / "slides" / "x.md").write_text("# Mine")
        assert "edited by hand" in await refusal(client, "render", kind="slides", name="x", markdown="# Other")
    assert json.loads(deck.content[0].text)["path"] == str(home / "slides" / "x.pdf")
    assert [each.type for each in deck.content] == ["text", "image", "image"]
    assert pages_of(book["path"])[1].replace(".", "").endswith("1첫째32둘째4용어풀이52")
    assert "y.md:1" in wrong and "nearest passage" in wrong
    assert (home / "slides" / "x.md").read_text() == "# Mine"


PIECES = [
    "# ",
    "---",
    "\n",
    "\n\n",
    "> ",
    "- ",
    ": ",
    "**",
    "`",
    "$",
    "[^1]",
    "[^1]: ",
    "![",
    "](a)",
    "|",
    "<!--",
    "가",
    "a",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markdown_is_arranged_with_true_lines_or_refused(source):
    try:
        document = markdown.parse(source, Path("a.md"))
        assert outlines.deck(document)["slides"] and outlines.book([document], None, "en")["blocks"]
    except api.UsageError as error:
        assert "a.md" in str(error) or "no text" in str(error)
        return
    assert all(1 <= each["line"] <= source.count("\n") + 1 for each in markdown.walk(document.blocks))


@given(st.lists(st.sampled_from([*"{}^_&x1 ", r"\frac", r"\\", r"\left(", r"\text", r"\begin{cases}"])).map("".join))
def test_any_formula_is_a_tree_or_refused(latex):
    try:
        assert formula(latex)["tag"].startswith("m")
    except api.UsageError as error:
        assert "LaTeX" in str(error)


@pytest.mark.parametrize(
    "source",
    ["> " * 30 + "lost", "*" * 4000 + "a" + "*" * 4000, "$" + r"\frac{a}{" * 60 + "b" + "}" * 60 + "$"],
    ids=["quotes", "emphasis", "fractions"],
)
def test_deep_nesting_is_refused_with_its_line(source):
    with pytest.raises(api.UsageError, match=r"deep\.md:3: .*nested too deeply"):
        api.slides(written("deep.md", f"# Deep\n\n{source}"))
