"""Readers as tables for people."""

import pandas as pd

from docsieve.project.retrieval.retrievals import WITH_LEARNER

_READERS = {
    "subject": "Subject",
    "reader": "Reader",
    "codebook": "Codebook",
    "n_answered": "Answered",
    "n_yes": "Said yes",
    "n_failed": "No answer",
    "n_labelled": "Also labelled",
    "n_disagreed": "Disagreed",
    "n_left": "Left to ask",
    "input_tokens": "Tokens in",
    "output_tokens": "Tokens out",
}
_MEASURES = {"recall": "Recall", "precision": "Precision", "f1": "F1"}


def readers_table(readers: pd.DataFrame) -> pd.DataFrame:
    """`Project.readers` without the prompts, and without what it has nothing to say of."""
    idle = [name for name in ("n_left", "input_tokens", "output_tokens") if not readers[name].any()]
    return readers.drop(columns=idle).filter(_READERS).rename(columns=_READERS)


def named_with_learner(rows: pd.DataFrame) -> pd.DataFrame:
    """`Audit.side_by_side`, in which no reader takes the credit for what it did not read."""
    helped = rows["n_unread"].fillna(0) > 0
    named = rows.assign(retrieval=rows["retrieval"].mask(helped, rows["retrieval"] + WITH_LEARNER))
    was_frozen = helped & named.filter(["subject", "retrieval"]).duplicated(keep=False)
    named.loc[was_frozen, "retrieval"] += ", as it stands now"
    return named


def side_by_side_table(rows: pd.DataFrame, *, is_contrast: bool) -> pd.DataFrame:
    """`Audit.side_by_side`, with each interval beside its estimate."""
    names = {"subject": "Subject", "retrieval": "Retrieval", "n_read": "Read"}
    table = named_with_learner(rows).filter(names).rename(columns=names)
    for measure, heading in _MEASURES.items():
        table[heading] = _with_intervals(rows[[measure, f"{measure}_low", f"{measure}_high"]], 2)
    finding = "Difference (points)" if is_contrast else "Share (%)"
    table[finding] = (100 * rows["as_retrieved"]).map("{:z.1f}".format)
    table["Corrected"] = _with_intervals(100 * rows[["estimate", "low", "high"]], 1)
    return table


def _with_intervals(figures: pd.DataFrame, digits: int) -> list[str]:
    cells = figures.map(lambda figure: "–" if pd.isna(figure) else f"{figure:z.{digits}f}")
    return [
        "–" if low == "–" else f"{estimate} ({low} to {high})"
        for estimate, low, high in cells.itertuples(index=False)
    ]
