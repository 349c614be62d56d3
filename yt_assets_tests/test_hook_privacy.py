import json
import random
import re
import string
import time

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from yt_assets import api
from yt_assets.memory import commands, projects
from yt_assets.memory.redaction import REDACTED, redact_sure
from yt_assets_tests.test_hooks import brief, hook, on_disk, repo, section  # noqa: F401
from yt_assets_tests.test_redaction import HEX, KEYS, made_up

WITH_PASSWORDS = """echo PW | sudo -S apt-get update
echo 'PW' | docker login -u me --password-stdin
printf "%s" "PW" | gh auth login --with-token
sudo -S make install <<< PW
mongosh -u admin -p PW
mysql -uroot -pPW shop
gh secret set DB --body PW
htpasswd -b users me PW
sshpass -p PW ssh me@host
redis-cli -a PW ping
redis-cli auth PW
PGPASSWORD=PW psql -h db
export DB=PW && make deploy
env A=PW npm run build
make deploy PASS=PW
psql postgres://me:PW@db/shop
psql -c "ALTER USER me PASSWORD 'PW'"
curl -u me:PW https://example.org
curl -H "X-Key: PW" https://example.org
git clone https://me:PW@example.org/a.git
kubectl create secret generic db --from-literal=pw=PW
aws configure set aws_secret_access_key PW
az login -u me -p PW
npm config set //example.org/:_authToken PW
vault login PW
openssl enc -aes-256-cbc -k PW -in src
keytool -list -storepass PW
zip -P PW out.zip src
7z a -pPW out.7z src
ldapsearch -w PW -x
smbclient //host/share -U me%PW
sqlcmd -S db -U sa -PPW
net use Z: /user:me PW
security unlock-keychain -p PW
$env:DB = "PW"; dotnet run
ConvertTo-SecureString PW -AsPlainText -Force
python -c "connect('me', 'PW')"
./login.sh me PW
echo "never closed ; PW
cat > a.txt <<END\\nPW\\nEND
PW""".replace("\\n", "\r").split("\n")


def commands_with(password):
    return [command.replace("\r", "\n").replace("PW", password) for command in WITH_PASSWORDS]


def ran(folder, command, failed=False, session="one", agent="claude-code"):
    event = "PostToolUseFailure" if failed else "PostToolUse"
    hook(agent, event, folder, session, tool_name="Bash", tool_input={"command": command})


def everything_told(folder):
    pages = [api.memory_read(each.path).text for each in api.memory_recent(str(folder))]
    return "\n".join([brief(folder), *pages])


@pytest.mark.parametrize("password", ["marzipan", "Tr0ub4dor-3", "비밀이야"])
def test_no_command_leaves_its_password(repo, home, password):  # noqa: F811
    for command in commands_with(password):
        ran(repo, command, failed=True)
    told = everything_told(repo)
    assert "gh secret set … --body … (failed)" in told
    assert password[1:] not in told + on_disk(home)


@given(st.text(" '\"\\|;&()<>=$`-a", max_size=12), st.text(" '\"\\|;&()<>=$`", max_size=6))
def test_no_punctuation_lets_a_word_through(before, after):
    assume(not re.search("[|;&] +$", before))  # there it is a program
    assert "unter2" not in commands.outline(f"tool {before}hunter2{after}", None)


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("uv run pytest -q tests/test_cart.py::test_total -k 'a b'", "uv run pytest -q tests/test_cart.py::… -k …"),
        ("cd tests && python -m pytest test_cart.py 2>&1", "cd tests && python -m pytest test_cart.py 2>&1"),
        ('git commit -m "Fix it" --no-verify', "git commit -m … --no-verify"),
        ("CI=1 npm run build --prefix=web", "CI=… npm run build --prefix=…"),
        ("echo src | sudo -S ls", "echo … | sudo -S …"),
        ("mongosh -p ab;cd2 src", "mongosh -p … ; … src"),
        ("docker login -p src", "docker login -p …"),
    ],
)
def test_an_outline_says_what_was_run(repo, command, kept):  # noqa: F811
    assert commands.outline(command, repo) == kept


