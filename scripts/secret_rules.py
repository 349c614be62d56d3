"""Makes `yt_assets/memory/secret_rules.json`, at build time, from the Betterleaks rules that Kingfisher ships.

Kingfisher takes 0.3 s to load, three times what the hook may cost. So each rule is stored with the words that a match
must contain, and the hook compiles only the rules whose words it sees.
"""

import json
import re
from importlib.metadata import distribution
from re import _constants as op
from re import _parser

from kingfisher_sdk import Rules

# These take polynomial time in Python's engine, and `redaction` covers what they find.
LEFT_OUT = {"curl-auth-header", "curl-auth-user", "generic-credential-uri", "private-key"}


def in_python(pattern: str) -> str:
    """Python takes flags only at the start, which makes a few rules ignore case sooner."""
    flags = "".join(f"(?{flag})" for flag in "ix" if f"(?{flag})" in pattern)
    for old, new in {"(?i)": "", "(?x)": "", r"\z": r"\Z", "[:alnum:]": "a-zA-Z0-9"}.items():
        pattern = pattern.replace(old, new)
    return flags + pattern


def required_words(parsed) -> list[list[str]]:
    """A match contains one word from each list."""
    required, run = [], ""
    for kind, value in [*parsed, (None, None)]:
        if kind is op.LITERAL:
            run += chr(value).lower()
            continue
        required += [[run]] * bool(run)
        run = ""
        if kind is op.SUBPATTERN or (kind in (op.MAX_REPEAT, op.MIN_REPEAT) and value[0]):
            required += required_words(value[-1])
        elif kind is op.BRANCH and all(choices := [required_words(branch) for branch in value[1]]):
            required.append(sorted({word for each in choices for word in max(each, key=shortest)}))
    return required


def shortest(words: list[str]) -> int:
    return min(map(len, words))


def export() -> str:
    catalogue, rules = Rules(confidence="low", cache=False), []
    for rule in (catalogue.detail(each["id"]) for each in catalogue.metadata()):
        source, _, name = rule["id"].partition(".")
        # Hidden rules mostly find what goes with a secret, such as a host or a client id.
        is_secret = rule["visible"] or re.search("secret|passphrase|security-token", name)
        if source == "betterleaks" and is_secret and name not in LEFT_OUT:
            pattern = in_python(rule["pattern"])
            words = sorted(required_words(_parser.parse(pattern)), key=shortest, reverse=True)[:3]
            rules.append(json.dumps([name, words, pattern, rule["betterleaks_secret_group"] or 0]))
    package = distribution("kingfisher-secret-scanner")
    licence = re.search(r"Betterleaks\nhttps:.*?\nSOFTWARE\.", package.read_text("licenses/NOTICE"), re.S)[0]
    head = json.dumps({"from": f"kingfisher-secret-scanner {package.version}", "licence": licence})
    return head[:-1] + ', "rules": [\n' + ",\n".join(sorted(rules)) + "\n]}\n"
