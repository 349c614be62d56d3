"""The writer against servers that answer as Ollama, LM Studio and OpenAI do, and against users' own programs."""

import json
import sys
import tomllib
from contextlib import contextmanager

import pytest

from yt_assets import settings
from yt_assets.errors import YtError
from yt_assets.models.writer import Writer
from yt_assets_tests.conftest import free_port, json_service, not_on_windows

KEY = "sk-secret-1234"


def completion(content='{"ok": true}', finish_reason="stop", prompt_tokens=20, refusal=None):
    choice = {"message": {"role": "assistant", "content": content, "refusal": refusal}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens}}


def ollama(body, headers):
    """A model that thinks by default, in a context of 4,096 tokens. A longer prompt is cut to half of that."""
    tokens = len(body["messages"][0]["content"]) // 4
    if body.get("reasoning_effort") != "none":
        return completion("", "length", tokens)
    return completion(prompt_tokens=tokens if tokens <= 4096 else 2050)


def lm_studio(body, headers):
    if body.get("response_format", {}).get("type") == "json_object":
        return 400, {"error": "'response_format.type' must be 'json_schema' or 'text'"}
    return completion() if body.get("reasoning_effort") == "none" else completion("", "length")


def model_without_reasoning(body, headers):
    if "reasoning_effort" in body:
        return 400, {"error": {"message": "Unrecognized request argument supplied: reasoning_effort"}}
    return completion() if "response_format" in body else completion("No JSON.")


def thinking_aloud(body, headers):
    return completion('<think>Perhaps {"ok": false}?</think>\n{"ok": true}')


def writer_at(url):
    return Writer(
        settings.parse({"YT_WRITER": "openai", "YT_WRITER_URL": url, "YT_WRITER_MODEL": "m", "YT_WRITER_API_KEY": KEY})
    )


@contextmanager
def writer_on(answer):
    with json_service(answer) as url:
        yield writer_at(url)


@pytest.mark.parametrize("server", [ollama, lm_studio, model_without_reasoning, thinking_aloud])
def test_servers_work_with_their_defaults(server):
    with writer_on(server) as writer:
        assert writer.ask_for_object("Reply in JSON.") == {"ok": True}


def test_an_answer_to_half_a_prompt_is_refused():
    with writer_on(ollama) as writer:
        assert writer.ask_for_object("word " * (writer.max_input_size // 5))
        with pytest.raises(YtError, match="read only 2050 tokens"):
            writer.ask_for_object("word " * 4000)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion('{"ok": tr', "length"), "ran out of tokens"),
        (completion(None, "content_filter"), "content filter"),
        (completion(None, refusal="I cannot help."), "declined: I cannot help"),
        ((429, {"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}}), "quota"),
        ((401, {"error": {"message": "Incorrect API key provided: sk-se***1234"}}), "refused the key"),
        ((403, {"error": {"message": f"{KEY} may not use m"}}), "may not use m"),
        ((404, {"error": {"message": "model 'm' not found"}}), "model 'm' not found.*YT_WRITER_MODEL"),
        ((400, {"error": "Try to load the model with a larger context length"}), "larger context length"),
        ((200, {"error": "Unexpected endpoint or method. (POST /chat/completions)"}), "Unexpected endpoint"),
        ((200, {"choices": []}), "no completion"),
        ((200, "Welcome"), "no completion: Welcome"),
    ],
)
def test_a_failure_names_its_cause(reply, cause):
    with writer_on(lambda *asked: reply) as writer, pytest.raises(YtError, match=cause) as failure:
        writer.ask_for_object("Reply in JSON.")
    assert "1234" not in str(failure.value)


def test_a_server_that_is_not_running_is_named():
    with pytest.raises(YtError, match="Start it"):
        writer_at(f"http://127.0.0.1:{free_port()}/v1").ask_for_object("Reply in JSON.")


@pytest.fixture
def program(tmp_path, monkeypatch):
    def install(name, code):
        (tmp_path / name).write_text(f"#!{sys.executable}\nimport json, os, sys\n{code}")
        (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setenv("CODEX_HOME", str(tmp_path))
        return Writer(settings.parse({"YT_WRITER": name}))

    return install


@not_on_windows("a script cannot be a program there")
@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("claude", "print('Credit balance is too low'); sys.exit('An update is ready')", "Credit balance is too low$"),
        ("codex", r"sys.exit('user\nthe prompt\nERROR: {\n No such model\n}')", "1: { No such model }$"),
    ],
)
def test_a_program_is_quoted_when_it_fails(program, name, code, cause):
    with pytest.raises(YtError, match=cause):
        program(name, code).ask_for_object("Reply in JSON.")


@not_on_windows("a script cannot be a program there")
def test_codex_keeps_its_login_and_provider_but_not_its_tools(program, tmp_path):
    (tmp_path / "config.toml").write_text(
        'cli_auth_credentials_store = "keyring"\nmodel = "own"\nmodel_provider = "at.work"\n'
        '[mcp_servers.files]\ncommand = "files"\n'
        f'[model_providers."at.work"]\nname = "Work"\nexperimental_bearer_token = "{KEY}"\n'
        f'http_headers = {{ X-Key = "{KEY}" }}\n[model_providers."at.work".query_params]\nversion = "1"\n'
    )
    writer = program("codex", "print(json.dumps({'words': sys.argv, 'env': dict(os.environ)}))")
    seen = writer.ask_for_object("Reply in JSON.")
    config = tomllib.loads("\n".join(word for word in seen["words"] if "=" in word))
    provider = config["model_providers"][config["model_provider"]]
    assert (config["cli_auth_credentials_store"], config["model"]) == ("keyring", "own")
    assert seen["env"][provider["env_key"]] == seen["env"][provider["env_http_headers"]["X-Key"]] == KEY
    assert provider["query_params"] == {"version": "1"}
    assert "--ignore-user-config" in seen["words"] and "mcp_servers" not in config
    assert KEY not in json.dumps(seen["words"])
