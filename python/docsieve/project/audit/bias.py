"""Selection bias by a metadata column."""

from contextlib import suppress

import numpy as np
import pandas as pd

from docsieve.corpus.categories import categories
from docsieve.corpus.dates import PERIODS, holds_dates, read_dates
from docsieve.errors import InputError, check_choice
from docsieve.progress import say
from docsieve.project.audit.groups import column_of
from docsieve.project.audit.sample import AuditSample
from docsieve.stats.audit.selection_bias import group_measures, mean_among_relevant

_MOST_GROUPS = 20


def selection_bias(
    sample: AuditSample, column: str, retrieval: str, period: str | None, date_order: str | None
) -> pd.DataFrame:
    """Recall and share by group, and the mean of a numeric column."""
    audit, (retrieved,) = sample.scoring(retrieval)
    if audit is None:
        raise InputError(f"{retrieval} used this audit's answers.", "Draw a new audit to check it.")
    values = column_of(sample.subject.documents, sample.ids, column)
    rows = []
    if pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values):
        numbers = values.to_numpy(float, na_value=np.nan)
        if not np.isnan(numbers).all():
            as_retrieved = pd.Series(numbers[retrieved]).mean()
            rows.append(
                ("all", "mean", as_retrieved, *mean_among_relevant(audit, retrieved, numbers))
            )
    groups = _groups(values, period, date_order)
    for group in groups.categories:
        member = np.asarray(groups == group)
        found = group_measures(audit, retrieved, member)
        rows.append((group, "recall", np.nan, *found["recall"]))
        rows.append((group, "share", pd.Series(member[retrieved]).mean(), *found["share"]))
    return sample.table(rows, "group", "measure", "as_retrieved")


def _periods(values: pd.Series, period: str | None, date_order: str | None) -> pd.Series:
    """The dates' periods if those are few, or else years. What cannot be read stays as it is."""
    try:
        dates = read_dates(values, date_order)
    except InputError as error:
        if error.message.kind == "ambiguous_dates":
            say(error.message)
        elif error.message.kind != "no_dates":
            raise
        return values
    if note := dates.note(dates.first.notna().to_numpy()):
        say(note)
    if period and period != "year":
        check_choice("period", period, PERIODS)
        with suppress(InputError):  # the dates are too rough for it, or span far too many
            if len((periods := dates.periods(period)).categories) <= _MOST_GROUPS:
                return pd.Series(periods, values.index).astype("string")
    return dates.first.dt.year.set_axis(values.index)


def _groups(values: pd.Series, period: str | None, date_order: str | None) -> pd.Categorical:
    """Few values stand as they are. Many dates become periods, many numbers quartiles, and of many
    names the commonest stay."""
    if period or date_order or (values.nunique() > _MOST_GROUPS and holds_dates(values)):
        values = _periods(values, period, date_order)
    if values.nunique() > _MOST_GROUPS and pd.api.types.is_numeric_dtype(values):
        quarters = (values.rank(method="min") - 1) * 4 // values.count()  # ties stay together
        low, high = (values.groupby(quarters).transform(end) for end in ("min", "max"))
        spans = [
            f"{a:g}" if a == b else f"{a:g} to {b:g}"
            for a, b in zip(low.fillna(0), high.fillna(0), strict=True)
        ]
        names = pd.Series(spans, values.index, "string").mask(values.isna())
    else:
        values = pd.Series(categories(values), values.index).cat.as_ordered()
        names = values.cat.rename_categories(values.cat.categories.astype("string"))
        names = names.astype("string")
        names = names.where(
            names.isin(names.value_counts().index[:_MOST_GROUPS]) | names.isna(), "(other)"
        )
    names = names.fillna("(missing)")
    return pd.Categorical(
        names, names.iloc[np.argsort(values.rank().to_numpy(float, na_value=np.inf))].unique()
    )
