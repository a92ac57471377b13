"""A comparison's methods as a user meets them: by name, each at its best, with its cost."""

from collections.abc import Mapping
from pathlib import PureWindowsPath

import pandas as pd

from docsieve.reports.comparison import curves
from docsieve.reports.palette import look
from docsieve.workflows.comparison.reductions import reductions
from docsieve.workflows.comparison.results import OWN, WITH_HYBRID, Results, remembered

YOURS = "Your keywords"

_OWN_WORDS = {
    "keywords": (YOURS, "The query that you gave"),
    "expansion": (f"{YOURS}, expanded", "Your query with similar words added"),
}


def method_names(results: Results) -> dict[str, str]:
    """What each method is called in prose and figures, with the model that ran and any cut."""
    models, names, summary = results.models(), {}, results.summary()
    variants = dict(zip(summary["method"], summary["variant"], strict=True))
    for method, used in results.settings().items():
        remarks = [PureWindowsPath(models[method]).name] if method in models else []  # either slash
        if remarks and reductions(used, results.corpus["name"]):
            remarks.append("reduced")
        title, _ = _words(method, variants.get(method, ""))
        names[method] = title + (f" ({', '.join(remarks)})" if remarks else "")
    return names


def _words(method: str, variant: str) -> tuple[str, str]:
    if variant == "reader":
        return method, "A language model, which reads every document"
    return look(method)[:2]


def named(results: Results, table: pd.DataFrame) -> pd.DataFrame:
    """The table, with the ``name`` of each row's ``method``."""
    return table.assign(name=table["method"].map(method_names(results)))


def contenders(results: Results) -> pd.DataFrame:
    """`Results.summary` from the highest F1 down, with the best source of each expansion.

    ``seconds`` is one use of the method. For a learner that is its slowest fold, which also made
    the features. ``fewer_folds`` marks a learner that was scored on fewer folds than another.
    It comes last, since its mean cannot be ranked against theirs.
    """
    return remembered(results, _contenders)


def _contenders(results: Results) -> pd.DataFrame:
    summary, units = results.summary(), results.provenance()
    names = method_names(results)
    words = [
        _OWN_WORDS[method]
        if variant.startswith(OWN)
        else (names[method], _words(method, variant)[1])
        for method, variant in zip(summary["method"], summary["variant"], strict=True)
    ]
    summary[["name", "about"]] = pd.DataFrame(words, columns=["name", "about"])

    def seconds(row: pd.Series) -> float:
        own = units[units["method"] == row["method"]].set_index("unit")["seconds"]
        if row["method"] == "expansion":
            return own[row["variant"].removeprefix(f"{OWN} + ")]
        if row["method"].startswith(WITH_HYBRID):  # the reader's calls come first
            asking = units["method"] == row["method"].removeprefix(WITH_HYBRID)
            return own.max() + units.loc[asking, "seconds"].sum()
        return own.max() if row["scoring"] == "held out" else own.sum()

    folds = summary["n_scored"].where(summary["scoring"] == "held out")
    summary["fewer_folds"] = folds < folds.max()
    summary["seconds"] = [seconds(row) for _, row in summary.iterrows()]
    ranked = summary.sort_values(["fewer_folds", "f1"], ascending=[True, False], kind="stable")
    return ranked.drop_duplicates("name").reset_index(drop=True)


def contenders_by_study(studies: Mapping[str, Results]) -> pd.DataFrame:
    """The `contenders` of each named ``study``."""
    tables = {name: contenders(results) for name, results in studies.items()}
    return pd.concat(tables, names=["study", None]).reset_index("study").reset_index(drop=True)


def f1_curves(results: Results) -> pd.DataFrame:
    """The `contenders`' F1 by ``n_labels``: one row each, but for a learner its every step."""
    best = contenders(results)[["name", "method", "scoring", "n_labels", "f1"]]
    learns = best["scoring"] == "held out"
    if not learns.any():
        return best
    means = curves.steps(results).groupby(["method", "n_labels"], as_index=False)["f1"].mean()
    steps = best[learns].drop(columns=["n_labels", "f1"]).merge(means, on="method")
    return pd.concat([steps, best[~learns]], ignore_index=True)
