"""`LanguageModel`: a second reader, which answers whether each document is relevant."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from contextvars import copy_context
from dataclasses import KW_ONLY, dataclass, field
from itertools import islice
from threading import Event
from time import monotonic
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, JsonValue, ValidationError

from docsieve.errors import DocsieveError, InputError, ServerError, counted
from docsieve.messages import Message
from docsieve.methods.llm.chat import Chat
from docsieve.methods.llm.connection import Connection, check_url, require_client
from docsieve.methods.llm.prompts import CODEBOOK, TEMPLATE, Prompt, halves
from docsieve.methods.llm.replies import Answer, Usage
from docsieve.progress import bar, stop_if_asked

# What each kind of failure means, and what may help.
FAILURES = {
    "refused": Message("the model refused"),
    "malformed": Message("the answer was not in the format", "Try a larger model."),
    "cut_off": Message(
        "the reply reached its cap before the answer",
        "Raise {max_tokens=}, or have the model think less.",
    ),
    "too_long": Message(
        "the prompt was too long for the server",
        "Give the server a larger context, or shorten the {prompt=} or the codebook.",
    ),
    "timeout": Message("no answer came in time", "Raise {timeout=}, or lower {concurrency=}."),
    "rate_limit": Message("the rate limit was reached", "Wait, or lower {concurrency=}."),
    "rejected": Message("the server rejected the request"),
    "server_error": Message("the server failed"),
}
PAID_FAILURES = ("refused", "malformed", "cut_off")  # asked again, the model would say the same
STOPPED = "stopped"  # in place of a failure: the run ended between two parts of a document

_MOST_FAILURES = 10  # in a row
_MOST_REJECTIONS = 3  # before the server has accepted anything


class _Limits(BaseModel, strict=True):
    examples: int = Field(ge=0, le=100)
    context: int = Field(ge=512)
    max_tokens: int = Field(ge=16)
    concurrency: int = Field(ge=1, le=256)
    timeout: float = Field(gt=0, allow_inf_nan=False)
    retries: int = Field(ge=0)
    options: dict[str, JsonValue]


@dataclass(frozen=True)
class LanguageModel:
    """A model on a server that speaks OpenAI's chat protocol, for `Project.ask` and `compare`.

    Ollama, llama.cpp, vLLM and most hosted services do. Making one contacts nobody.

    Parameters
    ----------
    model
        Its name on the server.
    url
        The server, such as ``http://localhost:11434/v1`` for Ollama. Texts go nowhere else.
    key_variable
        The name of the environment variable that holds the server's key. Without it, no key is
        sent.
    prompt
        The instructions, in which ``{codebook}`` stands for the subject's codebook. The format of
        the answer is added to them.
    examples
        How many labelled documents to show it. They are never from an audit.
    context
        How many tokens to send at once. A longer document is asked about in parts, and is relevant
        if any part is. A part that proves too long for the server is halved.
    max_tokens
        The cap on each reply, thinking included.
    concurrency
        How many calls are under way at once.
    timeout, retries
        The seconds to wait for an answer, and how often to try again when the server is busy or
        fails. A call that timed out may be billed, and is not repeated.
    options
        Further fields of the request, such as ``{"reasoning_effort": "low"}``.

    Examples
    --------
    >>> model = LanguageModel("llama3.2", url="http://localhost:11434/v1")
    >>> model.prompt.endswith("{codebook}")
    True
    """

    model: str
    url: str = ""
    _: KW_ONLY
    key_variable: str | None = field(default=None, repr=False)  # it may be a key, by mistake
    prompt: str = field(default=TEMPLATE, repr=False)
    examples: int = 0
    context: int = 4096
    max_tokens: int = 2048
    concurrency: int = 4
    timeout: float = 120
    retries: int = 4
    options: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for name in ("model", "prompt"):
            if not isinstance(getattr(self, name), str) or not getattr(self, name).strip():
                raise InputError("needs some text.", argument=name)
        check_url(self.url)
        try:
            _Limits(**vars(self))
        except ValidationError as error:
            problem = error.errors()[0]
            cause = f"cannot be {problem['input']!r}. {problem['msg']}."
            raise InputError(cause, argument=problem["loc"][0]) from None

    def instructions(self, codebook: str) -> str:
        """The prompt, with the codebook in its place."""
        return self.prompt.replace(CODEBOOK, codebook)

    def check(self) -> None:
        """Fail before any work if the client or the key is missing."""
        require_client()
        self._key()

    def _key(self) -> str:
        if not self.key_variable:
            return ""
        key = os.environ.get(self.key_variable, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            raise InputError(
                "names no environment variable that holds a key.",
                "Set the variable, and give its name, such as OPENAI_API_KEY, not the key itself.",
                kind="no_key",
                argument="key_variable",
            )
        return key

    def read(
        self,
        prompt: Prompt,
        texts: Sequence[str],
        keep: Callable[[int, Answer], None] = lambda row, answer: None,
        check: Callable[[], None] = stop_if_asked,
    ) -> list[Answer]:
        """Ask about each text. ``keep`` gets each answer as it arrives, with the text's row.

        After an error, an interrupt, or a ``check`` that raises, no further call starts. What the
        calls under way bring is kept too.
        """
        self.check()
        answers, ended = [Answer()] * len(texts), Event()

        def pause(seconds: float) -> None:
            until = monotonic() + seconds
            check()
            while not ended.is_set() and (left := until - monotonic()) > 0:
                ended.wait(min(left, 0.1))
                check()
            if ended.is_set():
                raise DocsieveError(kind=STOPPED)

        def ask(row: int) -> Answer:
            reading = _Reading(prompt.parts(texts[row]))
            try:
                return reading.finish(chat)
            finally:
                answers[row] = reading.answer
                if reading.answer.failure != STOPPED or reading.answer.usage.n_calls:
                    keep(row, reading.answer)

        connection = Connection(self.url, self._key(), self.timeout, self.retries, pause)
        chat = Chat(connection, self.model, prompt, self.max_tokens, self.options)
        progress = bar("Documents read", total=len(texts))
        with closing(connection), progress, ThreadPoolExecutor(self.concurrency) as pool:
            try:
                n_failed = 0
                for answer in _as_finished(pool, ask, len(texts), chat, self.concurrency):
                    progress.update()
                    n_failed = n_failed + 1 if answer.failure not in ("", "refused") else 0
                    is_hopeless = answer.failure == "rejected" and not chat.is_settled
                    if n_failed >= (_MOST_REJECTIONS if is_hopeless else _MOST_FAILURES):
                        raise _giving_up(n_failed, answer)
            finally:
                ended.set()
        return answers


def _as_finished(
    pool: ThreadPoolExecutor, ask: Callable[[int], Answer], n: int, chat: Chat, most: int
) -> Iterator[Answer]:
    """One at a time until a request is accepted, so that a wrong key or setting is tried once."""
    rows, running = iter(range(n)), set[Future[Answer]]()
    while True:
        n_free = (most if chat.is_settled else 1) - len(running)
        running |= {pool.submit(copy_context().run, ask, row) for row in islice(rows, n_free)}
        if not running:
            return
        # On Windows, a wait without a timeout cannot be interrupted.
        finished, running = wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in finished)


class _Reading:
    """One document, part by part. At any moment, ``answer`` holds what has been paid for."""

    def __init__(self, parts: Sequence[str]) -> None:
        self._parts, self.answer = deque(parts), Answer(failure=STOPPED)

    def finish(self, chat: Chat) -> Answer:
        """A yes for any part settles it. A no needs an answer for every part."""
        failed: Answer | None = None
        while self._parts:
            part, so_far = self._parts.popleft(), self.answer
            said = chat.ask(part)
            usage = so_far.usage.plus(said.usage)
            self.answer = so_far._replace(usage=usage)
            if said.relevant:
                self.answer = said._replace(usage=usage)
                return self.answer
            if said.failure == "too_long" and (smaller := halves(part)):
                self._parts.extendleft(reversed(smaller))
            elif said.failure:
                failed = failed or said
                if said.failure not in PAID_FAILURES:  # the next run goes on from this part
                    break
            elif not failed:
                score, n_read = np.fmax(so_far.score, said.score), so_far.n_read + len(part)
                self.answer = self.answer._replace(score=float(score), n_read=n_read)
        if failed:
            self.answer = self.answer._replace(failure=failed.failure, detail=failed.detail)
        else:
            self.answer = Answer(False, self.answer.score, usage=self.answer.usage)
        return self.answer


def _giving_up(n_failed: int, last: Answer) -> ServerError:
    failure = FAILURES[last.failure]
    detail = f" ({last.detail})" if last.detail else ""
    return ServerError(
        f"{n_failed} documents in a row got no answer: {failure.cause}{detail}.",
        "{advice} The answers so far are kept, and asking again goes on from there.",
        kind=last.failure,
        advice=Message("", failure.remedy),
    )


def usage_note(usage: Usage) -> Message:
    """What some calls took."""
    tokens = (
        f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out, thinking included"
        if usage.input_tokens
        else "tokens that the server did not count"
    )
    return Message(
        f"Used {counted(usage.n_calls, 'call')}: {tokens}.", "", "usage", **usage._asdict()
    )


def failure_notes(counts: Mapping[str, int], answers: Sequence[Answer] = ()) -> list[Message]:
    """A note for each kind of failure, given how many documents it left without an answer.

    With the ``answers``, it quotes what the server last said of it.
    """
    details = {one.failure: f" ({one.detail})" for one in answers if one.detail}
    return [
        Message(
            f"No answer for {n:,} of the documents: {FAILURES[kind].cause}{details.get(kind, '')}.",
            FAILURES[kind].remedy,
            kind="no_answer",
            failure=kind,
            n_documents=n,
        )
        for kind, n in counts.items()
    ]
