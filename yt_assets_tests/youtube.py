"""The catalogue that the tests' stand-in serves: one video for each state and fault, and room for more."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from yt_assets import file_sharing
from yt_assets.doctor.youtube import WELL_KNOWN_VIDEO
from yt_assets_tests.standin.process import StandIn

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "data" / "sample.m4a"
WORKSHOP, ODDITIES = (f"UC{name:0<22}" for name in ("workshop", "oddities"))
PLAYLIST = f"PL{'baking':0<32}"
BREAD = [
    "Today we're baking bread with a sourdough starter.",
    "Feed the starter flour and water the night before.",
    "Then bake the loaf in a hot oven for forty minutes.",
]
BROT = ["Heute backen wir Brot mit Sauerteig.", "Der Teig ruht über Nacht.", "Dann kommt er in den Ofen."]


def srt(lines, seconds=3, gap=0):
    def clock(at):
        return f"{at // 3600:02}:{at // 60 % 60:02}:{at % 60:02},000"

    starts = [index * (seconds + gap) for index in range(len(lines))]
    return "".join(
        f"{number}\n{clock(at)} --> {clock(at + seconds)}\n{line}\n\n"
        for number, (at, line) in enumerate(zip(starts, lines, strict=True), 1)
    )


def track(lang, kind="asr"):
    return {"lang": lang, "kind": kind, "path": f"{lang}.srt"}


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).replace(microsecond=0).isoformat()


def video(video_id, channel=WORKSHOP, **fields):
    basics = {"id": video_id, "title": f"Title of {video_id}", "channel": channel, "duration": 600}
    return basics | {"published": ago(days=1), "captions": [track("en")], "audio": "sample.m4a"} | fields


def _example():
    german = {"language": "de", "captions": [track("de")]}
    upcoming = {"live_status": "is_upcoming", "published": ago(hours=-60)}
    workshop = [
        video(
            "manualsubs1",
            title="Sourdough <basics> & more",
            captions=[track("de", "manual"), track("en", "manual"), track("en")],
            description="How to bake.\n\n0:00 Introduction\n0:03 The starter\n0:06 The oven",
            tags=["bread", "baking"],
        ),
        video("autosubs001"),
        video("nocaptions1", captions=[]),
        video("-dashfirst1"),
        video("german00001", **german),
        video("dubbed00001", **german | {"dubs": {"en-US": "dub.m4a"}, "captions": [track("de"), track("en")]}),
        video("foreignsubs", **german | {"captions": [track("de"), track("en", "manual")]}),
        video("short000001", short=True),
        video("waslive0001", live_status="was_live"),
    ]
    oddities = {
        WELL_KNOWN_VIDEO: {"availability": "unlisted"},
        "private0001": {"availability": "private"},
        "removed0001": {"availability": "removed"},
        "unlisted001": {"availability": "unlisted"},
        "members0001": {"availability": "members_only"},
        "agegated001": {"availability": "age_gated"},
        "livenow0001": {"live_status": "is_live", "captions": []},
        "upcoming001": upcoming,
        "premiere001": upcoming | {"premiere": True},
        "toolong0001": {"duration": 25 * 3600},
        "botcheck001": {"faults": {"bot_check": True}},
        "ratelimit01": {"faults": {"rate_limited": True}},
        "watch429all": {"faults": {"watch_429": True}},
        "subs429ever": {"faults": {"timedtext_429": True}},
        "trans429all": {"faults": {"translated_429": True}},
        "subsempty01": {"faults": {"timedtext_empty": True}},
        "media403all": {"captions": [], "faults": {"media_403": True}},
    }
    return {
        "channels": [
            {"id": WORKSHOP, "handle": "@workshop", "title": "The Workshop"},
            {"id": ODDITIES, "handle": "@oddities", "title": "Oddities & Faults"},
        ],
        "subscriptions": [WORKSHOP],
        "playlists": [
            {
                "id": PLAYLIST,
                "title": "Baking",
                "channel": WORKSHOP,
                "videos": ["manualsubs1", "private0001", "autosubs001"],
            }
        ],
        "videos": [
            *(each | {"published": ago(hours=age)} for age, each in enumerate(workshop, 24)),
            *(video(video_id, ODDITIES, **fields) for video_id, fields in oddities.items()),
        ],
    }


def write_example(folder):
    (folder / "en.srt").write_text(srt(BREAD), "utf-8")
    (folder / "de.srt").write_text(srt(BROT), "utf-8")
    shutil.copy(SAMPLE, folder / "sample.m4a")
    (folder / "dub.m4a").write_bytes(b"a dub, smaller than the original and never to be chosen")
    (folder / "catalogue.json").write_text(json.dumps(_example()))


class YouTube(StandIn):
    def edit(self, change):
        file, draft = self.folder / "catalogue.json", self.folder / "draft.json"
        catalogue = json.loads(file.read_text())
        change(catalogue)
        draft.write_text(json.dumps(catalogue))
        file_sharing.replace(draft, file)

    def publish(self, *videos):
        """Add videos, or replace those with the same ids."""
        ids = {each["id"] for each in videos}
        self.edit(lambda c: c.update(videos=[*videos, *(old for old in c["videos"] if old["id"] not in ids)]))

    def open_channel(self, name, **fields):
        channel = {"id": f"UC{name:_<22}", "handle": f"@{name}", "title": name.title(), **fields}
        self.edit(lambda c: c.update(channels=[channel, *(old for old in c["channels"] if old["id"] != channel["id"])]))
        return channel["id"]

    def talk(self, video_id, lines, lang="en", seconds=6, gap=0, **fields):
        """A video whose human captions are `lines`."""
        (self.folder / f"{video_id}.srt").write_text(srt(lines, seconds, gap), "utf-8")
        captions = [{"lang": lang, "kind": "manual", "path": f"{video_id}.srt"}]
        return video(
            video_id,
            **{"captions": captions, "language": lang, "duration": max(len(lines) * (seconds + gap), 130)} | fields,
        )

    def kinds(self):
        return [request["kind"] for request in self.requests()]
