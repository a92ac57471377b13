"""Running any method over a project's documents, and freezing what it retrieves."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from docsieve.errors import InputError, check_choice
from docsieve.messages import Message
from docsieve.methods import registry
from docsieve.methods.query import show
from docsieve.methods.query.stored import usable_query
from docsieve.methods.runs import Run, require_both_classes
from docsieve.progress import say
from docsieve.project.retrieval.predictions import read_complete
from docsieve.project.state.subject import Subject, Subjects
from docsieve.store.versions import software_versions

if TYPE_CHECKING:
    from docsieve.methods.base import Retriever

LEARNER = "learner"
BARE_QUERY = "keywords-alone"
EXTERNAL = "external"
READER = "reader"  # the method of a retrieval by a model that docsieve asked
FOR_RECALL = "recall"
WITH_LEARNER = " + learner"  # ends the name of a reader's retrieval that the learner completes

_OWN_ANSWERS = "reader's answers"


def retrieve(
    subjects: Subjects,
    method: Any,
    name: str | None,
    options: Mapping[str, Any],
    *,
    use_labels: bool,
    use_audit: bool,
) -> pd.DataFrame:
    """Freeze a retrieval for each subject, and give it with any later labels overruling."""
    own = registry.as_method(method)
    suits_any_subject = own.learns if own else _is_name(method) and "keywords" not in options
    if not suits_any_subject:
        subjects.only()  # a query or a file of predictions is about one subject

    def retrieved(subject: Subject) -> pd.DataFrame:
        labels = subject.firm_labels(with_audit=use_audit)
        table = frozen(
            subject, freeze(subject, method, name, labels, options, use_labels=use_labels)
        )
        if use_labels:
            labels = subject.present_labels()
            table["relevant"] = subject.documents.overruled(table["relevant"].to_numpy(), labels)
        return table

    return subjects.stacked(retrieved)


def frozen(subject: Subject, name: str) -> pd.DataFrame:
    """``doc_id``, ``score`` and ``relevant``, exactly as they were frozen."""
    return subject.retrievals.table(name).drop(columns="used")


def is_learner(method: Any) -> bool:
    """Whether a method, which may be a table of predictions, is the project's own learner."""
    return isinstance(method, str) and method == LEARNER


def _is_name(method: Any) -> bool:
    return isinstance(method, str) and not Path(method).suffix


def build(subject: Subject, name: str, options: Mapping[str, Any]) -> "Retriever":
    """The method of this name, with the subject's keywords and settings where it takes them."""
    check_choice("method", name, [LEARNER, *registry.names()])
    return registry.build(name, subject.learner_settings(), options)


def freeze(
    subject: Subject,
    method: Any,
    name: str | None,
    labels: pd.Series,
    options: Mapping[str, Any],
    *,
    use_labels: bool,
    keep_earlier: bool = False,
) -> str:
    """Store what the method retrieves with these labels, and return the retrieval's name."""
    documents = subject.documents
    if options and (is_learner(method) or not _is_name(method)):
        raise InputError(
            f'Only a method given by name, such as "svm", takes further arguments; got '
            f"{', '.join(options)}."
        )
    inherited = []
    if _is_name(method) and not is_learner(method):
        method = build(subject, method, options)
        taken, offered = method.get_params(), subject.learner_settings()
        inherited = [key for key in taken if key in offered and key not in options]
        inherited = [key for key in inherited if taken[key] == offered[key]]
    overruling = labels if use_labels else labels[:0]
    if is_learner(method):
        require_both_classes(labels.to_numpy(bool))
        loop = subject.loop(labels)
        kind, run = LEARNER, Run(loop.learner, loop.scores(), loop.margins() > 0, True)
    elif own := registry.as_method(method):
        rows = documents.ids.get_indexer(labels.index)
        kind, run = own.name, own.run(documents, rows, labels.to_numpy(bool))
    else:
        table = _table(subject, *read_complete(subject, method), overruling)
        return store(subject, name or EXTERNAL, EXTERNAL, table, {"use_labels": use_labels})
    table = _table(subject, run.scores, run.retrieved, overruling)
    table["used"] |= run.learnt & documents.ids.isin(labels.index)
    about = run.method.about() | {"use_labels": use_labels, "inherited": inherited}
    if kind == LEARNER and (version := subject.predictions.version()):
        about |= {"readers": ", ".join(subject.reader_answers()), "predictions": version}
    return store(subject, name or kind, kind, table, about, run.method.state(), keep_earlier)


