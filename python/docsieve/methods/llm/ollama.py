"""Ollama's own protocol, in terms of OpenAI's.

At its OpenAI address Ollama takes no context size, and it cuts a prompt that is too long without a
word: first the examples, then the codebook. At its own it can be told the size, and not to cut.
"""

import re
from collections.abc import Mapping
from typing import Any

_FIRST_THAT_OBEYS = (0, 12, 6)  # the version that brought `truncate` and `shift`
_SAMPLING = ("temperature", "top_p", "seed", "stop", "frequency_penalty", "presence_penalty")


def obeys(reply: Any) -> bool:
    """Whether this reply from ``/api/version`` is that of an Ollama which can be told."""
    version = str(reply.get("version")) if isinstance(reply, dict) else ""
    return tuple(map(int, re.findall(r"\d+", version)[:3])) >= _FIRST_THAT_OBEYS


def as_request(request: Mapping[str, Any], context: int) -> dict[str, Any]:
    """The request for ``/api/chat``, with room for a prompt of this size and for the reply."""
    own = dict(request)
    options = {name: own.pop(name) for name in _SAMPLING if name in own}
    if cap := own.pop("max_tokens", None) or own.pop("max_completion_tokens", None):
        options["num_predict"] = cap
    options = options | {"num_ctx": context + (cap or 0)} | own.get("options", {})
    if wanted := own.pop("response_format", None):
        own["format"] = wanted.get("json_schema", {}).get("schema", "json")
    if effort := own.pop("reasoning_effort", None):
        own["think"] = effort != "none" and effort
    return own | {"options": options, "stream": False, "truncate": False, "shift": False}


def as_completion(reply: Any) -> Any:
    """A reply from ``/api/chat`` as a chat completion."""
    if not isinstance(reply, dict) or not isinstance(message := reply.get("message"), dict):
        return None
    choice = {
        "message": {"content": message.get("content"), "reasoning": message.get("thinking")},
        "finish_reason": reply.get("done_reason"),
        "logprobs": {"content": reply.get("logprobs")},
    }
    read, written = reply.get("prompt_eval_count"), reply.get("eval_count")
    return {"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": written}}
