"""`Project.ask`: which documents a language model gets, and keeping each answer that it gives."""

import hashlib
import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import asdict
from functools import reduce
from itertools import chain, count
from typing import Any

import numpy as np
import pandas as pd

from docsieve.errors import InputError, ServerError, counted, listing
from docsieve.messages import Message
from docsieve.methods.hybrid.reader_hints import worth_asking
from docsieve.methods.llm.language_model import STOPPED, LanguageModel, failure_notes, usage_note
from docsieve.methods.llm.prompts import Prompt, about_keywords
from docsieve.methods.llm.replies import Answer, Usage
from docsieve.progress import say
from docsieve.project.retrieval import runs
from docsieve.project.retrieval.readers import (
    facts_of,
    freeze_if_complete,
    paid_failures,
    reserved_names,
)
from docsieve.project.state.codebook import Version
from docsieve.project.state.subject import Subject
from docsieve.store.predictions import Prediction
from docsieve.store.redaction import without_secrets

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
    codebook: Version | None = None,
) -> dict[str, Any]:
    """Say what the work will take, then do it unless this is a ``preview``.

    The ``codebook`` is the latest, unless a reader goes on under the one that it began with.
    """
    if not isinstance(model, LanguageModel):
        cause = f"must be a language model with its server; got a {type(model).__name__}."
        raise InputError(cause, argument="model")
    wanted = _number(n, len(subject.documents.ids))
    subject.documents.texts.require()
    codebook = codebook or subject.codebook.latest
    if not codebook.as_text():
        say(_no_codebook(subject))
    digest = _digest(subject, model, codebook)
    name = _name(subject, model, name, digest)
    if preview:
        reader = _Reader(subject, model, name, wanted, retry, codebook)
        return reader.plan() | {"prompt": reader.prompt.as_text()}
    model.check()
    with runs.running(subject, name) as check:
        _name(subject, model, name, digest)  # it may have been taken meanwhile
        return _Reader(subject, model, name, wanted, retry, codebook).run(check)


def request_of(
    subject: Subject, reader: str, url: str, key_variable: str | None
) -> tuple[LanguageModel, int, Version]:
    """A reader's last request: its model at this server, the number wanted, and its codebook."""
    about = facts_of(subject, reader)
    subject.documents.texts.require()
    if "request" not in about:
        raise InputError(
            f"The project holds no request for {reader} to go on with.",
            "Give the model and its prompt to {ask()}.",
            kind="no_request",
        )
    model = LanguageModel(url=url, key_variable=key_variable, **json.loads(about["request"]))
    versions = subject.codebook.versions
    same = [one for one in versions if _digest(subject, model, one) == about["digest"]]
    if not same:
        raise InputError(
            f"{reader} cannot go on: its options held a secret, which the project does not keep, "
            "or it went by keywords that have changed.",
            "Give the model and its options to {ask()} again.",
            kind="other_request",
        )
    if same[-1].version < subject.codebook.meaning_since:
        raise InputError(
            f"{reader} cannot go on: the codebook's meaning has changed since it was asked.",
            "Ask the model anew with {ask()}, which makes a new reader.",
            kind="other_request",
        )
    return model, about["n_wanted"], same[-1]


def _number(n: Any, n_documents: int) -> int:
    if n in (ALL, np.inf):
        return n_documents
    if isinstance(n, bool) or not isinstance(n, int | float | np.integer) or not n >= 1 or n % 1:
        raise InputError(f'must be a whole number from 1, or "{ALL}"; got {n!r}.', argument="n")
    return min(int(n), n_documents)


def _instructions(subject: Subject, model: LanguageModel, codebook: Version) -> str:
    definition = codebook.as_text() or about_keywords(subject.settings.keywords or "")
    questions = "".join(f"\n- {one.as_text()}" for one in codebook.questions)
    heading = "\n\nQuestions about a relevant document:" if questions else ""
    return model.instructions(definition) + heading + questions


def _digest(subject: Subject, model: LanguageModel, codebook: Version) -> str:
    """Of all that makes one reader differ from another."""
    request = [model.model, _instructions(subject, model, codebook), model.examples, model.options]
    return hashlib.sha256(json.dumps(request).encode()).hexdigest()