def _table(
    subject: Subject, scores: np.ndarray, retrieved: np.ndarray, overruling: pd.Series
) -> pd.DataFrame:
    ids, relevant = subject.documents.ids, subject.documents.overruled(retrieved, overruling)
    used = ids.isin(overruling.index)
    return pd.DataFrame({"doc_id": ids, "score": scores, "relevant": relevant, "used": used})


def store(
    subject: Subject,
    name: str,
    method: str,
    table: pd.DataFrame,
    about: Mapping[str, Any],
    model: dict[str, Any] | None = None,
    keep_earlier: bool = False,
) -> str:
    """Freeze a table under a name. Once there is an audit, one that it replaces is kept."""
    counts = {"n_retrieved": int(table["relevant"].sum()), "n_labels": int(table["used"].sum())}
    about = {**about, **counts, "versions": software_versions()}
    about["after_audit"] = _after_audit(subject, name, table)
    keep = keep_earlier or bool(subject.audits.numbers(subject.number))
    if kept := subject.retrievals.freeze(name, method, about, table, model, keep_earlier=keep):
        cause = f"{name} is frozen anew. The earlier one is kept as {kept}."
        say(Message(cause, kind="retrieval_replaced", retrieval=name, kept_as=kept))
    return name


def _after_audit(subject: Subject, name: str, table: pd.DataFrame) -> int:
    """The latest audit when this selection was first frozen under this name; 0 if none."""
    for row in subject.retrievals.listed().itertuples():
        if row.name == name and np.array_equal(
            frozen(subject, name)["relevant"], table["relevant"]
        ):
            return row.about["after_audit"]
    return max(subject.audits.numbers(subject.number), default=0)


def listed(subject: Subject) -> pd.DataFrame:
    """A row per frozen retrieval, with all that is known about it."""
    stored = subject.retrievals.listed()
    about = pd.DataFrame(stored["about"].tolist()).drop(columns="inherited", errors="ignore")
    return stored.drop(columns="about").join(about)


def outdated(subject: Subject) -> dict[str, str]:
    """For each retrieval that freezing again would change, what has changed since."""
    changes = {row.name: _change(subject, row) for row in subject.retrievals.listed().itertuples()}
    return {name: change for name, change in changes.items() if change}


def _change(subject: Subject, retrieval: Any) -> str | None:
    about, table = retrieval.about, subject.retrievals.table(retrieval.name).set_index("doc_id")
    now = subject.learner_settings()
    if retrieval.name == BARE_QUERY:
        if _query(subject) not in (None, about.get("query")):
            return "keywords"
    else:
        inherited = now if retrieval.method == LEARNER else about.get("inherited", [])
        if any(about["settings"].get(name) != str(now[name]) for name in inherited):
            return "settings"
    if retrieval.method == LEARNER and about.get("predictions", 0) != subject.predictions.version():
        return "readers' answers"
    if "reader" in about and _reader_has_changed(subject, about, table):
        return _OWN_ANSWERS
    if len(table) < len(subject.documents.ids):
        return "documents"
    if "reader" in about and not about["n_unread"]:  # it goes by no label but its examples
        return None
    if retrieval.method == FOR_RECALL or not (about["use_labels"] or about["n_labels"]):
        return None
    used, training = table["relevant"][table["used"]], subject.firm_labels(with_audit=False)
    today = training.combine_first(subject.firm_labels(with_audit=True)).reindex(used.index)
    if today.isna().any() or not training.index.isin(used.index).all():
        return "labels"
    return "labels" if about["use_labels"] and (today.astype(bool) != used).any() else None


