"""The coders' work: storing and withdrawing labels."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from docsieve.errors import InputError, check_choice, listing
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.project.labelling import follow_ups, gold, merging, returns
from docsieve.project.labelling.answers import Answers, Submission, read_submission
from docsieve.project.state.codebook import late_answers
from docsieve.project.state.labels import disputed, tally
from docsieve.project.state.subject import Subject, Subjects

IMPORTED = "imported"  # the coder of labels that came with the corpus
CHOSEN = "chosen"  # in place of a strategy: the coder picked the document

_AS_GIVEN = {"relevant": True, "irrelevant": False, "unsure": "unsure"}
_COLUMNS = ["doc_id", "label", "coder", "note", "kind", "audit", "shown_by", "time"]
_NO_RECEIPTS = pd.DataFrame(columns=["kind", "coder"])
_BULK = 50  # documents in one call; more than a usual batch


class Coding:
    """The labels of these subjects."""

    def __init__(self, subjects: Subjects) -> None:
        self._subjects, self._log = subjects, subjects.first.log

    def add(
        self,
        kind: str,
        answers: Answers,
        coder: str,
        note: str,
        id: str,
        label: str,
        answered_by: str | None,
    ) -> int:
        """Store answers of the ``kind`` ``label`` or ``settle``, and return their number."""
        check_source(answered_by)
        if returns.is_returned(answers):
            return self._take_back(Path(str(answers)), kind, coder, are_chosen=False)
        given = read_submission(answers, self._subjects, kind, coder.strip(), note, id, label)
        return self._store(given, coder.strip(), answered_by)

    def correct(
        self, answers: Answers, coder: str, note: str, id: str, label: str, answered_by: str | None
    ) -> int:
        """Store final labels for documents that the coder chose, knowing what the learner says."""
        check_source(answered_by)
        if returns.is_returned(answers):
            return self._take_back(Path(str(answers)), "settle", coder, are_chosen=True)
        given = read_submission(answers, self._subjects, "settle", coder.strip(), note, id, label)
        return self._store(self._as_chosen(given), coder.strip(), answered_by)

    def _take_back(self, file: Path, kind: str, coder: str, are_chosen: bool) -> int:
        """A packet's file is stored whole, whichever of its subjects the call is about."""
        whole = Coding(Subjects(self._subjects.every, self._subjects.every))
        given, receipts, notes = returns.read_returned(file.expanduser(), whole._subjects, kind)
        n_stored = 0
        if given is not None:
            given = whole._as_chosen(given) if are_chosen else given
            n_stored = whole._store(given, coder.strip(), "people", receipts.assign(kind=kind))
        for note in notes:
            say(note)
        return n_stored

    def _as_chosen(self, given: Submission) -> Submission:
        entries = given.entries
        audited = pd.concat(
            entries[(entries["subject"] == one.number) & entries["doc_id"].isin(one.audited())]
            for one in self._subjects
        )
        if len(audited):
            raise InputError(
                f"Nothing was stored: an audit has drawn {listing(audited['doc_id'].unique())}. "
                "Changing its answers where the learner disagrees would flatter the learner.",
                "Audit answers are checked blind, with {reread_batch()}.",
                kind="audited_document",
            )
        return given._replace(entries=entries.assign(shown_by=CHOSEN))

    def _store(
        self,
        given: Submission,
        coder: str,
        answered_by: str | None,
        receipts: pd.DataFrame = _NO_RECEIPTS,
    ) -> int:
        entries = given.entries.assign(coder=self._known_names(given.entries["coder"]))
        if not given.is_export:
            entries = follow_ups.without_new_readings(entries, self._subjects, given.source)
        late = entries[entries["label"].isna() & entries["answers"].astype(bool)]
        entries = entries.dropna(subset="label")
        entries = entries.assign(rereading=merging.rereadings(entries, self._subjects))
        if "is_gold" not in entries:  # a packet knows which are
            is_gold = gold.is_practice(entries, self._subjects) & (not given.is_export)
            entries = entries.assign(is_gold=is_gold, is_practice=True)
        of_gold, entries = entries[entries["is_gold"]], entries[~entries["is_gold"]].copy()
        if given.is_export:
            late = late.assign(rereading=late["rereading"].fillna(0))
        else:
            late = follow_ups.with_earlier_readings(late, entries, self._subjects, given.source)
        answers = follow_ups.one_by_one(entries, late)
        entries["shown_by"] = entries["shown_by"].astype(object).replace({"": None})
        entries = merging.beside_earlier(entries, self._subjects)
        notes: list[Message] = []
        named = "" if coder == IMPORTED else coder
        if given.is_export:
            entries, notes = merging.not_yet_here(entries, vouched=answered_by is not None)
            answers = follow_ups.not_yet_here(answers, self._subjects)
        else:
            merging.check_whose(entries, given.source, named, given.is_sheet)
        is_anyones = given.is_sheet and not given.is_export
        notes += follow_ups.replacements(answers, self._subjects, given.source, is_anyones)
        stored = pd.concat(rows[["doc_id", "coder", "rereading"]] for rows in (entries, answers))
        attested = answered_by is not None or self._plainly_by_people(stored)
        self._log.append(entries, answers, of_gold, receipts, attested=attested)
        if len(of_gold):
            gold.say_scores(of_gold, self._subjects)
        notes += merging.replacements(entries, given.is_sheet)
        for note in [*notes, *follow_ups.left_open(entries, self._subjects)]:
            say(note)
        if not attested:
            say(unattested(stored["doc_id"].nunique()))
        others = entries["coder"][entries["coder"].str.casefold() != coder.casefold()]
        if named and len(others):
            cause = f"Stored under the names in the column coder: {listing(others.unique())}."
            say(Message(cause, kind="other_coders"))
        for subject in self._subjects:
            own = (rows["codebook"][rows["subject"] == subject.number] for rows in (entries, late))
            versions = pd.concat(own)
            if n_earlier := int((versions < subject.codebook.meaning_since).sum()):
                say(self._subjects.about(subject, late_answers(n_earlier)))
        return follow_ups.n_readings(entries, answers)

    def _known_names(self, coders: pd.Series) -> pd.Series:
        typed = coders.groupby(coders.str.casefold()).transform("first")
        known = {name: self._log.known_as(name) for name in typed.unique()}
        return typed.map(known).astype("string")

    def _plainly_by_people(self, entries: pd.DataFrame) -> bool:
        """Whether they are few, or are named coders' answers to what they were asked."""
        if entries["doc_id"].nunique() < _BULK:
            return True
        asked = [*self._log.handed_out(), *self._subjects.first.audits.drawn()]
        was_asked = entries["doc_id"].isin(asked) & (entries["coder"] != "")
        return bool((was_asked | (entries["rereading"] > 0)).all())

    def undo(self, coder: str, doc_id: str | None, among: Iterable[int] | None = None) -> list[str]:
        """Withdraw the coder's last action, or last ``among`` these, and return its documents."""
        numbers = list(self._subjects.names)
        others = {one.number: one.name for one in self._subjects.every if one.number not in numbers}
        before = self._log.standing(list(others))
        undone = self._log.undo(numbers, self._log.known_as(coder), doc_id, among)
        if not undone:
            coders = listing(f'"{name}"' for name in self._subjects.standing()["coder"].unique())
            raise InputError(
                f'"{coder}" has nothing to undo. Labels are from {coders or "no one"}.',
                "Name the coder with {coder=}.",
                kind="nothing_to_undo",
            )
        gone = before[~before["action"].isin(self._log.standing(list(others))["action"])]
        if len(gone):
            names = listing(gone["subject"].map(others).unique(), 30)
            cause = f"The answers for {names} came in the same call, and were withdrawn too."
            say(Message(cause, kind="undone_together"))
        return undone

    def standing(self, *, for_file: bool = False) -> pd.DataFrame:
        """The standing labels, in words, in the order given. A file says whose they are."""
        standing = follow_ups.beside_labels(self._subjects.standing(), self._subjects)
        table = standing[[*_COLUMNS, "rereading", "codebook", *self._subjects.questions]]
        if self._subjects.several or (for_file and len(self._subjects.every) > 1):
            table.insert(0, "subject", standing["subject"].map(self._subjects.names))
        return table

    def labels(self) -> pd.DataFrame:
        """`standing`, with each label as `add` takes it."""
        standing = self.standing()
        return standing.assign(label=standing["label"].map(_AS_GIVEN).astype(object))

    def counts(self) -> dict[str, int]:
        """The documents that have a label; those relevant to any subject; those open for any."""
        labels = pd.concat(tally(subject.standing())["label"] for subject in self._subjects)
        return {
            "n_labelled": labels.index.nunique(),
            "n_relevant": labels.index[labels == 1].nunique(),
            "n_open": labels.index[labels.isna()].nunique(),
        }

    def disagreements(self) -> pd.DataFrame:
        """The disputed documents, and who says what."""
        return self._subjects.stacked(_disagreements)


