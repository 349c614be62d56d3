import pytest
from hypothesis import given
from hypothesis import strategies as st

from yt_assets import api
from yt_assets.documents.quotes import QuoteFinder
from yt_assets.library import summaries
from yt_assets.library.database import open_library
from yt_assets.records import Cue
from yt_assets_tests.conftest import cli, cli_json
from yt_assets_tests.talks import TALKS

LINES = [*TALKS["astronomy01"], *TALKS["korean00001"], "The trial did not help 40 of the patients at the clinic."]
FINDER = QuoteFinder([Cue(index * 10, index * 10 + 9, line) for index, line in enumerate(LINES)])


@pytest.mark.parametrize(
    ("quote", "start_s"),
    [
        ("the rings of saturn are made of countless pieces of water-ice", 20),
        ("The rings of Saturn are made from countless pieces of water ice.", 20),
        ("먼저 돼지 고기를 냄비에 볶아주세요", 70),
    ],
)
def test_small_differences_are_tolerated(quote, start_s):
    assert FINDER.locate(quote)[::2] == (start_s, LINES[start_s // 10])


@pytest.mark.parametrize(
    "quote",
    [
        "The rings of Saturn are made of solid gold and silver.",
        "The trial did help 40 of the patients at the clinic.",
        "The trial did not help 90 of the patients at the clinic.",
    ],
)
def test_a_changed_claim_is_refused_with_the_nearest_passage(quote):
    with pytest.raises(api.UsageError, match="nearest passage"):
        FINDER.locate(quote)


@given(st.integers(0, 70), st.integers(5, 25))
def test_any_run_of_words_is_found(first, length):
    quote = " ".join(" ".join(LINES).split()[first : first + length])
    assert FINDER.locate(quote).text == quote


def test_saving(youtube, home):
    api.fetch("manualsubs1")
    cli("save-summary", "manualsubs1", "- First", "--highlights", '[{"t": "0:03", "text": "Starter"}]')
    api.save_summary(
        "manualsubs1", "Second", '[{"quote": "then bake the loaf", "label": "Oven"}]', [{"q": "?", "a": "!"}]
    )
    shown = cli_json("show", "manualsubs1")
    assert (shown["status"], shown["summary"]["summary_md"]) == ("summarized", "Second")
    assert shown["summary"]["highlights"].startswith('[{"start_s": 6.0, "label": "Oven", "quote": "Then bake the loaf"')
    for highlights, cause in [
        ("[{", "valid JSON"),
        ('[{"start_s": 99999, "label": "x"}]', "outside"),
        ("[3]", "objects"),
    ]:
        with pytest.raises(api.UsageError, match=cause):
            api.save_summary("manualsubs1", "Third", highlights)
    with pytest.raises(api.NotFoundError):
        api.save_summary("autosubs001", "Unknown")
    with open_library(home) as db:
        assert [each.summary_md for each in summaries.history(db, "manualsubs1")] == ["Second", "- First"]
