"""The tables behind the figures of lists, rules and learners. An undefined score counts as 0."""

import pandas as pd

from docsieve.errors import InputError
from docsieve.workflows.comparison.results import MEASURES, Results


def _rows(results: Results, column: str, own: list[str], what: str) -> pd.DataFrame:
    scores = results.to_pandas().fillna(dict.fromkeys(MEASURES, 0.0))
    if column not in scores or scores[column].isna().all():
        raise InputError(
            f"{results.folder} holds no results of {what}.", "Add them with {methods=}."
        )
    return scores.loc[scores[column].notna(), [*own, *MEASURES]].reset_index(drop=True)


def means(table: pd.DataFrame, by: list[str], columns: list[str]) -> pd.DataFrame:
    """The mean of these columns in each group, marked by its ``statistic``."""
    found = table.groupby(by, sort=False, as_index=False)[columns].mean()
    return found.assign(statistic="mean")[[*by, "statistic", *columns]]


def with_means(table: pd.DataFrame, by: list[str], each: str, columns: list[str]) -> pd.DataFrame:
    """The `means`, and then the rows for ``each`` list or fold that they are taken over."""
    single = table.assign(statistic=each)[[*by, "statistic", each, *columns]]
    return pd.concat([means(table, by, columns), single], ignore_index=True)[single.columns]


def lists(results: Results) -> pd.DataFrame:
    """Each unexpanded query. The user's own has no ``list`` number."""
    table = _rows(results, "query", ["method", "list", "query"], "keywords")
    return table[table.pop("method") == "keywords"]


def expansions(results: Results) -> pd.DataFrame:
    """Each list with each number of added terms, by source of vectors."""
    return _rows(results, "source", ["source", "list", "n_neighbours"], "expansion")


def best_rules(results: Results) -> pd.DataFrame:
    """The rule with the highest F1 for each number of topics and threshold."""
    rules = _rows(results, "threshold", ["n_topics", "threshold", "topics"], "topics")
    return rules.loc[rules.groupby(["n_topics", "threshold"])["f1"].idxmax()]


def rule_counts(results: Results, n_topics: int) -> pd.DataFrame:
    """How many of a model's rules have an F1 from ``f1_from`` to 0.01 more."""
    bins = results.details("rule_distribution")
    return bins[bins["n_topics"] == n_topics].groupby("f1_from", as_index=False)["n_rules"].sum()


def steps(results: Results) -> pd.DataFrame:
    """Each learner's folds step by step, with the ``change`` in F1 since the step before."""
    own = ["method", "fold", "n_labels", "n_relevant_labels", "training_share"]
    table = _rows(results, "fold", own + [f"pool_{name}" for name in MEASURES], "learners")
    return table.assign(
        relevant_share=(table["n_relevant_labels"] / table["n_labels"]).astype(float),
        change=table.groupby(["method", "fold"])["f1"].diff().abs(),
    )


def gains(results: Results) -> pd.DataFrame:
    """Active less passive learning, for each ``learner`` with both, on the same fold and step."""
    table, keys = steps(results), ["learner", "fold", "n_labels"]
    table["learner"] = table["method"].str.rpartition("-")[0]
    active, passive = (
        table[table["method"].str.endswith(ending)].set_index(keys)[MEASURES]
        for ending in ("-active", "-passive")
    )
    return (active - passive).dropna().reset_index()
