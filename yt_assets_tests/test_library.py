import stat
import subprocess
import sys

import pytest

from yt_assets import api, settings
from yt_assets.ingest import event_log
from yt_assets.library.database import open_library, value
from yt_assets.sources.youtube.connection import webshare_url
from yt_assets_tests.conftest import cli, cli_json


def python(code, *arguments, **options):
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], text=True, **options)


def test_processes_take_turns(home):
    code = """if True:
        from yt_assets.library.database import *
        from yt_assets.settings import find_home
        for _ in range(10):
            with open_library(find_home()) as db:
                set_state(db, "n", str(int(get_state(db, "n") or 0) + 1))"""
    assert [process.wait() for process in [python(code) for _ in range(4)]] == [0] * 4
    with open_library(home) as db:
        assert value(db, "SELECT value FROM state") == "40"


def test_a_failed_transaction_leaves_nothing(home):
    with pytest.raises(ZeroDivisionError), open_library(home) as db:
        db.execute("INSERT INTO state VALUES ('a', 'b')")
        raise ZeroDivisionError
    with open_library(home) as db:
        assert value(db, "SELECT count(*) FROM state") == 0


def test_a_newer_library_is_refused_untouched(home):
    with open_library(home) as db:
        db.execute("UPDATE format SET version = 99")
    before = (home / "library.duckdb").read_bytes()
    assert "newer release" in cli("status", code=1).stderr
    assert (home / "library.duckdb").read_bytes() == before


def test_a_users_own_shell_is_named(home):
    api.status()
    code = "import duckdb, sys; db = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    with python(code, home / "library.duckdb", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        shell.stdout.readline()
        # On Windows that id is a launcher's.
        with pytest.raises(api.YtError, match="library.duckdb" if sys.platform == "win32" else f"process {shell.pid}"):
            api.status()
        shell.communicate("\n")
    assert api.status().counts == {}


def test_status_loads_nothing_heavy():
    code = "import sys; import yt_assets.cli.app; from yt_assets import api; api.status(); print(*sys.modules)"
    loaded = python(code, stdout=subprocess.PIPE).communicate()[0].split()
    assert "duckdb" in loaded and not {"dagster", "torch", "onnxruntime", "yt_dlp", "mcp"} & set(loaded)


def test_where_settings_come_from(tmp_path, monkeypatch):
    def chunk_target():
        found = cli_json("config", "get", "YT_CHUNK_TARGET_S")
        return found["value"], found["source"]

    cli("config", "set", "yt_chunk_target_s", "30")
    assert chunk_target() == ("30", "global")
    cli("config", "set", "YT_CHUNK_TARGET_S", "40", "--project")
    assert chunk_target() == ("40", "project")
    assert settings.load().chunk_target_s == 30  # only the CLI reads ./.env
    monkeypatch.setenv("YT_CHUNK_TARGET_S", "50")
    assert chunk_target() == ("50", "env")
    (tmp_path / ".env").write_text("YT_PROXY=http://elsewhere\nYT_EMBEDDING_BACKEND=openai\n")
    assert {each["key"] for each in cli_json("config", "list") if each["source"] == "project"} == set()


def test_bad_settings_are_refused_and_can_be_repaired(home):
    assert "YT_WHISPER_DEVICE" in cli("config", "set", "YT_WHISPER_DEVICE", "tpu", code=2).stderr
    assert "Did you mean YT_PROXY" in cli("config", "get", "YT_PROXI", code=1).stderr
    home.mkdir(exist_ok=True)
    (home / "config.env").write_text("YT_TIMEZONE=Mars/Olympus\n")
    assert "YT_TIMEZONE" in cli("status", code=2).stderr
    api.config_unset("YT_TIMEZONE")
    assert api.status().counts == {}


@pytest.mark.parametrize("secret", ["p@ss w#rd", "it's ${HOME}", 'a\\b\\\\c"\\'])
def test_secrets_are_kept_whole_and_private(home, secret):
    api.config_set("WEBSHARE_PROXY_PASSWORD", secret)
    assert api.config_get("WEBSHARE_PROXY_PASSWORD").value == "********"
    assert api.config_get("WEBSHARE_PROXY_PASSWORD", reveal=True).value == secret
    assert sys.platform == "win32" or stat.S_IMODE((home / "config.env").stat().st_mode) == 0o600


def test_the_webshare_address():
    given = {"WEBSHARE_PROXY_USERNAME": "me", "WEBSHARE_PROXY_PASSWORD": "p@ss"}
    assert webshare_url(settings.parse(given)) == "http://me-rotate:p%40ss@p.webshare.io:80"
    with pytest.raises(api.UsageError, match="WEBSHARE_PROXY_USERNAME"):
        webshare_url(settings.parse({}))


def test_the_event_log_is_rotated(home, monkeypatch):
    monkeypatch.setattr(event_log, "MAX_BYTES", 300)
    for number in range(40):
        event_log.log_event(settings.load(), "test", f"event {number}")
    assert sorted(file.name[12:] for file in (home / "logs").iterdir()) == ["", ".1", ".2", ".3"]
    assert "event 39" in (home / "logs" / "common.jsonl").read_text("utf-8")


def test_doctor_tries_things_and_names_the_fix(youtube, monkeypatch):
    api.fetch("autosubs001")
    monkeypatch.setenv("PATH", "")
    findings = {each["name"]: each for each in cli_json("doctor")}
    assert "autosubs001" in findings["search"]["detail"] and "tools from" in findings["mcp"]["detail"]
    assert findings["ffmpeg"]["verdict"] == "warning" and "install" in findings["ffmpeg"]["detail"]
    monkeypatch.setenv("YT_TOOLSETS", "nonsense")
    assert [each["name"] for each in cli_json("doctor", code=1) if each["verdict"] == "failed"] == ["mcp"]


def test_a_program_that_loaded_duckdb_ends_cleanly():
    assert python("from yt_assets.processes import tune_for_program; tune_for_program(); import duckdb").wait() == 0
