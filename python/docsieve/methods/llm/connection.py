"""Requests to the one server that the user named, and when they are sent again.

The ``openai`` client follows redirects and proxies, adds keys and headers from the environment,
and repeats calls that may have been billed. `Connection` turns all of that off.
"""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.util import find_spec
from itertools import count
from typing import Any
from urllib.parse import urlsplit

from docsieve.errors import InputError, MissingDependencyError
from docsieve.methods.llm.replies import Rejection

Pause = Callable[[float], None]  # waits so many seconds, and raises as soon as the run is to end

_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_AZURE_QUERY = re.compile(r"api-version=[\w.-]+")
# Seconds before the second try, doubled for each further one. Rate limits last up to a minute.
_FIRST_WAITS = {"rate_limit": 5.0, "server_error": 1.0, "no_server": 0.25}
_LONGEST_WAIT = 300.0  # a server that asks for more has run out of its quota for the day


def require_client() -> None:
    """Refuse to go on without the ``llm`` extra."""
    if not find_spec("openai"):
        raise MissingDependencyError(
            "Asking a language model needs the package openai.",
            'Run pip install openai, or pip install ".[llm]" in a clone of docsieve.',
            kind="missing_extra",
            extra="llm",
        )


def check_url(url: str) -> None:
    """The address is shown in messages, so one that could hold a key is refused unquoted."""
    try:
        parts = urlsplit(url)
        valid = parts.hostname and parts.port != 0 and parts.scheme in ("http", "https")
        valid = valid and url.split() == [url]
    except (ValueError, AttributeError, TypeError):
        valid = False
    if not valid:
        cause = "must be the server's address, such as http://localhost:11434/v1 for Ollama."
        raise InputError(cause, kind="bad_url", argument="url")
    if "@" in parts.netloc or (parts.query and not _AZURE_QUERY.fullmatch(parts.query)):
        raise InputError(
            "may hold no password, and no query but Azure's api-version.",
            "Name a key's variable with {key_variable=}.",
            kind="bad_url",
            argument="url",
        )


class Connection:
    """To one server. Threads may share it.

    Attributes
    ----------
    base : the address without any ``/chat/completions`` and query.
    """

    def __init__(self, url: str, key: str, timeout: float, retries: int, pause: Pause) -> None:
        import openai

        parts = urlsplit(url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        self.base, self._query = f"{parts.scheme}://{parts.netloc}{path}", parts.query
        self._key, self._retries, self._pause = key, retries, pause
        http = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=parts.scheme == "https",  # which a proxy passes on unread
            event_hooks={"request": [self._set_headers]},
        )
        self._client = openai.OpenAI(
            base_url=self.base, api_key="unused", timeout=timeout, max_retries=0, http_client=http
        )

    def _set_headers(self, request: Any) -> None:
        for name in set(request.headers) - _HEADERS:
            del request.headers[name]
        if self._key and self._query:
            request.headers["api-key"] = self._key
        elif self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def close(self) -> None:
        """End the connection."""
        self._client.close()

    def get(self, address: str) -> Any:
        """The JSON at an address, or a `Rejection`."""
        return self._once(address, None)[0]

    def post(self, address: str, request: Mapping[str, Any]) -> Any:
        """The reply's JSON, or a `Rejection`. Only what the model has not worked on is repeated."""
        for n_waits in count():
            reply, asked_wait = self._once(address, request)
            kind = reply.kind if isinstance(reply, Rejection) else None
            if kind not in _FIRST_WAITS or n_waits == self._retries or asked_wait > _LONGEST_WAIT:
                return reply
            self._pause(asked_wait or min(_FIRST_WAITS[kind] * 2**n_waits, 60))

    def _once(self, address: str, request: Mapping[str, Any] | None) -> tuple[Any, float]:
        """The reply, and how many seconds it asks to wait."""
        import openai

        self._pause(0)
        address += f"?{self._query}" if self._query else ""
        try:
            if request is None:
                body = self._client.get(address, cast_to=bytes)
            else:
                body = self._client.post(address, cast_to=bytes, body=request)
        except openai.APIConnectionError as error:
            return _unanswered(type(error.__cause__).__name__), 0
        except openai.APIStatusError as error:
            text = error.response.text
            text = text.replace(self._key, "[key]") if self._key else text
            return Rejection.of(error.status_code, text), _asked_wait(error.response.headers, text)
        try:
            return json.loads(body), 0
        except ValueError:
            return None, 0


def _unanswered(cause: str) -> Rejection:
    """By the name of the HTTP library's error, since the client has changed its library."""
    if cause in ("ConnectError", "ConnectTimeout", "ProxyError"):
        return Rejection("no_server", "", "")
    return Rejection("timeout" if cause.endswith("Timeout") else "lost", "", "")


def _asked_wait(headers: Mapping[str, str], body: str) -> float:
    """Gemini names it in the body, in whole seconds that it rounds down."""
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.001, float(headers[name]) * seconds)
    found = re.search(r'"retryDelay":\s*"(\d+)(\.\d+)?s"', body)
    return int(found[1]) + 1 if found else 0