def test_commands_with_one_outline_are_still_two(repo):  # noqa: F811
    ran(repo, "pytest -k total", failed=True)
    ran(repo, "pytest -k other")
    assert section(brief(repo), "What failed") == ["- pytest -k … (failed)"]
    ran(repo, "pytest -k total")
    assert section(brief(repo), "What failed") == []


def test_what_release_0_2_0_recorded_is_told_without_its_passwords(repo, home):  # noqa: F811
    project = projects.of_folder(home, repo)
    lines = [command.partition("\n")[0] for command in [*commands_with("marzipan"), "pytest tests/test_cart.py"]]
    common = {"at": time.time(), "agent": "codex", "kind": "tool", "tool": "Bash", "failure": "exit 1"}
    project.events.mkdir(parents=True)
    log = project.events / "2026-12-01-codex-0123456789.jsonl"
    log.write_text("".join(json.dumps({**common, "command": line}) + "\n" for line in lines))
    told = everything_told(repo)
    assert "- pytest tests/test_cart.py (exit 1)" in told and "marzipan" not in told
    [page] = project.wiki.glob("sessions/*.md")
    assert "marzipan" not in page.read_text("utf-8")

    log.unlink()  # expired, leaving a page as that release wrote it
    failed, listed = ("\n".join(form.format(line) for line in lines) for form in ("- {} (exit 1)", "- `{}`"))
    page.write_text(f"# codex\n\n## Asked\n\n- Deploy\n\n## Failed\n\n{failed}\n\n## Commands\n\n{listed}\n")
    told = everything_told(repo)
    assert "- Deploy" in told and "- pytest tests/test_cart.py (exit 1)" in told and "marzipan" not in told


HARMLESS = [
    "The JIRA key is SHOP-1234",
    "The S3 key is exports/2026/orders.parquet",
    "비밀번호는 Argon2id 로 해시한다",
    "NODE_ENV=production\nREGION=eu-west-1",
    "In .env, set LOG_LEVEL=debug and SORT_KEY=created_at",
    "The password is PBKDF2-HMAC-SHA256 hashed, and the admin password is in 1Password.",
    "비밀번호는 Vault에 두고, 캐시 키는 cart:v2:user42 이다. 토큰은 RS256 JWT를 쓴다.",
    "The password: ask Minji. Password: 12chars minimum",
    "The idempotency key is 123e4567-e89b-12d3-a456-426614174000, the cache key is " + made_up(40, HEX),
    "The secret is prod/shop/db-v2 in Secrets Manager, and the token is GITHUB_TOKEN_V2",
    "The password is DB_PASSWORD_V2, or password = settings.db2_password",
    "Connect with postgres://user:password@localhost/shop, or DB_PASSWORD=$SECRET",
    "Run docker login -p with care; mysql -u root -pipe is no flag. max_token=4096",
    "A key starts with -----BEGIN RSA PRIVATE KEY----- and belongs in the vault.",
    "Heroku app id: 123e4567-e89b-12d3-a456-426614174000\ndatadog commit: " + made_up(40, HEX),
    "The api key is shop-backend-2026, in the console. Cookie: session_v2=1",
]


@pytest.mark.parametrize("said", HARMLESS)
def test_a_note_keeps_harmless_text(said, repo):  # noqa: F811
    saved = api.memory_write(said, "Fact", str(repo), pin=True)
    assert (api.memory_read("Fact", str(repo)).text, saved.secrets_removed) == (said, 0)
    assert REDACTED not in brief(repo)


def test_a_note_loses_sure_secrets():
    letters = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=64))
    for said, secret in [
        *(("Use {} for it", key) for key in KEYS),
        ("The password for the staging database is {} now", "Tr0ub4dor&3"),
        ("The password is {}.", "hunter2"),
        ("DB 비밀번호는 {}입니다", "qwer1234!"),
        ("PGPASSWORD={} psql", "plain"),
        ("psql postgres://me:{}@db.example/app", "p@ss"),
        ("the api key is {}", made_up(32, HEX)),
        ("Authorization: Bearer {}", made_up(24)),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n\nKeep this.", letters),
    ]:
        kept = redact_sure(said.format(secret))
        assert REDACTED in kept and secret[:5] not in kept and secret[-4:] not in kept
    assert kept.endswith("Keep this.")
