"""Decides whether a video plays, and words the refusal as YouTube does."""

from .catalogue import Video
from .faults import Faults
from .messages import Json
from .renderers import distance, nest, text

_AGE_WARNING = "This video may be inappropriate for some users."
_MEMBERS_ONLY = "Join this channel to get access to members-only content like this video, and other exclusive perks."


def status(video: Video | None, client: str, signed_in: bool, faults: Faults) -> tuple[Json, bool]:
    """Return the playabilityStatus, and whether the reply may still carry the video's details."""
    scopes = (video.id, video.channel.id) if video else ()
    if not signed_in and faults.fires("bot_check", *scopes):
        reason = "Sign in to confirm you’re not a bot"
        return _refusal("LOGIN_REQUIRED", reason, "This helps protect our community. Learn more"), False
    if faults.fires("rate_limited", *scopes):
        return _refusal("UNPLAYABLE", "Video unavailable", "This content isn't available, try again later."), False
    if video is None:
        return _refusal("ERROR", "This video is unavailable" if client == "ANDROID" else "Video unavailable"), False
    if video.availability == "removed":
        return _refusal("ERROR", "Video unavailable", "This video has been removed by the uploader"), False
    if video.availability == "private":
        return _refusal("LOGIN_REQUIRED", "Private video", "Sign in if you've been granted access to this video"), False
    return _status_of_visible(video, client, signed_in), True


def _status_of_visible(video: Video, client: str, signed_in: bool) -> Json:
    if video.availability == "members_only":
        return {"status": "UNPLAYABLE", "reason": _MEMBERS_ONLY}
    if video.availability == "age_gated" and not signed_in:
        reasons = [_AGE_WARNING] if client == "ANDROID" else ["Sign in to confirm your age", _AGE_WARNING]
        return _refusal("LOGIN_REQUIRED", *reasons) | {"desktopLegacyAgeGateReason": 1}
    if video.live_status == "is_upcoming":
        wait = distance(video.published)
        reason = f"Premieres in {wait}" if video.premiere else f"This live event will begin in {wait}."
        return {"status": "LIVE_STREAM_OFFLINE", "reason": reason, "playableInEmbed": True}
    return {"status": "OK", "playableInEmbed": True}


def _refusal(code: str, reason: str, subreason: str = "") -> Json:
    screen = {"reason": text(reason), **({"subreason": text(subreason)} if subreason else {})}
    return {"status": code, "reason": reason, **nest("errorScreen.playerErrorMessageRenderer", screen)}
