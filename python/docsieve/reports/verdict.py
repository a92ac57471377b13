"""What a comparison or an audit says, in plain words that are computed from its scores."""

import pandas as pd

from docsieve.errors import counted
from docsieve.progress import duration
from docsieve.reports.comparison.choice import NEARLY, SECONDS_TO_LABEL, Choice, choice
from docsieve.reports.comparison.contenders import YOURS, contenders
from docsieve.reports.tables import with_interval
from docsieve.workflows.comparison.reductions import f1_by_fold
from docsieve.workflows.comparison.results import Results

_POOR = 0.5


def reading(results: Results) -> list[str]:
    """The verdict, then what it costs, how clear it is, and how the other methods fare."""
    ranked, chosen = contenders(results), choice(results)
    optimistic = ranked[ranked["scoring"] == "optimistic"]
    if chosen is None:
        verdict = (
            "No score here says what to expect on new documents. Run the comparison with a "
            "learner, such as hybrid, or with your own keywords."
        )
        return [verdict, *_ceiling(optimistic, None)]
    best = chosen.best
    sentences = [_verdict(chosen, ranked["fewer_folds"].any()), _cost(chosen), *_margin(chosen)]
    sentences += _on_shared_folds(results, ranked)
    for reader in ranked[ranked["variant"] == "reader"].itertuples():
        sentences.append(
            f"{reader.name} takes no labels and {reader.setting} (F1 {reader.f1:.2f})."
        )
    for _, own in ranked[(ranked["name"] == YOURS) & (ranked["name"] != best["name"])].iterrows():
        sentences.append(
            f"Your keywords cost no labels. They miss {1 - own['recall']:.0%} of the relevant "
            f"documents, and {1 - own['precision']:.0%} of their hits are irrelevant "
            f"(F1 {own['f1']:.2f})."
            if own["recall"]
            else "Your keywords find none of the relevant documents."
        )
    return sentences + _ceiling(optimistic, best)


def _on_shared_folds(results: Results, ranked: pd.DataFrame) -> list[str]:
    """The best of the learners that had fewer folds, against the best of the others."""
    learners = ranked[ranked["scoring"] == "held out"].drop_duplicates("fewer_folds")
    if len(learners) < 2:
        return []
    shared = f1_by_fold(results.to_pandas())[learners["method"]].dropna()
    (full, cut), (f1_of_full, f1_of_cut) = learners["name"], shared.mean()
    return [
        f"{cut} was scored on {counted(len(shared), 'fold')} only. There it has {f1_of_cut:.2f}, "
        f"and {full} has {f1_of_full:.2f}."
    ]


def audit_reading(estimates: pd.DataFrame) -> list[str]:
    """`Project.estimate` in a sentence per retrieval, and one on the corpus."""
    sentences = []
    for name, rows in estimates.groupby("retrieval", sort=False):
        recall, precision = (rows[rows["measure"] == m].iloc[0] for m in ("recall", "precision"))
        if pd.notna(recall["estimate"]) and pd.notna(precision["estimate"]):
            sentences.append(
                f"“{name}” finds {_percent(recall)} of the relevant documents, and "
                f"{_percent(precision)} of what it retrieves is relevant."
            )
    count = with_interval(estimates[estimates["measure"] == "relevant"].iloc[0], whole=True)
    return [*sentences, f"Relevant documents in the corpus: {count}."]


def _percent(row: pd.Series) -> str:
    return "{estimate:.0%} ({low:.0%} to {high:.0%})".format(**row)


def _verdict(chosen: Choice, some_have_fewer_folds: bool) -> str:
    best = chosen.best
    if chosen.runner_up is None and some_have_fewer_folds:
        lead = f"Only {best['name']} was scored on all the folds"
    elif chosen.runner_up is None:
        lead = f"Only one score can be taken at face value, that of {best['name']}"
    elif best["f1"] >= _POOR:
        lead = f"Trust {best['name'].replace(YOURS, YOURS.lower())} most"
    else:
        lead = f"No method does well here. {best['name']} comes closest"
    return (
        f"{lead}: it finds {best['recall']:.0%} of the relevant documents, and "
        f"{best['precision']:.0%} of what it retrieves is relevant (F1 {best['f1']:.2f})."
    )


def _cost(chosen: Choice) -> str:
    n_labels, computing = chosen.best["n_labels"], duration(chosen.best["seconds"])
    if not n_labels:
        return f"That took no labels, and {computing} of computing."
    cost = (
        f"That took {n_labels:,} labels (about {duration(n_labels * SECONDS_TO_LABEL)} of reading, "
        f"at {SECONDS_TO_LABEL} seconds each) and {computing} of computing."
    )
    if chosen.enough_labels < n_labels:
        return (
            f"{cost} From {chosen.enough_labels:,} labels on, its F1 was within {NEARLY} of that."
        )
    return f"{cost} More labels may still help."


def _margin(chosen: Choice) -> list[str]:
    if chosen.runner_up is None:
        return []
    runner_up = "The next method ({name}) reaches {f1:.2f}".format(**chosen.runner_up)
    if chosen.lead is None:
        return [f"{runner_up}. It takes two folds or more to tell whether that gap is real."]
    gap = f"The lead of {with_interval(pd.Series(chosen.lead._asdict()))}"
    if chosen.lead.low > 0:
        return [f"{runner_up}. {gap} is beyond the spread between folds."]
    return [f"{runner_up}. {gap} is within the spread between folds, and could be chance."]


def _ceiling(optimistic: pd.DataFrame, best: pd.Series | None) -> list[str]:
    if optimistic.empty:
        return []
    top = optimistic.iloc[0]
    found = f"the best of the lists and rules ({top['name']}) reaches {top['f1']:.2f}"
    if best is not None and top["f1"] < best["f1"]:
        return [f"Even when picked with every label in hand, {found}."]
    return [f"Picked with every label in hand, {found}. Without the labels, expect less."]
