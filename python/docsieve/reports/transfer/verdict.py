"""What a transfer study says, in plain words that are computed from its scores."""

from typing import TYPE_CHECKING

import pandas as pd

from docsieve.errors import listing
from docsieve.reports.transfer.tables import LEVEL, MEASURE_NAMES

if TYPE_CHECKING:
    from docsieve.workflows.transfer.results import TransferResults


def reading(results: "TransferResults", context: str, measure: str = "macro_f1") -> list[str]:
    """Which model loses least in a new context, how clear that is, and which is best there."""
    summary = results.summary(measure)
    rows = summary[summary["context"] == context]
    ranked = rows.dropna(subset="drop").sort_values("drop", kind="stable")
    if ranked.empty:
        return ["No model scores above 0 in its own context, so none has anything to lose."]
    least, best = ranked.iloc[0], rows.loc[rows["other"].idxmax()]
    change = (
        f"{MEASURE_NAMES[measure]} {'falls' if least['drop'] >= 0 else 'rises'} by "
        f"{abs(least['drop']):.1f}%, from {least['same']:.2f} to {least['other']:.2f}"
    )
    if len(ranked) == 1:
        return [f"For {least['model']} in {context}, {change}."]
    tests = results.significance(measure, context, "drop")
    return [
        f"{least['model']} loses least in {context}: {change}.",
        _clarity(tests, least["model"], ranked["model"].iloc[1:].tolist()),
        "It also scores highest there."
        if best["other"] <= least["other"]
        else f"A small loss is not a high score: {best['model']} scores highest there "
        f"({best['other']:.2f}).",
    ]


def _clarity(tests: pd.DataFrame, model: str, others: list[str]) -> str:
    clear = tests[tests["p_holm"] < LEVEL]
    beaten = {*clear.loc[clear["first"] == model, "second"]}
    beaten |= {*clear.loc[clear["second"] == model, "first"]}
    if not (close := [other for other in others if other not in beaten]):
        return f"Every other model loses clearly more (Holm's p below {LEVEL})."
    return f"Its loss is not clearly smaller than that of {listing(close, 20)} (by Holm's p)."
