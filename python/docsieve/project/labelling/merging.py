"""New answers set against the log: which reading each one is, and what it would replace."""

import pandas as pd

from docsieve.errors import InputError, counted, listing
from docsieve.messages import Message
from docsieve.project.state.subject import Subjects
from docsieve.store.labels import READING, with_whose


def rereadings(entries: pd.DataFrame, subjects: Subjects) -> pd.Series:
    """The rereading that each entry belongs to; 0 for a first reading.

    A sheet or an export says so itself. Other answers are to what their coder was last asked,
    unless some of them show that an earlier batch has come in again.
    """
    log, numbers = subjects.first.log, entries["rereading"].fillna(0).astype(int)
    for coder, own in entries[entries["rereading"].isna()].groupby("coder"):
        asked = log.asked_again(coder).reindex(own["doc_id"]).set_axis(own.index)
        if asked.isna().all():
            continue
        if log.were_ever_given(list(subjects.names), own["doc_id"][asked.isna()]):
            continue
        if own["has_key"].all() and (earlier := _stored_as(own, subjects)) is not None:
            numbers[own.index] = earlier
            continue
        asked = asked.dropna().astype(int)
        awaited = log.open_rereadings()[["doc_id", "rereading"]].itertuples(index=False, name=None)
        all_open = set(zip(own["doc_id"][asked.index], asked, strict=True)) <= set(awaited)
        numbers[asked.index] = asked if all_open else asked.min()
    return numbers


def _stored_as(sheet: pd.DataFrame, subjects: Subjects) -> int | None:
    """The rereading of an earlier import with just these answers, if there is one."""
    answer = ["subject", "doc_id", "coder", "kind", "label"]
    answers = sorted(sheet[answer].to_numpy().tolist())
    for _, stored in subjects.standing().groupby("action"):
        if len(stored) == len(answers) and sorted(stored[answer].to_numpy().tolist()) == answers:
            return int(stored["rereading"].max())
    return None


def beside_earlier(entries: pd.DataFrame, subjects: Subjects) -> pd.DataFrame:
    """The entries, with the ``label_here``, ``note_here``, ``time_here`` and ``attested_here`` of
    the standing answer from the same reading, and whether their label ``was_given`` in it."""
    meanings = {
        (number, one.version): one.version if one.new_meaning else None
        for number, codebook in subjects.codebooks().items()
        for one in codebook.versions
    }
    since = pd.Series(meanings, dtype=float).groupby(level=0).ffill().fillna(1).astype(int)
    versions = pd.MultiIndex.from_frame(entries[["subject", "codebook"]])
    new = _as_readings(entries.assign(meaning=since.reindex(versions).to_numpy()))
    given = _as_readings(subjects.first.log.given(list(subjects.names), entries["doc_id"]))
    here = given.drop_duplicates(READING, keep="last").set_index(READING)
    new = new.join(here[["label", "note", "time", "attested"]].add_suffix("_here"), on=READING)
    answers = [pd.MultiIndex.from_frame(rows[[*READING, "label"]]) for rows in (new, given)]
    return new.assign(was_given=answers[0].isin(answers[1]))


def _as_readings(rows: pd.DataFrame) -> pd.DataFrame:
    """With the columns of a `READING`, in types that join whatever their source."""
    types = dict.fromkeys(["doc_id", "kind", "whose", "label"], object)
    types |= dict.fromkeys(["subject", "meaning", "rereading"], int)
    return with_whose(rows).astype(types)


def changes(entries: pd.DataFrame) -> pd.Series:
    """Whether each would put another label in place of a standing one."""
    return entries["label_here"].notna() & (entries["label_here"] != entries["label"])


def check_whose(entries: pd.DataFrame, source: str, coder: str, is_sheet: bool) -> None:
    """Refuse answers that may be a second person's, where they would replace the first's."""
    again = entries[entries["label_here"].notna() & (entries["kind"] == "label")]
    names = entries["coder"].unique()
    if coder and len(again) and len(names) == 1 and names[0].casefold() != coder.casefold():
        raise InputError(
            f"Nothing was stored: {source} has {names[0]} as its coder, who has answered for "
            f"{counted(again['doc_id'].nunique(), 'document')} of it already.",
            "If it is another's, empty its column of coders. If not, leave out {coder=}.",
            kind="whose_answers",
        )
    if is_sheet and len(unnamed := again[changes(again) & (again["coder"] == "")]):
        raise InputError(
            f"Nothing was stored: {source} names no coder, and differs from earlier answers "
            f"without a name, for {listing(unnamed['doc_id'].unique())}. Who coded it?",
            "Name a second person with {coder=}. To mend your own answers, withdraw the earlier "
            "import with {undo()}, or store these with {correct()}.",
            kind="whose_answers",
        )


def not_yet_here(entries: pd.DataFrame, vouched: bool) -> tuple[pd.DataFrame, list[Message]]:
    """Those of an export's rows that this study neither has, nor has since replaced."""
    outdated = changes(entries) & entries["was_given"]
    outdated &= entries["time"] <= entries["time_here"].fillna("").astype("string")
    same = (entries["label_here"] == entries["label"]) & (entries["note_here"] == entries["note"])
    if vouched:
        same &= entries["attested_here"] == 1
    notes = []
    if same.any():
        cause = f"The project already has {counted(same.sum(), 'answer')} of these."
        notes.append(Message(cause, kind="known_answers"))
    if outdated.any():
        ids = listing(entries["doc_id"][outdated].unique())
        cause = f"The answers for {ids} were changed here since, and stay as they are here."
        notes.append(Message(cause, kind="outdated_answers"))
    return entries[~(same | outdated).astype(bool)], notes


def replacements(entries: pd.DataFrame, is_sheet: bool) -> list[Message]:
    """What there is to say of the answers that these take the place of."""
    remedy = "If another person gave the new ones, {undo()} and add them under that name."
    if len(changed := entries[changes(entries)]):
        by = listing(name for name in changed["whose"].unique() if name)
        cause = (
            f"Replaced {counted(len(changed), 'earlier answer')}{by and f' by {by}'}, "
            f"for {listing(changed['doc_id'].unique())}."
        )
        return [Message(cause, remedy, "replaced_answers", n_answers=len(changed))]
    if is_sheet and (n_known := int(entries["label_here"].notna().sum())):
        cause = (
            f"The project already had {counted(n_known, 'answer')} of these, and counts each once."
        )
        return [Message(cause, remedy, "known_answers")]
    return []
