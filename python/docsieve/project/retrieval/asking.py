"""`Project.ask`: which documents a language model gets, and keeping each answer that it gives."""

import hashlib
import json
from collections import Counter
from itertools import chain, count
from typing import Any

import numpy as np
import pandas as pd

from docsieve.errors import InputError, counted
from docsieve.messages import Message
from docsieve.methods.hybrid.reader_hints import worth_asking
from docsieve.methods.llm.chat import Answer
from docsieve.methods.llm.language_model import PAID_FAILURES, LanguageModel, failure_notes
from docsieve.methods.llm.prompts import Prompt, about_keywords
from docsieve.progress import say
from docsieve.project.retrieval.readers import freeze_if_complete, reserved_names
from docsieve.project.state.subject import Subject

USUAL_NUMBER = 1000
ALL = "all"


def ask(
    subject: Subject,
    model: LanguageModel,
    n: int | str,
    name: str | None,
    *,
    preview: bool,
    retry: bool,
) -> dict[str, Any]:
    """Say what the work will take, then do it unless this is a ``preview``."""
    if not isinstance(model, LanguageModel):
        cause = f"must be a language model with its server; got a {type(model).__name__}."
        raise InputError(cause, argument="model")
    wanted = _number(n, len(subject.documents.ids))
    reader = _Reader(subject, model, name)
    due = reader.copies_by_text(reader.due(wanted, retry))
    answered = reader.answers_by_text() if due else {}
    texts = [text for text in due if text not in answered]
    parts = [part for text in texts for part in reader.prompt.parts(text)]
    plan: dict[str, Any] = {
        "reader": reader.name,
        "n_documents": sum(map(len, due.values())),
        "n_calls": len(parts),
        "n_tokens": sum(map(reader.prompt.n_tokens, parts)),
    }
    say(_forecast(plan, model))
    if preview:
        return plan | {"prompt": reader.prompt.as_text()}

    for text in due.keys() & answered.keys():
        reader.keep(due[text], answered[text])
    answers = model.read(reader.prompt, texts, lambda i, answer: reader.keep(due[texts[i]], answer))
    failures = Counter[str]()
    for text, answer in zip(texts, answers, strict=True):
        failures.update([answer.failure] * len(due[text]) if answer.failure else [])
    for note in failure_notes(failures):
        say(note)
    if due or reader.name not in subject.retrievals.names():
        freeze_if_complete(subject, reader.name)
    done = {"n_answered": plan["n_documents"] - failures.total(), "n_failed": failures.total()}
    return plan | done | {"n_calls": sum(answer.n_calls for answer in answers)}


def _number(n: Any, n_documents: int) -> int:
    if n in (ALL, np.inf):
        return n_documents
    if isinstance(n, bool) or not isinstance(n, int | float | np.integer) or not n >= 1 or n % 1:
        raise InputError(f'must be a whole number from 1, or "{ALL}"; got {n!r}.', argument="n")
    return min(int(n), n_documents)


def _forecast(plan: dict[str, Any], model: LanguageModel) -> Message:
    if not plan["n_documents"]:
        cause = f"{plan['reader']} has been asked about that many documents already."
        return Message(cause, "For more, raise {n=}.", kind="nothing_to_ask")
    return Message(
        f"{plan['reader']} is to read {counted(plan['n_documents'], 'document')} at {model.url}: "
        f"up to {counted(plan['n_calls'], 'call')} and about {plan['n_tokens']:,} tokens.",
        kind="forecast",
        **plan,
    )


