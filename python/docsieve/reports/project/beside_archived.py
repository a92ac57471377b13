"""An archive's figures beside those that are recomputed from it."""

import io
from collections.abc import Mapping

import numpy as np
import pandas as pd

from docsieve.corpus.writers import to_csv
from docsieve.reports.tables import with_interval

# Processors round differently, which moves the seeded draws' figures by about 1e-10.
_TOLERANCE = 1e-6


def beside_archived(
    archived: Mapping[str, bytes], tables: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    """For each ``table``, ``row`` and ``figure``: as ``archived``, ``today``, and if the ``same``.

    A figure that only one side has is not the same.
    """
    parts = []
    for name in dict.fromkeys([*tables, *archived]):
        table = tables.get(name, pd.DataFrame())
        naming = [own for own in table if own == "audit" or table[own].dtype.kind not in "iuf"]
        ours = to_csv(table).encode()
        sides = {"today": _figures(ours, naming), "archived": _figures(archived.get(name), naming)}
        both = pd.concat(sides, axis=1, sort=False)[["archived", "today"]]
        parts.append(both.reset_index().drop(columns="place").assign(table=name))
    found = pd.concat(parts, ignore_index=True)[["table", "row", "figure", "archived", "today"]]
    same = np.isclose(found["archived"], found["today"], _TOLERANCE, _TOLERANCE)
    return found.assign(same=same)


def _figures(content: bytes | None, naming: list[str]) -> pd.Series:
    """By row and column. A row that has only names, as a missed document does, is one figure."""
    try:
        table = pd.read_csv(io.BytesIO(content or b""), dtype=str, keep_default_na=False)
    except ValueError:
        table = pd.DataFrame()
    names = table.filter(naming)
    if "audit" in names:
        names["audit"] = "audit " + names["audit"]
    rows = pd.Series([", ".join(own) for own in names.to_numpy().tolist()], dtype=str)
    places = rows.groupby(rows).cumcount()
    numbers = table.drop(columns=names.columns)
    numbers = numbers if len(numbers.columns) else numbers.assign(listed=1)
    index = pd.MultiIndex.from_arrays(
        [*(np.repeat(own, numbers.shape[1]) for own in (rows, places)), [*numbers] * len(rows)],
        names=["row", "place", "figure"],
    )
    values = pd.to_numeric(numbers.to_numpy(object).ravel(), errors="coerce")
    return pd.Series(values, index, float).dropna()


def by_table(figures: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """For each ``table``: ``n_figures``, ``largest_difference``, and if all are the ``same``."""
    rows = []
    for name in names:
        own = figures[figures["table"] == name]
        largest = (own["archived"] - own["today"]).abs().max() if len(own) else 0.0
        rows.append((name, own["today"].count(), largest, own["same"].all()))
    return pd.DataFrame(rows, columns=["table", "n_figures", "largest_difference", "same"])


def changed_estimates(figures: pd.DataFrame) -> list[str]:
    """A line for each estimate of recall, precision and so on that is not as archived."""
    lines = []
    for row, own in figures[figures["table"] == "estimates"].groupby("row", sort=False):
        if not own["same"].all():
            ends = own.drop_duplicates("figure").set_index("figure")
            ends, whole = ends.reindex(["estimate", "low", "high"]), row.endswith("relevant")
            then, now = (with_interval(ends[side], whole) for side in ("archived", "today"))
            lines.append(f"{row}: archived {then}, today {now}")
    return lines
