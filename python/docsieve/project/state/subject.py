"""What a project looks for: a subject with its settings, labels, learner and retrievals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from docsieve.corpus.columns import column_key
from docsieve.errors import InputError, listing
from docsieve.messages import Message
from docsieve.methods.hybrid.deferred import AT_MOST, BETWEEN_BATCHES
from docsieve.methods.hybrid.reader_hints import with_readers
from docsieve.methods.query import with_keywords
from docsieve.methods.query.stored import project_query
from docsieve.project.state.codebook import Codebook
from docsieve.project.state.documents import Documents
from docsieve.project.state.labels import first_readings, for_training, tally
from docsieve.project.state.questions import Question
from docsieve.project.state.settings import Settings
from docsieve.store.audits import AuditStore
from docsieve.store.predictions import PredictionStore
from docsieve.store.retrievals import RetrievalStore
from docsieve.store.subjects import SubjectStore

if TYPE_CHECKING:
    from docsieve.methods.loop import LearningLoop

_Embedding = Literal["all", "shortlist"]
_OF_LEARNER = {"keywords", "description", "examples", "encoder", "passages", "omega", "language"}

_OF_ANSWER = ["doc_id", "answer", "coder", "kind", "rereading", "audit", "action", "meaning"]


class _Kept(NamedTuple):
    """A loop, with what it was made from."""

    encoder: str | None
    version: object
    loop: "LearningLoop"


class Subject:
    """Labels and retrievals are read afresh; the learner is kept between calls."""

    def __init__(self, number: int, name: str, settings: Settings, documents: Documents) -> None:
        self.number, self.name, self.settings, self.documents = number, name, settings, documents
        study = documents.store.study
        self.log, self.audits = documents.log, AuditStore(study)
        self.retrievals = RetrievalStore(study, number)
        self.predictions = PredictionStore(study, number)
        self.kept_audits: dict[int, Any] = {}  # by number, for `AuditSample.of`
        self._loops: dict[_Embedding, _Kept] = {}
        self._firm: dict[bool, tuple[list[Any], pd.Series]] = {}  # with the log's version

    @property
    def codebook(self) -> Codebook:
        """Its codebook as stored now."""
        return Codebook(SubjectStore(self.log.study).codebooks([self.number])[self.number])

    def codebook_history(self) -> pd.DataFrame:
        """A row per version of its codebook."""
        return self.codebook.history(self.log.standing([self.number], superseded=True))

    def standing(self) -> pd.DataFrame:
        """Its rows of the label log."""
        return self.log.standing([self.number])

    def standing_under(self, meaning: int) -> pd.DataFrame:
        """Its rows of one meaning of the codebook. An audit goes by no others."""
        standing = self.log.standing([self.number], superseded=True)
        return standing[standing["meaning"] == meaning]

    def question(self, name: object) -> Question:
        """Its question of this name, in any letter case."""
        questions = self.codebook.questions
        for question in questions.values():
            if column_key(question.name) == column_key(name):
                return question
        raise InputError(
            f'There is no question "{name}". There are: {listing(questions, 30) or "none"}.',
            "Add one with {add_question()}.",
            kind="unknown_question",
            name=str(name),
        )

    def answers(self, question: str) -> pd.DataFrame:
        """The standing answers to a question, in order, under every meaning of the codebook."""
        answers = self.log.answers([self.number])
        own = answers[answers["question"] == self.question(question).name]
        return own[_OF_ANSWER].reset_index(drop=True)

    def audits_of_this_meaning(self) -> list[int]:
        """Its audits that were drawn since the codebook's meaning last changed."""
        current = self.codebook.meaning_since
        meanings = self.audits.meanings(self.number)
        return [number for number, meaning in meanings.items() if meaning == current]

    def audited(self) -> pd.Series:
        """The documents that those audits drew for it."""
        items = self.audits.items(subject=self.number)
        return items.loc[items["audit"].isin(self.audits_of_this_meaning()), "doc_id"]

    def firm_labels(self, *, with_audit: bool) -> pd.Series:
        """True or False by id, in the order labelled, without the unsure and the disputed."""
        version = self.log.version()
        if with_audit not in self._firm or self._firm[with_audit][0] != version:
            self._firm[with_audit] = version, self._tallied(with_audit)
        return self._firm[with_audit][1].copy()

    def _tallied(self, with_audit: bool) -> pd.Series:
        standing = self.standing()
        if not with_audit:
            # An audit's answer replaces its coder's earlier one, which would end a dispute.
            answered = first_readings(standing).dropna(subset="audit")["doc_id"]
            standing = for_training(standing[~standing["doc_id"].isin(answered)])
        labels = tally(standing)["label"].dropna()
        return labels[self.documents.ids.get_indexer(labels.index) >= 0].astype(bool)

    def known(self, *, with_audit: bool) -> np.ndarray:
        """For every document, its firm label as 1 or 0, or else NaN."""
        labels = self.firm_labels(with_audit=with_audit)
        return labels.astype(float).reindex(self.documents.ids).to_numpy()

    def present_labels(self) -> pd.Series:
        """`firm_labels`, with the audits' and without any given before the meaning changed."""
        labels = tally(self.standing_under(self.codebook.meaning_since))["label"].dropna()
        return labels[self.documents.ids.get_indexer(labels.index) >= 0].astype(bool)

    def reader_answers(self) -> dict[str, pd.DataFrame]:
        """By reader, ``relevant`` as 1, 0 or NaN and ``score``, for every document.

        A reader whose documents were chosen by an audit is left out: that audit could not tell
        what it does for the rest.
        """
        answers, readers = self.predictions.table().set_index("doc_id"), self.predictions.readers()
        return {
            name: own[["relevant", "score"]].astype(float).reindex(self.documents.ids)
            for name, own in answers.groupby("reader", sort=False)
            if not readers[name].get("follows_audit")
        }

    def learner_settings(self) -> dict[str, Any]:
        """The arguments of its `Hybrid`, which are also the defaults of other methods."""
        return self.settings.model_dump(include=_OF_LEARNER) | {"random_state": self.settings.seed}

    def available_encoder(self, wait: bool) -> str | None:
        """Its encoder; or None if its vectors are yet to be made, and it may not ``wait``."""
        asked = self.settings.encoder
        in_use = "all" in self._loops and self._loops["all"].encoder == asked
        return asked if wait or in_use or self.documents.features.is_embedded(asked) else None

    def loop(self, labels: pd.Series, *, wait: bool = True) -> "LearningLoop":
        """Its learner, taught exactly these labels.

        Unless it may ``wait`` for them, it does without sentence vectors that are yet to be made.
        """
        if self.documents.features.is_read_in_part and not wait:
            return self.asking_loop(labels, wait=False)
        return self._taught(labels, self.available_encoder(wait), "all")

    def asking_loop(self, labels: pd.Series, *, wait: bool = True) -> "LearningLoop":
        """`loop` for choosing what to label, which embeds nothing before the first label.

        After that it embeds only a shortlist, if the whole corpus would take long.
        """
        features, encoder = self.documents.features, self.available_encoder(wait)
        if features.model(encoder) is None and not features.is_read_in_part:
            return self._taught(labels, encoder, "all")
        embedding: _Embedding = "shortlist" if features.is_slow_to_embed else "all"
        return self._taught(labels, encoder if len(labels) else None, embedding)

    def learner_version(self) -> object:
        """What its learner goes by besides the documents and the labels."""
        return self.learner_settings(), self.predictions.version()

    def _taught(
        self, labels: pd.Series, encoder: str | None, embedding: _Embedding
    ) -> "LearningLoop":
        kept, version = self._loops.get(embedding), self.learner_version()
        if not kept or (kept.encoder, kept.version) != (encoder, version):
            kept = _Kept(encoder, version, self._new_loop(encoder, embedding))
            self._loops[embedding] = kept
        rows, loop = self.documents.ids.get_indexer(labels.index), kept.loop
        if loop.labels != dict(zip(rows, labels, strict=True)):
            loop.forget()
            loop.teach(rows, labels.to_numpy(bool))
        return loop

    def _new_loop(self, encoder: str | None, embedding: _Embedding) -> "LearningLoop":
        from docsieve.methods.hybrid.hybrid import Hybrid  # these are slow to import
        from docsieve.methods.loop import LearningLoop

        keywords, stored, texts = (
            self.settings.keywords,
            self.documents.features,
            self.documents.texts,
        )
        queries = [] if keywords is None else with_keywords(project_query(keywords))
        hybrid, hits = Hybrid(**self.learner_settings()), self.documents.matches(queries)
        if stored.is_read_in_part:
            budget = AT_MOST if embedding == "all" else BETWEEN_BATCHES
            features = hybrid.prepare_shortlist(stored.source(encoder), hits, budget)
        elif embedding == "shortlist" and encoder:
            features = hybrid.prepare_shortlist(stored.source(encoder), hits)
        else:
            features = hybrid.prepare_from(*stored.views(encoder), texts, hits)
        features = with_readers(features, list(self.reader_answers().values()))
        strategy, seed, digests = self.settings.strategy, self.settings.seed, stored.tokens.digests
        return LearningLoop(hybrid, texts, strategy, seed=seed, features=features, digests=digests)


