"""Hatchling's hook. Every install and wheel gets the secret rules from the package that maintains them."""

import runpy
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

RULES = "yt_assets/memory/secret_rules.json"


class SecretRules(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        export = runpy.run_path(str(Path(self.root, "scripts", "secret_rules.py")))["export"]
        Path(self.root, RULES).write_text(export(), "utf-8")
        build_data["artifacts"].append(RULES)
