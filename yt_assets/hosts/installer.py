"""Plans and makes the changes that connect hosts, and keeps a receipt so that exactly those can be undone."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from yt_assets import file_sharing, skills
from yt_assets.errors import YtError
from yt_assets.files import write_atomically
from yt_assets.hosts import config_files, hooks, launch, shells
from yt_assets.hosts.table import SERVER_NAME, Entry, Host
from yt_assets.records import now
from yt_assets.settings import Settings

Action = Literal["create", "update", "delete"]


class _Written(BaseModel):
    """One thing of ours in someone else's folder: a whole file, or an entry at `keys`."""

    path: Path
    hosts: set[str]
    digest: str | None = None
    keys: tuple[str, ...] = ()
    # How many of `keys` were there before; -1 if not even the file was.
    keys_before: int = 0
    for_hooks: bool = False
    # `keys` name a list, in which only some items are ours.
    in_list: bool = False


class _Receipt(BaseModel):
    written: list[_Written] = []


@dataclass(frozen=True)
class Change:
    action: Action
    path: Path
    what: str
    before: str = field(repr=False)
    after: str = field(repr=False)
    has_secret: bool = False


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what is left for the user to do
    receipt: _Receipt = field(default_factory=_Receipt, repr=False)

    def content(self, path: Path) -> str:
        """As it will be after the changes so far."""
        return planned[0] if (planned := [c.after for c in self.changes if c.path == path]) else config_files.read(path)

    def edit(self, path: Path, what: str, after: str, *, has_secret: bool = False, delete: bool = False) -> None:
        """One change for each file, however many entries it gets."""
        if earlier := next((change for change in self.changes if change.path == path), None):
            self.changes.remove(earlier)
            what = earlier.what if what in earlier.what else f"{earlier.what}, {what}"
            has_secret |= earlier.has_secret
        action: Action = "delete" if delete else "update" if path.exists() else "create"
        self.changes.append(Change(action, path, what, config_files.read(path), after, has_secret))


def plan_install(
    settings: Settings, hosts: Sequence[Host], *, mcp: bool, plugin: bool, http: bool, with_hooks: bool
) -> Plan:
    plan = Plan(receipt=_read_receipt(settings))
    for host in hosts:
        if mcp:
            _plan_server(plan, settings, host, http)
        if plugin:
            for path, content in _plugin_files(host).items():
                _plan_file(plan, host, path, content)
        if with_hooks:
            _plan_hooks(plan, settings, host)
    return plan


def _plugin_files(host: Host) -> dict[Path, str]:
    program = shells.command_line("", launch.command_for("yt-ai"))
    kinds = (host.skills, skills.skill_files(program)), (host.commands, skills.command_files(program))
    return {folder / name: content for folder, files in kinds if folder for name, content in files.items()}


def _entry(settings: Settings, host: Host, http: bool) -> Entry:
    if http and host.url_key:
        headers = {"Authorization": f"Bearer {launch.server_token(settings)}"}
        return {**host.http_extra, host.url_key: launch.server_url(settings), host.headers_key: headers}
    command, *arguments = launch.command_for("yt-ai-mcp")
    environment = launch.environment(settings)
    return host.stdio({"command": command, "args": arguments} | ({"env": environment} if environment else {}))


def _plan_server(plan: Plan, settings: Settings, host: Host, http: bool) -> None:
    if host.file is None:
        plan.notes.append(f"{host.name} has no MCP configuration. Its skills use the `yt-ai` command instead.")
        return
    path, keys, entry = host.file, (*host.keys, SERVER_NAME), _entry(settings, host, http)
    if not host.verified:
        snippet = config_files.put(path, "", keys, entry).replace(
            launch.server_token(settings) if http else "\0", "TOKEN"
        )
        token_hint = f" TOKEN is in {settings.home / 'token'}." if http else ""
        plan.notes.append(f"{host.name}'s format is unverified, so add this to {path} yourself.{token_hint}\n{snippet}")
        return
    before = plan.content(path)
    present = config_files.lookup(path, before, keys)
    if present is not None and ("command" in present) == ("command" in entry):
        entry = _keeping_additions(present, entry)
    _note(plan, host, _entry_at(path, keys))
    if present != entry:
        plan.edit(path, f"{host.name}: MCP server", config_files.put(path, before, keys, entry), has_secret=http)


