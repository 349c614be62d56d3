"""The library in a browser. Routes only parse, call `yt_assets.api`, and render."""
