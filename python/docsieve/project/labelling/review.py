"""The training labels that deserve a second look."""

import numpy as np
import pandas as pd

from docsieve.errors import InputError, check_choice
from docsieve.project.retrieval.retrievals import can_learn
from docsieve.project.state.labels import disputed, in_words, tally
from docsieve.project.state.subject import Subject, Subjects

REASONS = ("codebook", "disputed", "unsure", "note", "doubtful")  # in the order of the queue


def review(subjects: Subjects, n: int | None, reason: str | None, wait: bool) -> pd.DataFrame:
    """The first ``n`` of the queue, or of those in it for this reason."""
    if reason is not None:
        check_choice("reason", reason, REASONS)
    if n is not None and n < 1:
        raise InputError(f"must be 1 or more; got {n}.", argument="n")
    subject = subjects.only()
    queue = _queue(subject, wait)
    queue = queue[queue["reason"] == reason] if reason else queue
    queue = queue.iloc[: n and int(n)]
    return subject.documents.show(queue.index).join(queue, on="doc_id")


def in_a_line(row: pd.Series) -> str:
    """A row of the queue, for the coder who checks it."""
    given = row["label"].replace("irrelevant", "not relevant")
    given = "differently" if row["reason"] == "disputed" else given
    by = f" by {row['labelled_by']}" if row["labelled_by"] else ""
    parts = [f"Labelled {given}{by}"]
    if row["reason"] == "codebook":
        parts.append("before the meaning changed")
    elif pd.notna(row["doubt"]):
        parts.append(f"the learner gives the other answer {row['doubt']:.0%}")
    line = ", ".join(parts)
    return f"{line}. Note: {row['note']}" if row["note"] else line


def _queue(subject: Subject, wait: bool) -> pd.DataFrame:
    """Every label that is not final, with its reason. Audits have their own rereading."""
    standing = subject.standing()
    standing = standing[~standing["doc_id"].isin(subject.audited())]
    votes, noted = tally(standing), standing[standing["note"] != ""]
    queue = pd.DataFrame({"label": in_words(votes["label"])})
    queue["labelled_by"] = standing.groupby("doc_id")["coder"].unique().map(", ".join)
    queue["note"] = noted.groupby("doc_id")["note"].agg("; ".join)
    queue["doubt"] = _doubts(subject, wait)

    meanings = standing.groupby("doc_id", sort=False)["meaning"].first()
    earlier = meanings < subject.codebook.meaning_since
    unsure, is_open = votes["label"].isna(), ~votes["settled"]
    in_dispute = queue.index.isin(disputed(standing))
    reasons = [earlier, in_dispute, unsure & is_open, queue["note"].notna() & is_open, is_open]
    queue["place"] = np.select(reasons, range(len(REASONS)), -1)
    queue["urgency"] = queue["doubt"].fillna(0)
    if earlier.any():
        queue.loc[earlier, "urgency"] = _likeness_to_change(subject, votes["label"], wait)

    queue = queue[queue["place"] >= 0]
    queue = queue.sort_values(["place", "urgency"], ascending=[True, False], kind="stable")
    queue["reason"] = np.array(REASONS)[queue["place"]]
    queue = queue[["reason", "label", "doubt", "labelled_by", "note"]].fillna({"note": ""})
    return queue.astype({"reason": "string", "labelled_by": "string", "note": "string"})


def _doubts(subject: Subject, wait: bool) -> pd.Series:
    """By id, the learner's probability of the other answer, had it not seen this label."""
    if not can_learn(subject):
        return pd.Series(dtype=float)
    labels = subject.firm_labels(with_audit=False)
    loop = subject.loop(labels, wait=wait)
    rows = sorted(loop.labels)
    held_out = pd.Series(loop.learner.held_out_, subject.documents.ids[rows])
    return (labels.astype(float) - held_out).abs()


def _likeness_to_change(subject: Subject, labels: pd.Series, wait: bool) -> pd.Series:
    """By id, how near each labelled document is to the words that changed in the codebook, and to
    the documents whose label has changed since."""
    codebook, documents = subject.codebook, subject.documents
    log = subject.log.standing([subject.number], superseded=True)
    before = tally(log[log["meaning"] < codebook.meaning_since])["label"].reindex(labels.index)
    relabelled = ((labels - before).abs() == 1).to_numpy()
    change = codebook.changed_words(codebook.meaning_since - 1)
    views, blocks = documents.features.views(subject.available_encoder(wait))
    likeness = pd.Series(0.0, labels.index)
    for name in views.keys() & {"words", "vectors"}:
        labelled = blocks[name][documents.ids.get_indexer(labels.index)]
        seeds = [views[name].transform([change]), labelled[relabelled]]
        for seed in (one for one in seeds if one.shape[0]):
            cosines = labelled @ np.asarray(seed.mean(axis=0)).ravel()
            likeness += (cosines - cosines.mean()) / (cosines.std() or 1)
    return likeness