def _reader_has_changed(subject: Subject, about: Mapping[str, Any], table: pd.DataFrame) -> bool:
    """Whether it now says otherwise, or the learner that completed it has other hints."""
    if about["reader"] not in subject.predictions.readers():
        return False
    said = subject.predictions.table().set_index("doc_id")
    said = said.loc[(said["reader"] == about["reader"]) & said.index.isin(table.index), "relevant"]
    version = subject.predictions.version()
    return (
        len(said) != len(table) - about["n_unread"]
        or (said != table["relevant"][said.index]).any()
        or about.get("predictions", version) != version
    )


def _query(subject: Subject) -> str | None:
    query = usable_query(subject.settings.keywords)
    return show(query) if query else None


def can_learn(subject: Subject) -> bool:
    """Whether there are training labels of both kinds."""
    return subject.firm_labels(with_audit=False).nunique() == 2


def learner_is_behind(subject: Subject) -> bool:
    """Whether the learner could be frozen, and has not been as it is now."""
    return can_learn(subject) and _is_due(subject, LEARNER, LEARNER)


def _is_due(subject: Subject, name: str, method: str) -> bool:
    """A retrieval that the user froze under this name by another method is left alone."""
    for row in subject.retrievals.listed().itertuples():
        if row.name == name:
            return row.method == method and _change(subject, row) is not None
    return True


def freeze_for_audit(subject: Subject) -> None:
    """Freeze the learner and the bare query as they are now, and keep any that they replace."""
    labels = subject.firm_labels(with_audit=False)
    if learner_is_behind(subject):
        freeze(subject, LEARNER, LEARNER, labels, {}, use_labels=True, keep_earlier=True)
    if _query(subject) and _is_due(subject, BARE_QUERY, "keywords"):
        freeze(subject, "keywords", BARE_QUERY, labels, {}, use_labels=False, keep_earlier=True)


def extend_for_audit(subject: Subject, names: Collection[str]) -> None:
    """Let the learners and bare queries among these retrievals cover the documents added since.

    Their earlier documents stay as they were frozen, so an audit's answers there still score them.
    """
    labels = subject.firm_labels(with_audit=False)
    for row in subject.retrievals.listed().itertuples():
        if row.name not in names:
            continue
        if row.method == LEARNER and can_learn(subject):
            loop = subject.loop(labels)
            now = _table(subject, loop.scores(), loop.margins() > 0, labels)
        elif row.name.startswith(BARE_QUERY) and _query(subject):
            run = build(subject, "keywords", {}).run(
                subject.documents, np.arange(0), np.zeros(0, bool)
            )
            now = _table(subject, run.scores, run.retrieved, labels[:0])
        else:
            continue
        earlier = subject.retrievals.table(row.name)
        subject.retrievals.extend(row.name, pd.concat([earlier, now[len(earlier) :]]))


def saved_model(subjects: Subjects, name: str) -> dict[str, Any] | None:
    """The state of the method behind a retrieval, with a note if that is out of date."""
    subject = subjects.only()
    model = subject.retrievals.model(name)
    row = subject.retrievals.listed().set_index("name").loc[name]
    if row["method"] == FOR_RECALL:
        raise InputError(
            f"The recall of {name} was shown for the audited documents, and holds for no others.",
            "For documents like them, give the learner to {apply()}, and keep those that score "
            "{cutoff:.4g} or more.",
            kind="no_saved_model",
            cutoff=row["about"]["cutoff"],
        )
    if change := outdated(subject).get(name):
        say(outdated_note(name, change))
    if readers := row["about"].get("readers"):
        cause = (
            f"{name} had the answers of {readers} to go by. Further texts are scored without a "
            "reader, so its audit does not hold for them."
        )
        say(Message(cause, kind="without_readers", retrieval=name))
    return model


def outdated_note(name: str, change: str) -> Message:
    """That a frozen retrieval is no longer what the user has."""
    return Message(
        f"The {change} have changed since {name} was frozen, and it stays as it was.",
        "To take them in, freeze it again with {retrieve_by_reader()}."
        if change == _OWN_ANSWERS or name.endswith(WITH_LEARNER)
        else "To take them in, freeze it again with {retrieve()}.",
        kind="outdated",
        retrieval=name,
        change=change,
    )
