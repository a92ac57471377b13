"""A subject's readers: storing their answers, freezing them, and setting them against coders'."""

from collections.abc import Mapping
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from docsieve.errors import InputError, counted, listing
from docsieve.messages import Message
from docsieve.methods.llm.language_model import PAID_FAILURES
from docsieve.methods.runs import require_both_classes
from docsieve.progress import say
from docsieve.project.audit.audit import blind_documents
from docsieve.project.retrieval import retrievals, runs
from docsieve.project.retrieval.predictions import read_predictions
from docsieve.project.retrieval.retrievals import (
    BARE_QUERY,
    EXTERNAL,
    LEARNER,
    READER,
    WITH_LEARNER,
)
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.audit.sample import inclusion_probabilities
from docsieve.store.predictions import Prediction

_BEYOND_CHANCE = 4.0  # standard deviations
_LISTED = {
    "reader": "string",
    "model": "string",
    "codebook": "Int64",
    **dict.fromkeys(["n_answered", "n_yes", "n_failed", "n_labelled", "n_disagreed"], int),
    "n_left": int,
    **dict.fromkeys(["n_calls", "input_tokens", "output_tokens"], "Int64"),
    "prompt": "string",
}


def reserved_names(subject: Subject) -> set[str]:
    """The names of retrievals that a reader's must not replace."""
    frozen = subject.retrievals.listed()
    return {LEARNER, BARE_QUERY, *frozen.loc[~frozen["method"].isin([EXTERNAL, READER]), "name"]}


def add_predictions(subject: Subject, predictions: Any, name: str | None) -> int:
    """Store answers that were made elsewhere, and return their number."""
    read = read_predictions(subject, predictions)
    name = _named_after(subject, predictions, read) if name is None else name
    asked = "model" in subject.predictions.readers().get(name, {})
    if not name.strip() or name in reserved_names(subject) or asked:
        raise InputError(f'Predictions cannot be called "{name}".', "Give another {name=}.")
    if read.empty:
        raise InputError("Nothing was stored: no row has a yes or a no.", kind="no_predictions")
    earlier = subject.predictions.table().query("reader == @name")
    follows_audit = _follows_an_audit(subject, pd.concat([earlier["doc_id"], read["doc_id"]]))
    answers = map(Prediction, *(read[column].tolist() for column in Prediction._fields))
    about = {"follows_audit": follows_audit}
    subject.predictions.add(name, about, subject.codebook.version, answers)
    both = read.merge(earlier, on="doc_id", suffixes=("", "_earlier"))
    if n_changed := int((both["relevant"] != both["relevant_earlier"]).sum()):
        cause = f"Replaced {counted(n_changed, 'earlier answer')} by {name}."
        say(Message(cause, "Give another model or prompt its own {name=}.", "replaced_answers"))
    if follows_audit:
        cause = (
            f"{name} has answered for an audit's documents far more than for others like them. "
            "The learner will not use it, since the audit would then flatter the learner."
        )
        say(Message(cause, "Choose its documents without regard to the audit.", "follows_audit"))
    freeze_if_complete(subject, name)
    return len(read)


def _named_after(subject: Subject, file: Any, read: pd.DataFrame) -> str:
    """The file's name, with a number unless the file has all that the reader of that name said."""
    if not isinstance(file, str | Path):
        raise InputError("is needed for predictions that are not in a file.", argument="name")
    stem, readers = Path(file).stem, subject.predictions.readers()
    earlier = subject.predictions.table().merge(read, "left", ["doc_id", "relevant"])
    is_kept = earlier["answers"].notna() & np.isclose(
        earlier["score_x"], earlier["score_y"], equal_nan=True
    )
    for question in subject.codebook.questions:
        said = earlier.merge(subject.predictions.answers(question), "left", ["reader", "doc_id"])
        now = said["answers"].astype(object).str.get(question).astype("string")
        is_kept &= said["answer"].isna() | (said["answer"] == now).fillna(False)
    taken = {*reserved_names(subject), *earlier.loc[~is_kept, "reader"]}
    taken |= {name for name, about in readers.items() if "model" in about}
    taken |= set(subject.retrievals.names()) - set(readers)
    name = next(one for one in chain([stem], (f"{stem}-{n}" for n in count(2))) if one not in taken)
    if name != stem:
        cause = f"These answers are stored as {name}, since {stem} stands for others."
        say(Message(cause, "To replace those, give that {name=}.", "numbered_reader", reader=name))
    return name


def remove(subject: Subject, reader: str) -> None:
    """Delete a reader and its retrievals, but for those that an audit was drawn with."""
    facts_of(subject, reader)
    latest = max(subject.audits.numbers(subject.number), default=0)
    frozen = subject.retrievals.listed().set_index("name")["about"]
    own = {name: about for name, about in frozen.items() if about.get("reader") == reader}
    kept = [name for name, about in own.items() if about["after_audit"] < latest]
    with runs.running(subject, reader):
        subject.predictions.remove(reader, own.keys() - kept)
    if kept:
        cause = f"The retrieval {listing(kept)} stays, since an audit's estimates rest on it."
        say(Message(cause, kind="retrieval_kept"))


def _follows_an_audit(subject: Subject, answered: pd.Series) -> bool:
    """Whether an audit drew more of these documents than its design makes likely."""
    for number in subject.audits.numbers(subject.number):
        frame = subject.audits.frame(number)
        drawn = frame["doc_id"].isin(subject.audits.items(number)["doc_id"]).to_numpy()
        covered = frame["doc_id"].isin(answered).to_numpy()
        chance = inclusion_probabilities(frame["strata"].to_numpy(), drawn)
        at_random = covered & (chance < 1)
        excess = (drawn - chance)[at_random].sum()
        if excess > 1 + _BEYOND_CHANCE * np.sqrt((chance * (1 - chance))[at_random].sum()):
            return True
    return False


