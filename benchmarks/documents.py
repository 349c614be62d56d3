"""A reel beside the peer's, and the time to set a deck and a book."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import programs
from benchmarks.programs import Program
from yt_assets_tests.standin.process import serving


def _ffmpeg(*arguments: object) -> str:
    command = ["ffmpeg", "-hide_banner", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


def _catalogue(folder: Path, footage: Path) -> list[dict]:
    """Three videos whose passages last 45 s, so that both programs cut the very same clips."""
    dash = ["-movflags", "dash+global_sidx+skip_trailer+frag_keyframe"]
    _ffmpeg("-i", footage, "-an", "-vf", "scale=1280:720,fps=30", "-g", 150, "-crf", 20, folder / "once.mp4")
    _ffmpeg("-stream_loop", -1, "-i", folder / "once.mp4", "-t", 300, "-c", "copy", *dash, folder / "video.mp4")
    _ffmpeg("-f", "lavfi", "-i", "anoisesrc=c=pink:a=0.2:d=300", "-ac", 2, folder / "audio.m4a")
    spans = [(f"0{minute}:{start}", f"0{minute}:{end}") for minute in range(5) for start, end in (("00", 20), (20, 45))]
    (folder / "en.srt").write_text("".join(f"1\n00:{a},000 --> 00:{b},000\nA sentence.\n\n" for a, b in spans))
    channel = {"id": f"UC{'reel':0<22}", "handle": "@reel", "title": "Reel"}
    shared = {"channel": channel["id"], "duration": 300, "published": "2026-06-01T00:00:00Z", "title": "Footage"}
    media = {
        "video": "video.mp4",
        "audio": "audio.m4a",
        "captions": [{"lang": "en", "kind": "manual", "path": "en.srt"}],
    }
    videos = [{"id": f"footage000{number}", **shared, **media} for number in range(3)]
    (folder / "catalogue.json").write_text(json.dumps({"channels": [channel], "videos": videos}))
    return videos


def _likeness(reel: Path, source: Path) -> str:
    """SSIM of the first clip's upper half, which has no label, with its source."""
    graph = "[0]crop=1280:360:0:0,setpts=N/30/TB[a];[1]crop=1280:360:0:0,setpts=N/30/TB[b];[a][b]ssim=shortest=1"
    report = _ffmpeg("-t", 20, "-i", reel, "-ss", 60, "-t", 20, "-i", source, "-lavfi", graph, "-an", "-f", "null", "-")
    return re.findall(r"All:(\d\.\d{3})", report)[-1]


def reels(peer_env: Path, footage: Path, scratch: Path) -> None:
    (folder := scratch / "catalogue").mkdir()
    videos = _catalogue(folder, footage)
    marks = json.dumps([{"start_s": 60, "label": "A clip"}])
    with serving(folder, latency_ms=80) as youtube:
        pair, runs, notes = programs.both(peer_env, scratch, youtube.env), [], []
        for each in pair:
            for video in videos:
                each.cli("fetch", "--captions-only", programs.url_of(video))
                each.cli("save-summary", video["id"], "Footage.", "--highlights", marks)
            clips = json.loads(each.cli("compile", "--since", "2026-01-01", "--json").output)
            runs.append([each.cli("supercut", "--since", "2026-01-01", "--out", out := each.folder / "reel.mp4")])
            notes.append(
                f"{sum(clip['duration_s'] for clip in clips):.0f} s at SSIM {_likeness(out, folder / 'video.mp4')}"
            )
        programs.compare_runs("`supercut`", *runs, " / ".join(notes))
        programs.compare_runs("`frame`", *([each.cli("frame", videos[0]["id"], "--at", "2:01")] for each in pair))


def pages(ours: Program, video_id: str) -> None:
    """Made of the video's own sentences, with a quote on each slide and about three on each page."""
    segments = json.loads(ours.cli("show", video_id, "--json").output)["segments"]
    lines = [each["text"] for each in segments if re.fullmatch(r"[\w ,.'?-]{60,200}", each["text"])] * 200

    def section(number: int, paragraphs: int) -> str:
        prose = (" ".join(lines[number + at : number + at + 4]) + f" $x_{{{at}}}^2$" for at in range(paragraphs))
        formula = rf"$$\sum_{{i=1}}^{{{number}}} \frac{{a_i}}{{\sqrt{{b}}}}$$"
        return "\n\n".join([f"## Part {number}", *prose, formula, f"> [{lines[number]}](quote:{video_id})\n\n"])

    (ours.folder / "deck.md").write_text("---\n\n".join(section(number, 0) for number in range(15)), "utf-8")
    chapters = (f"# Chapter\n\n{''.join(section(17 * at + part, 3) for part in range(17))}" for at in range(10))
    (ours.folder / "book.md").write_text("".join(chapters), "utf-8")
    for command, file in (("slides", "deck.md"), ("book", "book.md")):
        runs = [ours.cli(command, file, "--json") for _ in range(3)]
        print(
            f"`{command}`: {json.loads(runs[0].output)['pages']} pages in {median(run.seconds for run in runs):.2f} s"
        )


def main() -> None:
    parser = programs.parser(__doc__)
    parser.add_argument("subtitles", type=Path, help="an English subtitle file of a talk")
    parser.add_argument("footage", type=Path, help="a few seconds or more of real video")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        ours, _ = programs.both(options.peer, Path(scratch, "pages"), {})
        fetched = ours.cli("fetch", shutil.copy(options.subtitles, scratch), "--json")
        pages(ours, re.findall(r"file-\w+", fetched.output)[0])
        reels(options.peer, options.footage.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
