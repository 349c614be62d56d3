"""Tools for settings. They reveal no secret, and change only what `settings.HARMLESS` marks."""

from mcp.server.mcpserver.exceptions import ToolError

from mcp_bridge import waiting
from mcp_bridge.registry import Json, tool
from yt_assets import api


def without_peer_arguments(arguments: Json) -> Json:
    """yt-mem-ai's tools also take `scope` and `reveal`. Here only their defaults can be honoured."""
    if arguments.get("scope") not in (None, "", "global"):
        raise ToolError(
            "Nothing was changed: a tool sets a value only for the whole home, since servers never read a project's "
            ".env. Leave out scope, or use `yt-ai config set KEY VALUE --project` (or `unset`) in a terminal."
        )
    if arguments.get("reveal"):
        raise ToolError("A tool never reveals a secret. Leave out reveal, or use `yt-ai config get KEY --reveal`.")
    return {name: value for name, value in arguments.items() if name not in ("scope", "reveal")}


@tool("settings", "reads")
def config_list() -> Json:
    """Every setting, with its value and source."""
    return {"settings": api.config_list()}


@tool("settings", "reads")
def config_get(key: str) -> object:
    """One setting."""
    return api.config_get(key)


@tool("settings", "writes")
def config_set(key: str, value: str) -> object:
    """Change a setting. Paths, programs, addresses, secrets and cloud services are set from a terminal instead."""
    return api.config_set(key, value, trusted=False)


@tool("settings", "writes")
def config_unset(key: str) -> object:
    """Return a setting to its default."""
    return api.config_unset(key, trusted=False)


@tool("settings", "writes")
def reembed() -> Json:
    """Move the library to the embedding model in the settings. Search works meanwhile."""
    return waiting.run("reembed")
