"""A transfer study as tables for people."""

from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:  # its statistics are slow to import, and every page of the app has figures
    from docsieve.workflows.transfer.results import TransferResults

LEVEL = 0.05
MEASURE_NAMES = {"macro_f1": "Macro F1", "positive_f1": "Positive-class F1"}
TEST_NAMES = {
    "same": "Score in the same context",
    "other": "Score in the new context",
    "drop": "Drop in percent",
    "mcnemar": "Accuracy in the new context (McNemar)",
}


def overview(results: "TransferResults", measure: str = "macro_f1") -> pd.DataFrame:
    """`TransferResults.summary` as text, with the standard deviation over seeds after ±."""
    summary = results.summary(measure)

    def with_spread(name: str, form: str) -> list[str]:
        pairs = zip(summary[name], summary[f"{name}_sd"], strict=True)
        return [
            "–" if pd.isna(mean) else f"{mean:z{form}}" + (f" ± {sd:{form}}" if sd > 1e-9 else "")
            for mean, sd in pairs
        ]

    columns = {
        "New context": summary["context"],
        "Model": summary["model"],
        "Same": with_spread("same", ".3f"),
        "New": with_spread("other", ".3f"),
        "Mean": summary["mean"].map("{:.3f}".format),
        "Drop %": with_spread("drop", ".1f"),
        "Seeds": summary["n_seeds"],
        "MB": summary["megabytes"].map(_amount),
        "Fit s": summary["train_seconds"].map(_amount),
    }
    return pd.DataFrame(columns)


def _amount(value: float) -> str:
    if pd.isna(value):
        return "–"
    return f"{value:,.0f}" if value >= 10 else f"{value:.2f}"


def p_value(p: float) -> str:
    """A p-value as it is printed in a table."""
    return "–" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"
