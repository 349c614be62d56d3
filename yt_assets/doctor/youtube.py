"""Tries yt-dlp and YouTube."""

from importlib.metadata import version

from yt_assets.errors import YtError
from yt_assets.settings import Settings
from yt_assets.sources.youtube import updating
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.transcripts.captions import parse_captions

# "Me at the zoo", the first video on YouTube. It is short and has captions.
WELL_KNOWN_VIDEO = "jNQXAC9IVRw"


def check_yt_dlp(current: Settings) -> str:
    if reason := updating.reason_to_update(current):
        raise YtError(reason)
    return f"{version('yt-dlp')}, {updating.age_in_days()} days old"


def check_youtube(current: Settings) -> str:
    from yt_assets.sources.youtube import tracks, video
    from yt_assets.sources.youtube.connection import Connection

    pacer = Pacer(current)
    if pause := pacer.pause():
        raise YtError(f"background work is paused. {pause.cause}")
    with Connection(current, pacer) as youtube:
        info = video.look_up(youtube, WELL_KNOWN_VIDEO)
        track = tracks.choose_track(info, ["en"], listen=lambda: "en")
        cues = track and parse_captions(video.download_captions(youtube, info, track).decode())
    if not (cues and tracks.choose_audio(info)):
        missing = "sound" if cues else "captions"
        raise YtError(f"yt-dlp found no {missing} for {WELL_KNOWN_VIDEO}, which has them. {updating.update_advice()}")
    pacer.note_success()
    return f"read {len(cues)} captions of {WELL_KNOWN_VIDEO}, {'signed in' if current.signs_in else 'signed out'}"
