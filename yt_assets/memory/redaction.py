"""Removes keys, tokens and passwords from text, before it is stored."""

import json
import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

REDACTED = "[redacted]"
RULES_FILE = Path(__file__).with_name("secret_rules.json")
Spans = Iterator[tuple[int, int]]

_PASSWORD = "(?:pass(?:word|wd|phrase|code)|pwd)"
_SECRET = f"(?:{_PASSWORD}|secret|token|credentials?|(?:api|access|private|secret|auth)[ _-]?key)"
_NAMED = "pass pw secret token key credential"
_VALUE = r"""(?:"([^"\n]{1,300})"|'([^'\n]{1,300})'|`([^`\n]{1,300})`|([^\s"'`]+))"""
_ASSIGNED = r"""["'*]{0,2} *(?::=?|=>?)(?!=)\*{0,2} *"""
_STATED = r"(?: (?:for|of|on|to)(?: [\w.@-]+){1,4}?)?(?: is| was| to|:):? "
_ALONE = r"""(?:["'`]([^"'`\n]{1,300})["'`]|([^\s"'`]+)(?:$|(?<=[.,;])\s))"""
_IN_KOREAN = r"""(?:[은는이가을를]|으?로)? *[:=]? *["'`]?([!#-&(-_a-~]{4,})"""
_PLACEHOLDER = r"\$\{?[A-Za-z_]+\}?|\$\(.*|<[\w -]*>?|\{\{.*|\*+|…|\[redacted.*|(?i:true|false|null|none)"
_SECRET_FILE = (
    r"(?<![\w.-])(?:(?!process\.)[\w-]{0,60}\.env(?:rc|\.(?!example|sample|template)[\w-]+)?|id_(?:rsa|ed25519|ecdsa)"
    r"|\.(?:netrc|npmrc|pypirc|pgpass)|[\w.-]{0,60}\.(?:pem|key|p12|tfvars)|(?<=/)credentials"
    r"|(?:credentials|secrets?)\.(?:json|ya?ml|toml|txt))(?!\.?\w)"
)
_ORDINARY = (
    r"[\d.,:%/-]{1,5}\w{0,2}|\d{4}-\d\d-\d\d|[\d,]+,\d{3}|(?i:sha|utf|aes|rsa|[hre]s|base|oauth|argon|ed|x|v)-?\d+\w{0,2}"
    r"|(?:~|\.{0,2})/[\w./-]*|https?://.*|[\w.]+[(\[].*|[\w/-]+\.[a-z]{1,4}(?::\d+)?"
    r"|[\W_]*(?:(?:[A-Z]{1,14}|[A-Z]?[a-z]{1,18}(?:[A-Z][a-z]{2,14}){0,4})(?:[\W_]+|$))*+"
)
_ABOUT_A_PASSWORD = (
    r"[a-z]+(?:ed|ing)|wrong|(?:in)?(?:correct|valid)|empty|blank|weak|set|reset|optional|mandatory|unknown|there|here"
    r"|str|string|String|flag|option|argument|and|or|is|to|in|[bs]crypt"
)


def _is_made_up(value: str) -> bool:
    """Not a word, a small number, a path or a piece of code."""
    return value.isascii() and len(value) >= 6 and not re.fullmatch(_ORDINARY, value)


def _may_be_password(value: str) -> bool:
    """Any word may be one, except those that sentences about passwords end with."""
    return not re.fullmatch(_ABOUT_A_PASSWORD, value)


