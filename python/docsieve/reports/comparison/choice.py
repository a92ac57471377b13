"""Which method to use on a corpus, what it costs, and how clear its lead is."""

from dataclasses import dataclass

import pandas as pd

from docsieve.progress import duration
from docsieve.reports.comparison import curves
from docsieve.reports.comparison.contenders import contenders
from docsieve.stats.comparison.fold_lead import Lead, fold_lead
from docsieve.workflows.comparison.results import Results

NEARLY = 0.02  # of F1
SECONDS_TO_LABEL = 15
_DECIDE_THE_FOLDS = ("seed", "folds", "group", "group_copies")


@dataclass(frozen=True)
class Choice:
    """The best two of the `contenders` that are not optimistic, and have no fewer folds.

    Attributes
    ----------
    enough_labels : from so many on, the best one's F1 stays within `NEARLY` of its last.
    lead : in F1, if there are folds to judge it by.
    """

    best: pd.Series
    runner_up: pd.Series | None
    enough_labels: int
    lead: Lead | None

    def in_brief(self) -> list[tuple[str, str, str]]:
        """For the method, its labels, its time and its lead: a heading, a value and a remark."""
        best, n_labels = self.best, self.enough_labels
        labels = "" if not n_labels else "More may still help"
        if n_labels < best["n_labels"]:
            labels = f"F1 within {NEARLY} of that with {best['n_labels']:,}"
        computing = f"{duration(best['seconds'])} of computing"
        minutes = (n_labels * SECONDS_TO_LABEL + best["seconds"]) / 60
        reading = f"{SECONDS_TO_LABEL} seconds a label, and " if n_labels else ""
        return [
            ("Use", best["name"], f"F1 {best['f1']:.2f}, {best['scoring']}"),
            ("Labels", f"{n_labels:,}", labels),
            ("Minutes", f"{minutes:,.0f}" if minutes >= 1 else "Under 1", reading + computing),
            ("Is its lead clear?", *self._lead_in_brief()),
        ]

    def _lead_in_brief(self) -> tuple[str, str]:
        if self.runner_up is None:
            return "Unknown", "There is no other score to take at face value"
        gap = f"{self.best['f1'] - self.runner_up['f1']:+.2f} over {self.runner_up['name']}"
        if self.lead is None:
            return "Unknown", f"{gap}; too few folds to tell"
        interval = f"by the spread between folds, {self.lead.low:+z.2f} to {self.lead.high:+z.2f}"
        return "Yes" if self.lead.low > 0 else "No", f"{gap}; {interval}"


def choice(results: Results) -> Choice | None:
    """None if no score says what to expect on new documents."""
    ranked = contenders(results)
    ranked = ranked[(ranked["scoring"] != "optimistic") & ~ranked["fewer_folds"]]
    if ranked.empty:
        return None
    best = ranked.iloc[0]
    enough = _enough_labels(results, best)
    if len(ranked) == 1:
        return Choice(best, None, enough, None)
    return Choice(best, ranked.iloc[1], enough, _lead(results, best, ranked.iloc[1]))


def _enough_labels(results: Results, best: pd.Series) -> int:
    if best["scoring"] != "held out":
        return int(best["n_labels"])
    steps = curves.steps(results)
    means = steps[steps["method"] == best["method"]].groupby("n_labels")["f1"].mean()
    worst_from_here = means[::-1].cummin()[::-1]
    return int(worst_from_here.index[worst_from_here >= best["f1"] - NEARLY][0])


def _lead(results: Results, first: pd.Series, second: pd.Series) -> Lead | None:
    learners = [row for row in (first, second) if row["scoring"] == "held out"]
    if not learners or min(row["n_scored"] for row in learners) < 2:
        return None
    settings = [results.settings()[row["method"]] for row in learners]
    folds = {tuple(own.get(name) or None for name in _DECIDE_THE_FOLDS) for own in settings}
    ours, theirs = _by_fold(results, first), _by_fold(results, second)
    paired = len(folds) == 1 and ours.index.equals(theirs.index)
    n_folds = min(own["folds"] for own in settings)
    return fold_lead(ours.to_numpy(float), theirs.to_numpy(float), n_folds, paired=paired)


def _by_fold(results: Results, row: pd.Series) -> pd.Series:
    """A learner's last F1 in each fold. Any other method has one score, for all the documents."""
    if row["scoring"] != "held out":
        return pd.Series([row["f1"]])
    steps = curves.steps(results)
    last = (steps["method"] == row["method"]) & (steps["n_labels"] == row["n_labels"])
    return steps[last].set_index("fold")["f1"].sort_index()
