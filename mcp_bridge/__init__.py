"""The MCP server: typed tools that each call `yt_assets.api`."""
