"""Subtitles: how cues sit on speech, what `check` catches, and how long our own share takes."""

import argparse
import json
import os
import random
import re
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks import programs
from yt_assets import api, settings
from yt_assets.library.translations import Translated
from yt_assets.records import Cue
from yt_assets.search.embedder import chosen_model, load_embedder
from yt_assets.speech.audio import voiced_times
from yt_assets.subtitles import sync
from yt_assets.subtitles.checking import check
from yt_assets.subtitles.cues import subtitles_of
from yt_assets.subtitles.script import Script, sentences_with_ids
from yt_assets.transcripts.captions import parse_captions, read_subtitle_file
from yt_assets_tests.standin.process import serving


def as_automatic_captions(cues: list[Cue]) -> list[Cue]:
    """As YouTube gives recognised speech: word starts only, with no punctuation."""
    words = [(round(w.start_s * 1000), re.sub(r"[^\w']", "", w.text.lower())) for cue in cues for w in cue.words]
    events = [
        {"tStartMs": line[0][0], "dDurationMs": line[-1][0] - line[0][0] + 4000}
        | {"segs": [{"utf8": f" {word}", "tOffsetMs": at - line[0][0]} for at, word in line]}
        for line in (words[start : start + 7] for start in range(0, len(words), 7))
    ]
    return parse_captions(json.dumps({"events": events}))


def timing(folder: Path) -> None:
    """Speech starts where the voice detector first hears a voice in each reference utterance."""
    for video in programs.videos_in(folder):
        voiced = voiced_times(folder / video["audio"])
        utterances = read_subtitle_file(folder / f"{video['id']}.reference.srt").cues
        onsets = [next((max(a, u.start_s) for a, b in voiced if b > u.start_s + 0.1), u.start_s) for u in utterances]
        heard = api.show(api.fetch_one(str(folder / video["audio"]))).cues
        for name, cues in (("automatic captions", as_automatic_captions(heard)), ("Whisper", heard)):
            script = Script(None, video["language"], video["language"], sentences_with_ids(cues, {}), {}, {})
            starts = [each.start_s for each in subtitles_of(script)]
            near = sum(min(abs(start - onset) for start in starts) <= 0.3 for onset in onsets)
            print(f"{video['id']}, {name}: {near} of {len(onsets)} utterances start a cue within 0.3 s")
        for planted in ([at + 0.5 for at in starts], [at * 1.01 for at in starts]):
            print("   ", sync.measure(planted, voiced))


def aligned(folder: Path, video: dict) -> Script:
    """The sentences for which the human Korean track has cues that begin and end with them."""
    english, korean = (read_subtitle_file(folder / f"{video['id']}.{lang}.srt").cues for lang in ("en", "ko"))
    translated, sentences = {}, []
    for each in sentences_with_ids(english, {}):
        own = [cue for cue in korean if each.start_s <= (cue.start_s + cue.end_s) / 2 <= each.end_s]
        if own and abs(own[0].start_s - each.start_s) < 0.7 and abs(own[-1].end_s - each.end_s) < 1:
            sentences.append(each)
            translated[each.id] = Translated(each.id, 0, 0, "", " ".join(cue.text for cue in own))
    return Script(None, "en", "ko", sentences, translated, {})


def with_faults(script: Script, chance: random.Random) -> tuple[Script, dict[str, str]]:
    """In about one sentence of six: half of it dropped, swapped with the next, or one number changed."""
    texts, planted = {key: each.text for key, each in script.translated.items()}, {}
    for this, following in zip(script.sentences[::6], script.sentences[1::6], strict=False):
        words, number = texts[this.id].split(), re.search(r"\d+", texts[this.id])
        if number:
            texts[this.id] = texts[this.id].replace(number[0], str(int(number[0]) + chance.randint(2, 9)), 1)
            planted[this.id] = "number"
        elif len(words) >= 6 and chance.random() < 0.5:
            half = len(words) // 2
            texts[this.id], planted[this.id] = " ".join(chance.choice([words[:half], words[-half:]])), "omission"
        else:
            texts[this.id], texts[following.id] = texts[following.id], texts[this.id]
            planted |= dict.fromkeys((this.id, following.id), "swap")
    return replace(script, translated={k: v._replace(text=texts[k]) for k, v in script.translated.items()}), planted


def checking(folder: Path, part: slice) -> None:
    embedder, counts = load_embedder(settings.load(), chosen_model(settings.load())), Counter()
    for video in [each for each in programs.videos_in(folder) if any(t["lang"] == "ko" for t in each["captions"])][
        part
    ]:
        script, planted = with_faults(aligned(folder, video), random.Random(video["id"]))
        issues = check(script, embedder)
        flagged = {each.id for each in issues if each.kind != "too_long"}
        for each in script.sentences:
            counts.update([(kind := planted.get(each.id, "clean"), "all"), (kind, each.id in flagged)])
            counts[kind, "too long"] += any(issue.id == each.id and issue.kind == "too_long" for issue in issues)
    for kind in ("omission", "swap", "number", "clean"):
        print(f"{kind}: {counts[kind, True]} of {counts[kind, 'all']} flagged")
    print(f"clean, but over the reading speed: {counts['clean', 'too long'] / counts['clean', 'all']:.1%}")


def speed(folder: Path) -> None:
    """Through the CLI, with a stand-in for the translating."""
    short, long = (min(programs.videos_in(folder), key=lambda v: abs(v["duration"] - s)) for s in (1140, 10800))
    with tempfile.TemporaryDirectory() as scratch, serving(folder, latency_ms=80) as youtube:
        ours, started = programs.Program(Path(sys.executable).parent, Path(scratch), youtube.env), time.perf_counter()
        while sentences := json.loads(
            ours.cli("subtitles", "next", programs.url_of(short), "--to", "ko", "--json").output
        )["sentences"]:
            (ours.folder / "ko.json").write_text(
                json.dumps({s["id"]: "번역한 말 " * (s["max_chars"] // 8 + 1) for s in sentences})
            )
            ours.cli("subtitles", "save", short["id"], "--to", "ko", "ko.json")
        for command in ("check", "export"):
            ours.cli("subtitles", command, short["id"], "--lang", "ko")
        print(f"{short['duration'] / 60:.0f} minutes, from link to file: {time.perf_counter() - started:.1f} s")
        ours.cli("fetch", long["id"])
        print(
            f"{long['duration'] / 3600:.1f} hours, export: {ours.cli('subtitles', 'export', long['id']).seconds:.2f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, help="a catalogue of audio with <id>.reference.srt")
    parser.add_argument(
        "--talks", type=Path, help="a catalogue in which some videos have human English and Korean tracks"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("YT_HOME", scratch)
        if options.speech:
            timing(options.speech)
        if options.talks:
            checking(options.talks, slice(1, None, 2))  # the thresholds were chosen on the other half
            speed(options.talks)


if __name__ == "__main__":
    main()
