"""An OpenAI-compatible chat endpoint, through the official client. There is no default address."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from learning.errors import SirlError
from learning.extras import missing_extra
from learning.people.language_model import Chat

# OPENAI_API_KEY is not read, because a key set for other work must not go to whichever server is named.
KEY_VARIABLE = "SIRL_MODEL_KEY"
TIMEOUT_SECONDS = 120
REPLY_TOKENS = 20


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise SirlError("Give the endpoint as a full address, such as http://127.0.0.1:8080/v1.")
    if parts.username or parts.password or parts.query:
        raise SirlError(
            f"Leave keys and other options out of the endpoint's address. A key goes in {KEY_VARIABLE}."
        )
    return str(parts.hostname)


@contextmanager
def open_chat(url: str, model: str, seed: int = 0, reply_tokens: int = REPLY_TOKENS) -> Iterator[Chat]:
    """Yields a function from a prompt to the model's reply, which is empty if it was cut short."""
    local, key = _host(url) in ("localhost", "127.0.0.1", "::1"), os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise SirlError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
    try:
        import openai
    except ImportError as error:
        raise missing_extra("openai", "A language model") from error

    # The client would add headers from the environment that are meant for OpenAI alone, so they are omitted.
    custom = (
        line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    )
    headers: dict[str, str | openai.Omit] = dict.fromkeys(
        [*filter(None, custom), "OpenAI-Organization", "OpenAI-Project"], openai.Omit()
    )
    headers["Authorization"] = f"Bearer {key or 'none'}"
    # A redirect would lead to a server that the researcher did not name.
    transport = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not local)

    temperature: float | openai.Omit = 0

    def chat(prompt: str) -> str:
        nonlocal temperature
        try:
            [choice] = client.chat.completions.create(
                model=model,
                messages=[{"role": "user", "content": prompt}],
                temperature=temperature,
                seed=seed,
                max_completion_tokens=reply_tokens,
                extra_headers=headers,
            ).choices
            reply = "" if choice.finish_reason == "length" else choice.message.content
        except openai.APITimeoutError as error:
            raise SirlError(
                f"{url} gave no reply within {TIMEOUT_SECONDS} s. Try a smaller model."
            ) from error
        except openai.APIConnectionError as error:
            raise SirlError(f"{url} does not answer. Is the server running?") from error
        except openai.APIStatusError as error:
            if error.param == "temperature" and temperature == 0:  # reasoning models allow only their own
                temperature = openai.Omit()
                return chat(prompt)
            text = error.response.text.replace(key, "(the key)") if key else error.response.text
            said = " ".join(text.split())[:300]
            fix = f" Set its key in {KEY_VARIABLE}." if error.status_code in (401, 403) else ""
            raise SirlError(
                f"{url} refused the request with status {error.status_code}.{fix} {said}"
            ) from None
        except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
            raise SirlError(
                f"{url} is not an OpenAI-compatible endpoint. Their addresses often end in /v1."
            ) from error
        return reply if isinstance(reply, str) else ""

    with openai.OpenAI(
        base_url=url, api_key=key or "none", timeout=TIMEOUT_SECONDS, http_client=transport
    ) as client:
        yield chat