def check_import(import_labels: bool, n_subjects: int, answered_by: str | None) -> None:
    """Refuse, before a project is made, labels that it could not take from its corpus."""
    check_source(answered_by)
    if import_labels and n_subjects > 1:
        raise InputError(
            "One column of labels cannot answer for several subjects.",
            "Start the project without it, then give a column for each to {add_labels()}.",
        )


def check_source(answered_by: str | None) -> None:
    """Refuse a model's answers, which are never labels."""
    if answered_by is not None:
        check_choice("answered_by", answered_by, ("people", "model"))
    if answered_by == "model":
        raise InputError(
            "Nothing was stored: only people's answers are labels. An audit that a model answers "
            "shows how well a retrieval agrees with that model, and overstates recall.",
            "Store them with {add_predictions()}, and the audit will score the model too.",
            kind="model_answers",
        )


def unattested(n_documents: int) -> Message:
    """The question that stays with labels which came in bulk from an unknown source."""
    return Message(
        f"Who answered? Labels for {n_documents:,} documents came in bulk, and count as the truth "
        "only if people gave them.",
        'If so, add them again with {answered_by="people"}. If a model did, withdraw them with '
        "{undo()} and store them with {add_predictions()}.",
        kind="unattested_labels",
        n_documents=n_documents,
    )


def _disagreements(subject: Subject) -> pd.DataFrame:
    standing = subject.standing()
    table = subject.documents.show(disputed(standing))
    for kind in ("relevant", "irrelevant"):
        coders = standing[standing["label"] == kind].groupby("doc_id")["coder"].agg(", ".join)
        table[kind] = table["doc_id"].map(coders)
    return table