class _Reader:
    """A model with one prompt, and the work that is left if it is to have read so many."""

    def __init__(
        self,
        subject: Subject,
        model: LanguageModel,
        name: str,
        wanted: int,
        retry: bool,
        codebook: Version,
    ) -> None:
        self._subject, self._model, self.name, self._wanted = subject, model, name, wanted
        self._codebook, self._stored = codebook, subject.predictions.readers().get(name, {})
        self._begun = self._stored.get("begun", {})  # by id, the characters read and their score
        self._reopened = self._cut_off_at_a_lower_cap()
        # The examples stay as first chosen, or every new label would make another prompt.
        labels = self._stored.get("example_labels") or _examples(subject, model.examples)
        self._examples = dict(labels)
        shown = subject.documents.show(list(self._examples))["text"]
        self.prompt = Prompt(
            _instructions(subject, model, codebook),
            list(zip(shown, self._examples.values(), strict=True)),
            model.context,
            {question.name: question.choices for question in codebook.questions},
        )
        answers = subject.predictions.table()
        self._answers = answers[answers["reader"] == name]
        self._due = self._copies_by_text(self._due_ids(wanted, retry))
        self._answered = self._answers_by_text() if self._due else {}
        self._texts = [text for text in self._due if text not in self._answered]
        self._unread = [text[self._progress(text)[0] :] for text in self._texts]

    def _cut_off_at_a_lower_cap(self) -> list[str]:
        earlier = json.loads(self._stored.get("request", "{}")).get("max_tokens", math.inf)
        failures = self._stored.get("failures", {}) if self._model.max_tokens > earlier else {}
        return [doc_id for doc_id, kind in failures.items() if kind == "cut_off"]

    def plan(self) -> dict[str, Any]:
        """The size of the work, which is said too."""
        parts = [part for text in self._unread for part in self.prompt.parts(text)]
        plan = {
            "reader": self.name,
            "n_documents": sum(map(len, self._due.values())),
            "n_calls": len(parts),
            "n_tokens": sum(map(self.prompt.n_tokens, parts)),
        }
        say(self._forecast(plan))
        readers = self._subject.predictions.readers()
        earlier = [name for name in readers if readers[name].get("model") == self._model.model]
        if earlier and not self._stored:
            say(_pays_anew(self.name, earlier))
        return plan

    def _forecast(self, plan: dict[str, Any]) -> Message:
        if not plan["n_documents"]:
            cause = f"{self.name} has been asked about that many documents already."
            return Message(cause, "For more, raise {n=}.", kind="nothing_to_ask")
        replies = f"Each reply may add up to {self._model.max_tokens:,}, thinking included"
        if written := self._stored.get("output_tokens"):
            expected = round(written / self._stored["n_calls"] * plan["n_calls"])
            replies += f"; going by those so far, all will add about {expected:,}"
        return Message(
            f"{self.name} is to read {counted(plan['n_documents'], 'document')} at "
            f"{self._model.url}: about {counted(plan['n_calls'], 'call')}, which send about "
            f"{plan['n_tokens']:,} tokens. {replies}.",
            kind="forecast",
            **plan,
        )

    def run(self, check: Callable[[], None]) -> dict[str, Any]:
        """Do the work, and say what it took, however it ends."""
        plan, kept, failed = self.plan(), list[Answer](), dict[str, str]()
        self._store_request()
        for text in self._due.keys() & self._answered.keys():
            self._keep(text, self._answered[text])

        def keep(row: int, answer: Answer) -> None:
            kept.append(answer)
            failed.update(dict.fromkeys(self._due[self._texts[row]], answer.failure))
            self._keep(self._texts[row], answer)

        try:
            self._model.read(self.prompt, self._unread, keep, check)
        except ServerError:
            if not self._stored:  # a wrong address leaves no reader behind
                self._subject.predictions.discard_if_unused(self.name)
            raise
        finally:
            if (usage := reduce(Usage.plus, (one.usage for one in kept), Usage())).n_calls:
                say(usage_note(usage))
            failures = Counter(kind for kind in failed.values() if kind not in ("", STOPPED))
            for note in failure_notes(failures, kept):
                say(note)
        if self._due or self.name not in self._subject.retrievals.names():
            freeze_if_complete(self._subject, self.name)
        done = {"n_answered": plan["n_documents"] - failures.total(), "n_failed": failures.total()}
        return plan | done | usage._asdict()

    def _store_request(self) -> None:
        """All that it takes to go on, less the address and the key."""
        about = {
            "model": self._model.model,
            "digest": _digest(self._subject, self._model, self._codebook),
            "prompt": self.prompt.as_text(),
            "example_labels": list(self._examples.items()),
            "request": json.dumps(_less_server(self._model)),
            "n_wanted": self._wanted,
            "failures": dict.fromkeys(self._reopened),
        }
        self._subject.predictions.add(self.name, about, self._codebook.version)

    def _due_ids(self, wanted: int, retry: bool) -> pd.Index:
        """The ids to ask about, most useful first, so that it has been asked about so many."""
        subject, ids = self._subject, self._subject.documents.ids
        given_up = set() if retry else set(paid_failures(self._stored)) - set(self._reopened)
        done = ids.isin([*self._answers["doc_id"], *given_up])
        if done.sum() >= wanted:
            return ids[:0]
        rows = np.arange(len(ids))
        if wanted < len(ids):
            loop = subject.loop(subject.firm_labels(with_audit=False))
            rows = worth_asking(loop.margins(), loop.labels, wanted, subject.settings.seed)
        begun = ids.isin(list(self._begun))[rows]
        rows = np.concatenate([rows[begun], rows[~begun]])
        # Earlier failures keep their places, but go last, so that they cannot hold up the rest.
        failed, n_due = ids.isin(list(self._stored.get("failures", {}))), wanted - done.sum()
        again, new = rows[(failed & ~done)[rows]][:n_due], rows[~(failed | done)[rows]]
        return ids[np.concatenate([new[: n_due - len(again)], again])]

    def _copies_by_text(self, doc_ids: pd.Index) -> dict[str, list[str]]:
        """These ids by their text, since identical documents need one call."""
        copies: dict[str, list[str]] = {}
        for doc_id, text in self._subject.documents.show(doc_ids).itertuples(index=False):
            copies.setdefault(text, []).append(doc_id)
        return copies

    def _answers_by_text(self) -> dict[str, Answer]:
        """What it has said already."""
        follow_up = defaultdict[str, dict[str, str]](dict)
        for question in self._codebook.questions:
            said = self._subject.predictions.answers(question.name)
            for _, doc_id, answer in said[said["reader"] == self.name].itertuples(index=False):
                follow_up[doc_id][question.name] = answer
        ids, relevant, scores = (self._answers[c].tolist() for c in ("doc_id", "relevant", "score"))
        answers = map(Answer, relevant, scores, map(follow_up.__getitem__, ids))
        return dict(zip(self._subject.documents.show(ids)["text"], answers, strict=True))

    def _progress(self, text: str) -> tuple[int, float]:
        """How much of a long text an earlier run found irrelevant, and the highest score there."""
        begun = self._begun.get(self._due[text][0], {})
        return begun.get("n_read", 0), begun.get("score", math.nan)

    def _keep(self, text: str, answer: Answer) -> None:
        """Store an answer; or else why there is none, and how far the reading got."""
        doc_ids, (n_read, earlier) = self._due[text], self._progress(text)
        score = answer.score if answer.relevant else float(np.fmax(answer.score, earlier))
        begun, rows = None, []
        if not answer.failure:
            rows = [Prediction(i, bool(answer.relevant), score, answer.answers) for i in doc_ids]
        elif n_read := n_read + answer.n_read:
            begun = {"n_read": n_read, "score": None if math.isnan(score) else score}
        failure = None if answer.failure in ("", STOPPED) else answer.failure
        about = {
            "failures": dict.fromkeys(doc_ids, failure),
            "begun": dict.fromkeys(doc_ids, begun),
        }
        counts = answer.usage._asdict()
        self._subject.predictions.add(self.name, about, self._codebook.version, rows, counts)


