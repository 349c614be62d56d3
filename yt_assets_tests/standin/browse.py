"""The reply of /youtubei/v1/browse: channel tabs, playlists and the signed-in feeds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from . import listing_items as items
from .catalogue import TABS, Catalogue, Channel, Playlist, Video
from .messages import ORIGIN, Json
from .renderers import RESPONSE_CONTEXT, byline, link, nest, text

GRID_PAGE = 30
PLAYLIST_PAGE = 100
_TAB_TITLES = {
    "featured": "Home",
    "videos": "Videos",
    "shorts": "Shorts",
    "streams": "Live",
    "playlists": "Playlists",
}


@dataclass(frozen=True)
class Target:
    """What is being browsed. Written out, it is also the continuation token."""

    browse_id: str
    tab: str = ""
    offset: int = 0

    @property
    def token(self) -> str:
        return f"{self.browse_id}:{self.tab}:{self.offset}"

    @classmethod
    def from_body(cls, body: Json) -> "Target":
        if "continuation" not in body:
            return cls(body.get("browseId", ""), body.get("params", ""))
        browse_id, tab, offset = body["continuation"].split(":")
        return cls(browse_id, tab, int(offset))


def resolve(catalogue: Catalogue, path: str, query: Mapping[str, str]) -> Target | None:
    match path.strip("/").split("/"):
        case ["playlist"] if "list" in query:
            return Target(f"VL{query['list']}")
        case ["feed", "subscriptions" | "channels" as feed]:
            return Target(f"FE{feed}")
        case ["channel", channel_id, *tab]:
            return Target(channel_id, tab[0] if tab else "")
        case ["c" | "user", name, *tab] | [name, *tab]:
            channel = catalogue.channel("@" + name.removeprefix("@"))
            return Target(channel.id, tab[0] if tab else "") if channel else None
    return None


def response(catalogue: Catalogue, target: Target, signed_in: bool) -> Json:
    if target.browse_id.startswith("FE"):
        reply = _feed(catalogue, target, signed_in)
    elif target.browse_id.startswith("VL"):
        playlist = catalogue.playlist(target.browse_id[2:])
        reply = _playlist(playlist, target) if playlist else _alert("The playlist does not exist.")
    else:
        channel = catalogue.channels.get(target.browse_id)
        reply = _channel(catalogue, channel, target) if channel else _alert("This channel does not exist.")
    return RESPONSE_CONTEXT | reply


def _channel(catalogue: Catalogue, channel: Channel, target: Target) -> Json:
    """A channel has only the tabs it has something for. Asking for another one gives Home."""
    uploads: dict[str, list[Video]] = {tab: catalogue.uploads(channel, tab) for tab in TABS}
    contents = {"featured": _section([])}
    for tab, videos in uploads.items():
        if videos:
            rows = _page(videos if tab == target.tab else [], items.grid_video, target, GRID_PAGE)
            if target.offset and tab == target.tab:
                return _continuation(rows)
            contents[tab] = nest("richGridRenderer.contents", rows)
    if tiles := [items.playlist_tile(p) for p in catalogue.playlists.values() if p.channel is channel]:
        contents["playlists"] = _section([nest("gridRenderer.items", tiles)])
    selected = target.tab if target.tab in contents else "featured"
    tabs = [
        {"title": _TAB_TITLES[tab], "endpoint": link(f"/{channel.handle}/{tab}")}
        | ({"selected": True, "content": content} if tab == selected else {})
        for tab, content in contents.items()
    ]
    metadata = {
        "title": channel.title,
        "description": channel.description,
        "externalId": channel.id,
        "channelUrl": f"{ORIGIN}/channel/{channel.id}",
        "rssUrl": f"{ORIGIN}/feeds/videos.xml?channel_id={channel.id}",
        "vanityChannelUrl": f"http://www.youtube.com/{channel.handle}",
    }
    return _tabs(tabs) | nest("metadata.channelMetadataRenderer", metadata)


def _playlist(playlist: Playlist, target: Target) -> Json:
    rows = _page(playlist.videos, items.playlist_video, target, PLAYLIST_PAGE)
    if target.offset:
        return _continuation(rows)
    header = {
        "playlistId": playlist.id,
        "ownerText": byline(playlist.channel),
        "privacy": "PUBLIC",
        "stats": [text(f"{len(playlist.videos):,} videos")],
    }
    return (
        _only_tab(_section([nest("playlistVideoListRenderer.contents", rows)]))
        | nest("header.playlistHeaderRenderer", header)
        | nest(
            "metadata.playlistMetadataRenderer",
            {"title": playlist.title, "description": playlist.description},
        )
    )


def _feed(catalogue: Catalogue, target: Target, signed_in: bool) -> Json:
    if not signed_in:
        return _only_tab(_section([nest("backgroundPromoRenderer.title", text("Don’t miss new videos"))]))
    if target.browse_id == "FEchannels":
        channels = [items.channel_row(channel) for channel in catalogue.subscriptions]
        return _only_tab(_section([nest("shelfRenderer.content.expandedShelfContentsRenderer.items", channels)]))
    subscribed = {channel.id for channel in catalogue.subscriptions}
    videos = [v for v in catalogue.videos.values() if v.listed and not v.short and v.channel.id in subscribed]
    rows = _page(videos, partial(items.grid_video, with_channel=True), target, PLAYLIST_PAGE)
    return _continuation(rows) if target.offset else _only_tab(nest("richGridRenderer.contents", rows))


def _page(videos: Sequence[Video], render: Callable[[Video], Json], target: Target, size: int) -> list[Json]:
    end = target.offset + size
    rows = [render(video) for video in videos[target.offset : end]]
    if end < len(videos):
        token = replace(target, offset=end).token
        rows.append(nest("continuationItemRenderer.continuationEndpoint.continuationCommand.token", token))
    return rows


def _continuation(rows: list[Json]) -> Json:
    return {"onResponseReceivedActions": [nest("appendContinuationItemsAction.continuationItems", rows)]}


def _section(contents: list[Json]) -> Json:
    return nest("sectionListRenderer.contents", [nest("itemSectionRenderer.contents", contents)])


def _tabs(tabs: Sequence[Json]) -> Json:
    return nest("contents.twoColumnBrowseResultsRenderer.tabs", [{"tabRenderer": tab} for tab in tabs])


def _only_tab(content: Json) -> Json:
    return _tabs([{"selected": True, "content": content}])


def _alert(message: str) -> Json:
    return {"alerts": [{"alertRenderer": {"type": "ERROR", "text": {"simpleText": message}}}]}
