"""The public operations. Each returns a typed value and raises `YtError` with a message for the user.

They are listed in `__init__.pyi`, and imported on first use, so that `status` does not wait for Dagster to load.
"""

import ast
from importlib import import_module
from pathlib import Path

_MODULES = {
    alias.name: str(statement.module)
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
