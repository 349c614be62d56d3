"""How one video, playlist or channel looks in a listing."""

from .catalogue import Channel, Playlist, Video
from .messages import Json
from .renderers import age, byline, channel_endpoint, length, nest, text, thumbnails


def grid_video(video: Video, with_channel: bool = False) -> Json:
    """A tile of a channel tab or, with the channel named, of the subscriptions feed."""
    return nest("richItemRenderer.content", _short(video) if video.short else _lockup(video, with_channel))


def _lockup(video: Video, with_channel: bool) -> Json:
    label, style = length(video), "DEFAULT"
    parts = [f"{video.views:,} views", age(video)]
    if video.live_status == "is_live":
        label, style, parts = "LIVE", "LIVE", [f"{video.views:,} watching"]
    elif video.live_status == "is_upcoming":
        label, parts = (
            "Upcoming",
            [f"{'Premieres' if video.premiere else 'Scheduled for'} {video.published:%D}"],
        )
    elif video.availability == "members_only":
        parts = [age(video)]
    facts = [nest("text.content", part) for part in parts]
    facts[-1]["accessibilityLabel"] = parts[-1]
    rows: list[Json] = [{"metadataParts": facts}]
    if with_channel:
        tap = nest("onTap.innertubeCommand", channel_endpoint(video.channel))
        rows.insert(0, {"metadataParts": [{"text": {"content": video.channel.title, "commandRuns": [tap]}}]})
    if video.availability == "members_only":
        rows.append({"badges": [nest("badgeViewModel.badgeStyle", "BADGE_MEMBERS_ONLY")]})
    badge = {"thumbnailBadgeViewModel": {"text": label, "badgeStyle": f"THUMBNAIL_OVERLAY_BADGE_STYLE_{style}"}}
    image = {
        "image": {"sources": thumbnails(video)},
        "overlays": [nest("thumbnailBottomOverlayViewModel.badges", [badge])],
    }
    metadata = {
        "title": {"content": video.title},
        **nest("metadata.contentMetadataViewModel.metadataRows", rows),
    }
    return {
        "lockupViewModel": {
            "contentId": video.id,
            "contentType": "LOCKUP_CONTENT_TYPE_VIDEO",
            "contentImage": {"thumbnailViewModel": image},
            "metadata": {"lockupMetadataViewModel": metadata},
        }
    }


def _short(video: Video) -> Json:
    overlay = {
        "primaryText": {"content": video.title},
        "secondaryText": {"content": f"{video.views:,} views"},
    }
    return {
        "shortsLockupViewModel": {
            "entityId": f"shorts-shelf-item-{video.id}",
            "overlayMetadata": overlay,
            **nest("onTap.innertubeCommand.reelWatchEndpoint.videoId", video.id),
            **nest("thumbnailViewModel.thumbnailViewModel.image.sources", thumbnails(video)),
        }
    }


def playlist_video(video: Video) -> Json:
    row: Json = {"videoId": video.id}
    if gone := {"private": "[Private video]", "removed": "[Deleted video]"}.get(video.availability):
        return {"playlistVideoRenderer": row | {"title": text(gone), "isPlayable": False}}
    row |= {
        "title": text(video.title),
        "shortBylineText": byline(video.channel),
        "thumbnail": {"thumbnails": thumbnails(video)},
        "isPlayable": True,
    }
    if video.live_status == "is_upcoming":
        row |= nest("upcomingEventData.startTime", str(int(video.published.timestamp())))
    elif video.live_status == "is_live":
        row["thumbnailOverlays"] = [nest("thumbnailOverlayTimeStatusRenderer.style", "LIVE")]
    else:
        row |= {
            "lengthSeconds": str(video.duration),
            "videoInfo": text(f"{video.views:,} views • {age(video)}"),
        }
    return {"playlistVideoRenderer": row}


def playlist_tile(playlist: Playlist) -> Json:
    return {
        "lockupViewModel": {
            "contentId": playlist.id,
            "contentType": "LOCKUP_CONTENT_TYPE_PLAYLIST",
            **nest("metadata.lockupMetadataViewModel.title.content", playlist.title),
        }
    }


def channel_row(channel: Channel) -> Json:
    return {
        "channelRenderer": {
            "channelId": channel.id,
            "title": {"simpleText": channel.title},
            "navigationEndpoint": channel_endpoint(channel),
        }
    }
