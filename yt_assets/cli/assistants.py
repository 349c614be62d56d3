"""Commands that connect assistants and check the installation."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from yt_assets import api
from yt_assets.cli.output import AsJson, report, say, warn

if TYPE_CHECKING:
    from yt_assets.hosts.installer import Plan

commands = typer.Typer()
# Each host is a flag, taken from the one table of hosts.
_HOST_FLAGS = {"allow_extra_args": True, "ignore_unknown_options": True}
_HOSTS_HELP = "Name hosts as flags: --claude-code --codex --cursor --gemini and so on; --list shows them all."
Mcp = Annotated[bool, typer.Option("--mcp", help="Only the MCP server.")]
Plugin = Annotated[bool, typer.Option("--plugin", help="Only the skills and slash commands.")]
Hooks = Annotated[bool, typer.Option("--hooks", help="Only the hooks, which record sessions and brief new ones.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the plan, and change nothing.")]


@commands.command(context_settings=_HOST_FLAGS, epilog=_HOSTS_HELP)
def install(
    context: typer.Context,
    every: Annotated[bool, typer.Option("--all", help="Every host found on this machine.")] = False,
    mcp: Mcp = False,
    plugin: Plugin = False,
    hooks: Hooks = False,
    http: Annotated[bool, typer.Option("--http", help="Use the shared server of `yt-ai up`.")] = False,
    only_list: Annotated[bool, typer.Option("--list", help="List the hosts.")] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Connect your assistants. Shows its plan first, and backs up what it changes."""
    hosts = api.hosts()
    if only_list:
        found = [{"host": host.key, "name": host.name, "found": host.is_installed} for host in hosts]
        report(as_json, found, (f"--{host.key:16}{host.name}{' (found)' * host.is_installed}" for host in hosts))
        return
    keys = _flags(context)
    if every or not keys:
        asking = not (every or yes or dry_run) and sys.stdin.isatty()
        installed = [host for host in hosts if host.is_installed]
        if not (installed or keys):
            raise api.YtError("No assistant was found. Name one, such as --claude-code; --list shows them all.")
        keys += [host.key for host in installed if not asking or typer.confirm(f"Connect {host.name}?", True, err=True)]
    usual = not (mcp or plugin or hooks)
    plan = api.plan_install(keys, mcp=mcp or usual, plugin=plugin or usual, http=http, hooks=hooks)
    _carry_out(plan, yes, dry_run, as_json)
    if not (yes or dry_run) and sys.stdin.isatty() and not api.config_get("YT_LANGUAGE").is_set:
        _ask_for_language()


def _ask_for_language() -> None:
    question = "Which language do you read, such as ko? People's subtitles in it are kept too. Enter skips this"
    while typed := typer.prompt(question, "", show_default=False, err=True).strip():
        try:
            api.config_set("YT_LANGUAGE", typed)
            return
        except api.YtError:
            warn("Give a language code, such as ko, en or pt-BR.")


@commands.command(context_settings=_HOST_FLAGS, epilog="Name hosts as for `install`; without any, all are meant.")
def uninstall(
    context: typer.Context,
    every: Annotated[bool, typer.Option("--all", help="Every host.")] = False,
    mcp: Mcp = False,
    plugin: Plugin = False,
    hooks: Hooks = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Remove what `install` added, and nothing else. The library stays."""
    keys = _flags(context) if context.args and not every else [host.key for host in api.hosts()]
    whole = not (mcp or plugin or hooks)
    plan = api.plan_uninstall(keys, mcp=mcp or whole, plugin=plugin or whole, hooks=hooks or whole)
    _carry_out(plan, yes, dry_run, as_json)


def _flags(context: typer.Context) -> list[str]:
    return [word.strip().removeprefix("--") for word in context.args]


def _carry_out(plan: "Plan", yes: bool, dry_run: bool, as_json: bool) -> None:
    changes = [{"action": change.action, "path": change.path, "what": change.what} for change in plan.changes]
    lines = [f"{change.action:7}{change.path}  ({change.what})" for change in plan.changes] or ["Nothing to change."]
    report(as_json, {"changes": changes, "notes": plan.notes}, [*lines, *(f"\n{note}" for note in plan.notes)])
    if dry_run:
        return
    if plan.changes and not (yes or _confirmed()):
        raise api.YtError("Nothing was written. Confirm the plan, or pass --yes.")
    backups = api.apply_plan(plan)
    if plan.changes:
        warn(f"Done. Restart your assistant.{f' The earlier files are in {backups}.' if backups else ''}")


def _confirmed() -> bool:
    try:
        return typer.confirm("Make these changes?", err=True)
    except typer.Abort:
        return False


@commands.command()
def doctor(as_json: AsJson = False) -> None:
    """Try every part, and say how to fix what fails."""
    findings = []
    for finding in api.doctor():
        findings.append(finding)
        if not as_json:
            say(
                f"{finding.verdict:9}{finding.name:12}{finding.detail}"
                + (f"\n{'':21}{finding.fix}" if finding.fix else "")
            )
    report(as_json, findings, [])
    raise typer.Exit(any(finding.verdict == "failed" for finding in findings))
