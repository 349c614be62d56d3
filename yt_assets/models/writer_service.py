"""Asks a server that speaks OpenAI's chat protocol, such as Ollama or LM Studio."""

from contextlib import suppress
from typing import Any

import openai

from yt_assets import text
from yt_assets.errors import UsageError, YtError
from yt_assets.settings import Settings

_JSON = {"response_format": {"type": "json_object"}}
_NO_THINKING = {"reasoning_effort": "none"}  # thoughts would fill a small context before the answer begins
_MORE_CONTEXT = "Give the model a longer context, or lower YT_WRITER_INPUT_BYTES."
_ADVICE = {
    403: "Check what YT_WRITER_API_KEY is allowed to use.",
    404: "Check YT_WRITER_MODEL, and that YT_WRITER_URL ends in /v1.",
}


def ask(settings: Settings, prompt: str, timeout_s: int) -> str:
    if not settings.writer_model:
        raise UsageError("The `openai` writer needs a model's name. Set YT_WRITER_MODEL.")

    def quoted(said: object) -> str:
        said = said.get("message", said) if isinstance(said, dict) else said
        return text.shorten(text.clean(settings.redact(str(said))), 300)

    key = settings.writer_api_key.get_secret_value() if settings.writer_api_key else "unused"
    try:
        with openai.OpenAI(api_key=key, base_url=settings.writer_url, timeout=timeout_s) as client:
            reply = _complete(client, model=settings.writer_model, messages=[{"role": "user", "content": prompt}])
    except openai.APITimeoutError:
        raise YtError(f"The writer's server gave no answer in {timeout_s} s. Try a smaller model.") from None
    except openai.APIConnectionError:
        raise YtError("The writer's server cannot be reached. Start it, or check YT_WRITER_URL.") from None
    except openai.AuthenticationError:  # its message may quote a part of the key
        raise YtError("The writer's server refused the key (401). Check YT_WRITER_API_KEY.") from None
    except openai.APIStatusError as error:
        advice = _ADVICE.get(error.status_code, "")
        raise YtError(
            f"The writer's server answered {error.status_code}: {quoted(error.body)} {advice}".strip()
        ) from None
    except ValueError as error:
        raise YtError(f"The writer's server sent damaged JSON: {quoted(error)}") from None
    # LM Studio reports a wrong path, or a prompt that is too long, with the status 200.
    if not getattr(reply, "choices", None):
        raise YtError(f"The writer's server gave no completion: {quoted(getattr(reply, 'error', reply))}")
    # Ollama drops the start of a prompt that is too long, and says nothing. A word is at least one token.
    if reply.usage and 0 < (reply.usage.prompt_tokens or 0) < len(prompt.split()):
        raise YtError(f"The writer read only {reply.usage.prompt_tokens} tokens of its prompt. {_MORE_CONTEXT}")
    choice = reply.choices[0]
    if choice.finish_reason == "length":
        raise YtError(f"The writer ran out of tokens before the end of its answer. {_MORE_CONTEXT}")
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        raise YtError(f"The writer declined: {quoted(choice.message.refusal or 'its content filter stopped it.')}")
    return choice.message.content or ""


def _complete(client: openai.OpenAI, **request: Any) -> Any:
    """Leaves out what the server refuses: LM Studio has no JSON mode, and many models have no reasoning effort."""
    for options in (_JSON | _NO_THINKING, _NO_THINKING, _JSON):
        with suppress(openai.BadRequestError, openai.UnprocessableEntityError):
            return client.chat.completions.create(**request, extra_body=options)
    return client.chat.completions.create(**request)
