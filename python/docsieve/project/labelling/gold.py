"""Gold documents, whose answers are known: for a coder's practice, and for hidden spot checks.

They stand in one seeded order. Practice takes from its front and spot checks from its back, so
that what one coder is told in practice gives away no other coder's spot check.
"""

from collections.abc import Collection

import pandas as pd

from docsieve.errors import InputError, counted, listing
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.project.labelling.answers import Answers, read_submission
from docsieve.project.state.labels import lottery
from docsieve.project.state.subject import Subject, Subjects
from docsieve.store.team import GoldStore, PacketStore

_PER_SPOT_CHECK = 20  # documents of a packet


def set_gold(subjects: Subjects, given: Answers, id: str, label: str) -> int:
    """Store known answers, and return the number of gold documents."""
    submission = read_submission(given, subjects, "label", "", "", id, label, notes="reason")
    rows = submission.entries.dropna(subset="label").rename(columns={"note": "reason"})
    contradicts = rows.groupby(["subject", "doc_id"])["label"].transform("nunique") > 1
    if contradicts.any():
        raise InputError(
            f"Nothing was stored: rows {listing(rows['row'][contradicts].unique())} of "
            f"{submission.source} give a document more than one label.",
            "Keep one row for each gold document.",
        )
    rows = rows.drop_duplicates(["subject", "doc_id"], keep="last")
    GoldStore(subjects.first.log.study).save(
        rows[["subject", "doc_id", "label", "reason", "answers"]]
    )
    return gold_table(subjects)["doc_id"].nunique()


def _of_this_meaning(rows: pd.DataFrame, subjects: Collection[Subject] | Subjects) -> pd.DataFrame:
    meanings = {one.number: one.codebook.meaning_since for one in subjects} if len(rows) else {}
    return rows[rows["meaning"] == rows["subject"].map(meanings)]


def gold_table(subjects: Subjects) -> pd.DataFrame:
    """``subject``, ``doc_id``, ``label``, ``reason`` and ``answers``. A change in the codebook's
    meaning ends the gold that came before it."""
    return _of_this_meaning(GoldStore(subjects.first.log.study).table(), subjects)


def gold_readings(subject: Subject) -> pd.DataFrame:
    """Each coder's answers in practice and spot checks, in order. In practice the first counts,
    since the right one is shown after it."""
    readings = _of_this_meaning(GoldStore(subject.log.study).readings(), [subject])
    whose = ["doc_id", "coder", "is_practice"]
    is_extra = readings.duplicated(whose).where(
        readings["is_practice"], readings.duplicated(whose, keep="last")
    )
    return readings[~is_extra.astype(bool)].drop_duplicates(["doc_id", "coder"])


def met_as_gold(subject: Subject) -> pd.DataFrame:
    """Each ``coder`` and ``doc_id`` of a practice or a spot check, answered or still out."""
    items, whose = PacketStore(subject.log.study).items(), ["coder", "doc_id"]
    met = [items.loc[items["is_gold"], whose], GoldStore(subject.log.study).readings()[whose]]
    return pd.concat(met).drop_duplicates()


def gold_met(subject: Subject) -> pd.DataFrame:
    """The gold that any coder has met: ``doc_id``, ``label``, and a column for each question."""
    gold = gold_table(Subjects([subject], [subject]))
    gold = gold[gold["doc_id"].isin(met_as_gold(subject)["doc_id"])]
    return gold[["doc_id", "label"]].join(pd.DataFrame(gold["answers"].tolist(), gold.index))


def for_practice(subjects: Subjects) -> pd.Index:
    """The gold documents in their order, less those that an audit needs read blind."""
    first, ids = subjects.first, pd.Index(gold_table(subjects)["doc_id"].unique())
    if ids.empty:
        return ids
    asked = [*first.audits.drawn(), *first.log.open_rereadings()["doc_id"]]
    ids = ids[~ids.isin(asked)]
    return ids[lottery(ids, f"gold {first.settings.seed}").argsort()]


def _unseen(subjects: Subjects, coder: str, *, or_unanswered: bool) -> pd.Index:
    """Those that the coder has never been shown, or else has yet to answer in practice."""
    study, ids = subjects.first.log.study, for_practice(subjects)
    if ids.empty:
        return ids
    items = PacketStore(study).items()
    items = items[(items["task"] != "practice") | (not or_unanswered)]
    shown = pd.concat([items, GoldStore(study).readings(), subjects.standing()])
    return ids[~ids.isin(shown.loc[shown["coder"] == coder, "doc_id"])]


def practice_batch(subjects: Subjects, n: int | None, coder: str) -> pd.DataFrame:
    """Gold documents that are new to the coder. By default, half of the gold."""
    if gold_table(subjects).empty:
        cause = "There are no gold documents for the codebook's present meaning."
        raise InputError(cause, "Give some with {set_gold()}.", kind="no_gold")
    if not (coder := subjects.first.log.known_as(coder)):
        raise InputError("needs a name, since practice is one person's.", argument="coder")
    n = -(-len(for_practice(subjects)) // 2) if n is None else int(n)
    unseen = _unseen(subjects, coder, or_unanswered=True)
    return subjects.first.documents.show(unseen[: max(n, 0)].tolist(), coder)


def spot_checks(subjects: Subjects, coder: str, batch: pd.Series) -> list[str]:
    """The gold documents to hide in a batch, as long as some are new to the coder."""
    unseen = _unseen(subjects, coder, or_unanswered=False)
    return unseen[~unseen.isin(batch)][::-1][: -(-len(batch) // _PER_SPOT_CHECK)].tolist()


def is_practice(entries: pd.DataFrame, subjects: Subjects) -> pd.Series:
    """Whether each is a named coder's first answer to a gold document that no audit asks for."""
    is_gold = entries["doc_id"].isin(for_practice(subjects))
    if not is_gold.any():
        return is_gold
    whose, standing = ["doc_id", "coder"], subjects.standing()
    is_revised = pd.MultiIndex.from_frame(entries[whose]).isin(
        pd.MultiIndex.from_frame(standing[whose])
    )
    is_first = (entries["kind"] == "label") & (entries["rereading"] == 0) & ~is_revised
    return (is_gold & is_first & (entries["coder"] != "")).astype(bool)


def say_scores(readings: pd.DataFrame, subjects: Subjects) -> None:
    """Say how each coder did on these gold documents, and what they noted. A single answer,
    as at the terminal, is followed by the reason."""
    gold = gold_table(subjects).set_index(["subject", "doc_id"])[["label", "reason"]]
    gold = gold.rename(columns={"label": "gold"})
    scored = readings.join(gold, on=["subject", "doc_id"], how="inner")
    for (coder, practised), own in scored.groupby(["coder", "is_practice"]):
        missed = own.loc[own["label"] != own["gold"], "doc_id"].unique()
        n_documents = own["doc_id"].nunique()
        reasons = own.loc[own["reason"] != "", "reason"].unique() if n_documents == 1 else []
        noted = own[own["note"] != ""].drop_duplicates("doc_id")
        parts = [
            f"{coder} matched the gold on {n_documents - len(missed):,} of "
            + counted(n_documents, "practice document" if practised else "spot check")
            + (f". Missed ids: {listing(missed)}." if len(missed) else "."),
            "Such answers are kept apart from the labels.",
            *(f'The reason for the gold: "{reason}"' for reason in reasons if practised),
            *(f'Note on {row.doc_id}: "{row.note}"' for row in noted.itertuples()),
        ]
        facts = {"coder": coder, "n_documents": n_documents, "missed": list(missed)}
        say(Message(" ".join(parts), kind="practice" if practised else "spot_checks", **facts))
