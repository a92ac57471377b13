"""Selection bias by a metadata column."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from docsieve.corpus.categories import categories
from docsieve.corpus.dates import PERIODS, holds_dates, read_dates
from docsieve.errors import InputError, check_choice
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.project.audit.estimates import INTERVAL
from docsieve.project.audit.groups import Groups, column_of
from docsieve.project.audit.notes import unscorable
from docsieve.project.audit.sample import AuditSample
from docsieve.stats.audit import terms
from docsieve.stats.audit.measures import UNKNOWN, ratio, totals

_MOST_GROUPS, _MISSING = 20, "(missing)"


def selection_bias(
    sample: AuditSample, column: str, retrieval: str, period: str | None, date_order: str | None
) -> pd.DataFrame:
    """Recall and share by group, and the mean of a numeric column."""
    if not sample.can_score(retrieval):
        why = unscorable(sample, retrieval)
        remedy = "Draw a new audit with {draw_audit()} and {new=True}."
        raise InputError(why.cause, remedy, why.kind, **why.fields)
    values = column_of(sample.subject.documents, sample.ids, column)
    retrieved, rows = sample.retrieved(retrieval), []
    is_number = pd.api.types.is_any_real_numeric_dtype(values)
    if is_number and values.notna().any():
        rows.append(_mean(sample, retrieval, values.to_numpy(float, na_value=np.nan)))
    groups = _groups(values, period, date_order)
    codes, n_groups = groups.codes.astype(int), len(groups.categories)
    in_order = is_number or bool(period or date_order or holds_dates(values))
    named = pd.Series(groups.categories).mask(groups.categories == _MISSING)
    draws = sample.scoring(retrieval, by=Groups(named, codes, None, in_order).terms(len(codes)))
    missed, found = totals(draws, retrieved * n_groups + codes, 2 * n_groups).reshape(
        2, n_groups, -1
    )
    for code, group in enumerate(groups.categories):
        relevant, as_retrieved = (
            missed[code] + found[code],
            pd.Series(codes[retrieved] == code).mean(),
        )
        recall = ratio(found[code], relevant) if (sample.sample.answer == 1).any() else UNKNOWN
        share = ratio(relevant, (missed + found).sum(axis=0))
        rows.append((group, "recall", np.nan, *recall.interval().values()))
        rows.append((group, "share", as_retrieved, *share.interval().values()))
    return pd.DataFrame(rows, columns=["group", "measure", "as_retrieved", *INTERVAL])


def _mean(sample: AuditSample, retrieval: str, numbers: np.ndarray) -> tuple[Any, ...]:
    """Among the relevant documents that have a number."""
    draws = sample.draws.given([terms.trend(numbers)])
    present = np.where(np.isnan(numbers), -1, 0)
    centre = np.nanmean(numbers)
    mean = ratio(totals(draws, present, 1, numbers - centre)[0], totals(draws, present, 1)[0])
    as_retrieved = pd.Series(numbers[sample.retrieved(retrieval)]).mean()
    return ("all", "mean", as_retrieved, *(centre + end for end in mean.interval().values()))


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
        cause = (
            f"The groups go by years, since the dates do not fall into {_MOST_GROUPS} {period}s "
            "or fewer."
        )
        say(Message(cause, "For shorter periods, use {prevalence()}.", kind="too_many_periods"))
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
    names = names.fillna(_MISSING)
    return pd.Categorical(
        names, names.iloc[np.argsort(values.rank().to_numpy(float, na_value=np.inf))].unique()
    )
