"""What a server's replies mean: an answer, a failure, or a reason to end the run.

Services that speak OpenAI's protocol each depart from it in their own way, so an error is known
by its words as well as by its status and code.
"""

import json
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic_core import from_json

from docsieve.methods.llm.prompts import Questions

# A rejection's kind is the first here whose statuses have its status, or whose words it has.
_REJECTIONS = {
    "no_credit": ((402,), r"insufficient_quota|credit balance|api usage limits"),
    "rate_limit": ((429,), None),
    "key_refused": ((401,), r"api[ _-]key[ _](not valid|invalid|expired)|valid (x-)?api[ _-]key"),
    "no_such_model": ((404, 405, *range(300, 400)), r"model_not_found"),
    "refused": ((), r"invalid_prompt|content_filter|content_policy|prohibited_content|moderation"),
    "too_long": (
        (413,),
        r"context[ _](length|size|window)|prompt is too long|maximum model length"
        r"|input token count.*exceeds|max_completion_tokens' is too large",
    ),
    "timeout": ((408, 504, 524), None),  # a gateway gave up, and the model may have gone on
    "rejected": ((400, 403, 422), None),
}
_FILTERED = re.compile(r"content_filter|refusal|safety|prohibited|blocklist|recitation|spii", re.I)
_OBJECT = re.compile(r"(?P<leading>^[ \t]*(?:```(?:json)?[ \t]*)?)?\{", re.MULTILINE)
_BEFORE_THE_ANSWER = re.compile(r'"relevant\W*$')


class Usage(NamedTuple):
    """Calls that the model worked on, and their tokens as the server counted them."""

    n_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def plus(self, other: "Usage") -> "Usage":
        """Both together."""
        return Usage(*(own + more for own, more in zip(self, other, strict=True)))


class Answer(NamedTuple):
    """A reader's answer and its probability; or else the kind of ``failure``, with a ``detail``.

    Attributes
    ----------
    answers : to the follow-up questions, by their names.
    n_read : after a failure, how many characters of the text were found irrelevant before it.
    """

    relevant: bool | None = None
    score: float = math.nan
    answers: Mapping[str, str] = {}
    failure: str = ""
    detail: str = ""
    usage: Usage = Usage()
    n_read: int = 0


class Rejection(NamedTuple):
    """A reply that is an error: its ``kind``, the server's own ``words``, and the whole body."""

    kind: str
    words: str
    body: str

    @classmethod
    def of(cls, status: int, body: str) -> "Rejection":
        """From the reply's status and text."""
        kinds = (
            kind
            for kind, (statuses, words) in _REJECTIONS.items()
            if status in statuses or (words and re.search(words, body, re.I))
        )
        said = " ".join(_message(body).split()) or "no reason given"
        return cls(next(kinds, "server_error"), f"status {status}: {said}", body)


def _message(body: str) -> str:
    """Gemini puts its error in a list, Ollama gives bare words, and vLLM has had no wrapper."""
    try:
        found = json.loads(body)
    except ValueError:
        return body
    for step in (0, "error", "message"):
        with suppress(LookupError, TypeError):
            found = found if isinstance(found, str) else found[step]
    return found if isinstance(found, str) else body


def read_completion(reply: Any, questions: Questions) -> Answer:
    """The answer in a chat completion."""
    usage = _usage(reply)
    try:
        choice = reply["choices"][0]
        message, ending = choice.get("message") or {}, str(choice.get("finish_reason"))
        content = _text(message.get("content"))
        thinking = _text(message.get("reasoning_content") or message.get("reasoning"))
    except (LookupError, TypeError, AttributeError):
        return Answer(failure="server_error", detail="The reply is no chat completion.")
    was_cut_off = ending.lower() in ("length", "max_tokens")
    # LM Studio holds a model's thinking to the format, and so the answer lands there. Thinking
    # that was cut off counts only if it is the answer from the start.
    if not content.strip() and (not was_cut_off or thinking.lstrip().startswith("{")):
        content = thinking
    if (said := parse_answer(content)) is None:
        is_refusal = message.get("refusal") or _FILTERED.search(ending)
        failure = "refused" if is_refusal else "cut_off" if was_cut_off else "malformed"
        return Answer(failure=failure, usage=usage)
    score = math.nan
    with suppress(ArithmeticError, LookupError, TypeError, AttributeError):  # a score is optional
        score = answer_probability(choice["logprobs"]["content"])
    answers = _follow_up(said, questions) if said["relevant"] else {}
    return Answer(said["relevant"], score, answers, usage=usage)


def _usage(reply: Any) -> Usage:
    """Gemini counts thinking in the total alone."""
    with suppress(LookupError, TypeError, AttributeError, ValueError):
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        read, written, total = (int(reply["usage"].get(name) or 0) for name in names)
        return Usage(1, read, max(written, total - read))
    return Usage(1)


def _text(content: Any) -> str:
    """Some services give a list of parts."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def parse_answer(content: str) -> dict[str, Any] | None:
    """The JSON object that starts a line after any thinking, unless another one contradicts it.

    One within a sentence may be quoted from the document. One that was cut off is read so far.
    """
    content = content.rpartition("</think>")[2].partition("<think>")[0]
    objects = [
        (found["leading"] is not None, said)
        for found in _OBJECT.finditer(content)
        if isinstance((said := _object(content[found.end() - 1 :])).get("relevant"), bool)
    ]
    if len({said["relevant"] for _, said in objects}) != 1:
        return None
    return next((said for starts_a_line, said in objects if starts_a_line), None)


def _object(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder().raw_decode(text)[0]
    with suppress(ValueError):
        return from_json(text, allow_partial=True)
    return {}


def _follow_up(said: Mapping[str, Any], questions: Questions) -> dict[str, str]:
    """An answer outside a question's list is left out, and does not spoil the others."""
    return {
        name: choice
        for name, choices in questions.items()
        for choice in choices
        if name in said and _plain(said[name]) == _plain(choice)
    }


def _plain(answer: Any) -> str:
    return "".join(str(answer).casefold().split())


def answer_probability(tokens: Sequence[Mapping[str, Any]]) -> float:
    """The probability of ``true`` against ``false`` where the answer stands, or else NaN.

    A word that is not among the likeliest listed has at most the least probability listed, and
    at most what those leave over.
    """
    places = [i for i, token in enumerate(tokens) if _word(token) in ("true", "false")]
    named = [i for i in places if _BEFORE_THE_ANSWER.search(_joined(tokens[max(i - 8, 0) : i]))]
    if not places:
        return math.nan
    token = tokens[(named or places)[-1]]
    listed = {one["token"]: one for one in [*(token.get("top_logprobs") or []), token]}
    probabilities = [(_word(one), math.exp(one["logprob"])) for one in listed.values()]
    left_over = 1 - sum(probability for _, probability in probabilities)
    unlisted = max(min(left_over, *(probability for _, probability in probabilities)), 1e-12)
    true, false = (
        sum(probability for word, probability in probabilities if word == answer) or unlisted
        for answer in ("true", "false")
    )
    return true / (true + false)


def _joined(tokens: Sequence[Mapping[str, Any]]) -> str:
    return "".join(token["token"] for token in tokens)


def _word(token: Mapping[str, Any]) -> str:
    return token["token"].strip(' \n":,}').lower()
