"""The export's columns for follow-up questions."""

import pandas as pd

from docsieve.project.retrieval.predicted_answers import Predictor
from docsieve.project.state.questions import PREDICTED, Question
from docsieve.project.state.subject import Subject


def answer_columns(subject: Subject, relevant: pd.Series) -> dict[str, pd.Series]:
    """For each question the answer of each ``relevant`` document, and whether it is predicted."""
    columns = {}
    for name, question in subject.codebook.questions.items():
        read = _standing(subject, question).reindex(relevant.index).where(relevant.fillna(True))
        answers, unread = read.astype(object), relevant.fillna(False) & read.isna()
        if unread.any() and (predictor := for_export(subject, question)).is_taught:
            answers = answers.mask(unread, predictor.probabilities().idxmax(axis=1))
        columns[name] = answers.astype(pd.CategoricalDtype(question.choices, question.ordered))
        columns[name + PREDICTED] = read.isna().astype("boolean").where(answers.notna())
    return columns


def for_export(subject: Subject, question: Question) -> Predictor:
    """The predictor that has every training answer as it stands now."""
    training = _standing(subject, question, with_audit=False)
    return Predictor(subject, question, training)


def _standing(subject: Subject, question: Question, *, with_audit: bool = True) -> pd.Series:
    """By id: the settlement, else the adjudicator's answer, else the most given, or the latest."""
    given, audits = subject.answers(question.name), subject.audits
    given = given[given["meaning"] == subject.codebook.meaning_since]
    if not with_audit:
        given = given[(given["rereading"] == 0) & ~given["doc_id"].isin(audits.drawn())]
    adjudicators = {audits.adjudicator(n).casefold() for n in audits.numbers(subject.number)} - {""}
    ranks = {
        "is_settlement": given["kind"] == "settle",
        "is_ruling": given["coder"].map(str.casefold).isin(adjudicators),
        "votes": given.groupby(["doc_id", "answer"])["action"].transform("size"),
    }
    ranked = given.assign(**ranks).sort_values([*ranks, "action"])
    return ranked.drop_duplicates("doc_id", keep="last").set_index("doc_id")["answer"]
