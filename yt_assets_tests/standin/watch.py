"""The reply of /youtubei/v1/next: what surrounds the player on a watch page."""

from .catalogue import Playlist, Video
from .messages import Json
from .renderers import RESPONSE_CONTEXT, byline, link, nest, text


def response(video: Video | None, playlist: Playlist | None) -> Json:
    if video is None or video.availability in ("private", "removed"):
        promo = nest("backgroundPromoRenderer.title", text("This video isn't available anymore"))
        column = nest("results.results.contents", [nest("itemSectionRenderer.contents", [promo])])
        return {**RESPONSE_CONTEXT, **nest("contents.twoColumnWatchNextResults", column)}
    column = nest("results.results.contents", [_primary_info(video), _secondary_info(video)])
    if video.live_status != "not_live":
        chat = nest("reloadContinuationData.continuation", "chat")
        column |= nest("conversationBar.liveChatRenderer.continuations", [chat])
    if playlist:
        endpoint = link(f"/playlist?list={playlist.id}")
        column |= nest("playlist.playlist", {"playlistId": playlist.id, "title": playlist.title, "endpoint": endpoint})
    return {
        **RESPONSE_CONTEXT,
        **nest("contents.twoColumnWatchNextResults", column),
        **nest("currentVideoEndpoint.watchEndpoint.videoId", video.id),
        **nest(
            "playerOverlays.playerOverlayRenderer.videoDetails.playerOverlayVideoDetailsRenderer.title",
            {"simpleText": video.title},
        ),
    }


def _primary_info(video: Video) -> Json:
    info = {
        "title": text(video.title),
        "dateText": {"simpleText": f"{video.published:%b} {video.published.day}, {video.published.year}"},
        **nest("viewCount.videoViewCountRenderer.viewCount.simpleText", f"{video.views:,} views"),
    }
    if video.availability == "members_only":
        info["badges"] = [
            {"metadataBadgeRenderer": {"style": "BADGE_STYLE_TYPE_MEMBERS_ONLY", "label": "Members only"}}
        ]
    return {"videoPrimaryInfoRenderer": info}


def _secondary_info(video: Video) -> Json:
    owner = {"title": byline(video.channel), "subscriberCountText": {"simpleText": "12K subscribers"}}
    info = {"owner": {"videoOwnerRenderer": owner}, "attributedDescription": {"content": video.description}}
    return {"videoSecondaryInfoRenderer": info}
