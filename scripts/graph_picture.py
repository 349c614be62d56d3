"""Draws the asset graph from Dagster's own definitions, for the README."""

from functools import cache

from yt_assets.definitions import defs

_WIDTH, _HEIGHT, _COLUMN, _ROW, _MARGIN = 104, 34, 128, 54, 14
_COLOURS = {"sources": "#5c667a", "videos": "#c8372d", "search": "#1f6f78", "documents": "#2b4c9b", "memory": "#6b4a9b"}


def graph_picture() -> str:
    assets = {node.key.path[-1]: node for node in defs.resolve_asset_graph().asset_nodes}
    parents = {name: sorted(key.path[-1] for key in node.parent_keys) for name, node in assets.items()}

    @cache
    def depth(name: str) -> int:
        return max((depth(parent) + 1 for parent in parents[name]), default=0)

    places: dict[str, tuple[int, int]] = {}
    for name in sorted(assets, key=lambda name: (list(_COLOURS).index(assets[name].group_name), name)):
        row = sum(depth(other) == depth(name) for other in places)
        places[name] = _MARGIN + depth(name) * _COLUMN, _MARGIN + row * _ROW
    width = max(x for x, _ in places.values()) + _WIDTH + _MARGIN
    height = max(y for _, y in places.values()) + _HEIGHT + _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"',
        'font-family="sans-serif" font-size="13">',
        '<marker id="tip" refX="4" refY="2" orient="auto" overflow="visible">',
        '<path d="M0 0L4 2L0 4" fill="#8a93a5"/></marker>',
    ]
    for name, (x, y) in places.items():
        for left, top in (places[parent] for parent in parents[name]):
            start, end = (left + _WIDTH, top + _HEIGHT // 2), (x, y + _HEIGHT // 2)
            curve = f"M{start[0]} {start[1]}C{start[0] + 16} {start[1]} {x - 22} {end[1]} {x} {end[1]}"
            parts.append(f'<path d="{curve}" fill="none" stroke="#8a93a5" stroke-width="1.5" marker-end="url(#tip)"/>')
        colour = _COLOURS[assets[name].group_name]
        parts.append(f'<rect x="{x}" y="{y}" width="{_WIDTH}" height="{_HEIGHT}" rx="7" fill="{colour}"/>')
        parts.append(f'<text x="{x + _WIDTH // 2}" y="{y + 22}" text-anchor="middle" fill="#fff">{name}</text>')
    return "\n".join([*parts, "</svg>", ""])
