"""Folders, subtitles beside and inside recordings, and speakers, from the file to the library."""

import subprocess

import numpy as np
import pytest

from yt_assets import api, settings
from yt_assets.documents.quotes import QuoteFinder
from yt_assets.errors import UsageError
from yt_assets.ingest import requests
from yt_assets.ingest.batch import Batch, Finished
from yt_assets.library import made_files, videos
from yt_assets.library.database import open_library
from yt_assets.records import Cue, Transcript, Watcher
from yt_assets.sources import files, folders
from yt_assets.sources.registry import Sources
from yt_assets_tests.conftest import need
from yt_assets_tests.recordings import recording
from yt_assets_tests.test_caption_formats import BILINGUAL_SMI, MEETING
from yt_assets_tests.youtube import srt

ENGLISH, KOREAN, HEARD = "The bread is in the oven.", "빵이 오븐에 있습니다.", "Heard in the sound."


class Listener:
    """Stands in for speech recognition, which has tests of its own."""

    def detect_language(self, *_):
        return "en"

    def transcribe(self, *_):
        return Transcript([Cue(0, 1, HEARD)], "en", "whisper")


def fetch(*paths, method="auto", force=False, encoding=None, limit=None):
    """All of a fetch but Dagster and the vectors."""
    current = settings.load()

    def embed(video_id, _):
        with open_library(current.home) as db:
            videos.mark_searchable(db, video_id)

    asked = requests.request(current, Sources(current), list(map(str, paths)), limit, method, force, encoding)
    events = Batch(current, Sources(current), Listener(), embed, Watcher(), force=force).run(asked.ids)
    return asked.unreadable + [event.outcome for event in events if isinstance(event, Finished)]


def sound(path):
    path.parent.mkdir(exist_ok=True)
    return recording(path, np.random.default_rng(list(path.name.encode())).random(800))


def subtitles(path, line, encoding="utf-8"):
    path.write_bytes(srt([line]).encode(encoding))
    return path


def said(path):
    return api.show(str(path)).transcript


def test_a_folder_gives_its_recordings_and_then_only_the_new_ones(tmp_path, monkeypatch):
    folder = tmp_path / "강의"
    one, two = sound(folder / "1.wav"), sound(folder / "more" / "2.WAV")
    subtitles(folder / "1.en.srt", ENGLISH)
    alone = subtitles(folder / "alone.srt", KOREAN)
    for name in ("notes.txt", "1.info.json", "1.json", "._1.wav", "broken.mp4"):
        (folder / name).write_text("{}")
    assert len(fetch(folder, limit=1)) == 1
    assert sorted(each.status for each in fetch(folder)) == ["already_stored", "failed", "ok", "ok"]
    assert [said(each) for each in (one, two, alone)] == [ENGLISH, HEARD, KOREAN]

    sound(folder / "3.wav")
    read = []
    monkeypatch.setattr(files, "fingerprint", lambda path, real=files.fingerprint: read.append(path) or real(path))
    assert [each.title for each in fetch(folder) if each.status == "ok"] == ["3"]
    assert not {one, two} & set(read)


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        *((name, "talk.mp4") for name in ("talk.srt", "Talk.SMI", "talk.en-US.sdh.vtt", "talk.mp4.srt")),
        ("talk.v2.ko.srt", "talk.v2.mkv"),
        *((name, None) for name in ("talk2.srt", "talk.part3.srt", "talk.info.json", "talk.en.forced.srt")),
    ],
)
def test_which_recording_a_subtitle_file_is_for(tmp_path, name, owner):
    for each in ("talk.mp3", "talk.mp4", "talk.v2.mkv", name):
        (tmp_path / each).touch()
    assert folders.recording_beside(tmp_path / name) == (owner and tmp_path / owner)
    assert folders.subtitles_beside(tmp_path / "talk.mp4") == [tmp_path / name] * (owner == "talk.mp4")


def test_a_recording_and_its_subtitles_are_one_video(tmp_path):
    talk, text = sound(tmp_path / "talk.wav"), subtitles(tmp_path / "talk.srt", ENGLISH)
    [first] = fetch(text, method="captions")
    assert [(each.video_id, each.status) for each in fetch(talk, text)] == [(first.video_id, "already_stored")]
    assert api.show(str(text)).video.url == talk.as_uri()

    subtitles(text, "The bread is out of the oven.")
    assert [each.status for each in fetch(talk)] == ["ok"]
    assert said(talk) == "The bread is out of the oven."
    fetch(text, method="whisper")
    fetch(tmp_path)
    assert said(talk) == HEARD
    [refused] = fetch(text)
    assert (refused.status, said(talk)) == ("skipped", HEARD) and "talk.srt" in refused.message
    fetch(talk, force=True)
    assert (said(talk), len(api.list_videos())) == ("The bread is out of the oven.", 1)


def test_a_video_that_was_only_subtitles_gains_its_recording(tmp_path):
    [first] = fetch(subtitles(tmp_path / "talk.srt", ENGLISH))
    [second] = fetch(talk := sound(tmp_path / "talk.wav"))
    assert (second.video_id, api.show(first.video_id).video.url, said(talk)) == (first.video_id, talk.as_uri(), ENGLISH)


