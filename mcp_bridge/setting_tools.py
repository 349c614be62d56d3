"""Tools for settings. They reveal no secret, and change only what `settings.HARMLESS` marks."""

from mcp_bridge import waiting
from mcp_bridge.registry import Json, tool
from yt_assets import api
from yt_assets.api import shapes


@tool("settings", "reads")
def config_list() -> Json:
    """Every setting, with its value and source."""
    return {"settings": api.config_list()}


@tool("settings", "reads")
def config_get(key: str) -> Json:
    """One setting."""
    return dict(vars(api.config_get(key)))


@tool("settings", "writes")
def config_set(key: str, value: str) -> Json:
    """Change a setting. Paths, programs, addresses, secrets and cloud services are set from a terminal instead."""
    return shapes.changed(api.config_set(key, value, trusted=False))


@tool("settings", "writes")
def config_unset(key: str) -> Json:
    """Return a setting to its default."""
    return shapes.changed(api.config_unset(key, trusted=False))


@tool("settings", "writes")
def reembed() -> Json:
    """Move the library to the embedding model in the settings. Search works meanwhile."""
    return waiting.run("reembed")