def _entry_at(path: Path, keys: tuple[str, ...], *, for_hooks: bool = False, in_list: bool = False) -> _Written:
    before = config_files.read(path)
    depth = sum(config_files.lookup(path, before, keys[:depth]) is not None for depth in range(1, len(keys) + in_list))
    depth = depth if path.exists() else -1
    return _Written(path=path, hosts=set(), keys=keys, keys_before=depth, for_hooks=for_hooks, in_list=in_list)


def _plan_hooks(plan: Plan, settings: Settings, host: Host) -> None:
    if not (setup := hooks.setup_for(settings, host)):
        plan.notes.append(f"{host.name} has no hooks. It can still use the memory tools.")
        return
    what = f"{host.name}: hooks"
    for path, keys in dict.fromkeys(address for address, _ in setup.items):
        wanted = [item for address, item in setup.items if address == (path, keys)]
        _note(plan, host, _entry_at(path, keys, for_hooks=True, in_list=True))
        if list(filter(hooks.is_ours, config_files.items(path, plan.content(path), keys))) != wanted:
            after = _without_our_items(path, plan.content(path), keys)
            for item in wanted:
                after = config_files.append(path, after, keys, item)
            plan.edit(path, what, after)
    for (path, keys), value in setup.required.items():
        if config_files.lookup(path, plan.content(path), keys) is None:
            _note(plan, host, _entry_at(path, keys, for_hooks=True))
            plan.edit(path, what, config_files.put(path, plan.content(path), keys, value))
    for path, content in setup.files.items():
        _plan_file(plan, host, path, content, for_hooks=True)
    plan.notes += filter(None, [setup.note])


def _without_our_items(path: Path, content: str, keys: tuple[str, ...]) -> str:
    for index, item in reversed(list(enumerate(config_files.items(path, content, keys)))):
        group = item.get("hooks") if isinstance(item, dict) else None
        if isinstance(group, list) and not all(map(hooks.is_ours, group)):  # the user's own hooks may have joined ours
            for inner in reversed([number for number, hook in enumerate(group) if hooks.is_ours(hook)]):
                content = config_files.drop(path, content, (*keys, index, "hooks", inner))
        elif hooks.is_ours(item):
            content = config_files.drop(path, content, (*keys, index))
    return content


def _keeping_additions(present: dict[str, Any], entry: Entry) -> Entry:
    """The user may have added variables or a timeout to our entry. The home that it named before does not stay."""
    kept = {
        key: {name: value for name, value in item.items() if name != "YT_HOME"} if isinstance(item, dict) else item
        for key, item in present.items()
    }
    nested = {key: {**kept[key], **item} for key, item in entry.items() if isinstance(item, dict) and key in kept}
    return {**kept, **entry, **nested}


def _plan_file(plan: Plan, host: Host, path: Path, content: str, *, for_hooks: bool = False) -> None:
    before = config_files.read(path)
    ours = {each.digest for each in plan.receipt.written if each.path == path}
    planned = any(change.path == path for change in plan.changes)
    if path.exists() and before != content and _digest(before) not in ours and not planned:
        note = f"{path} was written or edited by someone else, and is kept. Delete it to get ours."
        plan.notes += [note] * (note not in plan.notes)
        return
    _note(plan, host, _Written(path=path, hosts=set(), digest=_digest(content), for_hooks=for_hooks))
    if before != content and not planned:
        what = "hooks" if for_hooks else "skill" if path.name == "SKILL.md" else "slash command"
        plan.edit(path, f"{host.name}: {what}", content)


def _note(plan: Plan, host: Host, new: _Written) -> None:
    if any(each.path == new.path and each.keys_before < 0 for each in plan.receipt.written):
        new.keys_before = -1
    known = next((each for each in plan.receipt.written if (each.path, each.keys) == (new.path, new.keys)), None)
    if known is None:
        plan.receipt.written.append(known := new)
    known.digest = new.digest
    known.hosts.add(host.key)


