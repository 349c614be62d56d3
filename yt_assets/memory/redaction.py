"""Removes keys, tokens and passwords from text, before it is stored.

What hooks pick up loses whatever may be a secret. What someone chose to write down loses only what surely is one.
"""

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
_TECHNICAL = (
    r"[A-Za-z]*|\d{1,4}[a-z]{0,5}|(?i:(?:min|max|sha|md|pbkdf|argon|aes|rsa|base|utf|[hre]s|ed|v|s|ec|k|oauth)\d+[a-z]{0,2})"
    r"|(?i:1password|2fa)"
)
_KEY_BODY = r"(?:(?s:.){60,20000}?-----END[ A-Z0-9]{0,60}-----|(?:\s+[\w+/=]{40,})+)"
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


def _is_random(value: str) -> bool:
    """A long run of letters and digits, mixed as no name is."""
    runs = re.findall(r"[A-Za-z0-9+]{16,}", value)
    is_mixed = (len(re.findall(r"\d+", run)) > 1 or len(re.findall("[A-Z]+", run)) * 5 > len(run) for run in runs)
    return _is_made_up(value) and any(is_mixed)


def _has_token(path: str) -> bool:
    is_marked = bool(re.search(r"[?&](?:auth|token|key)=|\bprivate/", path))
    return is_marked or any(map(_is_random, re.split("[/?&=]", path)))


def _is_surely_password(value: str) -> bool:
    """Made up, and no identifier, reference, or list of algorithms and sizes."""
    is_reference = re.search(r"://|^[$%{<]|^[a-z_]+\d?(?:[/.][\w-]+){1,}$|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$", value)
    parts = re.split(r"[-_/+,=:]", value)
    return _is_made_up(value) and not is_reference and not all(re.fullmatch(_TECHNICAL, part) for part in parts)


def _is_no_example(value: str) -> bool:
    return not re.fullmatch(rf"(?i)(?:(?:your|my|the|db)[_-]?)?(?:{_SECRET}|pass|pw)(?:[_-]here)?|x+|\.+", value)


# What the rule set cannot know by its shape. Each has words of which it needs one, a pattern, and a test of the value.
_Rules = list[tuple[str, str, Callable[[str], bool]]]
_SURE: _Rules = [
    ("-----begin", rf"(-----BEGIN[ A-Z0-9]{{0,40}}PRIVATE KEY[ A-Z]*-----{_KEY_BODY})", bool),
    ("://", r"://[^\s:/@]{0,200}:([^\s/]{1,300})@", _is_no_example),
    ("bearer basic", r"(?i)\b(?:bearer|basic) +([\w.~+/=-]{8,})", _is_random),
    ("pass pwd", rf"(?:PASSWORD|PASSWD|PASSPHRASE|_PASS)=(?!=){_VALUE}", _is_no_example),
    ("pass pwd", rf"(?i){_PASSWORD}(?:{_ASSIGNED}|{_STATED}){_VALUE}", _is_surely_password),
    ("--pass", rf"(?<!\S)--password {_VALUE}", _is_surely_password),
    ("비밀 비번 패스워드", rf"(?:비밀 ?번호|비번|패스워드){_IN_KOREAN}", _is_surely_password),
    (_NAMED, rf"(?i){_SECRET}(?:{_ASSIGNED}|{_STATED}){_VALUE}", _is_random),
    ("토큰 시크릿 키", rf"(?i)(?:토큰|시크릿|(?:api|비밀|액세스) ?키){_IN_KOREAN}", _is_random),
    ("k- gh xox akia", r"(?a)\b(sk-[\w-]{20,}|gh[pousr]_\w{20,}|xox[a-z]-[\w-]{10,}|AKIA[A-Z0-9]{16})", _is_made_up),
]
_LIKELY: _Rules = [
    ("-----begin", r"(?s)(-----BEGIN[ A-Z0-9]{0,40}PRIVATE KEY.*?(?:-----END[ A-Z0-9]{0,60}-----|\Z))", bool),
    ("authorization", rf"(?i)authorization{_ASSIGNED}[\"']?(?:basic|bearer|token) +([^\s\"'`]+)", bool),
    (
        "authorization cookie",
        r"(?i)(?:authorization|cookie)[\"']?: *[\"']?([^\s\"']+(?:(?<=;) [^\s\"']+)*)",
        _is_made_up,
    ),
    # A private podcast's address holds its token.
    ("rss feed podcast", r"(?i)://(?=\S{0,300}?(?:rss|feed|podcast))[^\s/]+/(\S{1,2000})", _has_token),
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
]


