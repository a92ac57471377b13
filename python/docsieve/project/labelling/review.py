"""The training labels that deserve a second look."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from docsieve.errors import InputError, check_choice
from docsieve.project.labelling.coding import CHOSEN
from docsieve.project.retrieval.retrievals import can_learn
from docsieve.project.state.labels import disputed, in_words, tally
from docsieve.project.state.subject import Subject, Subjects

REASONS = ("codebook", "disputed", "unsure", "note", "doubtful")  # in the order of the queue


def review(
    subjects: Subjects, n: int | None, reason: str | None, wait: bool, last: Sequence[str] = ()
) -> pd.DataFrame:
    """The first ``n`` of the queue, or of those in it for this reason.

    The documents that come ``last`` do so in that order, and only when there are no others.
    """
    if reason is not None:
        check_choice("reason", reason, REASONS)
    if n is not None and n < 1:
        raise InputError(f"must be 1 or more; got {n}.", argument="n")
    subject = subjects.only()
    queue = _queue(subject, wait)
    queue = queue[queue["reason"] == reason] if reason else queue
    put_off = pd.Index(last).drop_duplicates(keep="last").intersection(queue.index, sort=False)
    queue = queue.drop(put_off) if len(put_off) < len(queue) else queue.loc[put_off]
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


def n_to_review(subject: Subject) -> dict[str, int]:
    """For each reason, the number of labels in the queue. It needs no learner."""
    places = _labels(subject)["place"]
    return {reason: int((places == place).sum()) for place, reason in enumerate(REASONS)}


def _labels(subject: Subject) -> pd.DataFrame:
    """Each label with its reason's ``place``, or -1 if it is final. Audits have their own check."""
    standing = subject.standing()
    standing = standing[~standing["doc_id"].isin(subject.audited())]
    votes, noted = tally(standing), standing[standing["note"] != ""]
    queue = pd.DataFrame({"label": in_words(votes["label"])})
    queue["labelled_by"] = standing.groupby("doc_id")["coder"].unique().map(", ".join)
    queue["note"] = noted.groupby("doc_id")["note"].agg("; ".join)

    meanings = standing.groupby("doc_id", sort=False)["meaning"].first()
    earlier = meanings < subject.codebook.meaning_since
    is_open = ~votes["settled"]
    was_chosen = queue.index.isin(standing.loc[standing["shown_by"] == CHOSEN, "doc_id"])
    unsure = votes["label"].isna() & (is_open | was_chosen)
    in_dispute = queue.index.isin(disputed(standing))
    reasons = [earlier, in_dispute, unsure, queue["note"].notna() & is_open, is_open]
    return queue.assign(place=np.select(reasons, range(len(REASONS)), -1), vote=votes["label"])


def _queue(subject: Subject, wait: bool) -> pd.DataFrame:
    """Every label that is not final, with its reason, the most urgent first."""
    queue = _labels(subject)
    queue["doubt"] = _doubts(subject, wait)
    queue["urgency"] = queue["doubt"].fillna(0)
    if (earlier := queue["place"] == REASONS.index("codebook")).any():
        queue.loc[earlier, "urgency"] = _likeness_to_change(subject, queue["vote"], wait)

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
