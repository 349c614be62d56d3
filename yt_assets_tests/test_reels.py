import base64
import io
import json
import os
import subprocess
from pathlib import Path

import av
import numpy as np
import pytest

from yt_assets import api
from yt_assets.library import transcripts
from yt_assets.library.database import open_library
from yt_assets.media import scenes
from yt_assets.records import Cue, Transcript
from yt_assets_tests.conftest import assistant, call, cli, cli_json, need
from yt_assets_tests.youtube import srt

LINES = [f"This is sentence number {number}." for number in range(12)]
# A flash and a beep together, one second into every three.
FLASH = "geq=lum='if(between(mod(T,3),1,1.2),235,16+4*floor(T))':cb=128:cr=128"
DASH = ["-movflags", "dash+global_sidx+skip_trailer+frag_keyframe"]
TALL = "it's tall.mkv" if os.name == "nt" else "it's: tall.mkv"


@pytest.fixture(autouse=True)
def programs():
    need("ffmpeg")
    need("fc-match")


def ffmpeg(*arguments):
    return subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True, capture_output=True).stdout


def picture(size, rate, extra="null"):
    return "-f", "lavfi", "-i", f"color=s=16x16:r={rate}:d=36,{FLASH},scale={size},setsar=1,{extra},format=yuv420p"


def sound(volume, rate):
    return "-f", "lavfi", "-i", f"aevalsrc='{volume}*sin(2*PI*880*t)*between(mod(t,3),1,1.6)':s={rate}:d=36"


def pixels(content):
    with av.open(io.BytesIO(content)) as container:
        return next(container.decode(video=0)).to_ndarray(format="gray")


def onsets(is_on, rate):
    return np.flatnonzero(np.diff(is_on.astype(int)) == 1) / rate + 1 / rate


def test_a_reel_of_mixed_sources_is_in_sync_even_labelled_and_survives_a_failed_clip(youtube, tmp_path):
    ffmpeg(*picture("320x240", 25), "-g", 120, *DASH, youtube.folder / "wide.mp4")
    ffmpeg(*sound(0.05, 44100), youtube.folder / "quiet.m4a")
    ffmpeg(*picture("90x160", "24000/1001"), *sound(0.8, 22050), tmp_path / TALL)
    media = {"seconds": 3, "gap": 6, "video": "wide.mp4", "audio": "quiet.m4a"}
    youtube.publish(
        youtube.talk("widevideo01", LINES[:4], title="100% \"진짜\": {\\an8} 'it'", **media),
        youtube.talk("forbidden01", LINES[:4], **media, faults={"media_403": True}),
    )
    (tmp_path / "text.srt").write_text(srt(LINES))
    ids = [each.video_id for each in api.fetch(["widevideo01", "forbidden01", "text.srt", TALL]).results]
    label = "한글 50% 'a': \"b\", {c}; #1 = \\"
    for video_id in ids[:3]:
        api.save_summary(
            video_id, "S.", [{"start_s": at, "label": label} for at in (9, 27)][: 1 + (video_id == ids[0])]
        )
    with open_library(api.status().home) as db:  # beeps have no words
        transcripts.replace(db, ids[3], Transcript([Cue(21, 24, "A tall one.")], "en", "whisper"))
    api.save_summary(ids[3], "S.", [{"start_s": 21, "label": "Tall"}])
    youtube.forget_requests()

    chosen = [word for video_id in ids for word in ("--video", video_id)]
    reel = cli_json("supercut", *chosen, "--out", "my reel.mp4", "--keep-clips")

    out = tmp_path / "my reel.mp4"
    assert [each["clip"]["video_id"] for each in reel["failed"]] == ids[1:3]
    assert youtube.kinds().count("watch") == 3  # one for each video, and one more after the refusal
    with av.open(str(out)) as container:
        chapters = [(each["start"] * each["time_base"], each["metadata"]["title"]) for each in container.chapters()]
        frames = [frame.to_ndarray(format="gray")[::4, ::4] for frame in container.decode(video=0)]
    assert chapters == [(0, label.rstrip("\\")), (3, label.rstrip("\\")), (6, "Tall")]
    assert len(frames) == 270 and frames[0].shape == (180, 320)
    assert [round(int(frames[at][20, 160]) * 219 / 255 / 4) for at in (5, 95, 185)] == [9, 27, 21]
    assert frames[5][150:, :150].max() > 200  # the label
    levels = np.frombuffer(ffmpeg("-i", out, "-ac", 1, "-f", "f32le", "-"), "f4")
    levels = np.abs(levels[: 900 * 480].reshape(900, 480)).max(axis=1)
    assert onsets(np.array([frame[20, 160] > 240 for frame in frames]), 30) == pytest.approx([1, 4, 7], abs=0.05)
    assert onsets(levels > 0.05, 100) == pytest.approx([1, 4, 7], abs=0.03)
    assert levels[130] == pytest.approx(levels[730], rel=0.15)
    refs = (tmp_path / "my reel.mp4.refs.md").read_text("utf-8")
    assert "watch?v=widevideo01&t=27s" in refs and "subtitle file" in refs.partition("## Skipped")[2]
    assert len(list((tmp_path / "my reel.mp4.work").glob("*.mp4"))) == 3
    assert "No clip could be cut" in cli("supercut", "--video", ids[2], code=1).stderr