def redact(text: str) -> str:
    """Without whatever may be a secret."""
    likely = [*_by_context(text, _SURE + _LIKELY), *_pasted_settings(text), *_of_this_process(text, bool)]
    return _without(text, [*_by_shape(text), *likely])


def redact_sure(text: str) -> str:
    """Without what is surely a secret."""
    own = _of_this_process(text, _is_surely_password)
    return _without(text, [*_by_shape(text, sure=True), *_by_context(text, _SURE), *own])


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join([*kept, text[position:]])


@cache
def _rules() -> list[tuple[str, list[list[str]], str, int]]:
    rules: list[tuple[str, list[list[str]], str, int]] = json.loads(RULES_FILE.read_bytes())["rules"]
    return rules


def _by_shape(text: str, *, sure: bool = False) -> Spans:
    # The rules expect source code, where a key ends at a quote or a space, and not at a comma or a Korean particle.
    spaced = re.sub(r"[^\x00-\x7f]|[,.!?)\]}>](?![\w-])|[&)]", " ", text, flags=re.ASCII)
    lower = text.lower()
    for _, required, pattern, group in _rules():
        if all(any(word in lower for word in words) for words in required):
            for match in (match for each in {text, spaced} for match in re.finditer(pattern, each, re.ASCII)):
                secret = group or _first_group(match)
                # Some rules take any hash or UUID that follows a vendor's name.
                is_id = re.fullmatch("[0-9a-f-]+", match[secret]) and not re.search(f"(?i){_SECRET}|key", match[0])
                if _is_made_up(match[secret]) and not (sure and is_id):
                    yield match.span(secret)


def _by_context(text: str, rules: _Rules) -> Spans:
    lower = text.lower()
    for needs, pattern, is_secret in rules:
        if any(word in lower for word in needs.split()):
            yield from _values(pattern, text, is_secret)


def _pasted_settings(text: str) -> Spans:
    """The values in what looks like a `.env`: assignments on several lines, or any beside such a file's name."""

    def says_much(value: str) -> bool:
        return not re.fullmatch(r"(?i)\d{1,5}|on|off|yes|no", value)

    if "=" in text:
        line = r"(?m)^[ \t>+]{0,20}(?:\d+\W{1,3})?(?:export +)?[A-Z][A-Z0-9_]+=(\S.*)"
        is_named = bool(re.search(_SECRET_FILE, text, re.ASCII))
        patterns = [line, rf"\b[A-Z][A-Z0-9_]+={_VALUE}", r"(?m)^[\w.:/-]+ ?= ?(\S+)$"] if is_named else [line]
        if is_named or len(re.findall(line, text)) > 1:
            yield from (span for pattern in patterns for span in _values(pattern, text, says_much))


def _of_this_process(text: str, is_secret: Callable[[str], bool]) -> Spans:
    """A host hands its environment down, and with it the very keys that its user works with."""
    for name, value in os.environ.items():
        if len(value) >= 8 and value in text and re.search("(?:KEY|TOKEN|SECRET|PASSWORD)$", name) and is_secret(value):
            yield from (match.span() for match in re.finditer(re.escape(value), text))


def _values(pattern: str, text: str, is_secret: Callable[[str], bool]) -> Spans:
    for match in re.finditer(pattern, text):
        group = _first_group(match)
        value = match[group].rstrip(".,;:)")
        if value and not re.fullmatch(_PLACEHOLDER, value) and is_secret(value):
            yield match.start(group), match.start(group) + len(value)


def _first_group(match: re.Match[str]) -> int:
    return next((number for number, found in enumerate(match.groups(), 1) if found), 0)