# What the rule set cannot know by its shape. Each has words of which it needs one, a pattern, and a test of the value.
_BY_CONTEXT: list[tuple[str, str, Callable[[str], bool]]] = [
    ("-----begin", r"(?s)(-----BEGIN[ A-Z0-9]{0,40}PRIVATE KEY.*?(?:-----END[ A-Z0-9]{0,60}-----|\Z))", bool),
    ("://", r"://[^\s:/@]{0,200}:([^\s/]{1,300})@", bool),
    ("authorization", rf"(?i)authorization{_ASSIGNED}[\"']?(?:basic|bearer|token) +([^\s\"'`]+)", bool),
    (
        "authorization cookie",
        r"(?i)(?:authorization|cookie)[\"']?: *[\"']?([^\s\"']+(?:(?<=;) [^\s\"']+)*)",
        _is_made_up,
    ),
    ("bearer", r"(?i)\bbearer +([\w.~+/=-]{8,})", _is_made_up),
    ("--", rf"(?i)(?<!\S)--(?:[a-z]+-){{0,3}}(?:{_SECRET}|pass)[ =](?!-){_VALUE}", _may_be_password),
    ("curl", r"\bcurl\b.{0,500}? (?:-u|--user)[ =]?[\"']?[^\s:]+:([^\s\"']+)", bool),
    ("mysql mariadb", rf"\b(?:mysql|mariadb)\w*\b.{{0,200}}? -p{_VALUE}", bool),
    ("sshpass login redis-cli", rf"\b(?:(?:sshpass|login)\b.{{0,200}}? -p|redis-cli\b.{{0,200}}? -a) ?{_VALUE}", bool),
    (_NAMED, rf"(?:(?i:{_SECRET})|_PASS|_PW|_KEY)=(?!=|[a-z_.]+\(){_VALUE}", bool),
    (_NAMED, rf"(?i)(?:{_SECRET}|_pass|_pw|_key){_ASSIGNED}{_VALUE}", _is_made_up),
    (_NAMED, rf"(?im)(?:{_PASSWORD}|\bpw|_secret|_token|api_?key){_ASSIGNED}(?![\w.]+[(\[]){_ALONE}", _may_be_password),
    ("pass pwd", rf"(?im){_PASSWORD}{_STATED}{_ALONE}", _may_be_password),
    (_NAMED, rf"(?i)(?:{_SECRET}|\bkey){_STATED}{_VALUE}", _is_made_up),
    (_NAMED, rf"(?i)(?:{_SECRET},? |\bkey (?=\S{{20}})){_VALUE}", _is_made_up),
    ("비밀 비번 패스워드", rf"(?:비밀 ?번호|비번|패스워드){_IN_KOREAN}", _may_be_password),
    ("암호 토큰 시크릿 키", rf"(?:암호|토큰|시크릿|키){_IN_KOREAN}", _is_made_up),
    ("k- gh xox akia", r"(?a)\b(sk-[\w-]{20,}|gh[pousr]_\w{20,}|xox[a-z]-[\w-]{10,}|AKIA[A-Z0-9]{16})", _is_made_up),
]


def redact(text: str) -> str:
    kept, position = [], 0
    for start, end in sorted([*_by_shape(text), *_by_context(text), *_pasted_settings(text), *_of_this_process(text)]):
        if start >= position:
            kept += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join([*kept, text[position:]])


def secret_files_in(text: str) -> list[str]:
    """The names of files like `.env` that the text mentions."""
    return list(dict.fromkeys(re.findall(_SECRET_FILE, text, re.ASCII)))


@cache
def _rules() -> list[tuple[str, list[list[str]], str, int]]:
    rules: list[tuple[str, list[list[str]], str, int]] = json.loads(RULES_FILE.read_bytes())["rules"]
    return rules


def _by_shape(text: str) -> Spans:
    # The rules expect source code, where a key ends at a quote or a space, and not at a comma or a Korean particle.
    spaced = re.sub(r"[^\x00-\x7f]|[,.!?)\]}>](?![\w-])|[&)]", " ", text, flags=re.ASCII)
    lower = text.lower()
    for _, required, pattern, group in _rules():
        if all(any(word in lower for word in words) for words in required):
            for match in (match for each in {text, spaced} for match in re.finditer(pattern, each, re.ASCII)):
                secret = group or _first_group(match)
                if _is_made_up(match[secret]):
                    yield match.span(secret)


def _by_context(text: str) -> Spans:
    lower = text.lower()
    for needs, pattern, is_secret in _BY_CONTEXT:
        if any(word in lower for word in needs.split()):
            yield from _values(pattern, text, is_secret)


def _pasted_settings(text: str) -> Spans:
    """The values in what looks like a `.env`: assignments on several lines, or any beside such a file's name."""

    def says_much(value: str) -> bool:
        return not re.fullmatch(r"(?i)\d{1,5}|on|off|yes|no", value)

    if "=" in text:
        line = r"(?m)^[ \t>+]{0,20}(?:\d+\W{1,3})?(?:export +)?[A-Z][A-Z0-9_]+=(\S.*)"
        is_named = bool(secret_files_in(text))
        patterns = [line, rf"\b[A-Z][A-Z0-9_]+={_VALUE}", r"(?m)^[\w.:/-]+ ?= ?(\S+)$"] if is_named else [line]
        if is_named or len(re.findall(line, text)) > 1:
            yield from (span for pattern in patterns for span in _values(pattern, text, says_much))


def _of_this_process(text: str) -> Spans:
    """A host hands its environment down, and with it the very keys that its user works with."""
    for name, value in os.environ.items():
        if len(value) >= 8 and value in text and re.search("(?:KEY|TOKEN|SECRET|PASSWORD)$", name):
            yield from (match.span() for match in re.finditer(re.escape(value), text))


def _values(pattern: str, text: str, is_secret: Callable[[str], bool]) -> Spans:
    for match in re.finditer(pattern, text):
        group = _first_group(match)
        value = match[group].rstrip(".,;:)")
        if value and not re.fullmatch(_PLACEHOLDER, value) and is_secret(value):
            yield match.start(group), match.start(group) + len(value)


def _first_group(match: re.Match[str]) -> int:
    return next((number for number, found in enumerate(match.groups(), 1) if found), 0)
