"""How far coders agree: the figure for a paper, and the same by pair and by round."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from docsieve.errors import check_choice, counted
from docsieve.project.labelling.gold import gold_readings, gold_table
from docsieve.project.state.labels import in_overlap
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.labelling.agreement import krippendorff_alpha
from docsieve.store.team import PacketStore

_FIGURES = ["alpha", "low", "high", "n_documents"]
_IN_WORDS = {
    "random": "{}, chosen at random from {}",
    "check": "{} that the check drew at random from the audit's sample, weighted by their "
    "probability of being drawn",
    "shared": "{} that several coders labelled, not chosen at random",
}


class _Scale(NamedTuple):
    """The answers that count. "unsure" and "cannot tell" are none."""

    answers: list[str]
    ordered: bool = False

    def alpha(self, readings: pd.DataFrame, weights: pd.Series | None = None) -> dict[str, Any]:
        given = {answer: readings["answer"] == answer for answer in self.answers}
        counts = pd.DataFrame(given).astype(int).groupby(readings["doc_id"].to_numpy()).sum()
        own = None if weights is None else weights[counts.index].to_numpy(float)
        figure = krippendorff_alpha(counts.to_numpy(int), ordered=self.ordered, weights=own)
        return figure | {"n_documents": int((counts.sum(axis=1) > 1).sum())}


_LABELS = _Scale(["relevant", "irrelevant"])


def agreement(subjects: Subjects, by: str | None = None, question: str | None = None) -> Any:
    """As `Project.agreement` describes it."""
    if by is not None:
        check_choice("by", by, ("pair", "round"))
    if question is not None:
        subjects = Subjects([subjects.asking(question)], subjects.every)
    if by is not None:
        return subjects.stacked(
            lambda one: {"pair": _by_pair, "round": _by_round}[by](one, question)
        )
    if not subjects.several:
        return _for_paper(subjects.first, question)
    return subjects.stacked(lambda one: pd.DataFrame([_for_paper(one, question)]))


def of_all_shared(subject: Subject) -> dict[str, Any]:
    """``alpha`` and ``n_documents`` of all first readings, however their documents were chosen."""
    readings, scale = _readings(subject, None)
    figure = scale.alpha(readings[readings["rereading"] == 0])
    return {name: figure[name] for name in ("alpha", "n_documents")}


def _readings(subject: Subject, question: str | None) -> tuple[pd.DataFrame, _Scale]:
    """Each coder's first ``answer`` for each document, unless they met it as gold."""
    standing = subject.standing()
    if question is None:
        readings, scale = standing.assign(answer=standing["label"]), _LABELS
    else:
        asked, readings = subject.question(question), subject.answers(question)
        meanings = standing.groupby("doc_id")["meaning"].max().reindex(readings["doc_id"])
        readings = readings[readings["meaning"] == meanings.to_numpy()]
        scale = _Scale(asked.answers, asked.ordered)
    whose = ["doc_id", "coder"]
    # A reader without a name may be any reader, so beside one a rereading is no second coder's.
    has_unnamed = (readings["coder"] == "").groupby(readings["doc_id"]).transform("any")
    readings = readings[~(has_unnamed & (readings["rereading"] > 0))]
    readings = readings[readings["kind"] == "label"].sort_values("rereading", kind="stable")
    readings = readings.drop_duplicates(whose).merge(
        gold_readings(subject)[whose], how="left", on=whose, indicator=True
    )
    return readings[readings["_merge"] == "left_only"], scale


def _for_paper(subject: Subject, question: str | None) -> dict[str, Any]:
    """From whichever random sample is the larger; without one, from all that were shared."""
    readings, scale = _readings(subject, question)
    samples, since = _read_twice_at_random(subject), _since_the_draw(subject, readings)
    at_random = since["doc_id"].isin([doc_id for ids in samples.values() for doc_id in ids])
    figures = {
        "random": scale.alpha(since[at_random & (since["rereading"] == 0)]),
        "check": _from_check(subject, since, scale),
    }
    source = max(figures, key=lambda name: figures[name]["n_documents"])
    if not figures[source]["n_documents"]:
        first = readings[readings["rereading"] == 0]
        is_gold = first["doc_id"].isin(gold_table(Subjects([subject], [subject]))["doc_id"])
        source, figures["shared"] = "shared", scale.alpha(first[~is_gold])
    n_documents = counted(figures[source]["n_documents"], "document")
    documents = _IN_WORDS[source].format(n_documents, " and ".join(samples))
    return figures[source] | {"at_random": source != "shared", "documents": documents}


