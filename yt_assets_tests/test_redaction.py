import json
import random
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts import secret_rules
from yt_assets.memory.redaction import REDACTED, RULES_FILE, redact


def made_up(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length))


HEX = "0123456789abcdef"
KEYS = [
    "ghp_" + made_up(36),
    "github_pat_" + made_up(82),
    "sk-ant-api03-" + made_up(93) + "AA",
    "sk-proj-" + made_up(48),
    "AKIA" + made_up(16, string.ascii_uppercase),
    "AIza" + made_up(35),
    "hf_" + made_up(34, string.ascii_letters),
    "glpat-" + made_up(20),
    "npm_" + made_up(36),
    "xoxb-" + made_up(12, string.digits) + "-" + made_up(12, string.digits) + "-" + made_up(24),
    "sk_live_" + made_up(24),
    "SG." + made_up(22) + "." + made_up(43),
    "dop_v1_" + made_up(64, HEX),
    "eyJ" + made_up(30) + ".eyJ" + made_up(40) + "." + made_up(43),
]


@pytest.mark.parametrize(
    "frame", ["Use {} for it", "Try {}, then {}.", "({})", "이거{}를 써 줘", '{{"a": "{}"}}', "u?a={}&b"]
)
def test_keys_are_known_by_their_shape(frame):
    for key in KEYS:
        assert redact(frame.format(key, key)) == frame.format(REDACTED, REDACTED)


@pytest.mark.parametrize(
    ("said", "secret"),
    [
        ("my password is {}", "marzipan"),
        ("The password is {} and the user is root", "hunter2"),
        ("The password for the staging database is {} now", "Tr0ub4dor&3"),
        ("log in with password {} please", "S3cretPass!"),
        ('"password": "{}"', "correct horse battery"),
        ("password: {}", "letmein"),
        ("DB 비밀번호는 {}입니다", "qwer1234!"),
        ("비번 {} 로 접속해", "sunshine"),
        ("PGPASSWORD={} psql", "plain"),
        ("export MY_SERVICE_KEY={}", "abcdef"),
        ("aws_secret_access_key = {}", made_up(20) + "/" + made_up(19)),
        ("the api key is {}", made_up(32, HEX)),
        ("psql postgres://me:{}@db.example/app", "p@ss"),
        ("curl -H 'Authorization: Bearer {}' example.org", made_up(20)),
        ("curl -u me:{} example.org", "plain"),
        ("mysql -u root -p{} app", "plain"),
        ("deploy --api-token {} --now", "plain"),
        ("key:\n-----BEGIN RSA PRIVATE KEY-----\n{}", made_up(64)),
        ("Here:\nHOST=db.internal\nexport SALT={}\nFix it", "plain words"),
        ("my .env has SALT={} in it", "plain"),
        ("This is .env.local:\nsalt={}", "plain"),
    ],
)
def test_secrets_are_known_by_their_context(said, secret):
    kept = redact(said.format(secret))
    assert REDACTED in kept and secret[:5] not in kept and secret[-4:] not in kept


@pytest.mark.parametrize(
    "said",
    [
        "The token is refreshed hourly, and the password is stored in the vault.",
        "The password is required. Password reset emails are broken; the password is wrong.",
        "Reverted 3f786850e387550fdab836ed7e6dc881de23001b for request 123e4567-e89b-12d3-a456-426614174000",
        "The primary key is user_id, the cache key: session.id, and max_tokens=4096.",
        "Set OPENAI_API_KEY in .env, with PORT=3000, or pass --token $TOKEN",
        "token = get_token(user); password: str; sort_key=len",
        "Use the --password flag, or see src/auth/token.py:42 and the key rotation-2026 plan",
        "비밀번호는 bcrypt로 해시한다. 토큰은 Redis에 저장하고 캐시 키는 user_id이다.",
        "https://www.youtube.com/watch?v=dQw4w9WgXcQ&t=42s and git@github.com:me/repo.git",
        "pip install sk-learn-extra-helpers-package && mkdir -p out && docker run -p 80:80",
    ],
)
def test_ordinary_text_is_kept(said):
    assert redact(said) == said


def test_this_process_s_own_keys_are_removed(monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "just plain words")
    assert redact("Send just plain words.") == f"Send {REDACTED}."


@given(st.text("ab1 =:\"'\n-_.키", max_size=30), st.sampled_from(KEYS), st.text("ab1 =:\"'\n-_.키", max_size=30))
def test_no_surroundings_hide_a_key(before, key, after):
    assert key[-12:] not in redact(f"{before} {key} {after}")


def test_the_rules_compile_and_their_words_are_required():
    rules = json.loads(RULES_FILE.read_bytes())["rules"]
    assert len([re.compile(pattern, re.ASCII) for _, _, pattern, _ in rules]) > 400
    parsed = secret_rules._parser.parse(secret_rules.in_python(r"(?:Foo|bar)-(?i)x?(key[0-9]+)\z"))
    assert secret_rules.required_words(parsed) == [["bar", "foo"], ["-"], ["key"]]