def test_of_several_languages_the_named_one_wins_then_the_preferred_then_the_spoken(tmp_path, monkeypatch):
    talk, korean = sound(tmp_path / "talk.wav"), subtitles(tmp_path / "talk.srt", KOREAN)
    english = subtitles(tmp_path / "talk.en.srt", ENGLISH)
    (tmp_path / "film.smi").write_bytes(BILINGUAL_SMI.encode("cp949"))
    fetch(korean, english, talk, film := sound(tmp_path / "film.wav"))
    assert (said(talk), said(film)) == (ENGLISH, "Today we are baking bread. Thank you for watching.")
    fetch(korean, force=True)
    assert said(talk) == KOREAN
    monkeypatch.setenv("YT_CAPTION_LANGS", "ko")
    fetch(film, force=True)
    assert api.show(str(film)).transcript_lang == "ko"


def test_subtitles_in_the_users_language_become_the_translation(tmp_path, monkeypatch):
    monkeypatch.setenv("YT_LANGUAGE", "ko")
    (tmp_path / "film.smi").write_bytes(BILINGUAL_SMI.encode("cp949"))
    fetch(sound(tmp_path / "film.wav"))
    first = api.sql("SELECT lang, source, text FROM translations ORDER BY start_s").rows[0]
    assert tuple(first) == ("ko", "Today we are baking bread.", "오늘은 빵을 굽습니다.")


def test_a_translation_that_we_exported_is_not_taken_for_the_speech(tmp_path, home):
    fetch(talk := sound(tmp_path / "talk.wav"))
    made_files.write(home, tmp_path / "talk.ko.srt", srt([KOREAN]))
    fetch(talk, force=True)
    assert said(talk) == HEARD


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "srt"), ("a.mkv", "ass"), ("a.mp4", "mov_text")])
def test_a_text_track_is_used_before_the_sound(tmp_path, name, codec):
    need("ffmpeg")
    (tmp_path / "t.srt").write_text("1\n00:00:01,250 --> 00:00:04,000\n<i>Dr Nguyễn</i> grows,\nquinoa.\n", "utf-8")
    inputs = ["-f", "lavfi", "-i", "sine=d=5", "-i", "t.srt"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, "-c:a", "flac", "-strict", "-2", "-c:s", codec, name], check=True)
    fetch(name)
    assert api.show(name).cues == [Cue(1.25, 4, "Dr Nguyễn grows, quinoa.")]


def test_a_broken_subtitle_file_is_named(tmp_path):
    (tmp_path / "talk.srt").write_text("1\n00:00:01,000 00:00:02,000\nHello\n")
    [outcome] = fetch(sound(tmp_path / "talk.wav"))
    assert outcome.failure and "talk.srt: Line 2 has a broken time" in outcome.message


def test_an_encoding_that_cannot_be_told_is_asked_for(tmp_path):
    file = subtitles(tmp_path / "a.srt", "voilà", "cp1252")
    [outcome] = fetch(file)
    assert outcome.failure and "could be" in outcome.message and "encoding option" in outcome.message
    for encoding, words in (("cp1252", "voilà"), ("cp1257", "voilą")):
        fetch(file, encoding=encoding)
        assert said(file) == words
    with pytest.raises(UsageError, match="not an encoding"):
        api.fetch(str(file), encoding="korean!?x")


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.mp4", b"", "it is empty"),
        ("a.mp4", b"%PDF-1.7\n\0\1", "application/pdf"),
        ("a.mp4", b"\0\0\0\x18ftypisom\0\0\0\0isomavc1", "damaged or cut short"),
        ("a.txt", srt([ENGLISH]).encode(), "should end in .srt"),
        ("a.txt", b"Only some words.\n" * 40, "text/plain"),
    ],
)
def test_a_file_that_cannot_be_read_is_called_what_it_is(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    [outcome] = fetch(name)
    assert outcome.failure and kind in outcome.message


def test_speakers_are_shown_and_found_but_are_not_speech(tmp_path):
    (tmp_path / "meeting.vtt").write_text(MEETING)
    assert not api.fetch("meeting.vtt").failed
    shown = api.show("meeting.vtt")
    assert shown.timed_lines()[0].endswith("February. Ben Ito: Right. I will tell the sales team today.")
    assert api.search("Ito sales", mode="fts").hits[0].text == "Ben Ito: I will tell the sales team today."
    rows = api.sql("SELECT start_s, end_s, speaker, text[:13] FROM sentences ORDER BY start_s").rows
    assert [tuple(row) for row in rows[:2]] == [
        (1, 11, "Ada Park", "Ada Park: We "),
        (1.6, 2, "Ben Ito", "Ben Ito: Righ"),
    ]
    assert QuoteFinder(shown.cues).cite("Ben Ito: I will tell the sales team").start_s == 12

    first = api.subtitles_next("meeting.vtt", "ko").sentences[0]
    assert first.text.startswith("We should") and first.max_chars > 100
    exported = api.subtitles_export("meeting.vtt", "en").path.read_text()
    assert "Ben" not in exported and "February" in exported.partition("00:00:0")[2].rpartition("00:00:1")[0]