class _Reader:
    """A model with one prompt. Asked again with the same, it goes on where it stopped."""

    def __init__(self, subject: Subject, model: LanguageModel, name: str | None) -> None:
        subject.documents.texts.require()
        self._subject, self._codebook = subject, subject.codebook
        instructions = model.instructions(self._codebook.as_text() or _from_keywords(subject))
        question = json.dumps([model.model, instructions, model.examples, model.options])
        digest = hashlib.sha256(question.encode()).hexdigest()
        self.name = _name(subject, model, name, digest)
        stored = subject.predictions.readers().get(self.name, {})
        self._failures = stored.get("failures", {})
        # The examples stay as first chosen, or every new label would make another prompt.
        examples = dict(stored.get("example_labels") or _examples(subject, model.examples))
        shown = subject.documents.show(list(examples))["text"]
        self.prompt = Prompt(
            instructions, list(zip(shown, examples.values(), strict=True)), model.context
        )
        self._about: dict[str, Any] = {
            "model": model.model,
            "digest": digest,
            "prompt": self.prompt.as_text(),
            "example_labels": list(examples.items()),
        }
        answers = subject.predictions.table()
        self._answers = answers[answers["reader"] == self.name]

    def due(self, wanted: int, retry: bool) -> pd.Index:
        """The ids to ask about, most useful first, so that it has been asked about so many."""
        subject, ids = self._subject, self._subject.documents.ids
        given_up = [i for i, kind in self._failures.items() if kind in PAID_FAILURES and not retry]
        done = ids.isin([*self._answers["doc_id"], *given_up])
        if done.sum() >= wanted:
            return ids[:0]
        rows = np.arange(len(ids))
        if wanted < len(ids):
            loop = subject.loop(subject.firm_labels(with_audit=False))
            rows = worth_asking(loop.margins(), loop.labels, wanted, subject.settings.seed)
        # Earlier failures keep their places, but go last, so that they cannot hold up the rest.
        failed, n_due = ids.isin(list(self._failures)), wanted - done.sum()
        again, new = rows[(failed & ~done)[rows]][:n_due], rows[~(failed | done)[rows]]
        return ids[np.concatenate([new[: n_due - len(again)], again])]

    def copies_by_text(self, doc_ids: pd.Index) -> dict[str, list[str]]:
        """These ids by their text, since identical documents need one call."""
        copies: dict[str, list[str]] = {}
        for doc_id, text in self._subject.documents.show(doc_ids).itertuples(index=False):
            copies.setdefault(text, []).append(doc_id)
        return copies

    def answers_by_text(self) -> dict[str, Answer]:
        """What it has said already."""
        texts = self._subject.documents.show(self._answers["doc_id"])["text"]
        answers = map(Answer, self._answers["relevant"].tolist(), self._answers["score"].tolist())
        return dict(zip(texts, answers, strict=True))

    def keep(self, doc_ids: list[str], answer: Answer) -> None:
        """Store an answer, or else why there is none."""
        about = self._about | {"failures": dict.fromkeys(doc_ids, answer.failure or None)}
        answered = [] if answer.relevant is None else doc_ids
        rows = [(doc_id, bool(answer.relevant), answer.score) for doc_id in answered]
        self._subject.predictions.add(self.name, about, self._codebook.version, rows)


def _from_keywords(subject: Subject) -> str:
    keywords = subject.settings.keywords
    if not keywords:
        raise InputError(
            "The codebook is empty, so the model could not know what is relevant.",
            "Say that with {revise()} and {description=}.",
            kind="no_codebook",
        )
    cause = "The codebook is empty, so the model has only the keywords to go by."
    say(Message(cause, "Say what is relevant with {revise()} and {description=}.", "no_codebook"))
    return about_keywords(keywords)


def _name(subject: Subject, model: LanguageModel, name: str | None, digest: str) -> str:
    """The name given; else that of the reader with this model and prompt; else a free one."""
    digests = {other: about.get("digest") for other, about in subject.predictions.readers().items()}
    same = [other for other in digests if digests[other] == digest]
    taken = {*reserved_names(subject), *subject.retrievals.names(), *digests} - {*same}
    if name is None:
        numbered = (f"{model.model}-{number}" for number in count(2))
        return next(free for free in chain(same, [model.model], numbered) if free not in taken)
    if name in taken or not name.strip():
        raise InputError(
            f'The name "{name}" is taken, by a retrieval or by another model, prompt or codebook.',
            "Give another {name=}, and the two will stand side by side.",
            kind="name_taken",
        )
    return name


def _examples(subject: Subject, n: int) -> dict[str, bool]:
    """Training labels by id, drawn at random, with relevant and irrelevant ones in turn."""
    if not n:
        return {}
    labels = subject.firm_labels(with_audit=False)
    labels = labels[~labels.index.isin(subject.audits.items()["doc_id"])]
    if len(labels) < n:
        raise InputError(
            f"There are {counted(len(labels), 'labelled document')} outside audits, not {n}.",
            "Label more, or show fewer {examples=}.",
            kind="few_examples",
        )
    labels = labels.sample(frac=1, random_state=subject.settings.seed)
    turn = labels.groupby(labels).cumcount().sort_values(kind="stable")
    return {doc_id: bool(labels[doc_id]) for doc_id in turn.index[:n]}
