"""Results as tables for people."""

from typing import TYPE_CHECKING

import pandas as pd

from docsieve.methods.query import show
from docsieve.methods.query.stored import usable_query
from docsieve.project.state.codebook import Version, for_coders

if TYPE_CHECKING:
    from docsieve.project.project import Project
    from docsieve.workflows.comparison.results import Results


def overview(results: "Results") -> pd.DataFrame:
    """`Results.summary` with its rows named in words."""
    summary = results.summary()

    def what(row: pd.Series) -> str:
        if row["scoring"] == "held out":
            folds = "one fold" if row["n_scored"] == 1 else f"mean of {row['n_scored']} folds"
            model = f"{row['model']}: " if pd.notna(row["model"]) else ""
            return f"{model}{row['setting']}, {folds}"
        if row["n_scored"] == 1:
            return f"{row['variant']}: {row['setting']}"
        return f"{row['variant']}, best of {row['n_scored']:,}: {row['setting']}"

    columns = {
        "Method": summary["method"],
        "Setting": [what(row) for _, row in summary.iterrows()],
        "Precision": summary["precision"],
        "Recall": summary["recall"],
        "F1": summary["f1"],
        "F1 range": [
            f"{row.f1_min:.2f}–{row.f1_max:.2f}" if row.n_scored > 1 else ""
            for row in summary.itertuples()
        ],
        "Scoring": summary["scoring"],
    }
    return pd.DataFrame(columns)


def neighbours_table(neighbours: pd.DataFrame) -> pd.DataFrame:
    """A comparison's ``neighbours`` with a row per keyword and a column per source."""
    words = neighbours.groupby(["keyword", "source"], sort=False)["neighbour"].agg(", ".join)
    return words.unstack().loc[neighbours["keyword"].unique()].reset_index(names="Keyword")


def subjects_table(project: "Project") -> pd.DataFrame:
    """Each subject's keywords and counts of labels."""
    rows = []
    for name in project.subjects():
        keywords, counts = project[name].settings()["keywords"], project[name].counts()
        usable = usable_query(keywords)
        query = show(usable) if usable else str(keywords or "")
        rows.append((name, query, counts["n_labelled"], counts["n_relevant"], counts["n_open"]))
    return pd.DataFrame(rows, columns=["Subject", "Keywords", "Labelled", "Relevant", "Unsure"])


def _latest_codebook(project: "Project") -> Version:
    row = project.codebook().drop(columns="n_labels").iloc[-1].to_dict()
    return Version(**row | {"examples": row["examples"].splitlines()})


def instructions(project: "Project") -> list[str]:
    """The codebook as coders are shown it, with its questions."""
    codebooks = {name: _latest_codebook(project[name]) for name in project.subjects()}
    questions = project._subjects().questions.values()
    return [*for_coders(codebooks), *(f"Question: {one.as_text()}" for one in questions)]


def codebook_table(history: pd.DataFrame) -> pd.DataFrame:
    """`Project.codebook` in words, the latest version first."""
    change = history["new_meaning"].map({True: "meaning", False: "wording"})
    columns = {
        "Subject": history.get("subject"),
        "Version": history["version"],
        "Date": history["time"].str[:10],
        "Change": change.astype("string").fillna("not said").mask(history["version"] == 1, ""),
        "Labels": history["n_labels"],
        "Definition": history["description"],
        "Rules": history["instructions"],
        "Examples": history["examples"],
        "Questions": history.get("questions"),
    }
    table = pd.DataFrame({name: own for name, own in columns.items() if own is not None})
    return table[::-1]


def audits_table(audits: pd.DataFrame) -> pd.DataFrame:
    """`Project.audits` in words."""
    columns = {
        "Audit": audits["audit"],
        "Drawn": audits["drawn"].str[:10],
        "Documents": audits["n_drawn"],
        "To answer": audits["n_unanswered"],
        "Open": audits["finished"].map({True: "no", False: "yes"}),
        "Codebook": audits["earlier_meaning"].map({True: "earlier meaning", False: "current"}),
        "Subjects": audits.get("subjects"),
    }
    return pd.DataFrame({name: column for name, column in columns.items() if column is not None})


def with_interval(row: pd.Series, whole: bool = False) -> str:
    """A row's ``estimate`` with its ``low`` and ``high``, as text."""
    if pd.isna(row["low"]):
        return "–"
    form = ",.0f" if whole else "z.2f"
    interval = f"{row['low']:{form}} to {row['high']:{form}}"
    return interval if pd.isna(row["estimate"]) else f"{row['estimate']:{form}} ({interval})"


def _by_measure(rows: pd.DataFrame, names: pd.Series, heading: str) -> pd.DataFrame:
    headings = {"f1": "F1", "relevant": "Relevant in the corpus"}
    table: dict[tuple[str, ...], dict[str, str]] = {}
    for name, (_, row) in zip(names, rows.iterrows(), strict=True):
        measure, start = row["measure"], _subject_of(row) | {heading: name}
        cell = {headings.get(measure, measure.title()): with_interval(row, measure == "relevant")}
        table.setdefault(tuple(start.values()), start).update(cell)
    return pd.DataFrame(list(table.values()))


def _subject_of(row: pd.Series) -> dict[str, str]:
    return {"Subject": row["subject"]} if "subject" in row else {}


def estimates_table(estimates: pd.DataFrame) -> pd.DataFrame:
    """`Project.estimate` with a row per retrieval."""
    return _by_measure(estimates, estimates["retrieval"], "Retrieval")


def differences_table(differences: pd.DataFrame) -> pd.DataFrame:
    """`Project.differences` with a row per pair."""
    pairs = differences["first"] + " less " + differences["second"]
    return _by_measure(differences, pairs, "Difference")


def curve_table(curve: pd.DataFrame) -> pd.DataFrame:
    """`Audit.recall_curve`, with each interval beside its estimate."""

    def measured(row: pd.Series, measure: str) -> str:
        ends = row[[measure, f"{measure}_low", f"{measure}_high"]]
        return with_interval(ends.set_axis(["estimate", "low", "high"]))

    return pd.DataFrame(
        _subject_of(row)
        | {"Cutoff": f"{row['cutoff']:.2g}", "Retrieved": int(row["n_retrieved"])}
        | {measure.title(): measured(row, measure) for measure in ("recall", "precision")}
        for _, row in curve.iterrows()
    )


def bias_table(bias: pd.DataFrame) -> pd.DataFrame:
    """`Project.selection_bias` with a row per group, and one for a mean."""
    rows, recall = [], ""
    for _, row in bias.iterrows():  # a group's recall comes just before its share
        if row["measure"] == "recall":
            recall = with_interval(row)
            continue
        is_mean = row["measure"] == "mean"
        cells = {
            "Group": "Mean of the column" if is_mean else row["group"],
            "Recall": "" if is_mean else recall,
            "Share of all retrieved": f"{row['as_retrieved']:.2f}",
            "Corrected": with_interval(row),
        }
        rows.append(_subject_of(row) | cells)
    return pd.DataFrame(rows)
