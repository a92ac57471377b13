"""One question to a server that speaks OpenAI's chat protocol.

The ``openai`` client retries timeouts, lost connections and the statuses 408, 409, 429 and 5xx,
and waits as ``Retry-After`` says. It also follows redirects and proxies, and adds keys and headers
from the environment, which `Chat` turns off.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, NamedTuple

from docsieve.errors import MissingDependencyError, ServerError
from docsieve.methods.llm.prompts import SCHEMA, Messages, answer_probability, parse_answer

_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_HEADERS |= {"x-stainless-raw-response"}  # by which the client knows to leave a reply unparsed
_STRICT = {"type": "json_schema", "json_schema": {"name": "code", "strict": True, "schema": SCHEMA}}
# Not every model takes every setting. The first of these that the server accepts is kept.
_REQUESTS: list[dict[str, Any]] = [
    {"response_format": _STRICT, "temperature": 0, "logprobs": True, "top_logprobs": 10},
    {"response_format": _STRICT, "temperature": 0},
    {"response_format": _STRICT},
    {"response_format": {"type": "json_object"}, "temperature": 0},
]
_NOT_ACCEPTED = (400, 403, 422)
_TOO_LONG = ("context_length_exceeded", "exceed_context_size_error")  # OpenAI's; llama.cpp's


class Answer(NamedTuple):
    """A reader's answer and its probability; or else the kind of ``failure``, with a ``detail``."""

    relevant: bool | None = None
    score: float = math.nan
    failure: str = ""
    detail: str = ""
    n_calls: int = 1


def require_client() -> None:
    """Refuse to go on without the ``llm`` extra."""
    if not find_spec("openai"):
        raise MissingDependencyError(
            "Asking a language model needs the package openai.",
            'Run pip install openai, or pip install ".[llm]" in a clone of docsieve.',
            kind="missing_extra",
            extra="llm",
        )


class Chat:
    """A connection to one model, which threads may share."""

    def __init__(
        self,
        model: str,
        url: str,
        key: str,
        timeout: float,
        retries: int,
        options: Mapping[str, Any],
    ) -> None:
        import openai

        self._model, self._url, self._key, self._options = model, url, key, options
        self._accepted: dict[str, Any] | None = None
        http = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=url.lower().startswith("https:"),  # which a proxy passes on unread
            event_hooks={"request": [self._set_headers]},
        )
        self._client = openai.OpenAI(
            base_url=url, api_key="unused", timeout=timeout, max_retries=retries, http_client=http
        )

    def _set_headers(self, request: Any) -> None:
        for name in set(request.headers) - _HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def close(self) -> None:
        """End the connection."""
        self._client.close()

    def ask(self, messages: Messages) -> Answer:
        """The answer, or a failure. What would fail for any document is a `ServerError`."""
        import openai

        for request in [self._accepted] if self._accepted else _REQUESTS:
            try:
                reply = self._client.chat.completions.with_raw_response.create(
                    model=self._model, messages=messages, extra_body=self._options, **request
                )
            except openai.APITimeoutError:
                return Answer(failure="timeout")
            except openai.APIConnectionError:
                return self._unreachable()
            except openai.APIStatusError as error:
                rejection = error
                if error.status_code not in _NOT_ACCEPTED or _is_too_long(error):
                    break
            else:
                self._accepted = request
                return _read(reply.http_response)
        return self._rejected(rejection)  # out here, so that no error carries the server's own

    def _unreachable(self) -> Answer:
        if self._accepted:
            return Answer(failure="server_error", detail="The connection was lost.")
        raise ServerError(
            f"No server answers at {self._url}.",
            "Start it, or check {url=}.",
            kind="no_server",
        ) from None

    def _rejected(self, error: Any) -> Answer:
        status, words = error.status_code, self._words(error)
        if status == 401 or (status == 403 and not self._accepted):
            # The server's words are left out, since they often quote a part of the key.
            raise ServerError(
                f"{self._url} " + ("refuses the key." if self._key else "wants a key."),
                "Put a valid one in an environment variable, and name that with {key_variable=}.",
                kind="key_refused",
            )
        if status == 402 or error.code == "insufficient_quota":
            raise ServerError(
                f"The account at {self._url} has no credit left.",
                "Add some, and ask again: the answers so far are kept.",
                kind="no_credit",
            )
        if status in (404, 405) or status < 400:
            raise ServerError(
                f'{self._url} does not serve the model "{self._model}" ({words}).',
                "Check {model=}, and {url=}, which usually ends in /v1. No redirect is followed.",
                kind="no_such_model",
            )
        if _is_too_long(error):
            return Answer(failure="too_long", detail=words)
        if error.code == "content_filter":
            return Answer(failure="refused", detail=words)
        return Answer(failure="rate_limit" if status == 429 else "server_error", detail=words)

    def _words(self, error: Any) -> str:
        said = error.body.get("message") if isinstance(error.body, dict) else error.body
        words = f"status {error.status_code}: {said or 'no reason given'}"
        return (words.replace(self._key, "[key]") if self._key else words)[:300]


def _is_too_long(error: Any) -> bool:
    # vLLM has no code for it, only words.
    named = error.code in _TOO_LONG or error.type in _TOO_LONG
    return named or error.status_code == 413 or "context length" in error.message


def _read(response: Any) -> Answer:
    try:
        choice = response.json()["choices"][0]
        message, ending = choice["message"], choice.get("finish_reason")
        if message.get("refusal") or ending == "content_filter":
            return Answer(failure="refused")
        relevant = parse_answer(message.get("content") or "")
    except (ValueError, LookupError, TypeError, AttributeError):
        return Answer(failure="server_error", detail="The reply is no chat completion.")
    if relevant is None:
        return Answer(failure="malformed")
    with suppress(ArithmeticError, LookupError, TypeError, AttributeError):  # a score is optional
        return Answer(relevant, answer_probability(choice["logprobs"]["content"]))
    return Answer(relevant)