@pytest.mark.anyio
async def test_a_frame_is_fetched_alone_and_shown_to_the_assistant(youtube, home):
    noise = "noise=alls=12:allf=t"
    ffmpeg(*picture("320x180", 10, noise), "-g", 20, "-crf", 8, "-preset", "ultrafast", *DASH, youtube.folder / "n.mp4")
    ffmpeg(*sound(0.1, 8000), youtube.folder / "n.m4a")
    youtube.publish(youtube.talk("noisyvideo1", LINES, seconds=3, video="n.mp4", audio="n.m4a"))
    api.fetch("noisyvideo1")
    youtube.forget_requests()
    taken = api.frame("noisyvideo1", "0:23")
    assert taken.path == home / "frames" / "noisyvideo1_23s.png"
    assert pixels(taken.path.read_bytes()).mean() * 219 / 255 / 4 == pytest.approx(23, abs=0.5)
    fetched = sum(each["bytes"] for each in youtube.requests() if each["kind"] == "media")
    assert fetched < (youtube.folder / "n.mp4").stat().st_size / 4
    assert "after the end" in cli("frame", "noisyvideo1", "--at", "1:00:00", code=2).stderr
    async with assistant() as client:
        shown = await client.call_tool("frame", {"video_id": "noisyvideo1", "at": "23", "out": "../../escape.png"})
        listed = await call(client, "compile", videos="noisyvideo1", max_minutes=0.2)
        reel = await call(client, "supercut", videos="noisyvideo1", max_minutes=0.1, out="/elsewhere/a.mp4")
    assert pixels(base64.b64decode(shown.content[1].data)).shape == (180, 320)
    assert json.loads(shown.content[0].text)["path"] == str(home / "frames" / "escape.png")
    assert sum(clip["duration_s"] for clip in listed["clips"]) == 12
    assert (reel["out_path"], reel["rendered"], reel["failed"]) == (str(home / "supercuts" / "a.mp4"), 1, 0)


def test_frames_finds_each_slide_of_a_file_once(youtube):
    boxes = [(0, 4, 20), (4, 8, 120), (8, 12, 20), (12, 16, 220)]
    drawn = ",".join(f"drawbox={x}:40:80:60:black:fill:enable='gte(t,{a})*lt(t,{b})'" for a, b, x in boxes)
    ffmpeg("-f", "lavfi", "-i", f"color=white:320x180:r=10:d=16,{drawn}", youtube.folder / "slides.mp4")
    youtube.publish(youtube.talk("slidesvideo", LINES, video="slides.mp4"))
    api.fetch("slidesvideo")
    found = cli_json("frames", "slidesvideo")
    assert [int(each["at_s"] // 4) for each in found] == [0, 1, 3]
    assert pixels(Path(found[1]["path"]).read_bytes())[70, 160] < 30


def test_a_built_up_slide_counts_once_and_a_moving_speaker_not_at_all():
    random = np.random.default_rng(1)

    def slide(title, bullets):
        drawn = np.full((90, 160), 240, np.uint8)
        drawn[5:12, 10 + 40 * title : 45 + 40 * title] = 20
        for bullet in range(bullets):
            drawn[25 + 10 * bullet : 29 + 10 * bullet, 10:90] = 20
        drawn[60:, 120:] = random.integers(0, 255, (30, 40))
        return drawn

    shown = [slide(title, bullets) for title in range(3) for bullets in (1, 2, 3) for _ in range(10)]
    found = scenes.distinct([(float(at), each) for at, each in enumerate(shown)])
    assert [(each.start_s, each.at_s // 10) for each in found] == [(0, 2), (30, 5), (60, 8)]


def test_a_missing_ffmpeg_is_explained(youtube, monkeypatch):
    api.fetch("manualsubs1")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(api.YtError, match=r"ffmpeg is not installed\. Run"):
        api.supercut(videos=["manualsubs1"])
