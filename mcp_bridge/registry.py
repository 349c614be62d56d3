"""Declares tools in the form that every host accepts."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Image
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent, ToolAnnotations
from pydantic import BeforeValidator

from yt_assets import api, files, settings

Json = dict[str, Any]
# Declared as text, which every host accepts. A model that sends the value itself is understood too.
JsonText = Annotated[str, BeforeValidator(lambda value: value if isinstance(value, str) else json.dumps(value))]
Effect = Literal["reads", "reads YouTube", "writes", "fetches", "removes"]


@dataclass(frozen=True)
class Tool:
    toolset: str
    function: Callable[..., CallToolResult]
    description: str
    annotations: ToolAnnotations


TOOLS: list[Tool] = []
_LARGE_IMAGE_BYTES = 150_000


def tool[Function: Callable[..., Any]](toolset: str, effect: Effect) -> Callable[[Function], Function]:
    """Optional arguments default to "" or 0, not to None: some hosts refuse the `anyOf` that None would need."""

    def register(function: Function) -> Function:
        @wraps(function)
        def call(**arguments: Any) -> CallToolResult:
            try:
                return _result(function(**arguments))
            except Exception as error:
                message = files.explain(error, settings.find_home()) or settings.load().redact(f"Unexpected {error!r}")
                raise ToolError(message) from error

        call.__signature__ = inspect.signature(function).replace(return_annotation=CallToolResult)  # type: ignore[attr-defined]
        reads = effect.startswith("reads")
        hints = ToolAnnotations(
            read_only_hint=reads,
            destructive_hint=None if reads else effect == "removes",
            open_world_hint=effect in ("fetches", "reads YouTube"),
        )
        TOOLS.append(Tool(toolset, call, " ".join((function.__doc__ or "").split()), hints))
        return function

    return register


def _image(path: Path) -> ImageContent:
    """A photograph as PNG can be over the megabyte that some hosts accept."""
    if path.stat().st_size <= _LARGE_IMAGE_BYTES:
        return Image(path).to_image_content()
    from yt_assets.media.stills import as_jpeg

    return Image(data=as_jpeg(path.read_bytes()), format="jpeg").to_image_content()


def _result(reply: object) -> CallToolResult:
    plain: Json = api.to_plain(reply)
    images = [_image(Path(path)) for path in plain.pop("images", [])]
    # The SDK's own text copy is indented, which costs a third more tokens.
    content: list[ContentBlock] = [TextContent(text=json.dumps(plain, ensure_ascii=False, separators=(",", ":")))]
    # Given structured content, Codex and OpenCode show the model nothing else.
    return CallToolResult(content=[*content, *images], structured_content=None if images else plain)
