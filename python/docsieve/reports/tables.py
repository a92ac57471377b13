"""Results as tables for people and for spreadsheets."""

import pandas as pd

from docsieve.workflows.comparison.results import Results


def overview(results: Results) -> pd.DataFrame:
    """`Results.summary` with its rows named in words."""
    summary = results.summary()

    def what(row: pd.Series) -> str:
        if row["scoring"] == "held out":
            return f"{row['setting']}, mean of {row['n_scored']} folds"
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


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run as a formula gets an apostrophe before it."""
    texts = table.select_dtypes(["object", "string"])
    guarded = texts.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
    return table.assign(**guarded).to_csv(index=False, lineterminator="\n")
