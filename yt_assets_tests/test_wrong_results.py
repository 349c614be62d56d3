"""Answers that would look right and be wrong are refused."""

import numpy as np
import pytest

from yt_assets.documents.quotes import QuoteFinder
from yt_assets.errors import UsageError
from yt_assets.records import Cue
from yt_assets.subtitles import sync


def test_an_ellipsis_cannot_hide_a_negation():
    finder = QuoteFinder([Cue(0, 6, "You should never deploy on a Friday, and you should really test first.", ())])
    with pytest.raises(UsageError, match="hides a negation"):
        finder.cite("You should … deploy on a Friday")
    assert finder.cite("and you should … test first").text == "and you should … test first"


@pytest.mark.parametrize("seed", range(4))
def test_sync_gives_no_figure_for_an_offset_beyond_its_reach(seed):
    random = np.random.default_rng(seed)
    edges = 50 + np.cumsum(random.uniform([0.3, 1], [1.2, 6], (25, 2)).ravel())
    voiced, starts = list(zip(edges[::2], edges[1::2], strict=True)), edges[::2] + random.normal(0, 0.08, 25)
    assert [sync.measure(list(starts + late_s), voiced).verdict for late_s in (3, 30)] == ["offset", "unclear"]
