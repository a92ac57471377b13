"""What an open project keeps in memory, in step with a study that others may change."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from docsieve.corpus.columns import column_key
from docsieve.corpus.corpus import Corpus, check_corpus, without_texts
from docsieve.errors import InputError, QueryError
from docsieve.messages import Message
from docsieve.methods.query.stored import project_query
from docsieve.progress import say
from docsieve.project.state.codebook import meaning_changed, meaning_question
from docsieve.project.state.documents import Documents
from docsieve.project.state.metadata import set_metadata
from docsieve.project.state.questions import worded_anew
from docsieve.project.state.settings import (
    ProjectSettings,
    Settings,
    SubjectSettings,
    check_metadata_names,
    project_settings,
    question_name,
    subject_name,
    subject_settings,
)
from docsieve.project.state.subject import Subject, Subjects
from docsieve.store.project import ProjectStore
from docsieve.store.study import Study
from docsieve.store.subjects import IN_CODEBOOK, SubjectStore

_NOTHING_TO_DESCRIBE = Message(
    "Neither the codebook nor the keywords changed, so no change of meaning was recorded.",
    "Give {new_meaning=True} together with the change that brings it.",
    kind="meaning_unchanged",
)


class Workspace:
    """The documents and the subjects, which every view of a project shares."""

    def __init__(self, store: ProjectStore) -> None:
        self.store, self._stored_subjects = store, SubjectStore(store.study)
        store.settings()  # refuses a study that is no project
        self._documents = Documents(store)
        self._subjects: dict[int, Subject] = {}
        self._say_refused_queries()

    def _say_refused_queries(self) -> None:
        subjects = self.subjects()
        for subject in subjects:
            try:
                if subject.settings.keywords is not None:
                    project_query(subject.settings.keywords)
            except QueryError as error:
                say(subjects.about(subject, error.message))

    def subjects(self, only: int | None = None) -> Subjects:
        """All the subjects as they are stored now, or the one of this number."""
        shared, every = self.store.settings(), []
        same_units = ProjectSettings(**shared).passages == self._documents.features.passages
        if self.store.n_documents() != len(self._documents.ids) or not same_units:
            self._documents, self._subjects = Documents(self.store), {}
        for number, name, own in self._stored_subjects.listed().itertuples(index=False):
            settings = Settings(**shared, **own)
            subject = Subject(number, name, settings, self._documents)
            subject = self._subjects.setdefault(number, subject)
            subject.name, subject.settings = name, settings
            every.append(subject)
        return Subjects([subject for subject in every if only in (None, subject.number)], every)

    def add_subject(self, name: str, settings: Mapping[str, Any]) -> None:
        """Add a subject, for which every document is unanswered."""
        every = self.subjects()
        name = subject_name(name, every.names.values(), every.questions)
        self._stored_subjects.add(name, subject_settings(settings))

    def add_documents(self, corpus: Corpus) -> None:
        """Add documents with new ids."""
        check_corpus(corpus)
        check_metadata_names(without_texts(corpus).columns, self.subjects().questions)
        self.store.add_documents(corpus)

    def set_metadata(self, given: pd.DataFrame | str | Path, id: str) -> None:
        """Add or correct columns of the metadata."""
        every = self.subjects()
        set_metadata(every.first.documents, given, id, every.questions)

    def add_question(self, subject: Subject, name: str, given: Mapping[str, Any]) -> None:
        """Add a question, or word the subject's question of that name anew."""
        own = {column_key(one.name): one for one in subject.codebook.questions.values()}
        if earlier := own.get(column_key(name)):
            name = earlier.name
        else:
            every, metadata = self.subjects(), self.store.metadata().columns.drop("doc_id")
            name = question_name(name, every.names.values(), every.questions, metadata)
        is_answered = earlier is not None and len(subject.answers(name)) > 0
        if (question := worded_anew(name, earlier, given, is_answered)) != earlier:
            self._stored_subjects.set_question(subject.number, question._asdict())

    def revise(self, subjects: Subjects, given: Mapping[str, Any]) -> None:
        """Change the settings, or the ``name``, that are not None; none unless all are valid.

        ``new_meaning`` describes these changes. Given alone, it is about those made before.
        """
        changes = {name: value for name, value in given.items() if value is not None}
        shared = {name: changes[name] for name in ProjectSettings.model_fields if name in changes}
        own = {name: changes[name] for name in SubjectSettings.model_fields if name in changes}
        new_meaning = changes.pop("new_meaning", None)
        if new_meaning not in (True, False, None):
            raise InputError(f"must be true or false; got {new_meaning!r}.", argument="new_meaning")
        if set(changes) - {*shared, "instructions"} or (new_meaning and not changes):
            subjects.only()
        if new_meaning is not None and not changes:
            self._answer(subjects, new_meaning)
            return
        checked = project_settings(self.store.settings() | shared) | subject_settings(own)
        if "name" in changes:
            others = self.subjects().names
            del others[subjects.first.number]
            name = subject_name(changes["name"], others.values(), self.subjects().questions)
            self._stored_subjects.rename(subjects.first.number, name)
        self.store.revise({name: checked[name] for name in shared})
        for subject in subjects:
            self._revise_own(subjects, subject, {name: checked[name] for name in own}, new_meaning)

    def _revise_own(
        self,
        subjects: Subjects,
        subject: Subject,
        changes: Mapping[str, Any],
        new_meaning: bool | None,
    ) -> None:
        before = subject.codebook.version
        self._stored_subjects.revise(subject.number, changes, new_meaning)
        codebook = subject.codebook
        is_new = codebook.version > before
        if new_meaning is None:
            if is_new and codebook.undecided(subject.standing()):
                say(subjects.about(subject, meaning_question(codebook.version)))
            return
        # The call that made the latest version, repeated with the answer that it lacked.
        is_repeated = not is_new and before > 1 and bool(set(changes) & set(IN_CODEBOOK))
        if is_repeated and (last := codebook.last_change).new_meaning is None and last.version > 1:
            self._stored_subjects.set_new_meaning(subject.number, [last.version], new_meaning)
        if new_meaning:
            is_recorded = (is_new or is_repeated) and subject.codebook.last_change.new_meaning
            _say_new_meaning(subjects, subject, bool(is_recorded))

    def _answer(self, subjects: Subjects, new_meaning: bool) -> None:
        """Answer the open questions; if there is none, correct what was said of the last change."""
        versions = {one: one.codebook.undecided(one.standing()) for one in subjects}
        if not any(versions.values()):
            if any(one.codebook.last_change.new_meaning for one in subjects):
                subjects.only()
            last = {one: one.codebook.last_change.version for one in subjects}
            versions = {one: [version] if version > 1 else [] for one, version in last.items()}
        for subject, own in versions.items():
            self._stored_subjects.set_new_meaning(subject.number, own, new_meaning)
            if new_meaning:
                _say_new_meaning(subjects, subject, bool(own))


def _say_new_meaning(subjects: Subjects, subject: Subject, is_recorded: bool) -> None:
    if not is_recorded:
        say(subjects.about(subject, _NOTHING_TO_DESCRIBE))
    elif n_earlier := subject.codebook.n_earlier(subject.standing()):
        say(subjects.about(subject, meaning_changed(n_earlier)))


def subjects_of(folder: Path, names: Collection[str]) -> Subjects:
    """Some of a stored project's subjects, for work that `Project` does not offer."""
    every = Workspace(ProjectStore(Study(folder))).subjects().every
    return Subjects([subject for subject in every if subject.name in names], every)


def settings_of(subjects: Subjects) -> dict[str, Any]:
    """The settings as `Project.create` takes them."""
    if not subjects.several:
        return subjects.first.settings.model_dump()
    own = set(SubjectSettings.model_fields)
    each = {subject.name: subject.settings.model_dump(include=own) for subject in subjects}
    return subjects.first.settings.model_dump(exclude=own) | {"subjects": each}