def _less_server(model: LanguageModel) -> dict[str, Any]:
    settings = json.loads(json.dumps(asdict(model)), object_hook=without_secrets)
    return {name: value for name, value in settings.items() if name not in ("url", "key_variable")}


def _pays_anew(name: str, earlier: list[str]) -> Message:
    return Message(
        f"{name} is a new reader, and pays anew for what {listing(earlier)} has read. Another "
        "prompt, codebook, number of examples or name makes another reader.",
        kind="new_reader",
    )


def _no_codebook(subject: Subject) -> Message:
    if not subject.settings.keywords:
        raise InputError(
            "The codebook is empty, so the model could not know what is relevant.",
            "Say that with {revise()} and {description=}.",
            kind="no_codebook",
        )
    cause = "The codebook is empty, so the model has only the keywords to go by."
    return Message(cause, "Say what is relevant with {revise()} and {description=}.", "no_codebook")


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
    labels = labels[~labels.index.isin(subject.audits.drawn())]
    if len(labels) < n:
        raise InputError(
            f"There are {counted(len(labels), 'labelled document')} outside audits, not {n}.",
            "Label more, or show fewer {examples=}.",
            kind="few_examples",
        )
    labels = labels.sample(frac=1, random_state=subject.settings.seed)
    turn = labels.groupby(labels).cumcount().sort_values(kind="stable")
    return {doc_id: bool(labels[doc_id]) for doc_id in turn.index[:n]}
