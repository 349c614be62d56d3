from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yt_assets import api
from yt_assets.documents import highlights
from yt_assets.library.summaries import Highlight
from yt_assets.records import Span, Stage, Video, no_progress
from yt_assets_tests.conftest import cli, cli_json
from yt_assets_tests.talks import TALKS, publish_talks

VIDEO = Video("a", "A", "https://www.youtube.com/watch?v=a", "", *[None] * 7, Stage.EMBEDDED, None)


@given(
    st.lists(st.tuples(st.floats(0, 8), st.floats(0.2, 40)), max_size=40),
    st.lists(st.tuples(st.floats(0, 900), st.none() | st.floats(0, 90), st.booleans()), max_size=20),
    st.floats(0.1, 400),
)
def test_clips_keep_the_budget_and_the_edges_of_sentences_and_never_overlap(gaps_and_lengths, wanted, budget_s):
    sentences, at = [], 0
    for gap, length in gaps_and_lengths:
        sentences.append(Span(round(at + gap, 3), at := round(at + gap + length, 3), "Words."))
    wishes = [(VIDEO, Highlight(s, "label", "q" * quoted, length and s + length)) for s, length, quoted in wanted]
    clips = sorted(highlights.fill(wishes, lambda _: sentences, budget_s, no_progress), key=lambda clip: clip.start_s)
    assert sum(clip.duration_s for clip in clips) <= budget_s + 1e-9
    assert {clip.start_s for clip in clips} <= {each.start_s for each in sentences}
    assert {clip.end_s for clip in clips} <= {each.end_s for each in sentences}
    assert all(one.end_s <= other.start_s for one, other in pairwise(clips))


def test_compile_needs_no_summary_prefers_one_and_follows_a_query(youtube, tmp_path):
    api.fetch(publish_talks(youtube))
    clips = cli_json("compile", "--since", "7d", "--max-minutes", 2)
    assert 100 <= sum(clip["duration_s"] for clip in clips) <= 120
    assert len({clip["video_id"] for clip in clips}) == len(clips) > 4
    assert all(clip["link"].endswith(f"v={clip['video_id']}&t={clip['start_s']:.0f}s") for clip in clips)

    api.save_summary("astronomy01", "Planets.", [{"quote": TALKS["astronomy01"][4], "label": "Winds *of* <Neptune>"}])
    found = api.compile_highlights(videos=["astronomy01"], out=tmp_path / "best.md")
    assert [(clip.start_s, clip.end_s) for clip in found.clips] == [(24, 36)]
    line = r"- [00:24] Winds \*of\* \<Neptune\> — https://www.youtube.com/watch?v=astronomy01&t=24s"
    assert line in (tmp_path / "best.md").read_text("utf-8").splitlines()

    assert {clip.video_id for clip in api.compile_highlights(query="김치찌개 끓이는 법").clips} == {"korean00001"}
    on_stars = {clip.video_id for clip in api.compile_highlights(query="supernova and black holes").clips}
    assert "astronomy02" in on_stars and all(each.startswith("astronomy") for each in on_stars)
    assert not api.compile_highlights(query="mortgage interest rates").clips

    nothing = cli("compile", "--since", "2100-01-01", "--json")
    assert nothing.stdout.strip() == "[]" and "2100-01-01" in nothing.stderr
    for minutes in (0, -1, 601, float("nan")):
        with pytest.raises(api.UsageError, match="max_minutes"):
            api.compile_highlights(max_minutes=minutes)
