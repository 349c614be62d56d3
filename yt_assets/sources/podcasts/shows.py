"""A feed's episodes as videos: ids that outlast addresses, and nothing that gives a private feed away."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urldefrag, urlsplit

from yt_assets.records import Metadata
from yt_assets.sources import addresses
from yt_assets.sources.address_book import Address
from yt_assets.sources.podcasts.feeds import Episode, Feed

SOURCE = "podcasts"
# A UUID, a hash or an address is the episode's alone. Many shows have an episode "12" or "bonus-episode".
_UNIQUE = re.compile(r"://|[0-9a-f-]{20}", re.I)


@dataclass(frozen=True)
class Show:
    address: Address
    feed: Feed
    version: str | None = None  # for a conditional request

    @cached_property
    def episodes(self) -> dict[str, Episode]:
        """By id, the newest first."""
        found: dict[str, Episode] = {}
        for episode in reversed(self.feed.episodes):
            show = "" if _UNIQUE.search(episode.guid) else self.address.first_title or self.address.key
            key = addresses.id_from("pod", show, episode.guid)
            # Some feeds have no guids, and some give a new episode the guid of the one that it was copied from.
            if not episode.guid or (key in found and found[key].title != episode.title):
                key = addresses.id_from("pod", show, episode.guid, episode.title, episode.published)
            found[key] = episode
        return dict(reversed(found.items()))

    def videos(self) -> list[Metadata]:
        return list(map(self.video, self.episodes))

    def video(self, video_id: str) -> Metadata:
        episode = self.episodes[video_id]
        return Metadata(
            video_id,
            self._link(episode),
            title=self.without_secrets(episode.title, episode),
            channel_id=self.address.key,
            channel=self.title,
            published=episode.published,
            duration_s=episode.duration_s,
            description=self.without_secrets(episode.description, episode),
            tags=episode.tags,
            chapters=episode.chapters or None,
            source=SOURCE,
        )

    @property
    def title(self) -> str:
        return self.without_secrets(self.feed.title) or addresses.host_of(self.address.url)

    def signed(self, url: str) -> str:
        """With the feed's user and password, if it is on the feed's server."""
        if addresses.origin_of(url) != addresses.origin_of(self.address.url) or "@" in urlsplit(url).netloc:
            return url
        return urlsplit(url)._replace(netloc=urlsplit(self.address.url).netloc).geturl()

    def without_secrets(self, words: str | None, episode: Episode | None = None) -> str | None:
        """A private feed's notes hold personal links: to itself, to the recording, to the account."""
        if not (words and self.address.is_private):
            return words
        words = addresses.hosts_only(words)
        for secret in sorted(self._secrets(episode), key=len, reverse=True):
            words = words.replace(secret, "…")
        return words

    def _secrets(self, episode: Episode | None) -> set[str]:
        return addresses.secrets_in(self.address.url) | (addresses.secrets_in(episode.enclosure) if episode else set())

    def _link(self, episode: Episode) -> str:
        """A browser opens a recording at a given second. A private one's address is a secret, so a page stands in."""
        if not self.address.is_private and "@" not in urlsplit(episode.enclosure).netloc:
            return urldefrag(episode.enclosure).url
        for page in filter(None, (episode.page, self.feed.page)):
            if not addresses.looks_private(page) and not any(secret in page for secret in self._secrets(episode)):
                return urldefrag(page).url
        return f"{addresses.origin_of(self.feed.page or self.address.url)}/"