@dataclass(frozen=True)
class Subjects:
    """The subjects that a call is about. With one, results look as if there were no others."""

    chosen: Sequence[Subject]
    every: Sequence[Subject]  # in the project

    def __iter__(self) -> Iterator[Subject]:
        return iter(self.chosen)

    @property
    def several(self) -> bool:
        return len(self.chosen) > 1

    @property
    def first(self) -> Subject:
        """The subject to ask for what all share: documents, the log, audits and settings."""
        return self.chosen[0]

    @property
    def names(self) -> dict[int, str]:
        """The names by number."""
        return {subject.number: subject.name for subject in self}

    @property
    def questions(self) -> dict[str, Question]:
        """All their questions by name, which no two in a project share."""
        return {q.name: q for one in self.codebooks().values() for q in one.latest.questions}

    def codebooks(self) -> dict[int, Codebook]:
        """Their codebooks by number, in one read."""
        stored = SubjectStore(self.first.log.study).codebooks(list(self.names))
        return {number: Codebook(versions) for number, versions in stored.items()}

    def asking(self, question: object) -> Subject:
        """The subject that has this question."""
        own = (s for s in self if column_key(question) in map(column_key, s.codebook.questions))
        subject = next(own, None) or max(self, key=lambda one: len(one.codebook.questions))
        subject.question(question)
        return subject

    def named(self, name: object) -> Subject:
        """The subject of this name, in any letter case."""
        for subject in self:
            if column_key(subject.name) == column_key(name):
                return subject
        names = listing(self.names.values(), 30)
        cause, remedy = f'There is no subject "{name}". There are: {names}.', ""
        if any(column_key(other.name) == column_key(name) for other in self.every):
            cause, remedy = (
                f'This call is about {names}, and not "{name}".',
                "Use the whole project.",
            )
        raise InputError(cause, remedy, kind="unknown_subject", name=str(name))

    def only(self) -> Subject:
        """The subject, for work that can be about one only."""
        if self.several:
            raise InputError(
                f"This is about one subject, and there are {listing(self.names.values(), 30)}.",
                "Choose one with {subject=}.",
                kind="subject_needed",
                subjects=list(self.names.values()),
            )
        return self.first

    def about(self, subject: Subject, note: Message) -> Message:
        """A note on one subject, which names it if there are several."""
        if not self.several:
            return note
        fields = note.fields | {"subject": subject.name}
        return Message(f"{subject.name}: {note.cause}", note.remedy, note.kind, **fields)

    def standing(self) -> pd.DataFrame:
        """Their rows of the label log."""
        return self.first.log.standing(list(self.names))

    def stacked(self, table_of: Callable[[Subject], pd.DataFrame | None]) -> pd.DataFrame:
        """The subjects' tables below one another, after a column ``subject`` if there are several.

        A subject whose table is None is left out.
        """
        tables = {subject.name: table_of(subject) for subject in self}
        if not self.several:
            return tables[self.first.name]
        stacked = pd.concat(tables, names=["subject", None])
        return stacked.reset_index("subject").reset_index(drop=True)
