"""`LanguageModel`: a second reader, which answers whether each document is relevant."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, field
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from docsieve.errors import InputError, ServerError
from docsieve.messages import Message
from docsieve.methods.llm.chat import Answer, Chat, require_client
from docsieve.methods.llm.prompts import CODEBOOK, TEMPLATE, Prompt
from docsieve.progress import bar, stop_if_asked

# What each kind of failure means, and what may help.
FAILURES = {
    "refused": Message("the model refused"),
    "malformed": Message("the answer was not in the format", "Try a larger model."),
    "too_long": Message("the text was too long for the model", "Lower {context=}."),
    "timeout": Message("no answer came in time", "Raise {timeout=}, or lower {concurrency=}."),
    "rate_limit": Message("the rate limit was reached", "Wait, or lower {concurrency=}."),
    "server_error": Message("the server failed"),
}
PAID_FAILURES = ("refused", "malformed")  # the model did reply, and would say the same again

_MOST_FAILURES = 10  # in a row


class _Limits(BaseModel, strict=True):
    examples: int = Field(ge=0, le=100)
    context: int = Field(ge=512)
    concurrency: int = Field(ge=1, le=256)
    timeout: float = Field(gt=0, allow_inf_nan=False)
    retries: int = Field(ge=0)
    options: dict[str, Any]


@dataclass(frozen=True)
class LanguageModel:
    """A model on a server that speaks OpenAI's chat protocol, for `Project.ask` and `compare`.

    Ollama, llama.cpp, vLLM and most hosted services do. Making one contacts nobody.

    Parameters
    ----------
    model : its name on the server.
    url : the server, such as ``http://localhost:11434/v1`` for Ollama. Texts go nowhere else.
    key_variable : the name of the environment variable that holds the server's key. Without it,
        no key is sent.
    prompt : the instructions, in which ``{codebook}`` stands for the subject's codebook. The
        format of the answer is added to them.
    examples : how many labelled documents to show it. They are never from an audit.
    context : how many tokens the server reads at once. A longer document is asked about in parts,
        and is relevant if any part is.
    concurrency : how many calls are under way at once.
    timeout, retries : the seconds to wait for an answer, and how often to try again.
    options : further fields of the request, such as ``{"reasoning_effort": "low"}``.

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
    concurrency: int = 4
    timeout: float = 120
    retries: int = 4
    options: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for name in ("model", "prompt"):
            if not isinstance(getattr(self, name), str) or not getattr(self, name).strip():
                raise InputError("needs some text.", argument=name)
        _check_url(self.url)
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
    ) -> list[Answer]:
        """Ask about each text. ``keep`` gets each answer as it arrives, with the text's row.

        After an error or an interrupt no further call starts, and those under way are kept too.
        """
        self.check()
        chat = Chat(self.model, self.url, self._key(), self.timeout, self.retries, self.options)
        answers = [Answer()] * len(texts)

        def ask(row: int) -> Answer:
            answers[row] = _any_part(chat, prompt, texts[row])
            keep(row, answers[row])
            return answers[row]

        progress = bar("Documents read", total=len(texts))
        with closing(chat), progress, ThreadPoolExecutor(self.concurrency) as pool:
            n_failed = 0
            for answer in _as_finished(pool, ask, len(texts), self.concurrency):
                progress.update()
                n_failed = n_failed + 1 if answer.failure not in ("", "refused") else 0
                if n_failed == _MOST_FAILURES:
                    raise _giving_up(answer)
        return answers


def _check_url(url: str) -> None:
    """The address is shown in messages, so one that could hold a key is refused unquoted."""
    try:
        parts = urlsplit(url)
        plain = parts.hostname and parts.port != 0 and not (parts.query or "@" in parts.netloc)
        valid = plain and parts.scheme in ("http", "https") and url.split() == [url]
    except (ValueError, AttributeError, TypeError):
        valid = False
    if not valid:
        raise InputError(
            "must be the server's address, such as http://localhost:11434/v1 for Ollama.",
            "It may hold no password and no query: name a key's variable with {key_variable=}.",
            kind="bad_url",
            argument="url",
        )


def _as_finished(
    pool: ThreadPoolExecutor, ask: Callable[[int], Answer], n: int, at_once: int
) -> Iterable[Answer]:
    """The first goes alone, so that a wrong address, key or setting is tried only once."""
    rows = iter(range(n))
    running: set[Future[Answer]] = {pool.submit(ask, row) for row in islice(rows, 1)}
    while running:
        # On Windows, a wait without a timeout cannot be interrupted.
        finished, running = wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in finished)
        stop_if_asked()
        if finished:
            running |= {pool.submit(ask, row) for row in islice(rows, at_once - len(running))}


def _any_part(chat: Chat, prompt: Prompt, text: str) -> Answer:
    """A yes for any part settles it. A no needs an answer for every part."""
    answers = []
    for part in prompt.parts(text):
        answers.append(chat.ask(prompt.messages(part)))
        if answers[-1].relevant:
            return answers[-1]._replace(n_calls=len(answers))
    highest = Answer(False, float(np.max([answer.score for answer in answers])))
    failed = (answer for answer in answers if answer.failure)
    return next(failed, highest)._replace(n_calls=len(answers))


def _giving_up(last: Answer) -> ServerError:
    failure = FAILURES[last.failure]
    detail = f" ({last.detail})" if last.detail else ""
    return ServerError(
        f"{_MOST_FAILURES} documents in a row got no answer: {failure.cause}{detail}.",
        "{advice} The same call resumes the work.",
        kind=last.failure,
        advice=Message("", failure.remedy),
    )


def failure_notes(counts: Mapping[str, int]) -> list[Message]:
    """A note for each kind of failure, given how many documents it left without an answer."""
    return [
        Message(
            f"No answer for {n:,} of the documents: {FAILURES[kind].cause}.",
            FAILURES[kind].remedy,
            kind="no_answer",
            failure=kind,
            n_documents=n,
        )
        for kind, n in counts.items()
    ]
