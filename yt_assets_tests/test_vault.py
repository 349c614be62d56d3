from ruamel.yaml import YAML

from yt_assets import api
from yt_assets_tests.conftest import cli_json


def test_export_makes_inert_notes_and_keeps_edits(youtube, tmp_path):
    title = '../CON: "한글" [[link]] #tag %%hidden%%\n---'
    youtube.publish(youtube.talk("hostile0001", ["See ![[secret]] and <script> ==now==."], title=title))
    api.fetch(["hostile0001", "manualsubs1"])
    api.save_summary(
        "manualsubs1", "Bread.", [{"quote": "Feed the starter", "label": "Feed"}], [{"q": "Q?", "a": "A."}]
    )
    assert cli_json("export", "vault")["written"] == 2
    channel = tmp_path / "vault" / "The Workshop"
    hostile, bread = (
        channel / "CON 한글 link tag hidden --- (hostile0001).md",
        channel / "Sourdough basics & more (manualsubs1).md",
    )
    _, properties, body = hostile.read_text("utf-8").split("---\n", 2)
    assert YAML(typ="safe").load(properties)["title"] == title.replace("\n", " ")
    assert not any(markup in body for markup in ("[[", "%%h", " #tag", " <script", "==now"))
    assert "- [00:03](https://www.youtube.com/watch?v=manualsubs1&t=3s) Feed: “Feed the starter”" in bread.read_text(
        "utf-8"
    )
    assert "(The%20Workshop/Sourdough%20basics%20%26%20more%20%28manualsubs1%29.md)" in (
        channel.parent / "Videos.md"
    ).read_text("utf-8")

    moved = bread.rename(channel.parent / "Mine (manualsubs1).md")
    moved.write_text(edited := moved.read_text("utf-8") + "My thoughts.", "utf-8")
    assert api.export("vault").written == 0 and not bread.exists()
    api.save_summary("manualsubs1", "A newer summary.")
    assert api.export("vault").kept == [moved] and moved.read_text("utf-8") == edited
    assert "A newer summary." in moved.with_suffix(".2.md").read_text("utf-8")
