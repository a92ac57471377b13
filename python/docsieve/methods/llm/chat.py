"""One question to a model: with the settings that its server takes, and with the prompt whole."""

import re
from collections.abc import Mapping
from typing import Any

from docsieve.errors import ServerError
from docsieve.methods.llm import ollama
from docsieve.methods.llm.connection import Connection
from docsieve.methods.llm.prompts import Messages, Prompt
from docsieve.methods.llm.replies import Answer, Rejection, Usage, read_completion

# The words by which a server names each setting, in the order in which settings are given up.
_NAMED_BY = {
    "scores": r"logprobs",
    "temperature": r"temperature",
    "format": r"response[_ ]format|json[_ ](schema|object|mode)|structured output|grammar",
    "cap": r"max_(completion_|output_)?tokens|in the completion|output tokens",
}
_PADDING = " ." * 16
_ROUND_SIZES, _NEARLY = (500, 512), 4  # contexts, and their halves, are multiples of these

Choices = dict[str, list[dict[str, Any]]]  # for each setting, its forms that are still to try


class Chat:
    """A model with one prompt. Threads may share it once it `is_settled`."""

    def __init__(
        self,
        connection: Connection,
        model: str,
        prompt: Prompt,
        max_tokens: int,
        options: Mapping[str, Any],
    ) -> None:
        self._connection, self._model, self._prompt = connection, model, prompt
        self._options, self._choices = options, _choices(prompt, max_tokens, options)
        self.is_settled = False  # whether the server has accepted a request
        self._whatever_is_sent = ""  # the words of a rejection that no setting was the cause of
        self._is_a_cut: dict[int, bool] = {}  # by the number of tokens that the server reported
        self._is_ollama: bool | None = None

    def ask(self, text: str) -> Answer:
        """The answer, or a failure. What would fail for any document is a `ServerError`."""
        messages = self._prompt.messages(text)
        reply, choices = self._negotiate(messages)
        if isinstance(reply, Rejection):
            return self._failure(reply)
        answer = read_completion(reply, self._prompt.questions)
        return answer if self._is_ollama else self._unless_cut(answer, messages, choices)

    def _negotiate(self, messages: Messages) -> tuple[Any, Choices]:
        """Give up settings until the server accepts the request, and keep those that it does."""
        choices = self._choices
        while isinstance(reply := self._send(messages, choices), Rejection):
            if (blamed := self._blamed(reply, choices)) is None:
                self._whatever_is_sent = reply.words
                return reply, choices
            choices = choices | {blamed: choices[blamed][1:]}
        if not self.is_settled:
            self._choices, self.is_settled = choices, True
        return reply, choices

    def _blamed(self, rejection: Rejection, choices: Choices) -> str | None:
        """The setting to change: the one that the server names, or else the next."""
        sent = [setting for setting in _NAMED_BY if choices[setting]]
        named = [one for one in sent if re.search(_NAMED_BY[one], rejection.body, re.I)]
        if rejection.kind == "too_long":  # vLLM counts the cap as if it were used up
            return "cap" if "cap" in named else None
        if rejection.kind != "rejected" or self.is_settled:
            return None
        return next(
            iter(named if rejection.words == self._whatever_is_sent else named + sent), None
        )

    def _send(self, messages: Messages, choices: Choices) -> Any:
        request: dict[str, Any] = {"model": self._model, "messages": messages}
        for forms in choices.values():
            request |= forms[0] if forms else {}
        request |= self._options
        connection, root = self._connection, self._connection.base.removesuffix("/v1")
        if self._is_ollama is None and root != connection.base:
            version = connection.get(f"{root}/api/version")
            if isinstance(version, Rejection) and version.kind in ("no_server", "timeout", "lost"):
                return version
            self._is_ollama = ollama.obeys(version)
        if not self._is_ollama:
            return connection.post(f"{connection.base}/chat/completions", request)
        own = ollama.as_request(request, self._prompt.context)
        reply = connection.post(f"{root}/api/chat", own)
        return reply if isinstance(reply, Rejection) else ollama.as_completion(reply)

    def _unless_cut(self, answer: Answer, messages: Messages, choices: Choices) -> Answer:
        """A server that cuts a prompt shows it only in the number of tokens that it has read.

        That is then less than the number of words, or else a round number. A round number may be
        chance, so it is tested once: of a slightly longer prompt, a whole reading reads more.
        """
        n_read, sent = answer.usage.input_tokens, " ".join(one["content"] for one in messages)
        if not min(_ROUND_SIZES) - _NEARLY <= n_read < len(sent.encode()):
            return answer
        is_cut = n_read < len(sent.split())
        if not is_cut and any((n_read + _NEARLY) % size <= 2 * _NEARLY for size in _ROUND_SIZES):
            if n_read not in self._is_a_cut:
                longer = [messages[0] | {"content": messages[0]["content"] + _PADDING}]
                reply = self._send(longer + messages[1:], choices)
                usage = (
                    Usage() if isinstance(reply, Rejection) else read_completion(reply, {}).usage
                )
                answer = answer._replace(usage=answer.usage.plus(usage))
                if usage.input_tokens:
                    self._is_a_cut[n_read] = usage.input_tokens <= n_read
            is_cut = self._is_a_cut.get(n_read, True)
        detail = f"The server read only {n_read:,} tokens."
        return Answer(failure="too_long", detail=detail, usage=answer.usage) if is_cut else answer

    def _failure(self, rejection: Rejection) -> Answer:
        kind, words, url = rejection.kind, rejection.words[:300], self._connection.base
        if kind == "no_server" and not self.is_settled:
            raise ServerError(f"No server answers at {url}.", "Start it, or check {url=}.", kind)
        if kind == "key_refused":
            # The server's words are left out, since they often quote a part of the key.
            raise ServerError(
                f"{url} wants a valid key.",
                "Put one in an environment variable, and name that with {key_variable=}.",
                kind,
            )
        if kind == "no_credit":
            raise ServerError(
                f"The account at {url} has no credit left ({words}).",
                "Add some, and ask again: the answers so far are kept.",
                kind,
            )
        if kind == "no_such_model":
            raise ServerError(
                f'{url} does not serve the model "{self._model}" ({words}).',
                "Check {model=}, and {url=}, which usually ends in /v1. No redirect is followed.",
                kind,
            )
        if kind in ("no_server", "lost"):
            return Answer(failure="server_error", detail="The connection was lost.")
        return Answer(failure=kind, detail=words, usage=Usage(n_calls=int(kind == "timeout")))


def _choices(prompt: Prompt, max_tokens: int, options: Mapping[str, Any]) -> Choices:
    """Not every model takes every setting. One that the user has made is not ours to give up."""
    strict = {"name": "code", "strict": True, "schema": prompt.schema()}
    choices: Choices = {
        "scores": [{"logprobs": True, "top_logprobs": 10}],
        "temperature": [{"temperature": 0}],
        "format": [
            {"response_format": {"type": "json_schema", "json_schema": strict}},
            {"response_format": {"type": "json_object"}},
        ],
        # OpenAI's newer models reject the first, and some servers silently ignore the second.
        "cap": [{"max_tokens": max_tokens}, {"max_completion_tokens": max_tokens}],
    }
    return {
        setting: [] if any(form.keys() & options.keys() for form in forms) else forms
        for setting, forms in choices.items()
    }