def _since_the_draw(subject: Subject, readings: pd.DataFrame) -> pd.DataFrame:
    """Less those that left a document open, before an audit drew it."""
    return readings[readings["audit"].notna() | ~readings["doc_id"].isin(subject.audited())]


def _read_twice_at_random(subject: Subject) -> dict[str, list[str]]:
    """Of each random sample, the documents that had a second reader by no one's choice: those in
    the overlap, and those before the first that had none."""
    standing, settings = _since_the_draw(subject, subject.standing()), subject.settings
    first = standing[(standing["kind"] == "label") & (standing["rereading"] == 0)]
    n_read, earliest = first["doc_id"].value_counts(), first.sort_values("first_place")
    earliest = earliest.drop_duplicates("doc_id")
    is_random = (earliest["first_shown_by"] == "random") & earliest["audit"].isna()
    samples = {"the audit's sample": subject.audited(), "the corpus": earliest["doc_id"][is_random]}
    found = {}
    for name, ids in samples.items():
        is_twice = n_read.reindex(ids, fill_value=0).to_numpy() > 1
        by_lot = in_overlap(ids, settings.overlap, settings.seed)
        if (chosen := is_twice & (by_lot | np.minimum.accumulate(is_twice))).any():
            found[name] = ids[chosen].tolist()
    return found


def _from_check(subject: Subject, readings: pd.DataFrame, scale: _Scale) -> dict[str, Any]:
    """A checked document's first reading, and the first by another coder. Any further one was
    asked for because of those two."""
    probability = pd.Series(dtype=float)
    for number in subject.audits_of_this_meaning():
        checks = subject.audits.checks(number, subject.number).set_index("doc_id")["probability"]
        probability = probability.combine_first(checks[checks.index.isin(subject.audited())])
    own = readings[readings["doc_id"].isin(probability.index)].groupby("doc_id").head(2)
    return scale.alpha(own, 1 / probability)


def _by_pair(subject: Subject, question: str | None) -> pd.DataFrame:
    readings, scale = _readings(subject, question)
    rows = [
        {
            "first": one,
            "second": other,
            **scale.alpha(readings[readings["coder"].isin([one, other])]),
        }
        for one, other in combinations(sorted(readings["coder"].unique()), 2)
    ]
    return _table(rows, "first", "second")


def _by_round(subject: Subject, question: str | None) -> pd.DataFrame:
    """A document belongs to each round in which a further coder read it."""
    readings, scale = _readings(subject, question)
    readings = readings.sort_values("action", kind="stable")
    readings = readings.assign(round=_rounds(subject, readings))
    rows = []
    for name, own in readings[readings.duplicated("doc_id")].groupby("round", sort=False):
        until = readings["doc_id"].map(own.groupby("doc_id")["action"].max()).astype(float)
        rows.append({"round": name, **scale.alpha(readings[readings["action"] <= until])})
    of_gold = gold_readings(subject).rename(columns={"label": "answer"})
    practice, hidden = (
        [{"round": name, **scale.alpha(of_gold[of_gold["is_practice"] == practised])}]
        * (question is None)
        for name, practised in (("practice", True), ("spot checks", False))
    )
    return _table([*practice, *rows, *hidden], "round")


def _rounds(subject: Subject, readings: pd.DataFrame) -> pd.Series:
    items = PacketStore(subject.log.study).items()
    numbers = items[items["task"] == "training"].groupby("action")["number"].first()
    packet = readings["action"].map(" " + numbers.astype(str)).fillna("").astype(str)
    audit = "audit " + readings["audit"].astype(str)
    rounds = ("training" + packet).mask(readings["audit"].notna(), audit)
    return rounds.mask(readings["rereading"] > 0, "check")


def _table(rows: list[dict[str, Any]], *keys: str) -> pd.DataFrame:
    table = pd.DataFrame([row for row in rows if row["n_documents"]], columns=[*keys, *_FIGURES])
    return table.astype(dict.fromkeys(_FIGURES, float) | {"n_documents": int})
