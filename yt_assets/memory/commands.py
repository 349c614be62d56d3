"""Outlines a shell command. A password can stand anywhere in one, so only what is known to be harmless is kept."""

import hashlib
import os
import re
from functools import lru_cache
from pathlib import Path

from yt_assets import text
from yt_assets.memory.redaction import redact

OMITTED = "…"
_MAX_SIZE = 300
_OPERATOR = r"\d?>>?(?:&\d)?|<<?<?|&&?|\|\|?|[;()`]"
# A quote that is never closed takes the rest of the line.
_TOKEN = re.compile(rf"""({_OPERATOR})|((?:[^\s'"\\|&;<>()`]|\\.?|'[^']*'?|"(?:\\.|[^"\\])*"?)+)""")
_STARTS_A_COMMAND = ("&&", "||", "|", ";", "&", "(")
# Programs whose first argument is always a subcommand or a target.
_WITH_SUBCOMMANDS = frozenset(
    """apt apt-get aws az brew bun bundle cargo conda dagster deno docker dotnet flutter gcloud gh git go gradle gradlew
    helm just kubectl make mvn npm pip pip3 pipx pnpm podman poetry rails rake ruff rustup swift systemctl terraform uv
    winget yarn yt-ai""".split()  # noqa: SIM905
)
_RUNNERS = frozenset("sudo time env xargs npx bunx uvx python python3 py".split())  # noqa: SIM905
_PRINTERS = frozenset("echo printf write-output write-host".split())  # noqa: SIM905
# Known as programs even after a runner, or alone.
_PROGRAMS = (_WITH_SUBCOMMANDS | _RUNNERS | _PRINTERS) | frozenset(
    """cd ls pwd cat grep rg pytest unittest mypy pyright tox black jest vitest tsc eslint
    prettier playwright node""".split()  # noqa: SIM905
)
_VERBS = frozenset(
    """add apply build check clean create delete deploy dev diff down edit exec fetch format get init install lint list
    login logs merge migrate pop pull push remove restart run set show start status stop sync test typecheck up update
    view write""".split()  # noqa: SIM905
)


@lru_cache(1000)
def outline(command: str, folder: Path | None) -> str:
    """Its first line's programs, subcommands, flags' names, and the arguments that are paths existing in `folder`."""
    first, _, rest = command.strip()[:5000].replace("\\\n", " ").partition("\n")
    kept: list[str] = []
    words: list[str] = []  # of the command so far, as kept
    for token in _TOKEN.finditer(first):
        operator, word = token.groups()
        if operator:
            kept.append(operator)
            words = [] if operator in _STARTS_A_COMMAND else [*words, operator]
        elif not words and (variable := re.match(r"[A-Z_][A-Z0-9_]*=", word)):
            kept.append(f"{variable[0]}{OMITTED}")
        else:
            words.append(
                _argument(word, words, folder) if words else _program(word, first[: token.start()], first, folder)
            )
            kept.append(words[-1])
            if folder and words[0] == "cd" and len(words) == 2:
                folder = folder / words[1]
    line = re.sub(f"(?<= ){OMITTED}(?: {OMITTED})+", OMITTED, " ".join(kept + [OMITTED] * bool(rest)))
    return text.shorten(redact(text.clean(line)), _MAX_SIZE)


def checksum(command: str) -> str:
    """Tells commands with one outline apart. It is a single byte, so that no guess at a password can be confirmed."""
    return hashlib.sha256(" ".join(command.split()).encode(errors="replace")).hexdigest()[:2]


def _program(word: str, before: str, line: str, folder: Path | None) -> str:
    """An unknown word counts as one only where it is clearly meant so: not in `-p ab;cd`, nor alone on its line."""
    is_clear = word != line and (not before or (before.rstrip()[-1] in "&|;" and before[-1].isspace()))
    is_program = word.lower() in _PROGRAMS or (is_clear and re.fullmatch(r"[\w.+-]{1,40}", word, re.ASCII))
    return word if is_program else _path(word, folder)


def _argument(word: str, before: list[str], folder: Path | None) -> str:
    program, previous = _name(before[0]), before[-1]
    is_printed = program in _PRINTERS and not previous.endswith(">")
    if is_printed or previous.startswith("<<"):
        return OMITTED
    if flag := re.match(r"--[a-z]+(?:-[a-z]+)*(?:=|$)|--$|-[A-Za-z]", word):
        return flag[0] + OMITTED * (flag[0] != word)  # in -pabc, "abc" may be the password
    if _name(previous) in _WITH_SUBCOMMANDS and re.fullmatch(r"[a-z]+(?:[:-][a-z]+)*", word):
        return word
    is_leading = not any(each.startswith("-") or each == OMITTED for each in before[1:] if each != "-m")
    if is_leading and program in _WITH_SUBCOMMANDS | _RUNNERS and word in _VERBS | _PROGRAMS:
        return word
    # A password such as "admin" may well be a folder's name too.
    may_be_password = re.search("^-p$|^--.*(?:pass|secret|token)", previous) and not re.search(r"[./\\]", word)
    return OMITTED if may_be_password else _path(word, folder)


def _name(program: str) -> str:
    return re.split(r"[/\\]", program)[-1].lower().removesuffix(".exe")


def _path(word: str, folder: Path | None) -> str:
    """Also the file of a test's name, such as `test_cart.py::test_total`."""
    path, separator, _ = word.strip("'\"").partition("::")
    is_local = path and not re.match(r"[/\\]{2}", path)  # Windows would ask that machine
    exists = folder and is_local and os.path.lexists(folder / os.path.expanduser(path))  # noqa: PTH111 - it never raises
    return path + f"::{OMITTED}" * bool(separator) if exists else OMITTED
