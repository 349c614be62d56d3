"""Connecting assistants, and starting at login."""

from collections.abc import Sequence
from pathlib import Path

from yt_assets import settings
from yt_assets.errors import UsageError
from yt_assets.hosts import autostart as login
from yt_assets.hosts import installer
from yt_assets.hosts.autostart import Service
from yt_assets.hosts.installer import Plan
from yt_assets.hosts.table import Host, all_hosts


def hosts() -> list[Host]:
    """Every assistant host that can be set up; `is_installed` tells those on this machine."""
    return all_hosts()


def plan_install(
    keys: Sequence[str], *, mcp: bool = True, plugin: bool = True, http: bool = False, hooks: bool = False
) -> Plan:
    """What connecting these hosts would change: the MCP server, as `plugin` the skills and slash commands, and the
    `hooks` that record sessions."""
    return installer.plan_install(settings.load(), _named(keys), mcp=mcp, plugin=plugin, http=http, with_hooks=hooks)


def plan_uninstall(keys: Sequence[str], *, mcp: bool = True, plugin: bool = True, hooks: bool = False) -> Plan:
    """What taking back an install would change."""
    named = {host.key for host in _named(keys)}
    return installer.plan_uninstall(settings.load(), named, mcp=mcp, plugin=plugin, with_hooks=hooks)


def apply_plan(plan: Plan) -> Path | None:
    """Make a plan's changes. Returns the folder that holds the earlier files."""
    return installer.apply(settings.load(), plan)


def autostart(port: int = 3000, *, remove: bool = False, dry_run: bool = False) -> Service:
    """Run `yt-ai up` now and at every login, or stop doing so."""
    service = login.describe(settings.load(), port)
    if not dry_run:
        (login.disable if remove else login.enable)(service)
    return service


def _named(keys: Sequence[str]) -> list[Host]:
    known = {host.key: host for host in hosts()}
    if unknown := set(keys) - known.keys():
        raise UsageError(f"Unknown host {', '.join(sorted(unknown))}. Choose from {', '.join(known)}.")
    return [known[key] for key in dict.fromkeys(keys)]
