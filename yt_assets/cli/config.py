"""Commands for settings."""

from typing import Annotated

import typer

from yt_assets import api
from yt_assets.cli.output import AsJson, report, warn

commands = typer.Typer(help="Read and change settings.", no_args_is_help=True)
Key = Annotated[str, typer.Argument(help="A setting, such as YT_WHISPER_MODEL.")]
Reveal = Annotated[bool, typer.Option("--reveal", help="Show secrets.")]
Project = Annotated[bool, typer.Option("--project", help="In ./.env, not in the home.")]


@commands.command("list")
def list_settings(reveal: Reveal = False, as_json: AsJson = False) -> None:
    """List every setting, and where its value comes from."""
    found = api.config_list(reveal=reveal)
    report(as_json, found, (f"{each.key}={each.value}  ({each.source})" for each in found))


@commands.command()
def get(key: Key, reveal: Reveal = False, as_json: AsJson = False) -> None:
    """Print a setting's value."""
    found = api.config_get(key, reveal=reveal)
    report(as_json, found, [found.value])


@commands.command("set")
def set_(key: Key, value: str, project: Project = False, as_json: AsJson = False) -> None:
    """Change a setting."""
    _report_change("set", api.config_set(key, value.strip(), project=project), as_json)


@commands.command()
def unset(key: Key, project: Project = False, as_json: AsJson = False) -> None:
    """Return a setting to its default."""
    _report_change("unset", api.config_unset(key, project=project), as_json)


@commands.command()
def path(as_json: AsJson = False) -> None:
    """Print where the settings are stored."""
    report(as_json, {"path": api.config_path()}, [str(api.config_path())])


def _report_change(verb: str, change: "api.Changed", as_json: bool) -> None:
    report(as_json, change, [f"{verb} {change.setting.key} in {change.written_to}"])
    if change.warning:
        warn(change.warning)