def freeze_if_complete(subject: Subject, name: str) -> None:
    """A reader that has answered for every document is a retrieval."""
    if (subject.predictions.table()["reader"] == name).sum() == len(subject.documents.ids):
        retrieve(subject, name)


def retrieve(subject: Subject, reader: str, name: str | None = None) -> pd.DataFrame:
    """Freeze a reader's answers as a retrieval. The learner decides where it gave none."""
    about, ids = facts_of(subject, reader), subject.documents.ids
    answers = subject.predictions.table().query("reader == @reader").set_index("doc_id")
    name = name or reader + WITH_LEARNER * (len(answers) < len(ids))
    if name in reserved_names(subject):
        raise InputError(f'The name "{name}" is taken by another method.', "Give another {name=}.")
    if about.get("follows_audit"):
        raise InputError(
            f"The documents that {reader} has read were chosen by an audit, which cannot score it.",
            "Add its answers for the others with {add_predictions()}.",
            kind="follows_audit",
        )
    answers = answers[["relevant", "score"]].astype(float).reindex(ids)
    relevant, unread = answers["relevant"].to_numpy() == 1, answers["relevant"].isna().to_numpy()
    scores = answers["score"].fillna(answers["relevant"]).to_numpy(copy=True)
    used = ids.isin(list(dict(about.get("example_labels", []))))
    if unread.any():
        labels = subject.firm_labels(with_audit=False)
        require_both_classes(labels, "The learner decides where a reader has not, so label more.")
        loop = subject.loop(labels)
        relevant[unread], scores[unread] = loop.margins()[unread] > 0, loop.scores()[unread]
        used |= ids.isin(labels.index)
        cause = f"In {name}, the learner decides on the {unread.sum():,} documents left unread."
        say(Message(cause, kind="with_learner", retrieval=name))
    table = pd.DataFrame({"doc_id": ids, "score": scores, "relevant": relevant, "used": used})
    facts = {"use_labels": False, "reader": reader, "n_unread": int(unread.sum())}
    facts |= {"predictions": subject.predictions.version()} if unread.any() else {}
    facts |= {"model": about["model"]} if "model" in about else {}
    retrievals.store(subject, name, READER if "model" in about else EXTERNAL, table, facts)
    return table.drop(columns="used")


def paid_failures(about: Mapping[str, Any]) -> list[str]:
    """The documents on which a reader did reply, but gave no answer."""
    return [doc_id for doc_id, kind in about.get("failures", {}).items() if kind in PAID_FAILURES]


def facts_of(subject: Subject, reader: str) -> dict[str, Any]:
    """What the study holds about a reader."""
    readers = subject.predictions.readers()
    if reader not in readers:
        raise InputError(
            f'There is no reader "{reader}". There are: {listing(readers) or "none yet"}.',
            "Add one with {ask()} or {add_predictions()}.",
            kind="no_reader",
            name=reader,
        )
    return readers[reader]


def listed(subject: Subject) -> pd.DataFrame:
    """A row per reader, as `Project.readers` describes it."""
    answers, compared, rows = subject.predictions.table(), _beside_labels(subject), []
    for name, about in subject.predictions.readers().items():
        own, labelled = answers[answers["reader"] == name], compared[compared["reader"] == name]
        n_left = max(about.get("n_wanted", 0) - len(own) - len(paid_failures(about)), 0)
        is_ended = (own["codebook"] < subject.codebook.meaning_since).any()
        rows.append(
            {
                "reader": name,
                "model": about.get("model"),
                "codebook": own["codebook"].max(),
                "n_answered": len(own),
                "n_yes": own["relevant"].sum(),
                "n_failed": len(about.get("failures", {})),
                "n_labelled": len(labelled),
                "n_disagreed": (labelled["relevant"] != labelled["label"]).sum(),
                "n_left": 0 if is_ended else n_left,
                **{name: about.get(name) for name in ("n_calls", "input_tokens", "output_tokens")},
                "prompt": about.get("prompt"),
            }
        )
    return pd.DataFrame(rows, columns=list(_LISTED)).astype(_LISTED)


def disagreements(subject: Subject, reader: str | None) -> pd.DataFrame:
    """The labelled documents on which readers say the opposite, their surest first."""
    table = _beside_labels(subject)
    if reader is not None:
        facts_of(subject, reader)
        table = table[table["reader"] == reader]
    table = table[table["relevant"] != table["label"]]
    sureness = (table["score"] - 0.5).abs()
    table = table.loc[sureness.sort_values(ascending=False, kind="stable").index]
    texts = subject.documents.show(table["doc_id"].tolist())["text"]
    table = table[["reader", "doc_id", "label", "relevant", "score"]].reset_index(drop=True)
    return table.assign(text=texts)


def _beside_labels(subject: Subject) -> pd.DataFrame:
    """The answers with the coders' ``label``. An audit stays blind until it is finished."""
    labels = subject.present_labels()
    labels = labels[~labels.index.isin(blind_documents(Subjects([subject], [subject])))]
    answers = subject.predictions.table()
    answers = answers[answers["doc_id"].isin(labels.index)]
    return answers.assign(label=labels[answers["doc_id"]].to_numpy(bool))
