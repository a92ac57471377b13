"""The coders' figures in words, for the shell and the app."""

import pandas as pd

from docsieve.project.project import Project

_NO_NAME = "(no name)"
_MEASURES = ("sensitivity", "specificity")


def _with_interval(table: pd.DataFrame, name: str, ends: str = "{}_", sign: str = "") -> pd.Series:
    figures = table[[name, f"{ends.format(name)}low", f"{ends.format(name)}high"]].to_numpy(float)
    cells = [f"{own:{sign}z.2f} ({low:z.2f} to {high:z.2f})" for own, low, high in figures]
    return pd.Series(cells, table.index, "string").mask(table[name].isna())


def _headed(coders: pd.DataFrame, columns: dict[str, pd.Series]) -> pd.DataFrame:
    whose = {"Subject": coders.get("subject"), "Coder": coders["coder"].replace("", _NO_NAME)}
    return pd.DataFrame({name: own for name, own in (whose | columns).items() if own is not None})


def work_table(coders: pd.DataFrame) -> pd.DataFrame:
    """From `Project.coders`, what each has read and still owes."""
    owes = coders["n_owed"].map("{:,}".format).astype("string") + " in " + coders["owed"]
    columns = {
        "Readings": coders["n_readings"],
        "Unsure": coders["n_unsure"],
        "Seconds each": coders["seconds"].round().astype("Int64"),
        "Still owes": owes.mask(coders["n_owed"] == 0, "nothing"),
    }
    return _headed(coders, columns)


def accuracy_table(coders: pd.DataFrame) -> pd.DataFrame:
    """From `Project.coders`, a row for each coder and each thing that they were held against."""
    tables = []
    for against, prefix, count in (("standard", "", "n_checked"), ("gold", "gold_", "n_gold")):
        columns = {
            "Against the": pd.Series(against, coders.index),
            "Answers checked": coders[count],
            **{name.capitalize(): _with_interval(coders, prefix + name) for name in _MEASURES},
        }
        tables.append(_headed(coders, columns)[coders[count] > 0])
    return pd.concat(tables, ignore_index=True)


def drift_table(coders: pd.DataFrame) -> pd.DataFrame:
    """From `Project.coders`, the change in each one's share wrong."""
    drift = _with_interval(coders, "drift", sign="+")
    return _headed(coders, {"Share wrong, later less earlier": drift})[drift.notna()]


def agreement_table(agreement: pd.DataFrame) -> pd.DataFrame:
    """`Project.agreement` by pair or by round."""
    keys = agreement.drop(columns=["alpha", "low", "high", "n_documents"]).replace("", _NO_NAME)
    return keys.rename(columns=str.capitalize).assign(
        Documents=agreement["n_documents"], Alpha=_with_interval(agreement, "alpha", "")
    )


def alpha_sentences(project: Project) -> list[str]:
    """For one subject, what a paper says of relevance and of each question, where it is defined."""
    sentences = []
    for question in [None, *project._subjects().questions.values()]:
        name = question.name if question else None
        if pd.isna((figure := project.agreement(question=name))["alpha"]):
            continue
        kind = "ordinal" if question and question.ordered else "nominal"
        sentences.append(
            f"On {figure['documents']}, Krippendorff's "
            + (f"{kind} alpha for “{name}”" if name else "alpha")
            + " was {alpha:z.2f} (95% interval {low:z.2f} to {high:z.2f}).".format(**figure)
        )
    return sentences
