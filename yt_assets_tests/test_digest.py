import re
from datetime import date, timedelta

import pytest
from markdown_it import MarkdownIt

from yt_assets import api, days
from yt_assets.library.database import open_library
from yt_assets_tests.conftest import cli, cli_json, need
from yt_assets_tests.talks import TALKS, publish_talks
from yt_assets_tests.youtube import video

HOSTILE = "<script>x</script> ](http://e.example) ![a](http://e.example/i.png) **b** {{ 7*7 }}"


@pytest.fixture
def channel(youtube):
    need("ffmpeg")  # the stand-in draws thumbnails with it
    api.subscribe(made := youtube.open_channel("daily"))
    return made


def catch_up():
    api.discover()
    api.fetch_pending()


def ids(digest):
    return {entry.video_id for entry in digest.videos}


def test_a_digest_without_a_language_model(youtube, channel):
    publish_talks(youtube, channel=channel)
    youtube.publish(video("agegated002", channel, availability="age_gated", title="For adults"))
    catch_up()
    api.like("cooking0002")
    written = api.digest()
    entries = {entry.video_id: entry for entry in written.videos}
    assert set(entries) == set(TALKS)
    assert written.videos[0].video_id == "cooking0002"
    moments = entries["cooking0001"].moments
    assert 3 <= len(moments) <= 5
    for moment in moments:
        assert moment.quote in " ".join(TALKS["cooking0001"][1:6])
        assert moment.quote.startswith(TALKS["cooking0001"][int(moment.start_s) // 6])
    assert re.search("For adults.*age-restricted", written.path.read_text("utf-8"))
    page = written.html_path.read_text("utf-8")
    assert page.count('src="data:image/jpeg') == page.count("src=") == len(TALKS) + len(api.read_digest().picks)


def test_every_video_is_in_exactly_one_digest(youtube, channel, home):
    youtube.publish(video("lastweek001", channel), video("lastnight01", channel))
    catch_up()
    api.fetch("autosubs001")  # not from a subscription
    with open_library(home) as db:
        db.execute("UPDATE videos SET embedded_at = embedded_at - INTERVAL 6 DAY WHERE video_id = 'lastweek001'")
    assert ids(api.digest("3d")) == {"lastweek001"}
    today = api.digest()
    youtube.publish(video("afternoon01", channel))
    catch_up()
    assert ids(today) == {"lastnight01"} and [each.video_id for each in api.read_digest().ready] == ["afternoon01"]
    assert ids(api.digest("3d")) == {"lastweek001"}
    assert ids(api.digest()) == {"lastnight01", "afternoon01"}
    assert ids(api.digest(date.fromisoformat(today.date) + timedelta(days=1))) == set()
    assert [(days.today() - day).days for day in api.digest_days()] == [0, 3]
    assert ids(api.digest("yesterday")) == set()
    assert "tomorrow" in cli("digest", "--date", "2999-01-01", code=2).stderr


def test_summaries_are_used_and_edits_are_kept(youtube, channel):
    youtube.publish(video("autosubs002", channel))
    catch_up()
    first = api.digest()
    api.save_summary("autosubs002", "All about **bread**.", [{"quote": "in a hot oven", "label": "Baking"}])
    assert cli("digest").stdout.splitlines() == [str(first.path), str(first.html_path)]
    assert "<strong>bread</strong>" in first.html_path.read_text("utf-8")
    first.path.write_text(mine := first.path.read_text("utf-8").replace("Baking", "My own note"), "utf-8")
    again = cli_json("digest")
    assert first.path.read_text("utf-8") == mine and "My own note" in mine
    assert again["path"] == str(first.path.with_suffix(".2.md"))


def test_strangers_text_stays_text(youtube, channel):
    youtube.publish(
        youtube.talk("hostile0001", [HOSTILE.replace("<script>x</script>", "")] * 3, title=HOSTILE, channel=channel)
    )
    youtube.publish(video("hostile0002", channel))
    catch_up()
    api.save_summary("hostile0002", HOSTILE, [{"start_s": 1, "label": HOSTILE}], [{"q": HOSTILE, "a": HOSTILE}])
    written = api.digest()
    for page in (written.html_path.read_text("utf-8"), MarkdownIt().render(written.path.read_text("utf-8"))):
        assert "<script" not in page and 'src="http' not in page
        assert "&lt;script&gt;x&lt;/script&gt; ](http://e.example) ![a](http://e.example/i.png) **b** {{ 7*7 }}" in page


def test_picks_name_what_was_liked_or_noted_until_that_is_deleted(youtube, channel, home):
    earlier = {"astronomy01": "Zyzzyva planets", "cooking0001": "Sauce"}
    youtube.publish(*(youtube.talk(key, TALKS[key], title=title) for key, title in earlier.items()))
    again = {f"again{key[:6]}": TALKS[key][1:6] for key in earlier}
    new = again | {key: TALKS[key] for key in ("programming", "chinese0001")}
    youtube.publish(*(youtube.talk(key, lines, channel=channel) for key, lines in new.items()))
    api.fetch(list(earlier))
    catch_up()
    api.like("astronomy01")
    (notes := home / "memory" / "global" / "notes").mkdir(parents=True)
    (notes / "Pasta.md").write_text("See https://youtu.be/cooking0001")
    written = api.digest()
    reasons = {card.video.video_id: card.reason.text for card in api.read_digest().picks}
    assert reasons == {
        "againastron": "Close to “Zyzzyva planets”, which you liked.",
        "againcookin": "Close to “Sauce”, which your notes cite.",
    }
    youtube.publish(video("afternoon02", channel))
    catch_up()
    api.delete("astronomy01")
    page = api.read_digest()
    assert {card.video.video_id for card in page.cards} == set(new) and len(page.picks) == 1
    assert "Zyzzyva" not in written.path.read_text("utf-8") + written.html_path.read_text("utf-8")