def plan_uninstall(settings: Settings, host_keys: set[str], *, mcp: bool, plugin: bool, with_hooks: bool) -> Plan:
    plan = Plan()
    for written in _read_receipt(settings).written:
        if with_hooks if written.for_hooks else mcp if written.keys else plugin:
            written.hosts -= host_keys
        if written.hosts:  # hosts share a skills folder
            plan.receipt.written.append(written)
        elif written.path.exists():
            _plan_removal(plan, written)
    return plan


def _plan_removal(plan: Plan, written: _Written) -> None:
    path, keys = written.path, written.keys
    before = plan.content(path)
    what = "hooks" if written.for_hooks else "MCP server" if keys else "skill or command"
    if not keys and _digest(before) == written.digest:
        plan.edit(path, what, "", delete=True)
    elif not keys:
        plan.notes.append(f"{path} was edited, and is kept.")
    elif (after := _without_entry(written, before)) != before:
        plan.edit(path, what, after, delete=written.keys_before < 0 and after.strip() in ("", "{}"))


def _without_entry(written: _Written, content: str) -> str:
    path, keys = written.path, written.keys
    # What the hooks required, such as a version, stays for any that others have added since.
    is_needed = written.for_hooks and not written.in_list and config_files.lookup(path, content, ["hooks"])
    if is_needed or config_files.lookup(path, content, keys) is None:
        return content
    content = (_without_our_items if written.in_list else config_files.drop)(path, content, keys)
    for depth in range(len(keys), max(written.keys_before, 0), -1):
        if config_files.lookup(path, content, keys[:depth]) in ({}, []):
            content = config_files.drop(path, content, keys[:depth])
    return content


def apply(settings: Settings, plan: Plan) -> Path | None:
    """Returns the folder of backups, if any were needed."""
    for change in plan.changes:
        if config_files.read(change.path) != change.before:
            raise YtError(f"{change.path} changed while the plan was shown. Nothing was written. Run this again.")
    backups = settings.home / "backups" / f"{now():%Y%m%d-%H%M%S-%f}"
    adding = any(change.action != "delete" and len(change.after) > len(change.before) for change in plan.changes)
    if adding:  # first, so that a half-finished install can still be undone
        _save_receipt(settings, plan.receipt)
    for number, change in enumerate(plan.changes, 1):
        if change.action == "update":
            backups.mkdir(0o700, parents=True, exist_ok=True)
            shutil.copy2(change.path, backups / f"{number}-{change.path.name}")
        _make(change)
    _save_receipt(settings, plan.receipt)
    return backups if backups.exists() else None


def _make(change: Change) -> None:
    if change.action == "delete":
        file_sharing.remove(change.path)
        with suppress(OSError):
            if change.path.name == "SKILL.md":
                change.path.parent.rmdir()
        return
    path = change.path.resolve()  # dotfiles are often links into a repository
    exists = path.exists()
    content = change.after.replace("\n", "\r\n") if exists and b"\r\n" in path.read_bytes() else change.after
    write_atomically(path, content, 0o600 if change.has_secret else path.stat().st_mode & 0o777 if exists else 0o666)


def registered(settings: Settings) -> dict[Path, Any]:
    """Our server's entry in each file that it was installed in, as it is now."""
    entries = (each for each in _read_receipt(settings).written if each.keys and not each.for_hooks)
    return {each.path: config_files.lookup(each.path, config_files.read(each.path), each.keys) for each in entries}


def hooked(settings: Settings, hosts: Sequence[Host]) -> dict[str, bool]:
    """The hosts that hooks were installed in, and whether each still has them as `install` would write them."""
    keys = {key for each in _read_receipt(settings).written if each.for_hooks for key in each.hosts}
    return {
        host.key: not plan_install(settings, [host], mcp=False, plugin=False, http=False, with_hooks=True).changes
        for host in hosts
        if host.key in keys
    }


def _digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()


def _read_receipt(settings: Settings) -> _Receipt:
    file = settings.home / "installed.json"
    return _Receipt.model_validate_json(file.read_bytes()) if file.exists() else _Receipt()


def _save_receipt(settings: Settings, receipt: _Receipt) -> None:
    if receipt != _read_receipt(settings):
        write_atomically(settings.home / "installed.json", receipt.model_dump_json(indent=1))
